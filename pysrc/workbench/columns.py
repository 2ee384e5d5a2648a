"""The kind of each column, and whether a model could learn from it.

The values decide. A column's name counts only where they allow two readings.
"""

import math
import re
from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from ..core.i18n import tr
from ..files.table_model.features import ItemList
from ..files.table_model.labels import split_list
from ..files.tables.cells import PLACEHOLDERS, normalize_cell, sample_evenly
from ..files.tables.column import CATEGORY, DATE, DURATION, LIST, NUMBER, SAMPLE_SIZE, Column
from ..files.tables.dates import (
    DOTTED_MONTH,
    DateFormat,
    infer_date_order,
    infer_has_year,
    parse_date,
    parse_date_in_any_order,
)
from ..files.tables.durations import parse_duration
from ..files.tables.numbers import BOUND_SIGN, parse_quantity
from ..files.tables.table import Table
from ..learn.arrays import Array
from ..learn.scaling import find_constant_columns
from .labels import LabelOptions, count_labels

MIN_FRACTION = 0.8  # of a column's cells must be of a kind, for the column to be of that kind

# Patterns for `has_name`.
ID_NAME = r"\b(id|identifier|uuid|guid|idx)\W*$|^unnamed|^#$"
ID_NAME += r"|[序编学工]号"
IDENTIFIER_NAME = rf"{ID_NAME}|\b(id|serial)\b|^(index|row|row index)$|\b(key|no|nr|number)\W*$"
CODE_NAME = r"(?<!\bof )\b(id|code|zip|zipcode|postcode)\W*$|邮编|[代编]码$"
TIME_NAME = r"\b(t|time|hour|day|week|month|quarter|year|step|period)\b|[年月日天时]"
MEASURE_NAME = rf"{TIME_NAME}|\b(x\d*|n|hours|days|weeks|months|years|age|level|size)\b"
DATE_NAME = (
    r"\b(date|datetime|datum|fecha|timestamp|ts|epoch time|unix|dob)\b|^day$|\b(at|on)$|日期"
)


class Profile(NamedTuple):
    kind: str
    exclusion: str = ""  # why the column is left out, unless the user chooses it
    is_counter: bool = False  # whether it counts the rows, under a name that does not say so


def profile_table(table: Table) -> Generator[float, None, dict[str, Profile]]:
    """Yields the fraction that is done."""
    profiles: dict[str, Profile] = {}
    for index, column in enumerate(table.columns):
        profiles[column.name] = profile_column(column, is_first=index == 0)
        yield index / len(table.columns)
    return profiles


def profile_column(column: Column, is_first: bool = True) -> Profile:
    kind, known_count = infer_kind(column), int((~column.is_missing).sum())
    if column.declared_role == "ignore":
        return Profile(kind, tr("the file says so"))
    if not known_count:
        return Profile(kind, tr("it is empty"))
    if kind == NUMBER:
        return _profile_numbers(column, is_first)
    if kind != CATEGORY:
        return Profile(kind)
    if (label_count := len(column.texts)) < max(0.9 * known_count, SAMPLE_SIZE):
        label_count = len(count_labels(column, np.arange(len(column)), LabelOptions()))
    if label_count == 1:
        return Profile(kind, tr("it is constant"))
    if (label_count > 20 and 2 * label_count > known_count) or label_count == len(column):
        return Profile(kind, tr("most cells differ, as names or identifiers do"))
    return Profile(kind)


def infer_kind(column: Column) -> str:
    if column.declared_kind:
        return column.declared_kind
    if column.plain_values is None and _is_list(column):
        return LIST
    kind = NUMBER if column.plain_values is not None or column.unit else _infer_text_kind(column)
    if kind == NUMBER and not column.unit:
        return DATE if _is_numeric_date(column) else CATEGORY if _is_code(column) else NUMBER
    return kind


