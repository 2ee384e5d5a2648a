"""Tests on cells and rows that the inference of a layout shares."""

import math
from collections.abc import Collection, Sequence
from functools import lru_cache

from .cells import normalize_cell, normalize_name
from .dates import DateFormat, parse_date_in_any_order
from .durations import parse_duration
from .numbers import parse_quantity

Row = list[str]
SAMPLE_ROWS, SAMPLE_COLUMNS = 100, 40  # on which guesses about the layout are based


@lru_cache(maxsize=4096)
def is_value(text: str) -> bool:
    """Whether a normalized cell is a number, a date or a duration."""
    if not math.isnan(parse_quantity(text, False, "%")):
        return True
    is_time = ":" in text and not math.isnan(parse_duration(text))
    return is_time or is_date(text)


def is_date(text: str) -> bool:
    return not math.isnan(parse_date_in_any_order(text, DateFormat()))


def count_filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def count_expected_names(row: Row, names: Collection[str]) -> int:
    return len(set(map(normalize_name, row)).intersection(names)) if names else 0


def get_words(row: Row) -> list[str]:
    """The normalized cells that are neither missing nor values."""
    texts = map(normalize_cell, row[:SAMPLE_COLUMNS])
    return [text for text in texts if text and not is_value(text)]


def get_column_texts(rows: Sequence[Row], index: int) -> list[str]:
    """The normalized cells of one column that are not missing."""
    return [text for row in rows if index < len(row) and (text := normalize_cell(row[index]))]
