"""Scores of a model's outputs. `y` has class indexes, or amounts if its type is float."""

from typing import Any

import numpy as np

from ..learn.arrays import Array
from ..learn.estimator import compute_accuracy, compute_r_squared

RARE_FRACTION = 0.2  # of the rows, for one of two classes


def compute_score(outputs: Array, y: Array) -> float:
    """Accuracy for classes, and R² for amounts."""
    return (compute_r_squared if y.dtype.kind == "f" else compute_accuracy)(outputs, y)


def compute_class_scores(estimator: Any, X: Array, label: int) -> Array:
    """For each row, a number that is the larger, the likelier the class `label` is."""
    if hasattr(estimator, "predict_log_proba"):
        log_probabilities = estimator.predict_log_proba(X)
        if log_probabilities.shape[1] > 2:
            return log_probabilities[:, label]
        return log_probabilities[:, label] - log_probabilities[:, 1 - label]
    decisions = estimator.decision_function(X)
    return decisions[:, label] if decisions.ndim == 2 else decisions * (1 if label else -1)


def compute_auc(class_scores: Array, is_positive: Array) -> float:
    """The probability that a positive row scores above a negative one. A tie counts half."""
    negatives, positives = np.sort(class_scores[~is_positive]), class_scores[is_positive]
    ranks = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return float(ranks.mean() / 2 / len(negatives))


def find_rare_class(y: Array, y_held_out: Array) -> int | None:
    """The rarest class that can be scored, if accuracy could hide that it is never found."""
    counts = np.bincount(y)
    candidates = np.flatnonzero(np.bincount(y_held_out))
    label = int(candidates[counts[candidates].argmin()])
    is_rare = counts[label] <= 2 * RARE_FRACTION / len(counts) * len(y)
    is_hidden = len(counts) <= 5 or counts.max() >= (1 - RARE_FRACTION) * len(y)
    return label if is_rare and is_hidden and len(candidates) > 1 else None


def is_gain_significant(outputs: Array, baseline: Array, y: Array, groups: Array | None) -> bool:
    """Whether the error is under half the baseline's, or 1.65 standard errors below it."""
    if y.dtype.kind == "f":
        errors, baseline_errors = (outputs - y) ** 2, (baseline - y) ** 2
    else:
        errors, baseline_errors = 1.0 * (outputs != y), 1.0 * (baseline != y)
    gains = baseline_errors - errors
    if groups is not None:
        gains = np.bincount(np.unique(groups, return_inverse=True)[1], gains)
    is_large = 2 * errors.sum() < baseline_errors.sum()
    return bool(is_large or gains.mean() > 1.65 * gains.std() / np.sqrt(max(len(gains) - 1, 1)))