def has_name(column: Column, pattern: str) -> bool:
    """PassengerId and passenger_id both have the word "id"."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.]", " ", column.name)
    return bool(re.search(pattern, words.lower()))


def is_integral(x: Array) -> bool:
    return all((part == np.floor(part)).all() and np.isfinite(part).all() for part in (x[:50], x))


def is_constant(x: Array) -> bool:
    """Whether the values differ by no more than rounding, also to a file's digits: 1, 0.9999999."""
    low, high = float(x.min()), float(x.max())
    if not (size := max(-low, high)) < math.inf:
        return low == high
    if find_constant_columns(np.array([low, high])):
        return True
    nearest_round = float(f"{(low + high) / 2:.3g}") if size > 1e-9 else 0.0
    error = max(high - nearest_round, nearest_round - low)
    is_close = error <= 2.5e-6 * size if nearest_round else low <= 0 <= high and (x == 0).any()
    return bool(is_close and error < 0.01 and count_distinct(x) <= 20)


def count_distinct(x: Array) -> int:
    return int(np.count_nonzero(np.diff(np.sort(x)))) + 1


def _infer_text_kind(column: Column) -> str:
    counts = np.bincount(column.codes, minlength=len(column.texts)).tolist()
    cells = sample_evenly(list(zip(column.texts, counts, strict=True)), SAMPLE_SIZE)
    weights: dict[str, int] = {}
    for cell, count in cells:
        if (text := normalize_cell(cell)) and text not in PLACEHOLDERS:
            weights[text] = weights.get(text, 0) + count

    def is_mostly(texts: set[str]) -> bool:
        """A word or two, such as "not measured", may be frequent among many values."""
        has_few_others = len(texts) >= 10 and len(weights) - len(texts) <= 2
        fraction = sum(map(weights.__getitem__, texts)) / max(sum(weights.values()), 1)
        return has_few_others or fraction >= MIN_FRACTION

    numbers = {text for text in weights if not math.isnan(parse_quantity(text, False, ""))}
    bounds = set(filter(BOUND_SIGN.search, numbers))
    if len(numbers - bounds) <= max(len(bounds), 2):  # <30, 30 and >30 are categories
        numbers -= bounds
    words = [text for text in weights if text not in numbers]
    date_format = DateFormat(has_year=infer_has_year(words))

    def is_date(text: str) -> bool:
        return not math.isnan(parse_date_in_any_order(text, date_format))

    dates = set(filter(is_date, words))
    prefixes = {re.sub(r"\d\d?$", "", text) for text in dates}
    is_series = len(prefixes) == 1 and bool(re.fullmatch(r"[a-z]+ ?", min(prefixes)))
    has_dates = 20 * len(dates) > len(numbers) and not is_series  # "Gen 1" is not in January
    if has_dates and is_mostly(dates | set(filter(is_date, numbers))):
        return DATE
    if is_mostly(numbers):
        return NUMBER
    if is_mostly({text for text in words if not math.isnan(parse_duration(text))}):
        return CATEGORY if len(weights) <= min(6, len(column) / 3) else DURATION
    return CATEGORY


def _is_list(column: Column) -> bool:
    """Whether cells combine a few items in different ways, as a multiple-choice answer does."""
    lists = list(map(split_list, column.sample))
    items = {item for cell in lists for item in cell}
    lengths = set(map(len, lists))
    if len(lengths) < 2 or not 2 <= len(items) <= min(len(lists) - 1, ItemList.MAX_VALUES):
        return False
    if any(len(set(cell)) < len(cell) for cell in lists):
        return False
    numbers = [text for text in column.sample if not math.isnan(parse_quantity(text, False, ""))]
    if len(numbers) <= 0.9 * len(lists):
        return not all(map(_is_time_text, column.sample))
    # 1,2 and 1,3 are decimals too. But options are listed in order, and are also chosen alone.
    pairs, singles = [x for x in lists if len(x) > 1], {x[0] for x in lists if len(x) == 1}
    is_ascending = all(all(map(str.isdecimal, x)) and 0 < int(x[0]) < int(x[1]) for x in pairs)
    is_numbered = items == set(map(str, range(1, len(items) + 1)))
    has_halves = {cell[1] for cell in pairs} == {"5"}
    return is_ascending and is_numbered and 2 * len(singles) > len(items) and not has_halves


def _is_time_text(text: str) -> bool:
    return not (math.isnan(parse_date(text, DateFormat())) and math.isnan(parse_duration(text)))


