"""A supervised learning problem: a table, with its target, inputs, split and metric."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..core.errors import InputError
from ..core.i18n import tr
from ..files.tables.cells import format_list
from ..files.tables.column import CATEGORY, NUMBER
from ..files.tables.table import Table
from ..learn.arrays import Array
from .choices import CLASSIFICATION, GROUP, RANDOM, REGRESSION, Choices
from .columns import Profile, infer_kind
from .dependence import is_group_label
from .labels import LabelOptions
from .missing_codes import infer_missing_codes, is_explained
from .split_plan import SplitPlan
from .summaries import find_summary_rows
from .targets import get_default_target, has_classes, read_amounts, read_classes

MAX_EVIDENCE_COLUMNS = 40  # that are consulted on how to read the target


class Problem:
    """`rows` are those to learn from. `y` has each table row's amount or class index."""

    def __init__(self, table: Table, profiles: Mapping[str, Profile], choices: Choices) -> None:
        self.table, self.profiles, self.choices = table, profiles, choices
        self.notes = list(table.notes)
        if len(table.columns) < 2:
            raise InputError(tr("The table has only one column. It needs a target and an input."))
        self._chosen_kinds = {
            table.get_column(ref).name: kind for ref, kind in choices.kinds.items()
        }
        if choices.target is None:
            self.target_column = get_default_target(table, profiles)
        else:
            self.target_column = table.get_column(choices.target)
        numeric = (column for column in table.columns if profiles[column.name].kind == NUMBER)
        is_na_missing = any("NA" in column.sample_cells for column in numeric)
        self.label_options = LabelOptions(choices.match_case, choices.missing, is_na_missing)
        self.missing_codes = choices.missing_codes  # None if they are to be inferred
        if table.is_sparse and self.missing_codes is None:  # that format has no missing values
            self.missing_codes = []
        self._read_target()
        kinds = {
            column: self._chosen_kinds.get(column.name, profiles[column.name].kind)
            for column in table.columns
            if column is not self.target_column
        }
        self.split = SplitPlan(self.y, self.rows, self.notes)
        group = None if choices.group is None else table.get_column(choices.group)
        self.split.choose_method(kinds, choices.split, group)
        self.kinds = self._choose_inputs()  # of each input, by its name
        if choices.split != RANDOM:
            inputs = {column: kind for column, kind in kinds.items() if column.name in self.kinds}
            self.split.group_duplicates(inputs, self.target_column)

    @property
    def classes(self) -> list[str]:
        return self.target.classes

    @property
    def task(self) -> str:
        return CLASSIFICATION if self.classes else REGRESSION

    @property
    def metric(self) -> str:
        return "accuracy" if self.classes else "r2"

    def _read_target(self) -> None:
        column, choices, rows = self.target_column, self.choices, self._find_example_rows()
        kind = self._chosen_kinds.get(column.name) or infer_kind(column)
        column.check_formulas()
        others = [
            c
            for c in self.table.columns[:MAX_EVIDENCE_COLUMNS]
            if c is not column and not self.profiles[c.name].exclusion
        ]
        codes = self.missing_codes
        if codes is None:
            codes = infer_missing_codes(column.numbers[rows]) if kind == NUMBER else []
            codes = [code for code in codes if not is_explained(code, column.numbers, others, rows)]
        uncoded_rows = rows[~np.isin(column.numbers[rows], codes)] if codes else rows
        task = choices.task or (
            CLASSIFICATION if has_classes(column, kind, uncoded_rows) else REGRESSION
        )
        if task == REGRESSION:
            self.target, self.y, self.rows, notes = read_amounts(column, kind, rows, codes)
        else:
            numeric = [c.numbers for c in others if self.profiles[c.name].kind == NUMBER]
            options = replace(self.label_options, measurements=numeric)
            self.target, self.y, self.rows, notes = read_classes(column, kind, rows, options)
        self.notes += notes
        if not choices.task and len(self.classes) > 2 and kind == NUMBER:
            note = tr(
                "The numbers in “{name}” were treated as classes. "
                "If they are amounts, choose regression.",
                name=column.name,
            )
            self.notes.append(note)

    def _find_example_rows(self) -> Array:
        is_example = np.ones(len(self.table), bool)
        if self.table.extra_cells:
            is_example[list(self.table.extra_cells)] = False
            self.notes.append(tr("Rows with too many cells are left out of training."))
        if summary_rows := find_summary_rows(self.table, self.profiles):
            is_example[summary_rows] = False
            numbers = format_list([row + 1 for row in summary_rows])
            self.notes.append(
                tr("Rows left out because they are totals or averages: {rows}.", rows=numbers)
            )
        return np.flatnonzero(is_example)

    def _choose_inputs(self) -> dict[str, str]:
        table, choices, target_name = self.table, self.choices, self.target_column.name
        ignored = {target_name, *(table.get_column(ref).name for ref in choices.ignore)}
        if choices.inputs is None:
            candidates = [column for column in table.columns if column.name not in ignored]
            for column in candidates:  # it would look empty or constant
                column.check_formulas()
            names = self._exclude_columns([column.name for column in candidates])
        elif target_name in (names := [table.get_column(ref).name for ref in choices.inputs]):
            raise InputError(tr("The target “{name}” cannot be an input too.", name=target_name))
        kinds = {
            name: self._chosen_kinds.get(name, self.profiles[name].kind)
            for name in names
            if name not in ignored
        }
        if not kinds:
            message = tr(
                "No column is left to learn from: each is empty, constant, an identifier "
                "or not chosen. Choose the inputs yourself."
            )
            raise InputError(message)
        columns = [table.get_column(name) for name in kinds]
        for column in columns:
            column.check_formulas()
            if kinds[column.name] == NUMBER:
                column.check_finite(column.numbers)
        inferred = [
            c for c in columns if kinds[c.name] == CATEGORY and c.name not in self._chosen_kinds
        ]
        if codes := [c.name for c in inferred if c.plain_values is not None]:
            self.notes.append(
                tr("Numbers treated as categories: {names}", names=format_list(codes))
            )
        return kinds

    def _exclude_columns(self, names: list[str]) -> list[str]:
        """The names that remain inputs. A note gives the reason for each exclusion."""
        reasons = {name: self.profiles[name].exclusion for name in names}
        subject = self.split.column if self.split.method == GROUP else None
        if subject and subject.name in names:
            is_label = is_group_label(subject, self.profiles[subject.name].kind)
            if is_label or self.choices.group is not None:
                reasons[subject.name] = tr("it names the groups")
        reasons |= {name: "" for name in names if name in self._chosen_kinds}
        if all(reasons.values()):  # 1, 2, 3 is a measurement if there is no other
            reasons |= {name: "" for name in names if self.profiles[name].is_counter}
        by_reason = defaultdict(list)
        for name, reason in reasons.items():
            by_reason[reason].append(name)
        for reason, excluded in by_reason.items():
            if reason:
                self.notes.append(
                    tr("Left out, as {why}: {names}", why=reason, names=format_list(excluded))
                )
        return by_reason[""]
