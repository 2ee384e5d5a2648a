"""Edits of the SVM's shown code, applied as the page applies them."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from importlib import import_module

import numpy as np
import pytest

from playgrad import SVC, SVR
from playgrad.games.endgame.recipe import run_search_job
from playgrad.learn.svm import solver
from playgrad.learn.svm.formulas import decision, kernel
from playgrad.learn.svm.kernels import compute_kernel
from playgrad.learn.svm.search import iter_cells
from playgrad.learn.svm.smo import pair_step, run_smo
from playgrad.ui.course import EditableCode, live
from playgrad.ui.tasks import Sweep

CODE = {f.__name__: EditableCode(f.__name__, "", f) for f in (kernel, decision, pair_step, run_smo)}
CAUCHY_KERNEL = """def kernel(X, Z, gamma):
    return 1 / (1 + gamma * ((X[:, None] - Z) ** 2).sum(axis=2))"""
REWRITES = {
    "kernel unchanged": CODE["kernel"].source,
    "kernel by broadcasting": """def kernel(X, Z, gamma):
    return np.exp(-gamma * ((X[:, None] - Z) ** 2).sum(axis=2))""",
    "kernel in place": """def kernel(X, Z, gamma):
    X *= gamma**0.5
    Z *= gamma**0.5
    K = X @ Z.T
    K *= 2
    X **= 2
    Z **= 2
    K -= X.sum(axis=1)[:, None] + Z.sum(axis=1)
    return np.exp(K, out=K)""",
    "kernel as lists": """def kernel(a, b, gamma):
    return [np.exp(-gamma * np.linalg.norm(b - row, axis=1) ** 2).tolist() for row in a]""",
    "decision by broadcasting": """def decision(K, beta, bias):
    return bias + (K * beta).sum(axis=1)""",
    "decision in place": """def decision(K, beta, bias):
    beta *= 2
    K *= beta
    bias += K.sum(axis=1) / 2
    return bias""",
    "decision as a list": """def decision(K, beta, bias):
    return [np.dot(row, beta) + bias for row in K]""",
    "pair_step in place": """def pair_step(K, g, low, high):
    i = np.where(high > 0, g, -np.inf).argmax()
    g -= g[i]
    g[low >= 0] = np.inf
    j = g.argmin()
    curvature = max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
    low *= -1
    size = min(high[i], low[j], -g[j] / curvature)
    high[:] = 0
    high[i], high[j] = size, -size
    return high, -size * (g[j] + size * curvature / 2)""",
    "pair_step as lists": """def pair_step(K, g, low, high):
    rows = range(len(g))
    i = max((row for row in rows if high[row] > 0), key=g.__getitem__)
    j = min((row for row in rows if low[row] < 0), key=g.__getitem__)
    curvature = K[i][i] + K[j][j] - 2 * K[i][j] or 1e-12
    size = min(high[i], -low[j], (g[i] - g[j]) / curvature)
    d = [size * ((row == i) - (row == j)) for row in rows]
    return d, np.dot(g, d) - d @ K @ d / 2""",
    "run_smo in place": CODE["run_smo"].source.replace("beta = beta + d", "beta += d"),
    "run_smo with a running residual": """def run_smo(K, y, C, tol):
    low, high, beta, g = np.minimum(C * y, 0), np.maximum(C * y, 0), 0 * y, y
    while True:
        highest, lowest = max(g[beta < high]), min(g[beta > low])
        yield beta, (highest + lowest) / 2
        if highest < lowest + tol:
            break
        d = pair_step(K, g.copy(), low - beta, high - beta)[0]
        beta += d
        g -= K @ d""",
}
X = np.random.default_rng(0).normal(size=(60, 3))
TARGETS = X[:, 0] * X[:, 1] + X[:, 2] + 0.3 * np.random.default_rng(1).normal(size=60)
IS_POSITIVE, LABELS = TARGETS > 0, np.digitize(TARGETS, [-0.7, 0.7])
Z, FOLDS = X[:30] + 0.2, np.arange(60) % 3


@pytest.fixture
def svm():
    """Imported here, so that the subprocesses do not wait for it."""
    return import_module("sklearn.svm")


@contextmanager
def apply_edit(name, source):
    try:
        live.apply_edits([CODE[name].create_edit(source)])
        yield
    finally:
        live.apply_edits([])


def list_scores():
    return [cell.accuracy for cell in iter_cells(X, IS_POSITIVE, FOLDS, [0.3, 30], 0.5) if cell]


def compute_outputs():
    """The results of every user of the shown code."""
    *_, (beta, bias) = run_smo(compute_kernel(X, X, 0.5), 2.0 * IS_POSITIVE - 1, 2, 1e-5)
    outputs = [beta, [bias], list_scores(), SVR(5, 0.5, tol=1e-5).fit(X, TARGETS).predict(Z)]
    for y, kernel_name in (IS_POSITIVE, "rbf"), (LABELS, "rbf"), (LABELS, "linear"):
        model = SVC(5, 0.5, 1e-5, kernel_name).fit(X, y)
        outputs += [model.decision_function(Z).ravel(), model.predict(Z)]
    return np.concatenate(outputs)


def check_rewrite(name, expected):
    with apply_edit(name.split()[0], REWRITES[name]):
        np.testing.assert_allclose(compute_outputs(), expected, atol=2e-3, err_msg=name)


@pytest.mark.parametrize("name", REWRITES)
def test_a_correct_rewrite_learns_the_same(name):
    check_rewrite(name, compute_outputs())


@pytest.mark.parametrize("hash_seed", [1, 2])
def test_rewrites_do_not_depend_on_the_hash_seed(hash_seed):
    code = f"""
