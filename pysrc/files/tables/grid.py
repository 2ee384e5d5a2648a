"""A table's data rows, one string each. NumPy's CSV parser turns them into columns."""

import math
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from ...learn.arrays import Array, iter_slices, recycle_memory
from .cells import MISSING_TEXTS
from .column import EncodedCells, create_encoder, encode_cells
from .numbers import SWAP_MARKS

BLOCK_CELLS = 100_000  # cells that are parsed between two yields
# ASCII's separator characters replace quoting, so that `line.split` gives a row's cells.
SEPARATOR, EMPTY_CELL = "\x1f", "\x1c"
NAN_CELL = f"{EMPTY_CELL}nan"  # NumPy's parser reads it as NaN, and no file contains it
ESCAPES = str.maketrans({"\n": "\x1e", "\r": "", "\x1e": " "})
UNESCAPES = str.maketrans({"\x1e": "\n", EMPTY_CELL: ""})


class NumberParser(dict[str, float]):
    """`parser[text]` is NaN for a missing cell, and otherwise `float(text)`."""

    __missing__ = staticmethod(float)


parse_plain_number = NumberParser(
    (padding + change_case(text), math.nan)
    for text, change_case, padding in product(
        [*MISSING_TEXTS, EMPTY_CELL, NAN_CELL], (str.lower, str.upper, str.title), ("", " ")
    )
).__getitem__


def join_cells(cells: Sequence[str]) -> str:
    """The line that stands for a row, with SEPARATOR between the cells."""
    line = SEPARATOR.join(cells)
    if line.count(SEPARATOR) >= len(cells):
        line = SEPARATOR.join(cell.replace(SEPARATOR, " ") for cell in cells)
    return line.translate(ESCAPES) if "\n" in line or "\r" in line or "\x1e" in line else line


def split_line(line: str, separator: str) -> list[str]:
    return unescape_text(line).split(separator)


def unescape_text(text: str) -> str:
    return text.translate(UNESCAPES) if "\x1e" in text or EMPTY_CELL in text else text


