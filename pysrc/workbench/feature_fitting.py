"""Fitting a feature to a column's training rows, and describing what it does to the column."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np

from ..core.i18n import tr
from ..files.table_model.features import (
    Category,
    Date,
    Duration,
    Feature,
    ItemList,
    Number,
    describe_reading,
    find_date_order,
)
from ..files.table_model.labels import get_label_key, split_list
from ..files.table_model.schema import describe_missing_cells
from ..files.tables.cells import format_list
from ..files.tables.column import Column
from ..files.tables.dates import (
    DateFormat,
    format_date,
    has_short_years,
    infer_has_year,
    infer_last_year,
    is_dotted,
)
from ..files.tables.durations import (
    SECONDS_PER_DAY,
    TWO_FIELD_DURATION,
    format_duration,
    infer_minutes_first,
)
from ..files.tables.numbers import BOUND_SIGN, format_number, parse_quantity
from ..learn.arrays import Array
from .columns import is_constant, is_integral
from .labels import LabelOptions, count_labels

DATE_PERIODS = 365.2425, 7.0, 1.0  # days
MIN_FLAGGED_COUNT = 10  # from this many missing values on, being missing may be informative
MIN_TAIL_COUNT = 5  # fewer outliers are treated as typing errors


def fit_number(column: Column, rows: Array, y: Array, missing_codes: Collection[float]) -> Number:
    """`y` has the standardised amount or the class index of each of `rows`."""
    feature = Number(column.name, 0.0, unit=column.unit, missing_codes=sorted(missing_codes))
    feature.is_percent = not column.unit and any("%" in text for text in column.sample)
    x = column.numbers[rows]
    is_coded = np.isin(x, feature.missing_codes) if missing_codes else np.False_
    if not (is_known := ~(np.isnan(x) | is_coded)).any():
        return feature
    x = x[is_known]
    minimum, low, feature.fill, high, maximum = _get_quantiles(x, 0, 0.05, 0.5, 0.95, 1)
    feature.span = [minimum, maximum]
    feature.flag = len(rows) - len(x) >= MIN_FLAGGED_COUNT or bool(is_coded.any())
    limits = [low - 3 * (high - low), high + 3 * (high - low)]
    if minimum < maximum and is_constant(x):
        feature.limits = [feature.fill] * 2
    elif high > low and (minimum < limits[0] or maximum > limits[1]):
        outlier_count = np.count_nonzero((x < limits[0]) | (x > limits[1]))
        feature.limits, feature.tail = limits, (high - low) / 4 * (outlier_count >= MIN_TAIL_COUNT)
        if not _should_limit_outliers(x, feature.apply_limits(x), y[is_known]):
            feature.limits, feature.tail = None, 0.0
    return feature


def create_date_feature(column: Column) -> Date:
    """A feature that reads the column. It is not yet fitted."""
    has_dots = is_dotted(column.sample)
    order = find_date_order(column) or ("dmy" if has_dots else "mdy")
    has_year = infer_has_year(column.sample)
    last_year = infer_last_year(column.sample, DateFormat(order, has_year=has_year))
    return Date(column.name, 0.0, [], order, has_dots, last_year, has_year)


def create_duration_feature(column: Column) -> Duration:
    """A feature that reads the column. It is not yet fitted."""
    has_two_fields = any(map(TWO_FIELD_DURATION.fullmatch, column.sample))
    return Duration(
        column.name, 0.0, [], infer_minutes_first(column.sample) if has_two_fields else None
    )


def fit_periodic(feature: Date | Duration, column: Column, x: Array) -> None:
    """`x` has the values of the training rows."""
    if not len(x := x[~np.isnan(x)]):
        return
    (feature.fill,) = _get_quantiles(x, 0.5)
    if isinstance(feature, Date):
        feature.periods = [p for p in DATE_PERIODS if np.ptp(x) > p and np.ptp(x % p) > 0]
        date_format = DateFormat(feature.order, has_year=feature.has_year)
        is_one_century = float(np.abs(x - feature.fill).max()) < 50 * 365
        feature.has_short_years = is_one_century and has_short_years(column.sample, date_format)
        return
    if all(map(TWO_FIELD_DURATION.fullmatch, column.sample)):
        feature.span = [float(x.min()), float(x.max())]
    if x.min() >= 0 and x.max() <= SECONDS_PER_DAY and np.ptp(x) > SECONDS_PER_DAY / 3:
        # These are times of day. Harmonics can follow a morning and an evening peak.
        feature.periods = [SECONDS_PER_DAY / n for n in range(1, min(len(x) // 30, 4) + 2)]


def fit_category(column: Column, rows: Array, options: LabelOptions, max_count: int) -> Category:
    counts = count_labels(column, rows, options)
    ranked = sorted(counts, key=lambda label: (-counts[label], get_label_key(label)))
    min_count = min(2 if len(counts) > 30 else 1, counts[ranked[0]])
    labels = [label for label in ranked[:max_count] if counts[label] >= min_count]
    return Category(column.name, sorted(labels, key=get_label_key))


def fit_item_list(column: Column, rows: Array) -> ItemList:
    counts: Counter[str] = Counter()
    for text, count in zip(column.normalized_texts, np.bincount(column.codes[rows]), strict=False):
        counts.update(dict.fromkeys(split_list(text), int(count)))
    items = [item for item, _ in (+counts).most_common(ItemList.MAX_VALUES)]
    return ItemList(column.name, sorted(items) or [""])


def describe_feature(feature: Feature, column: Column, values: Array, rows: Array) -> list[str]:
    """Notes on what was inferred, imputed or excluded in `rows`."""
    name, x, notes = feature.name, values[rows], []
    if isinstance(feature, ItemList):
        items = format_list(feature.values)
        return [tr("“{name}”: each cell is a list of items: {items}", name=name, items=items)]
    fields = {"name": name, "count": int(np.isnan(x).sum())}
    if isinstance(feature, Category):
        if "" in feature.values:
            missing = {"name": name, "count": int((x == feature.values.index("")).sum())}
            notes.append(tr("“{name}”: missing values ({count:,}) form a category.", **missing))
        notes += describe_labels(column, feature.values)
        if fields["count"]:
            notes.append(
                tr("“{name}”: cells of rare categories ({count:,}) count as none.", **fields)
            )
        return notes
    if fields["count"]:
        fields["fill"] = _format_value(feature, feature.fill)
        notes.append(tr("“{name}”: missing values ({count:,}) got the median, {fill}.", **fields))
        if len(unparsed_rows := rows[np.isnan(x) & ~column.is_missing[rows]]):
            notes.append(describe_missing_cells(name, column.get_cells(unparsed_rows[:100])))
    if isinstance(feature, Number) and feature.limits:
        count = np.count_nonzero((x < feature.limits[0]) | (x > feature.limits[1]))
        notes.append(tr("“{name}”: outliers ({count:,}) are limited.", name=name, count=count))
    return notes + describe_values(feature, column, values)


def describe_values(feature: Number | Date | Duration, column: Column, values: Array) -> list[str]:
    """An example of how the cells were read, if another reading is possible."""
    if isinstance(feature, Number):
        text = column.ambiguous_number or next(filter(BOUND_SIGN.search, column.sample), "")
        if not text or np.isnan(x := parse_quantity(text, column.has_decimal_comma, feature.unit)):
            return []
        return [describe_reading(column.name, text, format_number(x))]
    for row in np.flatnonzero(~np.isnan(values))[:1]:
        (cell,), text = column.get_cells(slice(row, row + 1)), _format_value(feature, values[row])
        if not re.match(rf"0?{text}", cell.strip()):
            return [describe_reading(column.name, cell.strip(), text)]
    return []


def describe_labels(column: Column, labels: list[str]) -> list[str]:
    """Notes on spellings that count as one, and on those that do not."""
    name, keys = column.name, Counter(map(get_label_key, filter(None, labels)))
    notes = []
    spelling_count = sum(get_label_key(text) in keys for text in column.texts if text.strip())
    if spelling_count > keys.total() and not keys[""]:
        notes.append(tr("“{name}”: case and spacing are ignored in its categories.", name=name))
    if similar := [x for x in labels if x and (keys[get_label_key(x)] > 1 or not get_label_key(x))]:
        cells = format_list(similar)
        notes.append(
            tr("“{name}”: these are categories as written: {cells}", name=name, cells=cells)
        )
    return notes


def _format_value(feature: Number | Date | Duration, value: float) -> str:
    if isinstance(feature, Date):
        return format_date(value // 1)
    return format_duration(value, "h:mm:ss") if isinstance(feature, Duration) else f"{value:.15g}"


def _should_limit_outliers(x: Array, limited: Array, y: Array) -> bool:
    """Whether outliers would dominate the other values, and the target does not follow them."""
    is_bounded = np.ptp(x) <= 255 and is_integral(x)  # as pixels and small counts are
    if is_bounded or x.std() <= 2 * limited.std():
        return False
    return _measure_association(limited, y) > _measure_association(x, y)


def _measure_association(x: Array, y: Array) -> float:
    """Proportional to the fraction of the variance of x that a line, or the classes, explain."""
    x = (x - x.mean()) / x.std()
    if y.dtype.kind == "f":
        return float(x @ y) ** 2
    return float((np.bincount(y, x) ** 2 / np.maximum(np.bincount(y), 1)).sum())


def _get_quantiles(x: Array, *fractions: float) -> list[float]:
    """Elements of x. np.quantile takes longer to import than a small table takes to train."""
    return np.sort(x)[[round(fraction * (len(x) - 1)) for fraction in fractions]].tolist()
