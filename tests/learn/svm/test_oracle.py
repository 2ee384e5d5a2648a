"""Agreement with LIBSVM, by way of scikit-learn."""

import numpy as np
import pytest
from sklearn import svm
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from svm_problems import (
    TABLE_LOADERS,
    compute_objective,
    load_chess,
    load_classic_split,
    standardise_columns,
)

from playgrad.learn.cross_validation import assign_stratified_folds
from playgrad.learn.svm.search import iter_cells
from playgrad.learn.svm.svc import SVC


def assert_agree(X, y, **settings):
    model = SVC(tol=1e-6, **settings).fit(X, y)
    reference = svm.SVC(tol=1e-5, max_iter=10**6, decision_function_shape="ovo", **settings).fit(
        X, y
    )
    Z = X + np.random.default_rng(0).normal(scale=0.2, size=X.shape)
    is_clear = (np.abs(reference.decision_function(Z)).reshape(len(Z), -1) > 0.01).all(axis=1)
    assert is_clear.mean() > 0.5
    reference.decision_function_shape = "ovr"
    np.testing.assert_array_equal(model.predict(Z[is_clear]), reference.predict(Z[is_clear]))
    decisions = [m.decision_function(Z[is_clear]) for m in (model, reference)]
    np.testing.assert_allclose(*decisions, atol=5e-3)
    np.testing.assert_allclose(model.intercept_, reference.intercept_, atol=5e-3)
    return model, reference


@pytest.mark.parametrize("seed", range(40))
def test_random_problems(seed):
    rng = np.random.default_rng(seed)
    rows, columns, classes = rng.integers([30, 2, 2], [500, 12, 6])
    y = rng.integers(classes, size=rows)
    X = rng.normal(size=(rows, columns)) + rng.normal(size=(classes, columns))[y]
    # C is moderate. Below, a whole range of biases is optimal. Above, LIBSVM's rounding shows.
    kernel = ["rbf", "rbf", "linear"][seed % 3]
    model, reference = assert_agree(
        X,
        y,
        C=10 ** rng.uniform(0, 1.5) / (30 if kernel == "linear" else 1),
        kernel=kernel,
        gamma=["scale", "auto", 10 ** rng.uniform(-1.5, 0)][rng.integers(3)],
        class_weight=[None, "balanced", {0: 3, 1: 0.5}][rng.integers(3)],
    )
    np.testing.assert_array_equal(model.support_, reference.support_)
    np.testing.assert_array_equal(model.n_support_, reference.n_support_)
    np.testing.assert_array_equal(model.support_vectors_, reference.support_vectors_)
    np.testing.assert_allclose(model.dual_coef_, reference.dual_coef_, atol=0.02 * model.C)


@pytest.mark.parametrize("table", TABLE_LOADERS)
@pytest.mark.parametrize(
    "settings", [{}, {"C": 30, "class_weight": "balanced"}, {"kernel": "linear", "C": 0.1}], ids=str
)
def test_real_tables(shared, table, settings):
    assert_agree(*(array[:600] for array in TABLE_LOADERS[table](shared)), **settings)


def test_classic_chess_split(shared):
    (X, y, Z, y_test), gamma = load_classic_split(shared), 2**-3.6
    model, reference = (model_type(C=256, gamma=gamma).fit(X, y) for model_type in (SVC, svm.SVC))
    assert (model.predict(Z) == y_test).sum() == pytest.approx(22_922, abs=2)
    assert (model.predict(Z) != reference.predict(Z)).sum() <= 2
    actual, expected = (
        compute_objective(m.support_vectors_, m.dual_coef_, gamma) for m in (model, reference)
    )
    assert actual == pytest.approx(expected, rel=1e-5)


def test_grid_search(shared):
    X, y = load_chess(shared / "chess/classic_train.data")
    X, y = standardise_columns(X[:400]), y[:400]
    folds, Cs = assign_stratified_folds(y, 5, seed=0), 2.0 ** np.arange(-2, 11, 3)
    cells = [cell for g in (2**-7, 2**-3, 2) for cell in iter_cells(X, y, folds, Cs, g) if cell]
    assert len(cells) == 15
    for C, gamma, accuracy in cells:
        reference = svm.SVC(C=C, gamma=gamma)
        predicted = cross_val_predict(reference, X, y, cv=PredefinedSplit(folds))
        assert accuracy == pytest.approx(np.mean(predicted == y), abs=1.5 / len(y))
