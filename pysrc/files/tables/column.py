"""One column of a table: its cells as written, and their values."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from ...core.errors import InputError
from ...core.i18n import tr
from ...learn.arrays import Array
from .cells import normalize_cell, sample_evenly
from .numbers import (
    format_number,
    has_ambiguous_mark,
    infer_decimal_comma,
    infer_unit,
    parse_quantity,
)

NUMBER, CATEGORY, DATE, DURATION, LIST = "number", "category", "date", "duration", "list"
SAMPLE_SIZE = 400  # the most cells on which a guess about a column is based


class EncodedCells(NamedTuple):
    texts: list[str]  # the distinct cells, as written
    codes: Array  # each row's index in `texts`


def create_encoder() -> defaultdict[str, int]:
    """A mapping that gives each new text the next index."""
    return defaultdict(count().__next__)


def encode_cells(cells: Iterable[str]) -> EncodedCells:
    encoder = create_encoder()
    codes = np.fromiter(map(encoder.__getitem__, cells), np.int32)
    return EncodedCells(list(encoder), codes)


@dataclass(eq=False)
class Column:
    """It has `plain_values`, `encoded_cells`, or both."""

    name: str
    # Where every cell is an undecorated number or missing (NaN). The text is then loaded on demand.
    plain_values: Array | None = None
    encoded_cells: EncodedCells | None = None
    load_cells: Callable[[], None] | None = None  # sets `encoded_cells`
    sample_cells: Sequence[str] = ()  # of evenly spaced rows, as written
    decimal_comma: bool = False  # the file's decimal mark
    is_mark_known: bool = True  # False if `decimal_comma` is only a default
    forced_decimal_comma: bool | None = None  # the user's choice
    forced_date_order: str | None = None
    declared_kind: str | None = None  # by the file, as ARFF does
    declared_role: str | None = None  # "target" or "ignore"
    has_unsaved_formulas: bool = False  # whether formulas among its cells were never calculated
    aliases: Sequence[str] = ()  # its names in further header rows
    _parsed: dict[Hashable, Array] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.codes if self.plain_values is None else self.plain_values)

    @property
    def texts(self) -> list[str]:
        return self._get_encoded_cells().texts

    @property
    def codes(self) -> Array:
        return self._get_encoded_cells().codes

    def get_cells(self, rows: slice | Array = slice(None)) -> list[str]:
        """The cells as written."""
        if self.plain_values is not None and not (self.encoded_cells or self.load_cells):
            return list(map(format_number, self.plain_values[rows].tolist()))
        return list(map(self.texts.__getitem__, self.codes[rows].tolist()))

    @cached_property
    def normalized_texts(self) -> list[str]:
        return list(map(normalize_cell, self.texts))

    @cached_property
    def sample(self) -> list[str]:
        """Some distinct, normalized cells that are not missing, in the order of the file."""
        cells = self.texts if self.plain_values is None else self.sample_cells
        if self.plain_values is not None and not cells:
            cells = list(map(format_number, self.plain_values[:: len(self) // 50 + 1].tolist()))
        return list(
            filter(None, dict.fromkeys(map(normalize_cell, sample_evenly(cells, SAMPLE_SIZE))))
        )

    @cached_property
    def is_missing(self) -> Array:
        if self.plain_values is not None:
            return np.isnan(self.plain_values)
        is_missing = [len(text.strip()) < 8 and not normalize_cell(text) for text in self.texts]
        return np.array(is_missing)[self.codes]

    @cached_property
    def unit(self) -> str:
        return "" if self.plain_values is not None else infer_unit(self.sample)

    @cached_property
    def own_decimal_comma(self) -> bool | None:
        """The decimal mark that the user chose or the column's cells show."""
        if self.forced_decimal_comma is not None:
            return self.forced_decimal_comma
        if self.plain_values is not None:
            return infer_decimal_comma(self.sample)
        marked_texts = [text for text in self.normalized_texts if "," in text or "." in text]
        verdict = infer_decimal_comma(sample_evenly(marked_texts, SAMPLE_SIZE))
        return infer_decimal_comma(marked_texts) if verdict is None else verdict

    @property
    def has_decimal_comma(self) -> bool:
        return self.decimal_comma if self.own_decimal_comma is None else self.own_decimal_comma

    @cached_property
    def ambiguous_number(self) -> str:
        """A cell such as 1,234 whose value depends on a guess, or ""."""
        if self.is_mark_known or self.own_decimal_comma is not None:
            return ""
        return next(filter(has_ambiguous_mark, self.sample), "")

    @property
    def numbers(self) -> Array:
        """Each row's number in the column's own unit, or NaN."""
        return self.parse_numbers(self.unit)

    def parse_numbers(self, unit: str, use_other_mark: bool = False) -> Array:
        if self.plain_values is not None and not use_other_mark:
            return self.plain_values
        comma = self.has_decimal_comma != use_other_mark
        return self.map_texts(lambda text: parse_quantity(text, comma, unit), (unit, comma))

    def map_texts(self, parse: Callable[[str], float], cache_key: Hashable = None) -> Array:
        """Each row's value. `parse` is called once for each distinct, normalized cell."""
        if cache_key is None or cache_key not in self._parsed:
            values = [parse(text) if text else math.nan for text in self.normalized_texts]
            self._parsed[cache_key] = np.array(values, float)[self.codes]
        return self._parsed[cache_key]

    def check_formulas(self) -> None:
        if self.has_unsaved_formulas:
            message = tr(
                "The formulas of column “{name}” have no saved values. Open the workbook in a "
                "spreadsheet program, and save it again.",
                name=self.name,
            )
            raise InputError(message)

    def check_finite(self, values: Array) -> None:
        if (is_huge := np.abs(values) > 1e150).any():
            message = tr(
                "Column “{name}” holds infinity, or a number too large to compute with, "
                "in row {row:,}. Correct it, or leave the cell empty.",
                name=self.name,
                row=int(is_huge.argmax()) + 1,
            )
            raise InputError(message)

    def _get_encoded_cells(self) -> EncodedCells:
        if self.encoded_cells is None and self.load_cells:
            self.load_cells()
        if self.encoded_cells is None:
            values, codes = np.unique(np.asarray(self.plain_values), return_inverse=True)
            self.encoded_cells = EncodedCells(list(map(format_number, values.tolist())), codes)
        return self.encoded_cells