def _is_numeric_date(column: Column) -> bool:
    """20210108 is a date if all cells are valid ones. A serial date or Unix time needs a name."""
    texts = [text.removesuffix(".0") for text in column.sample if text[0].isdigit()]
    if all(map(DOTTED_MONTH.fullmatch, texts)) and len(texts) >= 12:
        return not any(math.isnan(parse_date(text, DateFormat())) for text in texts)
    if not texts or not all(len(text.partition(".")[0]) >= 5 for text in texts):
        return False
    is_named = has_name(column, DATE_NAME)
    is_compact = all(re.fullmatch(r"\d{6}|\d{8}|(19|20)\d\d(\d\d){3,5}", text) for text in texts)
    is_compact &= not has_name(column, ID_NAME)  # an order number may contain its date
    if not (is_named or (is_compact and len(texts) >= (3 if len(texts[0]) > 6 else 10))):
        return False
    date_format = DateFormat(column.forced_date_order or infer_date_order(texts) or "mdy")
    days = np.array([parse_date(text, date_format) for text in texts])
    if np.isnan(days).mean() > 0.02:
        return False
    # Consecutive identifiers, such as 200101 to 200112, lie in one month or year.
    return is_named or len(texts[0]) > 6 or float(np.nanmax(days) - np.nanmin(days)) > 365


def _is_code(column: Column) -> bool:
    """Whether the spelling says more than the number does, as in 007, 1E5, or 3.1 beside 3.10."""
    texts = column.sample
    if texts and all(re.fullmatch(r"[1-9]\d*e\d+|\d{16,}", text) for text in texts):
        return (
            any("E" in cell for cell in column.sample_cells or column.texts) or "e" not in texts[0]
        )
    if 3 * len(texts) > (len(column.sample_cells) or len(column)):
        return False
    if any(re.fullmatch(r"0\d{2,}", text) for text in texts):
        return True
    # A trailing zero is significant beside fewer decimals, as in 3.9, 3.10 and 3.11.
    decimals = {match[1] for text in texts if (match := re.fullmatch(r"\d+\.(\d+)", text))}
    has_zero = any(len(x) == 2 and x[1] == "0" and x not in ("00", "50") for x in decimals)
    if not (has_zero and min(map(len, decimals)) == 1 and len(texts) <= 50):
        return False
    has_equal_values = len({text.rstrip("0") for text in texts}) < len(texts)
    return "50" not in decimals and (
        has_equal_values or all(x == str(int(x)) and int(x) <= 30 for x in decimals)
    )


def _profile_numbers(column: Column, is_first: bool) -> Profile:
    x = column.numbers[~np.isnan(column.numbers)]
    if not len(x) or (len(x) == len(column) and is_constant(x)):
        return Profile(NUMBER, tr("it is constant"))
    if not is_integral(x):
        return Profile(NUMBER)
    is_identifier, is_code = has_name(column, IDENTIFIER_NAME), has_name(column, CODE_NAME)
    if is_identifier or is_code:
        distinct_count = count_distinct(x)
        # Labels have one length, or are numbered in sequence. Amounts are neither.
        has_label_values = x.min() >= 0 and (
            x.max() < 10 ** len(f"{x.min():.0f}")
            or np.ptp(x) < 3 * distinct_count
            or distinct_count <= min(30, len(x) / 3)
        )
        if not (has_label_values or has_name(column, rf"{ID_NAME}|(zip|post) ?code")):
            return Profile(NUMBER)
        if distinct_count >= (max(len(x) / 2, min(21, len(x))) if is_code else 0.95 * len(x)):
            return Profile(NUMBER, tr("it looks like an identifier"))
    if _is_counter(column, x, may_restart=is_identifier and not is_code):
        is_unnamed = re.fullmatch(r"column \d+", column.name)
        if is_identifier or is_first or is_unnamed:
            return Profile(NUMBER, tr("it looks like an identifier"), not is_identifier)
    return Profile(CATEGORY if is_code else NUMBER)


def _is_counter(column: Column, x: Array, may_restart: bool) -> bool:
    """Rows may have been deleted or, under pandas' unnamed index, shuffled."""
    steps = np.diff(np.sort(x) if column.name == "column 1" else x)
    counts_up = len(x) >= 10 and (steps == 1).mean() > 0.8 and (may_restart or (steps > 0).all())
    return bool(counts_up and (x.min() <= 1 or len(x) > 200) and not has_name(column, MEASURE_NAME))
