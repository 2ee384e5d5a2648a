"""Matching cells to a model's categories."""

import re
from collections.abc import Sequence

import numpy as np

from ...learn.arrays import Array
from ..tables.cells import clean_cell, normalize_cell
from ..tables.numbers import parse_number

LIST_SEPARATOR = re.compile(r"[,;|、┋]")


def get_label_key(cell: str) -> str:
    """Equal for cells that differ in case or spacing, and for 7, 07 and 7.0. "" if missing."""
    text = normalize_cell(cell)
    value = parse_number(text) if text.rstrip(".")[-1:].isdigit() else np.nan
    return f"{value + 0:.15g}" if abs(value) < 1e15 else text


def match_labels(cells: Sequence[str], labels: Sequence[str]) -> Array:
    """Each cell's index in `labels`, or -1. An exact spelling has priority."""
    exact = {clean_cell(label): index for index, label in enumerate(labels)}
    by_key = {
        get_label_key(label) or label.casefold(): n for n, label in [*enumerate(labels)][::-1]
    }
    indexes = (
        exact[text] if (text := clean_cell(cell)) in exact else by_key.get(get_label_key(text), -1)
        for cell in cells
    )
    return np.fromiter(indexes, np.intp, len(cells))


def split_list(text: str) -> list[str]:
    """The items of a normalized cell such as "red; blue" or "[1, 3]"."""
    return [item for part in LIST_SEPARATOR.split(text) if (item := part.strip(" []{}'\""))]
