"""Which column of a new table belongs to each of a model's features."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ...core.errors import InputError
from ...core.i18n import tr
from ..tables.cells import format_list, normalize_name
from ..tables.column import Column
from ..tables.sparse import format_feature_name
from ..tables.table import Table
from .features import Feature, Number
from .labels import match_labels
from .target import Target

TARGET_NAME = re.compile(r"y|(true |truth )?(label|class|target)|truth|outcome|answer|标签|类别")


@dataclass
class TrainingTable:
    features: list[Feature]
    target: Target
    columns: list[str]  # the names of all its columns, in order
    has_header: bool = False
    is_sparse: bool = False  # whether it had LIBSVM's format
    decimal_comma: bool = False

    @property
    def inputs(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def other_columns(self) -> list[str]:
        """All but the target."""
        return [name for name in self.columns if name != self.target.name]


def match_columns(trained: TrainingTable, table: Table, notes: list[str]) -> list[Column]:
    """By name or, where either table has no header, by position."""
    if table.is_sparse:
        return _match_sparse(trained, table)
    found = [column for name in trained.inputs if (column := table.find_column(name))]
    if table.has_header and len(found) == len(trained.inputs):
        return found
    if table.has_header and (trained.has_header or found):
        message = tr(
            "The model needs columns that the table lacks: {absent}. It has: {names}",
            absent=format_list([name for name in trained.inputs if not table.find_column(name)]),
            names=format_list(table.names, 12),
        )
        raise InputError(message)
    if table.has_header:
        notes.append(tr("The first row was treated as a header, and has no prediction."))
    columns, orders = table.columns, [trained.columns, trained.other_columns, trained.inputs]
    if trained.is_sparse and (window := find_input_window(trained, columns)):
        if skipped := [column.name for column in columns if column not in window]:
            notes.append(tr("Not used as inputs: {names}", names=format_list(skipped)))
        return _select_inputs(trained, trained.other_columns, window)
    # A last column that is empty throughout was dropped in reading.
    blank_count = table.grid.width - len(columns) if table.grid else 0
    padded = columns + [Column("", np.full(len(table), np.nan))] * blank_count
    for candidates, order in product((padded, columns), orders[trained.is_sparse :]):
        if len(order) == len(candidates):
            if trained.has_header or table.has_header:
                notes.append(
                    tr("Columns were matched by position: {names}", names=format_list(order))
                )
            return _select_inputs(trained, order, candidates)
    message = tr(
        "The table has {count:,} columns and no header to match them by. "
        "The model needs these {needed:,}: {names}",
        count=len(columns),
        needed=len(trained.inputs),
        names=format_list(trained.inputs, 12),
    )
    raise InputError(message)


def find_input_window(trained: TrainingTable, columns: list[Column]) -> list[Column] | None:
    """The inputs of a model from LIBSVM's format, among the columns of a dense table.

    That format says nothing of columns of zeros at either end, nor of where the target is.
    Returns None if no choice leaves out only those.
    """
    count = len(trained.other_columns)
    is_target = [bool(TARGET_NAME.fullmatch(normalize_name(column.name))) for column in columns]
    if len(columns) > count and sum(is_target) == 1:
        columns = [c for c, flag in zip(columns, is_target, strict=True) if not flag]
    windows = []
    for start in range(min(len(columns) - count, 2) + 1):
        others = [c for c in columns[:start] + columns[start + count :] if c.numbers.any()]
        if len(others) <= 1 - sum(is_target) % 2 and all(_is_target(trained, c) for c in others):
            windows.append(columns[start : start + count])
    if not windows:
        return None
    if (index := _find_best_alignment(trained, windows)) is None:
        message = tr(
            "The table has {count:,} columns and the model {needed:,} inputs, and either the first "
            "or the last column may be the target. Delete it, or give it the header “label”.",
            count=len(columns),
            needed=count,
        )
        raise InputError(message)
    return windows[index]


def _is_target(trained: TrainingTable, column: Column) -> bool:
    """Its classes may be spelt in another way, as 0 and 1 for -1 and +1."""
    classes = trained.target.classes
    if not classes or (match_labels(column.texts, classes) >= 0).all():
        return True
    is_words = np.isnan(column.numbers).all()
    return bool(is_words or (len(classes) == 2 and set(column.numbers.tolist()) <= {0, 1}))


def _match_sparse(trained: TrainingTable, table: Table) -> list[Column]:
    """Indexes count from 0 or from 1. An absent one is a column of zeros."""
    zeros, count = Column("", np.zeros(len(table))), len(trained.other_columns)
    first_indexes = [0] if table.find_column(format_feature_name(0)) else [1, 0]
    if trained.is_sparse and trained.other_columns[0] == format_feature_name(0):
        first_indexes = [0, 1] if len(first_indexes) > 1 else [0]
    elif table.names[-1] == format_feature_name(count):
        first_indexes = [1]
    elif len(table.columns) - 1 > count and not trained.is_sparse:
        message = tr(
            "The rows have {count:,} features, and the model was trained on {needed:,}.",
            count=len(table.columns) - 1,
            needed=count,
        )
        raise InputError(message)
    candidates = [
        [table.find_column(format_feature_name(first + n)) or zeros for n in range(count)]
        for first in first_indexes
    ]
    best = candidates[_find_best_alignment(trained, candidates) or 0]
    return _select_inputs(trained, trained.other_columns, best)


def _find_best_alignment(trained: TrainingTable, candidates: Sequence[list[Column]]) -> int | None:
    """The index of the candidate whose values are clearly most like those of training."""
    errors = []
    for candidate in candidates:
        columns = _select_inputs(trained, trained.other_columns, candidate)
        distances = (
            np.abs(x - x.clip(feature.span[0], feature.span[1]))
            > 0.1 * (feature.span[1] - feature.span[0])
            for feature, column in zip(trained.features, columns, strict=True)
            if isinstance(feature, Number) and feature.span
            for x in [column.numbers]
        )
        errors.append(sum(float(is_outside.mean()) for is_outside in distances))
    least, second = [*sorted(errors), np.inf][:2]
    return errors.index(least) if second > 2 * least + 0.05 else None


def _select_inputs(trained: TrainingTable, names: list[str], columns: list[Column]) -> list[Column]:
    by_name = dict(zip(names, columns, strict=True))
    return [by_name[name] for name in trained.inputs]
