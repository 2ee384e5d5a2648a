"""Columns that must hold whole numbers within a range."""

import numpy as np

from ...core.errors import InputError
from ...core.i18n import tr
from ...learn.arrays import Array
from .column import Column


def parse_integers(columns: list[Column], low: int, high: int) -> Array:
    X = np.column_stack([column.numbers for column in columns])
    if (is_invalid := ~((low <= X) & (high >= X) & (np.floor(X) == X)).all(axis=1)).any():
        message = tr(
            "Row {row:,} must hold whole numbers from {low} to {high:,}.",
            row=int(is_invalid.argmax()) + 1,
            low=low,
            high=high,
        )
        raise InputError(message)
    return X.astype(np.int32)
