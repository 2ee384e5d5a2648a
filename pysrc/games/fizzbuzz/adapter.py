"""Lets `playgrad predict` take a column of numbers."""

from collections.abc import Callable

import numpy as np

from ...files.models import Model
from ...files.tables.integers import parse_integers
from ...files.tables.table import Table
from ...learn.arrays import Array
from .recipe import ENCODINGS
from .rules import MAX_NUMBER, format_answer


def encode_rows(model: Model, table: Table) -> tuple[Array, Callable[[Array], Array]] | None:
    """The model's inputs, and a decoder of its answers. None if `table` has other columns."""
    if len(table.columns) != 1:
        return None
    numbers = parse_integers(table.columns, 1, MAX_NUMBER)[:, 0]
    return ENCODINGS[model.settings["encoding"]](numbers), lambda answers: np.array(
        list(map(format_answer, numbers.tolist(), map(int, answers), strict=True))
    )
