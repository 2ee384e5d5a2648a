"""k-fold cross-validation: each fold of rows is predicted by a model trained on the others."""

from collections.abc import Callable, Generator

import numpy as np

from ..core.errors import TrainingError
from ..core.steps import scale_progress
from .arrays import Array


def assign_stratified_folds(labels: Array, fold_count: int, seed: int) -> Array:
    """The fold index of each row. Each class is shuffled, and divided evenly among the folds."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    folds = np.empty(len(labels), np.intp)
    folds[shuffled[labels[shuffled].argsort(kind="stable")]] = np.arange(len(labels)) % fold_count
    return folds


def cross_validate(
    predict_fold: Callable[[int], Generator[float, None, Array]],
    folds: Array,
    y: Array,
    compute_score: Callable[[Array, Array], float],
) -> Generator[float, None, float | None]:
    """Returns `compute_score(predicted, y)` over all rows, or None if training failed.

    `predict_fold(fold)` trains on the rows where `folds != fold`, and returns its predictions for
    the others. Both generators yield the fraction that is done.
    """
    fold_count, predicted = int(folds.max()) + 1, np.empty_like(y)
    try:
        for fold in range(fold_count):
            steps = scale_progress(predict_fold(fold), fold / fold_count, (fold + 1) / fold_count)
            predicted[folds == fold] = yield from steps
    except TrainingError:
        return None
    return compute_score(predicted, y)
