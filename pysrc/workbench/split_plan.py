"""How a problem's rows are divided into training rows and held-out rows."""

from collections.abc import Mapping

import numpy as np

from ..core.errors import InputError
from ..core.i18n import tr
from ..files.tables.column import DATE, Column
from ..learn.arrays import Array
from .choices import GROUP, RANDOM, TIME
from .columns import count_distinct
from .dependence import (
    find_duplicates,
    find_subject_column,
    find_time_column,
    get_group_ids,
    merge_groups,
)
from .split import create_time_blocks, split_at_random, split_by_time


class SplitPlan:
    """`y` has a value for each table row, of which `rows` are divided. Choices go to `notes`."""

    def __init__(self, y: Array, rows: Array, notes: list[str]) -> None:
        self.y, self.rows, self.notes = y, rows, notes
        self.method = RANDOM
        self.column: Column | None = None  # that has the groups or the times
        self.times: Array | None = None  # of each of `rows`, in a split by time
        self.groups: Array | None = None  # of each of `rows`; a group is never divided

    def get_groups(self, rows: Array) -> Array | None:
        return None if self.groups is None else self.groups[np.searchsorted(self.rows, rows)]

    def split_rows(self, fraction: float, rng: np.random.Generator) -> tuple[Array, Array]:
        """Rows to train on, and rows to hold out."""
        if self.times is not None:
            training, held_out = split_by_time(self.y[self.rows], self.times, fraction, rng)
        else:
            training, held_out = split_at_random(self.y[self.rows], self.groups, fraction, rng)
        if not len(held_out) or len(training) < 2:
            message = tr("Too few rows are left on one side of the split. Choose the random split.")
            raise InputError(message)
        return self.rows[training], self.rows[held_out]

    def choose_method(
        self, kinds: Mapping[Column, str], method: str | None, group: Column | None
    ) -> None:
        """`kinds` has every column but the target. `method` and `group` are the user's choices."""
        time = None
        if not group and method != RANDOM:
            time = find_time_column(kinds, self.y, self.rows, is_required=method == TIME)
            if method != TIME:
                group = find_subject_column(kinds, self.y, self.rows, has_time=bool(time))
        if group:
            self.method, self.column, self.groups = GROUP, group, get_group_ids(group)[self.rows]
            group_count = count_distinct(self.groups)
            if group_count < 2 or group not in kinds:
                message = tr("“{name}” does not divide the rows into groups.", name=group.name)
                raise InputError(message)
            note = tr(
                "“{name}” repeats, so the rows of each of its {count:,} values stay on one side of "
                "the split. The score is for values that the model has not seen.",
                name=group.name,
                count=group_count,
            )
            self.notes.append(note)
        elif time and method != GROUP:
            self.method, self.column, self.times = TIME, time[0], time[1][self.rows]
            self.groups = create_time_blocks(self.times)
            note = tr(
                "The rows are a series in “{name}”, so the latest are held out. "
                "The score is for later times than the model has seen.",
                name=time[0].name,
            )
            self.notes.append(note)
        elif method == TIME:
            raise InputError(tr("A split by time needs a column of dates."))
        elif method == GROUP:
            message = tr("A split by group needs a column that names the groups. Choose one.")
            raise InputError(message)

    def group_duplicates(self, inputs: Mapping[Column, str], target: Column) -> None:
        """Keep copies of a row on one side. `inputs` has the kind of each input column."""
        y, rows = self.y, self.rows
        undated = [c for c, kind in inputs.items() if kind != DATE and c is not self.column]
        copies = None if self.times is not None else find_duplicates(list(inputs), y, rows)
        if copies is None and len(inputs) > len(undated) > 1:  # a form that was sent again
            copies = find_duplicates([*undated, target], y, rows, min_fraction=0.2)
        if copies is None:
            return
        if self.times is not None:  # a copy counts as old as its original
            earliest = np.full(len(rows), np.inf)
            np.minimum.at(earliest, copies, np.nan_to_num(self.times, nan=-np.inf))
            self.times = earliest[copies]
            self.groups = create_time_blocks(self.times)
        else:
            groups = copies if self.groups is None else merge_groups(self.groups, copies)
            if np.bincount(groups).max() > len(rows) / 2:  # too little would be left to divide
                return
            self.groups = groups
        note = tr(
            "Rows that repeat others ({count:,}) stay on the same side of the split.",
            count=len(rows) - count_distinct(copies),
        )
        self.notes.append(note)