@dataclass(eq=False)
class Grid:
    lines: list[str]
    separator: str
    width: int
    short_rows: list[int] = field(default_factory=list)
    extra_cells: dict[int, list[str]] = field(default_factory=dict)  # by row, those past `width`
    # A converter triples the time that a cell takes. So where many columns have missing values,
    # this spelling of one is replaced by NAN_CELL before a line is parsed.
    _missing_text: str | None = None

    def split_rows(self, lines: Iterable[str]) -> list[list[str]]:
        """The cells of each line, padded or cut to the width."""
        rows = [split_line(line, self.separator) for line in lines]
        return [row[: self.width] + [""] * (self.width - len(row)) for row in rows]

    def parse_columns(
        self, sample_rows: list[list[str]], text_columns: Iterable[int], decimal_comma: bool
    ) -> Generator[float, None, list[Array | EncodedCells]]:
        """Each column's numbers if all its cells are plain or missing, or else its cells.

        Yields the fraction that is done.
        """
        recycle_memory()
        swap = SWAP_MARKS if decimal_comma else {}
        encoders = {index: create_encoder() for index in text_columns}
        converters: dict[int, Callable[[str], Any]] = {}
        for index in self._add_converters(sample_rows, swap, converters):
            encoders.setdefault(index, create_encoder())
        converters |= {index: encoder.__getitem__ for index, encoder in encoders.items()}

        values = np.empty((self.width, len(self.lines)))
        late_text_columns: list[int] = []
        for rows in iter_slices(len(self.lines), max(BLOCK_CELLS // self.width, 1)):
            block = None
            with suppress(ValueError):
                block = self._parse_block(rows, swap, converters)
            if block is None:  # a ragged row, or a missing value or a word among plain numbers
                self._pad_rows(rows)
                block_rows = self.split_rows(self.lines[rows])
                for index in self._add_converters(block_rows, swap, converters):
                    late_text_columns.append(index)
                    converters[index] = len  # discarded
                block = self._parse_block(rows, swap, converters)
            values[:, rows] = block.T
            yield rows.start / len(self.lines)

        columns: list[Array | EncodedCells] = list(values)
        for index, encoder in encoders.items():
            texts = (self._missing_text or "" if text == NAN_CELL else text for text in encoder)
            cells = encode_cells(unescape_text(x.translate(swap) if swap else x) for x in texts)
            columns[index] = EncodedCells(cells.texts, cells.codes[values[index].astype(np.int32)])
        late_cells = self.encode_columns(late_text_columns)
        for index, cells in zip(late_text_columns, late_cells, strict=True):
            columns[index] = cells
        return columns

    def encode_columns(self, indexes: Sequence[int]) -> list[EncodedCells]:
        """The cells of these columns. A few near either end are split off without the parser."""
        if sum(min(index, self.width - index) + 4 for index in indexes) <= self.width // 3 + 5:
            return [encode_cells(self._split_column(index)) for index in indexes]
        encoders = [create_encoder() for _ in indexes]
        converters = {j: encoder.__getitem__ for j, encoder in zip(indexes, encoders, strict=True)}
        codes = self._call_parser(self.lines, converters, usecols=indexes, dtype=np.int32)
        return [
            EncodedCells(list(map(unescape_text, encoder)), column)
            for encoder, column in zip(encoders, codes.T, strict=True)
        ]

    def _split_column(self, index: int) -> Iterable[str]:
        is_left = 2 * index < self.width
        split, index = (str.split, index) if is_left else (str.rsplit, index - self.width)
        cells = (split(line, self.separator, abs(index) + 1)[index] for line in self.lines)
        return map(unescape_text, cells)

    def _parse_block(self, rows: slice, swap: dict[int, int], converters: Any) -> Array:
        lines = self.lines[rows]
        if swap:
            lines = "\n".join(lines).translate(swap).split("\n")
        if self._missing_text is not None:
            s = self.separator  # the replacement runs twice, because adjacent matches overlap
            old, new = f"{s}{self._missing_text}{s}", f"{s}{NAN_CELL}{s}"
            lines = [f"{s}{line}{s}".replace(old, new).replace(old, new)[1:-1] for line in lines]
        block = self._call_parser(lines, converters)
        if block.shape != (len(lines), self.width):
            raise ValueError("the rows do not have the table's width")
        return block

    def _call_parser(self, lines: list[str], converters: Any, **options: Any) -> Array:
        options |= {"delimiter": self.separator, "comments": None, "ndmin": 2}
        return np.loadtxt(lines, converters=converters, **options)

    def _add_converters(
        self, rows: list[list[str]], swap: dict[int, int], converters: dict[int, Any]
    ) -> list[int]:
        """Give a converter to the numeric columns that need one. Returns the new text columns."""
        text_columns = []
        for index, cells in enumerate(zip(*rows, strict=True)):
            if converters.get(index, parse_plain_number) is not parse_plain_number:
                continue
            texts = {cell.translate(swap) for cell in cells} if swap else set(cells)
            joined = "".join(texts)
            try:
                # Unlike float(), NumPy's parser takes no underscores and only ASCII digits.
                is_ascii = joined.isascii() and joined.replace("\t", "").isprintable()
                if "_" in joined or not is_ascii:
                    raise ValueError(joined)
                missing = {text for text in texts if math.isnan(parse_plain_number(text))}
                if missing and self._missing_text is None and len(converters) > 2 + self.width // 8:
                    self._missing_text = min(missing)
                if missing - {self._missing_text}:
                    converters[index] = parse_plain_number
            except ValueError:
                text_columns.append(index)
        return text_columns

    def _pad_rows(self, rows: slice) -> None:
        for index, line in enumerate(self.lines[rows], rows.start):
            if (missing_count := self.width - 1 - line.count(self.separator)) > 0:
                self.short_rows.append(index)
                self.lines[index] = line + self.separator * missing_count
            elif missing_count < 0:
                cells = line.split(self.separator)
                self.lines[index] = self.separator.join(cells[: self.width]) or EMPTY_CELL
                if "".join(cells[self.width :]).strip():
                    self.extra_cells[index] = list(map(unescape_text, cells[self.width :]))
