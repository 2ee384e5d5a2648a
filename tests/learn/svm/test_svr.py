"""SVR, checked by the Karush-Kuhn-Tucker conditions, with an independent kernel."""

import tracemalloc

import numpy as np
import pytest

from playgrad import SVR
from playgrad.core.errors import TrainingError
from playgrad.learn.svm import matrix, rounds, solver
from playgrad.learn.svm.newton import NystromPreconditioner

pytestmark = pytest.mark.pyodide


def create_problem(row_count, column_count, noise, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(row_count, column_count))
    return X, np.sin(2 * X[:, 0]) + X[:, -1] / 2 + noise * rng.normal(size=row_count)


def compute_kernel(X, gamma):
    return np.exp(-gamma * sum((column[:, None] - column) ** 2 for column in X.T))


def assert_optimal(model, X, y):
    beta = np.zeros(len(X))
    beta[model.support_] = model.dual_coef_[0]
    predicted = compute_kernel(X, model.gamma_) @ beta + model.intercept_
    np.testing.assert_allclose(model.predict(X), predicted, atol=model.tol / 10)
    assert model.dual_coef_.all()
    assert np.abs(beta).max() <= model.C
    assert abs(beta.sum()) <= 1e-9 * np.abs(beta).sum()
    residual, epsilon, tol = y - predicted, model.epsilon, model.tol
    assert (residual[beta < model.C] < epsilon + tol).all()
    assert (residual[beta > -model.C] > -epsilon - tol).all()
    assert (residual[beta > 0] > epsilon - tol).all()
    assert (residual[beta < 0] < -epsilon + tol).all()


def test_two_rows_on_paper():
    # K between the rows is ½, so f = 1 ± beta / 2 at them, and it must reach 0.25 and 1.75.
    model = SVR(C=10, gamma=np.log(2), epsilon=0.25, tol=1e-9).fit([[0], [1]], [0, 2])
    np.testing.assert_allclose(model.dual_coef_, [[-1.5, 1.5]])
    np.testing.assert_allclose(model.intercept_, [1])


@pytest.mark.parametrize("is_precomputed", [True, False])
@pytest.mark.parametrize("seed", range(30))
def test_optimal_on_random_problems(monkeypatch, seed, is_precomputed):
    monkeypatch.setattr(
        solver, "MAX_PRECOMPUTED_BYTES", solver.MAX_PRECOMPUTED_BYTES * is_precomputed
    )
    rng = np.random.default_rng(seed)
    X, y = create_problem(rng.integers(2, 350), rng.choice([1, 3, 20]), rng.choice([0, 0.5]), seed)
    X = X.round() if seed % 4 == 0 else X  # equal rows with different targets
    y = y * rng.choice([1, 1e5]) + rng.choice([0, 1e6])
    model = SVR(
        C=10 ** rng.uniform(-2, 4),
        gamma=10 ** rng.uniform(-3, 1),
        epsilon=rng.choice([0, 0.1, 1]),
        tol=rng.choice([1e-3, 1e-3, 1e-6]),
    )
    assert_optimal(model.fit(X, y), X, y)


@pytest.mark.parametrize(("column_count", "C"), [(2, 1), (2, 200), (12, 10)])
def test_optimal_when_cache_and_working_set_are_too_small(monkeypatch, column_count, C):
    monkeypatch.setattr(solver, "MAX_PRECOMPUTED_BYTES", 0)
    monkeypatch.setattr(matrix, "MAX_CACHE_BYTES", 100 * 700 * 4)
    monkeypatch.setattr(rounds, "MAX_WORKING_SET_BYTES", 4 * 400**2)
    X, y = create_problem(700, column_count, 0.5)
    assert_optimal(SVR(C=C).fit(X, y), X, y)


@pytest.mark.parametrize("seed", range(3))
def test_optimal_when_sorted_targets_accumulate_rounding_errors(seed):
    X, y = create_problem(500, 25, 0.3, seed)
    X, y = X[y.argsort()] / 10, 100 * np.sort(y)
    assert_optimal(SVR(C=150, gamma=0.001).fit(X, y), X, y)


def test_a_target_inside_the_tube_needs_no_support_vector():
    X, _ = create_problem(20, 2, 0)
    model = SVR(epsilon=1).fit(X, np.linspace(4, 5, 20))
    assert len(model.support_) == 0
    np.testing.assert_allclose(model.predict(X), 4.5)


def test_stepping_equals_fitting():
    X, y = create_problem(200, 3, 0.3)
    stepped, gaps, scores = SVR(C=3), [], []
    for gap in stepped.steps(X, y):
        gaps.append(gap)
        scores.append(stepped.score(X, y))
    assert gaps[-1] < stepped.tol <= min(gaps[:-1])
    assert scores[0] < 0.1 < 0.8 < scores[-1]
    for name, array in SVR(C=3).fit(X, y).get_weights().items():
        np.testing.assert_array_equal(stepped.get_weights()[name], array)


def test_a_tolerance_below_rounding_is_an_error():
    with pytest.raises(TrainingError, match="did not converge"):
        SVR(tol=1e-18).fit(*create_problem(50, 2, 0.5))


def test_memory_does_not_grow_as_rows_squared(monkeypatch):
    monkeypatch.setattr(matrix, "MAX_CACHE_BYTES", 1 << 20)
    monkeypatch.setattr(rounds, "MAX_WORKING_SET_BYTES", 1 << 20)
    X, y = create_problem(4000, 2, 0.05)
    tracemalloc.start()
    try:
        SVR().fit(X, y).predict(X)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < len(X) ** 2


def test_preconditioner_inverts_a_kernel_of_low_rank_on_the_free_rows():
    X, vector = create_problem(120, 3, 1)
    K, free = X @ X.T, np.arange(120) % 3 > 0
    estimate = NystromPreconditioner(K, 0.5).create_inverse(free)(vector)
    expected = np.linalg.solve(K[free][:, free] + 0.5 * np.eye(80), vector[free])
    np.testing.assert_allclose(estimate[free], expected, atol=1e-5)
    assert not estimate[~free].any()
