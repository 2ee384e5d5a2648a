"""Finding rows that are not independent: copies, rows of one subject, and a series in time."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ..files.tables.column import CATEGORY, DATE, DURATION, NUMBER, Column
from ..learn.arrays import Array
from .columns import IDENTIFIER_NAME, TIME_NAME, count_distinct, has_name, is_integral
from .feature_fitting import create_date_feature, create_duration_feature

MIN_GROUPS = 5  # with fewer, a held-out group says too little
MANY_GROUPS = 15
HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

# Patterns for `has_name`.
PERSON_NAME = (
    r"\b(patient|subject|subj|participant|user|customer|client|student|person|speaker|player"
    r"|athlete|employee|respondent|child|animal|mouse|rat|individual|author|household|member)"
    r"( ?(id|no|nr|nbr|num|number|name|code|key|#))?$"
    r"|^[psu]?id$|person$|proband|e-?mail|(患者|病人|受试者|被试|用户|客户)(id|编号)?$|学号|姓名"
)
REFERENCE_NAME = (  # new rows have the same values as old ones
    r"\b(store|shop|branch|product|item|sku|model|zip|region|area|city|country|site|station"
    r"|category|type|class|group|dept|department|brand|route)|门店|商品"
)
ATTRIBUTE_DATE_NAME = r"birth|\b(born|dob|expir\w+)\b|出生|生日"


def get_group_ids(column: Column) -> Array:
    """Equal for the rows of one subject. A row with a missing cell is a group of its own."""
    if column.plain_values is not None and not (np.abs(column.plain_values) > 2**53).any():
        ids = np.unique(column.plain_values, return_inverse=True)[1]
    else:
        texts = np.array(column.normalized_texts, object)
        ids = np.unique(texts, return_inverse=True)[1][column.codes]
    return np.where(column.is_missing, len(column) + np.arange(len(column)), ids)


def find_subject_column(
    kinds: Mapping[Column, str], y: Array, rows: Array, has_time: bool
) -> Column | None:
    """A column that identifies a person or thing with several rows."""
    candidates = []
    for index, (column, kind) in enumerate(kinds.items()):
        is_person, is_identifier = has_name(column, PERSON_NAME), has_name(column, IDENTIFIER_NAME)
        is_identifier |= kind == CATEGORY and (has_name(column, r"^name$") or _has_id_cells(column))
        is_leading = index == 0 and kind == NUMBER and len(kinds) > 1
        if kind not in (CATEGORY, NUMBER) or not (is_person or is_identifier or is_leading):
            continue
        if kind == NUMBER and not is_integral(column.numbers[~np.isnan(column.numbers)]):
            continue
        ids = get_group_ids(column)[rows]
        group_count = count_distinct(ids)
        if not MIN_GROUPS <= group_count < 0.95 * len(rows):
            continue
        similarity = _measure_similarity(ids, y[rows])
        if is_person:  # a "subject" may be maths or history
            has_digits = any(re.search(r"\d", text) for text in column.sample)
            is_subject = group_count >= MANY_GROUPS or has_digits
        elif group_count < MANY_GROUPS or (y.dtype.kind == "f" and similarity == 1):
            is_subject = False  # one exact amount for each value is a price list
        elif is_identifier:
            is_small = len(rows) <= 20 * group_count and not has_time
            is_subject = not has_name(column, REFERENCE_NAME) and (similarity > 0.9 or is_small)
        else:  # numbered in sequence
            is_contiguous = int(np.count_nonzero(np.diff(ids))) < group_count
            is_numbered = np.nanmax(column.numbers) - np.nanmin(column.numbers) < 2 * group_count
            is_similar = similarity > (0.5 if is_contiguous else 0.9)
            is_similar &= is_contiguous or y.dtype.kind != "f"
            is_subject = bool(is_numbered) and is_similar and not has_time
        if is_subject:
            candidates.append((not is_person, group_count, index))
    return list(kinds)[min(candidates)[2]] if candidates else None


def is_group_label(column: Column, kind: str) -> bool:
    """Whether a subject column only names the groups. Other numbers may also measure them."""
    return kind == CATEGORY or has_name(column, f"{PERSON_NAME}|{IDENTIFIER_NAME}")


def find_time_column(
    kinds: Mapping[Column, str], y: Array, rows: Array, is_required: bool
) -> tuple[Column, Array] | None:
    """A column that orders the rows in time, and each row's time.

    Unless `is_required`, the rows must form a series, which dates of birth do not.
    """
    candidates = []
    for column, kind in kinds.items():
        if kind == DATE:
            times = create_date_feature(column).read_values(column, [])
        elif kind == DURATION and has_name(column, TIME_NAME):
            times = create_duration_feature(column).read_values(column, [])
        elif kind == NUMBER and has_name(column, TIME_NAME):
            times = column.numbers
        else:
            continue
        known = rows[~np.isnan(times[rows])]
        if 2 * len(known) <= len(rows) or count_distinct(times[known]) < (2 if is_required else 10):
            continue
        steps = np.diff(times[known])
        is_ordered = min((steps < 0).sum(), (steps > 0).sum()) < 0.1 * np.count_nonzero(steps)
        is_series = is_ordered and (kind != NUMBER or _is_regular(times[known]))
        if kind == DATE and not is_series:
            is_series = _is_regular(times[known]) or _has_autocorrelation(times[known], y[known])
        is_series &= not has_name(column, ATTRIBUTE_DATE_NAME)
        if kind != DATE:  # "hour" and "month" may start again, where a date would go on
            is_monotonic = bool((steps >= 0).all() or (steps <= 0).all())
            is_series &= is_monotonic or has_name(column, "year|年")
        if is_series or is_required:
            candidates.append(((is_series, kind == DATE, is_ordered), column, times))
    return max(candidates, key=lambda candidate: candidate[0])[1:] if candidates else None


def find_duplicates(
    columns: Sequence[Column], y: Array, rows: Array, min_fraction: float = 0
) -> Array | None:
    """A group for each of `rows`, equal for copies. None if rows are equal only by chance."""
    hashes = np.zeros(len(rows), np.uint64)
    for index, values in enumerate(_get_comparable_values(columns, rows)):
        hashes = (hashes ^ hashes >> np.uint64(29) ^ values.view(np.uint64)) * HASH_MULTIPLIER
        if index == 7 and count_distinct(hashes) == len(rows):
            return None
    _, first_rows, groups = np.unique(hashes, return_index=True, return_inverse=True)
    if not 2 * MIN_GROUPS <= len(first_rows) < (1 - min_fraction) * len(rows):
        return None
    is_copy = first_rows[groups] != np.arange(len(rows))
    if is_copy.mean() < 0.3 and not (y[rows] == y[rows][first_rows[groups]])[is_copy].any():
        return None  # a few rows share their inputs, and none its target
    expected_matches = len(rows) - 1.0  # of one row, if the columns were independent
    for column, values in zip(columns, _get_comparable_values(columns, rows), strict=True):
        counts = np.unique(values, return_counts=True)[1]
        if len(counts) == len(first_rows) and np.isnan(column.numbers).all():
            return None  # each group is a category, which new rows will have too
        expected_matches *= ((counts / len(rows)) ** 2).sum()
        is_continuous = len(counts) > 20 and not (min_fraction or is_integral(values))
        if expected_matches < 0.2 or is_continuous:
            return first_rows[groups]
    return None


def merge_groups(first: Array, second: Array) -> Array:
    """Groups in which two rows are together if they are in either of the given ones."""
    merged, previous = np.arange(len(first)), None
    while not np.array_equal(merged, previous):  # type: ignore[arg-type]
        previous = merged
        for groups in first, second:
            minimum_ids = np.full(groups.max() + 1, len(groups))
            np.minimum.at(minimum_ids, groups, merged)
            merged = minimum_ids[groups]
        merged = merged[merged]
    return merged


def _get_comparable_values(columns: Iterable[Column], rows: Array) -> Iterable[Array]:
    for column in columns:
        values = column.codes if column.plain_values is None else column.plain_values
        yield np.nan_to_num(values[rows] + 0.0, nan=1e300)


def _measure_similarity(ids: Array, y: Array) -> float:
    """1 if the rows of each group share their target, and about 0 if groups are like any rows."""
    order = ids.argsort(kind="stable")
    differences = np.diff(y[order])[np.diff(ids[order]) == 0]
    if y.dtype.kind == "f":
        return float(1 - (differences**2).mean() / (2 * y.var()))
    return float(1 - (differences != 0).mean() / (1 - ((np.bincount(y) / len(y)) ** 2).sum()))


def _has_id_cells(column: Column) -> bool:
    """As in P001 and P002, in hexadecimal hashes, or in mail addresses."""
    shapes = {re.sub(r"^[\da-f-]{6,}$|^\S+@\S+$|\d+$", "#", text[:80]) for text in column.sample}
    return len(shapes) == 1 and shapes.pop().endswith("#") and column.plain_values is None


def _is_regular(times: Array) -> bool:
    """Whether most times follow the previous one after one fixed interval."""
    intervals = np.diff(np.sort(times))
    intervals = intervals[intervals > 0]
    return bool((intervals <= 1.15 * intervals.min()).mean() > 0.7)


def _has_autocorrelation(times: Array, y: Array) -> bool:
    """Whether the target is like that of the previous row in time, beyond a linear trend."""
    order = times.argsort(kind="stable")
    t, y = times[order] - times.mean(), y[order] - y.mean()
    residuals = y - t * (t @ y) / (t @ t)
    return bool(residuals[1:] @ residuals[:-1] > 0.6 * (residuals @ residuals) > 1e-4 * (y @ y))
