"""One-against-one classification: a binary classifier for each pair of classes, and a vote."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np

from ...core.errors import InputError
from ...core.i18n import tr
from ..arrays import Array
from ..checks import check_positive

ClassWeight = Mapping[Any, float] | str | None


def compute_class_weights(class_weight: ClassWeight, classes: Array, labels: Array) -> Array:
    """The factor of C for each class. `labels` are indexes into `classes`."""
    if class_weight == "balanced":
        counts = np.bincount(labels, minlength=len(classes))
        return len(labels) / (len(classes) * counts)
    if class_weight is None:
        return np.ones(len(classes))
    if not isinstance(class_weight, Mapping):
        raise InputError(
            tr(
                'class_weight must be a dict or "balanced", not {class_weight!r}.',
                class_weight=class_weight,
            )
        )
    names = classes.tolist()
    unknown = [name for name in class_weight if name not in names]
    if unknown and any(name not in class_weight for name in names):
        raise InputError(
            tr("class_weight names {name!r}, which is not a class of y.", name=unknown[0])
        )
    for weight in class_weight.values():
        check_positive(class_weight=weight)
    return np.array([class_weight.get(name, 1) for name in names], np.float64)


def list_class_pairs(class_count: int) -> list[tuple[int, int]]:
    """(0, 1), (0, 2), ... (1, 2), ... A positive decision is a vote for the first of the two."""
    return list(combinations(range(class_count), 2))


def arrange_problems(pairs: Array, counts: Array) -> tuple[list[list[slice]], Array, Array, Array]:
    """The binary problems of `pairs`, for rows that are sorted by class, with these `counts`.

    Returns each problem's spans of rows, and three padded arrays of shape (problems, rows): the
    row index, y, and the flat index in `SVC.dual_coef_`, which is -1 for padding.
    """
    first, second = pairs.T[..., None]
    starts, sizes = counts.cumsum() - counts, counts[first] + counts[second]
    columns, row_count = np.arange(sizes.max()), int(counts.sum())
    is_first, is_row = columns < counts[first], columns < sizes
    rows = (columns + np.where(is_first, starts[first], starts[second] - counts[first])) * is_row
    indexes = np.where(is_row, np.where(is_first, second - 1, first) * row_count + rows, -1)
    if len(counts) == 2:  # in scikit-learn, the second class is then the positive one
        return [[slice(0, row_count)]], rows, np.where(is_first, -1.0, 1.0), indexes
    spans = list(map(slice, starts.tolist(), (starts + counts).tolist(), strict=True))
    problems = [[spans[a], spans[b]] for a, b in pairs.tolist()]
    return problems, rows, np.where(is_first, 1.0, -1.0), indexes


def count_votes(decisions: Array, class_count: int) -> Array:
    """(pairs, rows) -> (classes, rows)"""
    votes = np.zeros((class_count, decisions.shape[1]), np.intp)
    for (first, second), decision in zip(list_class_pairs(class_count), decisions, strict=True):
        votes[first] += decision > 0
        votes[second] += decision <= 0
    return votes


def compute_class_scores(decisions: Array, class_count: int) -> Array:
    """(pairs, rows) -> (rows, classes): the votes, plus under a third of a vote for confidence."""
    confidence = np.zeros((class_count, decisions.shape[1]))
    for (first, second), decision in zip(list_class_pairs(class_count), decisions, strict=True):
        confidence[first] += decision
        confidence[second] -= decision
    return (count_votes(decisions, class_count) + confidence / (3 * (np.abs(confidence) + 1))).T
