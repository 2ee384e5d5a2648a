"""Matrix products that skip all-zero columns, for the backward pass of a wide ReLU network.

A unit that is inactive for a whole batch has a column of zeros in dy. In a trained layer, that is
often half of the units. The browser's `@` skips such columns by itself; BLAS does not.
"""

from typing import Any

import numpy as np

from ..arrays import Array
from .network import Network

MIN_WIDTH = 200  # in a layer with fewer inputs or units, skipping costs more than it saves
MAX_NONZERO_FRACTION = 0.8


class SparseGradient(np.ndarray):
    """An array whose `@` skips its all-zero columns. Arithmetic on it keeps the type."""

    def __matmul__(self, other: Any) -> Any:
        dy, B = np.asarray(self), np.asarray(other)
        columns = _find_nonzero_columns(dy, B)
        if columns is None or len(B) != dy.shape[1]:
            return super().__matmul__(other)
        return (dy.take(columns, axis=1) @ B[columns]).view(SparseGradient)

    def __rmatmul__(self, other: Any) -> Any:
        A, dy = np.asarray(other), np.asarray(self)
        columns = _find_nonzero_columns(dy, A)
        if columns is None:
            return A @ dy
        product = np.zeros((len(A), dy.shape[1]), np.result_type(A, dy), order="F")
        product.T[columns] = dy.take(columns, axis=1).T @ A.T
        return product


def _find_nonzero_columns(dy: Array, other: Array) -> Array | None:
    """Their indexes in dy, or None if the whole product with `other` is quicker."""
    if not (dy.ndim == other.ndim == 2 and min(dy.shape[1], max(other.shape)) >= MIN_WIDTH):
        return None
    columns = np.flatnonzero(dy.any(axis=0))
    return columns if len(columns) <= MAX_NONZERO_FRACTION * dy.shape[1] else None


class SparseNetwork(Network):
    """Runs the code of Network and of its layers, on a SparseGradient."""

    order = "F"  # each unit's weights are contiguous, so selecting units is quick

    def backward(self, dy: Array) -> None:
        super().backward(dy.view(SparseGradient))
