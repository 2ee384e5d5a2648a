"""Array helpers that every model shares."""

import sys
from collections.abc import Callable, Generator, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

HAS_BLAS = sys.platform != "emscripten"
BLOCK_PRODUCTS = 400_000_000 if HAS_BLAS else 50_000_000  # multiplications between two yields


def compute_gram(X: Array) -> Generator[None, None, Array]:
    """XᵀX. Yields where it can pause."""
    gram = np.zeros((X.shape[1],) * 2)
    for rows in iter_slices(len(X), max(BLOCK_PRODUCTS // gram.size, 64)):
        gram += X[rows].T @ X[rows]
        yield
    return gram


def take_columns(a: Array, columns: Array) -> Array:
    """`a[:, columns]`. `take` is the quicker way natively, but six times slower in the browser."""
    return a.take(columns, axis=1) if HAS_BLAS else a[:, columns]


def find_unique_rows(Z: Array) -> tuple[Array, Array]:
    """The indexes of the unique rows of Z, and the index of each row of Z among those."""
    # Sorting one number for each row is far quicker than sorting the rows.
    with np.errstate(over="ignore", invalid="ignore"):
        keys = Z @ np.sin(np.arange(1, Z.shape[1] + 1))
    sorted_keys, all_rows = np.sort(keys), np.arange(len(Z))
    if (sorted_keys[1:] == sorted_keys[:-1]).any():
        unique_keys, inverse = np.unique(keys, return_inverse=True)
        rows = np.empty(len(unique_keys), np.intp)
        rows[inverse] = all_rows
        if np.array_equal(Z[rows].take(inverse, axis=0), Z):
            return rows, inverse
    return all_rows, all_rows


def recycle_memory() -> None:
    """Call it before a loop that makes and drops many arrays of up to a few megabytes.

    glibc returns their memory to the system each time, which can double the loop's time,
    until it has seen one larger array freed.
    """
    np.empty(8 << 20, np.uint8)


def iter_slices(row_count: int, size: int) -> Iterator[slice]:
    """Slices that cover `row_count` rows, `size` at a time."""
    return (slice(start, start + size) for start in range(0, row_count, size))


def map_rows(function: Callable[[Array], Array], X: Array, batch_size: int) -> Array:
    """`function(X)`, computed `batch_size` rows at a time, so that its temporaries stay small."""
    first = function(X[:batch_size])
    result = np.empty((len(X), *first.shape[1:]), first.dtype)
    for rows in iter_slices(len(X), batch_size):
        result[rows] = function(X[rows]) if rows.start else first
    return result


def flush_tiny_values(array: Array, threshold: float) -> None:
    """Set values below `threshold` to 0. Processors are slow on subnormal numbers."""
    array[np.abs(array) < threshold] = 0
