"""How a column becomes a model's inputs. Every field is fitted on training rows."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from ...core.errors import InputError
from ...core.i18n import tr
from ...learn.arrays import Array
from ..tables.column import CATEGORY, DATE, DURATION, LIST, NUMBER, Column
from ..tables.dates import (
    SERIAL_EPOCH,
    SERIAL_RANGE,
    DateFormat,
    format_date,
    infer_date_order,
    is_dotted,
    parse_date,
    parse_date_in_any_order,
)
from ..tables.durations import TWO_FIELD_DURATION, infer_minutes_first, parse_duration
from ..tables.numbers import MAGNITUDES, format_number
from .labels import match_labels, split_list

DAYS_PER_CENTURY = 36525


@dataclass
class Number:
    """The number itself and, if `flag`, whether it was missing."""

    kind: ClassVar[str] = NUMBER
    name: str
    fill: float  # for a missing value
    flag: bool = False
    limits: list[float] | None = None  # outliers are clipped to these
    tail: float = 0.0  # past a limit, the excess d becomes tail * log(1 + d / tail)
    unit: str = ""
    is_percent: bool = False  # whether training read 40% as 0.4
    span: list[float] | None = None  # the minimum and the maximum in training
    missing_codes: list[float] = field(default_factory=list)  # such as -999

    @property
    def width(self) -> int:
        return 1 + self.flag

    def read_values(self, column: Column, notes: list[str]) -> Array:
        """Each row's value, or NaN. Of two readings, the one within `span` is taken."""
        values = default = column.parse_numbers(self.unit)
        if column.ambiguous_number:
            values = choose_reading(
                self.span, values, column.parse_numbers(self.unit, use_other_mark=True)
            )
        if self.is_percent or self.unit in ("%", *MAGNITUDES):
            factor = (
                0.01 if self.is_percent else 100 if self.unit == "%" else 1 / MAGNITUDES[self.unit]
            )
            is_bare = column.map_texts(lambda text: text[-1].isdigit() and "%" not in text) == 1
            values = choose_reading(
                self.span, values, np.where(is_bare, values * factor, values), is_bare
            )
        elif column.plain_values is None and self.span:
            values = self._read_percentages(column, self._read_dates(column, values))
        if values is not default:
            rows = np.flatnonzero(~np.isnan(values) & (values != default))[:1]
            for cell, value in zip(column.get_cells(rows), values[rows].tolist(), strict=True):
                notes.append(describe_reading(self.name, cell, format_number(value) + self.unit))
        if self.missing_codes:
            values = np.where(np.isin(values, self.missing_codes), np.nan, values)
        return values

    def encode_values(self, values: Array, out: Array) -> None:
        """(rows,) -> (width, rows)"""
        is_missing = np.isnan(values)
        out[0] = np.where(is_missing, self.fill, self.apply_limits(values))
        out[1:] = is_missing

    def apply_limits(self, values: Array) -> Array:
        if not self.limits:
            return values
        clipped = values.clip(self.limits[0], self.limits[1])
        if not self.tail:
            return clipped
        excess = values - clipped
        return clipped + np.sign(excess) * self.tail * np.log1p(np.abs(excess) / self.tail)

    def _read_dates(self, column: Column, values: Array) -> Array:
        """A column of a spreadsheet's serial dates takes written dates too."""
        low, high = self.span or (0, 0)
        if not (SERIAL_RANGE[0] <= low <= high <= SERIAL_RANGE[1] and np.isnan(values).any()):
            return values
        days = Date(self.name, 0.0).read_values(column, [])
        return np.where(np.isnan(values), days + SERIAL_EPOCH, values)

    def _read_percentages(self, column: Column, fractions: Array) -> Array:
        """Training had no % signs, so its span tells whether 20% is 20 or 0.2."""
        if not (has_sign := column.map_texts(lambda text: "%" in text) == 1).any():
            return fractions
        points = np.where(has_sign, np.round(fractions * 100, 12), fractions)
        is_points = max(map(abs, self.span or [0])) > 2
        values, other = (points, fractions) if is_points else (fractions, points)
        if choose_reading(self.span, values, other, has_sign) is other:
            message = tr(
                "Column “{name}” had no % signs in training, so {cell} may mean {points:g} or "
                "{fraction:g}. Write the number without the sign.",
                name=self.name,
                cell=column.get_cells(has_sign)[0],
                points=points[has_sign][0],
                fraction=fractions[has_sign][0],
            )
            raise InputError(message)
        return values


@dataclass
class Periodic:
    """A time, then a sine and a cosine for each of `periods`."""

    name: str
    fill: float
    periods: list[float] = field(default_factory=list)

    @property
    def width(self) -> int:
        return 1 + 2 * len(self.periods)

    def encode_values(self, values: Array, out: Array) -> None:
        out[0] = np.where(np.isnan(values), self.fill, values)
        angles = 2 * np.pi * out[0] / np.array(self.periods)[:, None]
        out[1:] = np.vstack([np.sin(angles), np.cos(angles)])