import runpy
module = runpy.run_path({__file__!r})
for name in module["REWRITES"]:
    module["check_rewrite"](name, {compute_outputs().tolist()})
"""
    environment = os.environ | {"PYTHONHASHSEED": str(hash_seed)}
    assert subprocess.call([sys.executable, "-c", code], env=environment) == 0


def compute_cauchy_kernel(A, B):
    return 1 / (1 + 0.5 * ((A[:, None] - B) ** 2).sum(axis=2))


@pytest.mark.parametrize("is_precomputed", [True, False])
def test_another_kernel_gives_the_models_of_libsvm_with_that_kernel(
    svm, monkeypatch, is_precomputed
):
    monkeypatch.setattr(solver, "MAX_PRECOMPUTED_BYTES", is_precomputed << 20)
    settings = {"C": 5, "gamma": 0.5, "tol": 1e-5}
    for model, reference, y, method in [
        (SVC, svm.SVC, IS_POSITIVE, "decision_function"),
        (SVC, svm.SVC, LABELS, "decision_function"),
        (SVC, svm.SVC, LABELS, "predict"),
        (SVR, svm.SVR, TARGETS, "predict"),
    ]:
        expected = getattr(reference(kernel=compute_cauchy_kernel, **settings).fit(X, y), method)(Z)
        with apply_edit("kernel", CAUCHY_KERNEL):
            actual = getattr(model(**settings).fit(X, y), method)(Z)
        np.testing.assert_allclose(actual, expected, atol=2e-3)


def test_another_kernel_gives_the_grid_scores_of_libsvm_with_that_kernel(svm):
    expected = []
    for C in 0.3, 30:
        reference, correct_count = svm.SVC(C=C, kernel=compute_cauchy_kernel), 0
        for rows in np.arange(3)[:, None] == FOLDS:
            reference.fit(X[~rows], IS_POSITIVE[~rows])
            correct_count += (reference.predict(X[rows]) == IS_POSITIVE[rows]).sum()
        expected.append(correct_count / len(X))
    assert list_scores() != expected
    with apply_edit("kernel", CAUCHY_KERNEL):
        assert list_scores() == expected


def test_another_decision_function_reaches_every_prediction():
    many_rows = np.tile(Z, (100, 1))  # enough for the optimised routes of the unedited function
    with apply_edit("decision", "def decision(K, beta, bias): return np.full(len(K), 7)"):
        for kernel_name in "rbf", "linear":
            assert SVC(kernel=kernel_name).fit(X, IS_POSITIVE).predict(many_rows).all()
            assert not SVC(kernel=kernel_name).fit(X, LABELS).predict(many_rows).any()
        assert (SVR().fit(X, TARGETS).predict(many_rows) == 7).all()
        assert list_scores() == [IS_POSITIVE.mean()] * 2


def test_a_new_worker_searches_with_the_edited_kernel():
    job = ("krk", "distances", 200, 0), [1.0, 64.0], 0.5
    with apply_edit("kernel", CAUCHY_KERNEL):
        expected, (call,) = run_search_job(job), Sweep("", run_search_job, [job], print).calls
    code = "import sys; from playgrad.ui.tasks import run_call; print(run_call(sys.argv[1]))"
    cells, failure = json.loads(subprocess.check_output([sys.executable, "-c", code, call]))
    assert failure is None
    assert list(map(tuple, cells)) == expected != run_search_job(job)


def test_the_shown_solver_finds_the_solution_of_libsvm(svm):
    y = 2.0 * IS_POSITIVE - 1
    *_, (beta, bias) = run_smo(kernel(X, X, 0.5), y, 2, 1e-6)
    reference = svm.SVC(C=2, gamma=0.5, tol=1e-6).fit(X, y)
    assert beta.nonzero()[0].tolist() == sorted(reference.support_)
    actual = decision(kernel(Z, X, 0.5), beta, bias)
    np.testing.assert_allclose(actual, reference.decision_function(Z), atol=1e-4)
