"""The grid search, against classifiers trained separately on the same folds."""

import numpy as np
import pytest

from playgrad.core.errors import TrainingError
from playgrad.learn.cross_validation import assign_stratified_folds
from playgrad.learn.svm.search import Cell, iter_cells, select_best_cell
from playgrad.learn.svm.svc import SVC

pytestmark = pytest.mark.pyodide


def create_blobs():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=90) % 2  # class 0 is twice as common
    return rng.normal(size=(90, 2)) + rng.normal(size=(2, 2))[y], y == 1


def list_cells(X, y, Cs, gamma, tol=1e-3):
    folds = assign_stratified_folds(y, 3, seed=0)
    return [cell for cell in iter_cells(X, y, folds, Cs, gamma, tol) if cell]


@pytest.mark.parametrize("gamma", [0.1, 4])
def test_cells_equal_separate_fits(gamma):
    X, y = create_blobs()
    folds, expected = assign_stratified_folds(y, 3, seed=0), []
    for C in 0.1, 0.7, 5, 300:
        predicted = np.empty_like(y)
        for rows in folds == np.arange(3)[:, None]:
            predicted[rows] = SVC(C, gamma, 1e-7).fit(X[~rows], y[~rows]).predict(X[rows])
        expected.append((C, gamma, np.mean(predicted == y)))
    assert list_cells(X, y, [300, 0.1, 0.7, 5], gamma, 1e-7) == expected


def test_held_out_rows_are_not_learnt():
    # So narrow a kernel classifies every training row correctly, and no other row is near one.
    X, y = create_blobs()
    assert SVC(C=100, gamma=1e9).fit(X, y).score(X, y) == 1
    assert list_cells(X, y, [100], 1e9)[0].accuracy == np.mean(y == 0)


@pytest.mark.parametrize("labels", [[0] * 9 + [1], [1] * 9 + [0]])
def test_a_class_with_one_row_is_missed_when_it_is_held_out(labels):
    X = np.array([[0.0]] * 9 + [[5.0]])
    assert list_cells(X, np.array(labels, bool), [10], 1) == [Cell(10, 1, 0.9)]


def test_a_cell_that_does_not_converge_has_no_score():
    X, y = create_blobs()
    converged, *failed = list_cells(X.round(), y, [1, 1e18, 1e19], 1)
    assert [cell.accuracy for cell in failed] == [None, None]
    assert select_best_cell([*failed, converged]) == converged
    with pytest.raises(TrainingError, match="No cell"):
        select_best_cell(failed)


def test_a_tie_goes_to_the_lower_C_and_then_the_lower_gamma():
    cells = [Cell(8, 1, 0.9), Cell(2, 4, 0.9), Cell(2, 2, 0.9), Cell(1, 1, 0.8)]
    assert select_best_cell(cells) == Cell(2, 2, 0.9)