@dataclass
class Date(Periodic):
    """Days since 1970. The last five fields describe the training cells; see DateFormat."""

    kind: ClassVar[str] = DATE
    order: str = "mdy"
    is_dotted: bool = False  # whether `order` is that of 1.3.24, or that of 1/3/24
    last_year: int = 2049
    has_year: bool = True
    has_short_years: bool = False  # if so, their century was a guess

    def read_values(self, column: Column, notes: list[str]) -> Array:
        order = known_order = find_date_order(column)
        if order is None:
            has_dots = is_dotted(column.sample)
            order = self.order if has_dots == self.is_dotted else "dmy" if has_dots else "mdy"
        date_format = DateFormat(order, self.last_year, self.has_year)
        for text in column.sample if known_order is None else ():
            if abs(parse_date(text, DateFormat("mdy")) - parse_date(text, DateFormat("dmy"))) > 0:
                date = format_date(parse_date_in_any_order(text, date_format) // 1)
                notes.append(describe_reading(self.name, text, date))
                break
        days = column.map_texts(
            lambda text: parse_date_in_any_order(text, date_format), date_format
        )
        if self.has_short_years:  # a written century gives way to the one that training assumed
            days = days - DAYS_PER_CENTURY * np.round((days - self.fill) / DAYS_PER_CENTURY)
        return days


@dataclass
class Duration(Periodic):
    """Seconds, of a duration or since midnight."""

    kind: ClassVar[str] = DURATION
    is_minutes_first: bool | None = None  # of cells like 47:17; None if training had none
    span: list[float] | None = None  # of the training values, if all had two fields

    def read_values(self, column: Column, notes: list[str]) -> Array:
        is_minutes_first = self.is_minutes_first
        if is_minutes_first is None:
            is_minutes_first = infer_minutes_first(column.sample, self.fill)
        values = column.map_texts(lambda text: parse_duration(text, is_minutes_first))
        if self.span:  # training took 6:00 for hours or minutes, and 0:06:00 may show it was wrong
            is_explicit = column.map_texts(lambda text: not TWO_FIELD_DURATION.fullmatch(text)) == 1
            other = np.where(is_explicit, values * (1 / 60 if is_minutes_first else 60), values)
            values = choose_reading(self.span, values, other, is_explicit)
        return values


@dataclass
class Category:
    """An input for each of `values`: 1 where the cell is that value. Any other gives only zeros."""

    kind: ClassVar[str] = CATEGORY
    name: str
    values: list[str]  # "" is a missing cell

    @property
    def width(self) -> int:
        return len(self.values)

    def read_values(self, column: Column, notes: list[str]) -> Array:
        indexes = match_labels(column.texts, self.values)
        return np.where(indexes < 0, np.nan, indexes)[column.codes]

    def encode_values(self, values: Array, out: Array) -> None:
        out[:] = values == np.arange(self.width)[:, None]


@dataclass
class ItemList:
    """An input for each of `values`: 1 where the cell lists that value, as in "red; blue"."""

    kind: ClassVar[str] = LIST
    MAX_VALUES: ClassVar[int] = 52  # a row's value is a bit set, held exactly by a float64
    name: str
    values: list[str]

    @property
    def width(self) -> int:
        return len(self.values)

    def read_values(self, column: Column, notes: list[str]) -> Array:
        bits = {value: 1 << index for index, value in enumerate(self.values)}

        def parse_list(text: str) -> float:
            return sum(bits.get(item, 0) for item in set(split_list(text))) or np.nan

        return column.map_texts(parse_list)

    def encode_values(self, values: Array, out: Array) -> None:
        out[:] = np.nan_to_num(values).astype(np.int64) >> np.arange(self.width)[:, None] & 1


Feature = Number | Date | Duration | Category | ItemList


def measure_overlap(span: list[float] | None, values: Array) -> float:
    """The fraction of the values that are within a factor of two of `span`."""
    if not (span and len(values := values[~np.isnan(values)])):
        return 0.0
    low, high = min(span[0] / 2, span[0] * 2), max(span[1] / 2, span[1] * 2)
    return float(np.mean((low <= values) & (values <= high)))


def choose_reading(
    span: list[float] | None, default: Array, other: Array, rows: Array | slice = slice(None)
) -> Array:
    """`other` if clearly more of its `rows` are within `span`."""
    is_better = measure_overlap(span, other[rows]) > measure_overlap(span, default[rows]) + 0.5
    return other if is_better else default


def find_date_order(column: Column) -> str | None:
    """The order that the user chose or the cells show."""
    return column.forced_date_order or infer_date_order(column.sample)


def describe_reading(name: str, cell: str, value: str) -> str:
    return tr("“{name}”: {cell} was read as {value}.", name=name, cell=cell, value=value)
