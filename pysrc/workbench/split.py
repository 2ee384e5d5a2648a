"""Dividing rows into parts, without leakage from one part into another."""

import numpy as np

from ..learn.arrays import Array
from ..learn.cross_validation import assign_stratified_folds

TIME_BLOCK_COUNT = 40  # in validation, neighbours in time stay together in this many groups


def split_at_random(
    y: Array, groups: Array | None, fraction: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Indexes of y to train on and to hold out, each shuffled. No group is divided.

    If y has class indexes, each class is held out in proportion, and is among the training rows.
    """
    labels, group_indexes = _get_group_labels(y, groups)
    order = rng.permutation(len(labels))
    ranks = np.arange(len(labels), dtype=float)
    if y.dtype.kind != "f":
        counts, by_class = np.bincount(labels), labels[order].argsort(kind="stable")
        offsets = np.arange(len(labels)) - (counts.cumsum() - counts).repeat(counts)
        sizes = counts.repeat(counts)
        ranks[by_class] = np.where(offsets == sizes - 1, np.inf, (offsets + 0.5) / sizes)
    by_rank = ranks.argsort(kind="stable")
    row_counts = np.bincount(group_indexes)[order[by_rank]].cumsum()
    count = int(np.abs(row_counts - max(round(fraction * len(y)), 2)).argmin()) + 1
    count = max(min(count, len(labels) - 2, int(np.isfinite(ranks).sum())), 1)
    is_held_out = np.zeros(len(labels), bool)
    is_held_out[by_rank[:count]] = True
    if groups is None:
        return rng.permutation(order[~is_held_out]), rng.permutation(order[is_held_out])
    return _shuffle_parts(y, np.isin(group_indexes, order[is_held_out]), group_indexes, rng)


def split_by_time(
    y: Array, times: Array, fraction: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Like `split_at_random`, but the latest rows are held out. An unknown time is early."""
    times = np.nan_to_num(times, nan=-np.inf)
    distinct, time_indexes, counts = np.unique(times, return_inverse=True, return_counts=True)
    if len(distinct) < 2:
        return np.arange(len(y)), np.arange(0)
    later_counts = len(y) - counts.cumsum()[:-1]
    last = np.abs(later_counts - max(fraction * len(y), 2)).argmin()
    return _shuffle_parts(y, times > distinct[last], time_indexes, rng)


def create_time_blocks(times: Array) -> Array:
    times = np.nan_to_num(times, nan=-np.inf)
    return np.searchsorted(np.sort(times), times) * TIME_BLOCK_COUNT // len(times)


def assign_folds(y: Array, groups: Array | None, fold_count: int, seed: int) -> Array:
    """Each row's fold. There are fewer folds if there are fewer groups."""
    labels, group_indexes = _get_group_labels(y, groups)
    if len(labels) < 2:
        return assign_folds(y, None, fold_count, seed)
    return assign_stratified_folds(labels, min(fold_count, len(labels)), seed)[group_indexes]


def _get_group_labels(y: Array, groups: Array | None) -> tuple[Array, Array]:
    """The rarest class of each group (0 for amounts), and the index of each row's group."""
    labels = np.zeros(len(y), np.intp) if y.dtype.kind == "f" else y
    if groups is None:
        return labels, np.arange(len(y))
    group_indexes = np.unique(groups, return_inverse=True)[1]
    by_frequency = np.bincount(labels)[labels].argsort(kind="stable")
    first_rows = np.unique(group_indexes[by_frequency], return_index=True)[1]
    return labels[by_frequency[first_rows]], group_indexes


def _shuffle_parts(
    y: Array, is_held_out: Array, group_indexes: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """A class that has only held-out rows gives the first half of its groups to training."""
    if y.dtype.kind != "f":
        training_counts = np.bincount(y[~is_held_out], minlength=y.max() + 1)
        for label in np.flatnonzero((training_counts == 0) & (np.bincount(y) > 0)):
            class_groups = np.sort(group_indexes[y == label])
            is_held_out = is_held_out & ~np.isin(
                group_indexes, class_groups[: len(class_groups) // 2 + 1]
            )
    training, held_out = np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)
    return rng.permutation(training), rng.permutation(held_out)
