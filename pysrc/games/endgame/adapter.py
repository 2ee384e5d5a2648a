"""Lets `playgrad predict` take chess positions."""

from collections.abc import Callable

import numpy as np

from ...core.errors import InputError
from ...core.i18n import tr
from ...files.models import Model
from ...files.tables.column import Column
from ...files.tables.table import Table
from ...learn.arrays import Array
from .endings import ENDINGS
from .features import compute_features

COORDINATES = {name: n for names in ("abcdefgh", "12345678") for n, name in enumerate(names)}


def encode_rows(model: Model, table: Table) -> tuple[Array, Callable[[Array], Array]] | None:
    """The model's inputs, and a decoder of its answers. None if `table` has other columns."""
    columns = table.columns
    if columns[0].plain_values is not None or len(columns) not in (6, 7):
        return None
    ending, coordinates = ENDINGS[model.settings["ending"]], _parse_coordinates(columns[:6])
    positions = ending.canonicalize(coordinates[:, 0::2] + 8 * coordinates[:, 1::2])
    X = compute_features(positions, ending.piece_type, model.settings["features"])
    return X, lambda answers: np.where(answers == "True", "draw", "win")


def _parse_coordinates(columns: list[Column]) -> Array:
    """Files and ranks, from 0."""
    X = np.column_stack([c.map_texts(lambda text: COORDINATES.get(text, np.nan)) for c in columns])
    if (is_invalid := np.isnan(X).any(axis=1)).any():
        row = int(is_invalid.argmax()) + 1
        raise InputError(tr("Row {row:,} is not a position, like a,1,b,3,c,2.", row=row))
    return X.astype(np.intp)
