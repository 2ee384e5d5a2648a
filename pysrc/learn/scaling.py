"""Input scaling. It is fitted on training rows, and then applied unchanged to all others."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .arrays import Array

ROUNDING_RANGE = 4 * float(np.finfo(np.float64).eps)  # relative to the magnitude of the values


def find_constant_columns(X: Array) -> Array:
    """A mask of the columns whose values differ by no more than rounding, like 0.3 and 0.1 * 3."""
    low, high = X.min(axis=0).astype(np.float64), X.max(axis=0).astype(np.float64)
    return high - low <= ROUNDING_RANGE * np.maximum(-low, high)


def center_columns(X: Array, out: Array | None = None) -> tuple[Array, Array]:
    """A float64 copy of X minus its column means, and those means. A constant column becomes 0."""
    # The mean of large values has a large rounding error, so the first row is subtracted first.
    centered = np.subtract(X, X[0], dtype=np.float64, out=out)
    mean = centered.mean(axis=0)
    centered -= mean
    centered[:, find_constant_columns(X)] = 0
    return centered, X[0] + mean


@dataclass(frozen=True, eq=False)
class Scaling:
    """x -> (x - mean) / scale, column by column."""

    mean: Array
    scale: Array

    @classmethod
    def fit_standard(cls, X: Array) -> Self:
        """Gives each column of X mean 0 and deviation 1. A constant column becomes 0."""
        return cls(X.mean(axis=0), np.where(find_constant_columns(X), 1, X.std(axis=0)))

    @classmethod
    def create_identity(cls, column_count: int) -> Self:
        return cls(np.zeros(column_count), np.ones(column_count))

    def transform(self, X: Array) -> Array:
        return (X - self.mean) / self.scale
