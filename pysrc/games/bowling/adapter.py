"""Lets `playgrad predict` take 22 balls a row for a model of the four features."""

from collections.abc import Callable

import numpy as np

from ...files.models import Model
from ...files.tables.integers import parse_integers
from ...files.tables.table import Table
from ...learn.arrays import Array
from .features import compute_features


def encode_rows(model: Model, table: Table) -> tuple[Array, Callable[[Array], Array]] | None:
    """The model's inputs, and a decoder of its answers. None if `table` has other columns."""
    if model.settings.get("inputs") != "features" or len(table.columns) not in (22, 23):
        return None
    sheets = parse_integers(table.columns[:22], 0, 10).reshape(-1, 11, 2)
    return compute_features(sheets), np.asarray
