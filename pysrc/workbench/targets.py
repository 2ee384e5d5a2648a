"""The target column as classes or amounts."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from ..core.errors import InputError
from ..core.i18n import tr
from ..files.table_model.features import Number
from ..files.table_model.labels import get_label_key, match_labels
from ..files.table_model.schema import describe_missing_cells
from ..files.table_model.target import Target
from ..files.tables.cells import PLACEHOLDERS, format_list, normalize_cell
from ..files.tables.column import CATEGORY, DATE, DURATION, LIST, NUMBER, Column
from ..files.tables.durations import TWO_FIELD_DURATION
from ..files.tables.numbers import format_number, parse_number
from ..files.tables.table import Table
from ..learn.arrays import Array
from .columns import MEASURE_NAME, MIN_FRACTION, Profile, has_name, is_integral
from .feature_fitting import (
    create_date_feature,
    create_duration_feature,
    describe_labels,
    describe_values,
)
from .labels import LabelOptions, count_labels

MIN_ROWS, MAX_CLASSES = 5, 500
MAX_NUMBERED_CLASSES = 200  # more whole numbers than this are amounts
CLASS_NAME = r"\b(class|label|category|type|digit|group|cluster|species)\b|类|标签"
CLASS_NAME += r"|(?<!\bof )\b(code|version|diagnosis|sku)$"


class TargetValues(NamedTuple):
    target: Target  # not yet scaled
    y: Array  # each row's amount or class index
    rows: Array  # those that have one
    notes: list[str]


def get_default_target(table: Table, profiles: Mapping[str, Profile]) -> Column:
    """The one that the file declares, or else the last that could be one."""

    def is_suitable(column: Column) -> bool:
        profile = profiles[column.name]
        is_remarks = profile.kind == CATEGORY and float(column.is_missing.mean()) > 0.75
        # TT and tt count as one value of an input, but may be two classes.
        is_one_label = profile.kind == CATEGORY and len(column.sample) == 1
        has_two_cases = is_one_label and len(column.texts) == 2 and not column.is_missing.any()
        is_excluded = profile.exclusion and not (has_two_cases or column.has_unsaved_formulas)
        is_remarks &= not column.has_unsaved_formulas
        return not (is_excluded or is_remarks or profile.kind == DATE)

    declared = [column for column in table.columns if column.declared_role == "target"]
    if table.is_sparse or declared:
        return (declared or table.columns)[0]
    return next(filter(is_suitable, table.columns[::-1]), table.columns[-1])


def has_classes(column: Column, kind: str, rows: Array | slice = slice(None)) -> bool:
    """Whether a target is a choice among classes, and not an amount."""
    if column.declared_kind == kind == NUMBER:
        return False
    if kind != NUMBER:
        return kind in (CATEGORY, LIST) or len(column.texts) <= min(10, len(column) / 3)
    x = column.numbers[rows]
    values, counts = np.unique(x := x[~np.isnan(x)], return_counts=True)
    if len(values) <= 2:
        return True
    if len(x) < 3 * len(values) or len(values) > MAX_CLASSES:
        return False
    if has_name(column, CLASS_NAME) and (is_integral(values) or len(values) <= 50):
        return True
    if not is_integral(values):
        return False
    if len(values) <= 10:
        return bool(values.max() < 1e9 or np.ptp(values) > len(values))  # not 1.7e12 ± 3
    # Many numbered classes count up from 0 or 1 and, unlike amounts, have no rare ones.
    is_numbered = values[0] in (0, 1) and np.ptp(values) == len(values) - 1 < MAX_NUMBERED_CLASSES
    is_even = 3 * counts.min() > counts.mean() >= 5
    return bool(is_numbered and is_even and not has_name(column, MEASURE_NAME))


def read_amounts(
    column: Column, kind: str, rows: Array, missing_codes: Collection[float]
) -> TargetValues:
    name, notes = column.name, list[str]()
    if kind == DATE:
        y = (date := create_date_feature(column)).read_values(column, [])
        target = Target(name, [], kind=kind, notation="h:mm:ss" * bool((y % 1 > 0).any()))
        notes += describe_values(date, column, y)
    elif kind == DURATION:
        y = (duration := create_duration_feature(column)).read_values(column, [])
        notation = "h:mm:ss" + ".00" * bool((y % 1 > 0).any())
        if all(map(TWO_FIELD_DURATION.fullmatch, column.sample)):
            notation = "m:ss" if duration.is_minutes_first else "h:mm"
        target = Target(name, [], kind=kind, notation=notation)
    else:
        y, target = column.numbers, Target(name, [])
        if kind != NUMBER and np.isnan(y[~column.is_missing]).mean() > 1 - MIN_FRACTION:
            raise InputError(tr("Regression needs numbers, but “{name}” holds text.", name=name))
        notes += describe_values(Number(name, 0.0, unit=column.unit), column, y)
        if codes := [format_number(code) for code in missing_codes if code in y]:
            y = np.where(np.isin(y, list(missing_codes)), np.nan, y)
            notes.append(describe_missing_cells(name, codes))
    column.check_finite(y)
    rows = _select_rows(name, rows, ~np.isnan(y), notes)
    if np.ptp(y[rows]) == 0:
        raise InputError(tr("“{name}” is constant: there is nothing to learn.", name=name))
    return TargetValues(target, y, rows, notes)


def read_classes(column: Column, kind: str, rows: Array, options: LabelOptions) -> TargetValues:
    name, notes = column.name, list[str]()
    counts = count_labels(column, rows, options)
    if kind == NUMBER:
        column.check_finite(column.numbers)
    # Among numbered classes, "3+" and "none" are further ones, but "-" is a missing value.
    missing = {"", *(PLACEHOLDERS - {"none"} if kind == NUMBER and options.missing is None else ())}
    classes = sorted((x for x in counts if x.casefold() not in missing), key=_get_sort_key)
    y = match_labels(column.texts, classes)[column.codes]
    rows = _select_rows(name, rows, y >= 0, notes)
    if len(classes) == 1:
        message = tr(
            "“{name}” has only one class, {label}: classification needs at least two.",
            name=name,
            label=format_list(classes),
        )
        raise InputError(message)
    if len(classes) > MAX_CLASSES or len(classes) == len(rows):
        message = tr(
            "“{name}” has {count:,} different values: too many for classes, of which there "
            "may be {limit}, with several rows each. Choose another target, or regression.",
            name=name,
            count=len(classes),
            limit=MAX_CLASSES,
        )
        raise InputError(message)
    return TargetValues(Target(name, classes), y, rows, notes + describe_labels(column, classes))


def _select_rows(name: str, rows: Array, has_value: Array, notes: list[str]) -> Array:
    selected = rows[has_value[rows]]
    if count := len(rows) - len(selected):
        notes.append(
            tr("Rows left out because “{name}” is missing: {count:,}.", name=name, count=count)
        )
    if len(selected) < MIN_ROWS:
        message = tr(
            "Too few rows have a value for “{name}”: {count}. The minimum is {minimum}.",
            name=name,
            count=len(selected),
            minimum=MIN_ROWS,
        )
        raise InputError(message)
    return selected


def _get_sort_key(label: str) -> tuple[float, str, str]:
    """2 comes before 10."""
    number = parse_number(normalize_cell(label))
    return np.inf if np.isnan(number) else number, get_label_key(label) or label.casefold(), label
