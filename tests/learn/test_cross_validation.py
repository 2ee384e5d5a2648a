import numpy as np
import pytest

from playgrad.core.steps import run_steps
from playgrad.learn.cross_validation import assign_stratified_folds, cross_validate

pytestmark = pytest.mark.pyodide


def test_folds_are_seeded_and_divide_each_class_evenly():
    y = np.random.default_rng(0).integers(4, size=90) % 3
    folds = assign_stratified_folds(y, 4, seed=0)
    for rows in y == 0, y == 1, y == 2, y >= 0:
        assert np.ptp(np.bincount(folds[rows], minlength=4)) <= 1
    assert (folds == assign_stratified_folds(y, 4, seed=0)).all()
    assert (folds != assign_stratified_folds(y, 4, seed=1)).any()


def test_each_row_is_scored_by_the_prediction_of_its_own_fold():
    y, folds = np.array([1.0, 2.0, 3.0, 8.0]), np.array([0, 1, 0, 1])

    def predict_mean(fold):
        yield 0.5
        return np.full(2, y[folds != fold].mean())

    def compute_error(predicted, expected):
        return np.abs(predicted - expected).sum()

    assert list(cross_validate(predict_mean, folds, y, compute_error)) == [0.25, 0.75]
    assert run_steps(cross_validate(predict_mean, folds, y, compute_error)) == 4 + 0 + 2 + 6
