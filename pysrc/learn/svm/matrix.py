"""The kernel matrix K of the training rows: precomputed if it is small, or else cached by row."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array, iter_slices, take_columns
from .kernels import Kernel

MAX_CACHE_BYTES = 200 << 20
STEP_SIZE = 1 << 20  # kernel values between two yields


class KernelMatrix:
    """Computes rows of K on demand, and keeps the most recent."""

    def __init__(self, kernel: Kernel, K: Array | None = None) -> None:
        """A precomputed `K` is a cache that never misses."""
        self.kernel, self.has_evicted = kernel, False
        if K is None:
            self.clear_cache()
        else:
            self.cache, self.slot_by_row = K, np.arange(len(K))

    def clear_cache(self) -> None:
        """A new array uses no memory until it is written to."""
        n, dtype = len(self.kernel.X), self.kernel.dtype
        slot_count = min(n, max(MAX_CACHE_BYTES // (n * dtype.itemsize), 1))
        self.cache, self.next_slot, self.has_evicted = np.empty((slot_count, n), dtype), 0, False
        self.slot_by_row, self.row_by_slot = np.full(n, -1), np.full(slot_count, -1)

    def get_block(self, rows: Array, columns: Array) -> Array:
        """K[rows][:, columns]"""
        slot_count, n = self.cache.shape
        missing = rows[self.slot_by_row[rows] < 0]
        is_linear = self.kernel.gamma is None
        if 8 * len(columns) < n or (len(missing) and (slot_count < n or is_linear)):
            return self.kernel.compute_block(rows, columns)
        for block in self.kernel.iter_blocks(len(missing), n):
            self._compute_rows(missing[block])  # the other columns will be needed later
        return take_columns(self._get_cached_rows(rows), columns)

    def multiply(self, rows: Array, weights: Array) -> Iterator[Array]:
        """Yields terms that add up to weights @ K[rows]."""
        n, weights = len(self.slot_by_row), weights.astype(self.kernel.dtype)
        is_cached = self.slot_by_row[rows] >= 0
        if self.kernel.gamma is None and not is_cached.any():
            yield self.kernel.X @ (weights @ self.kernel.X[rows])
            return
        # Cached rows come first, before new ones can evict them.
        for mask, get_rows in (is_cached, self._get_cached_rows), (~is_cached, self._compute_rows):
            for step in iter_slices(int(mask.sum()), max(STEP_SIZE // n, 64)):
                step_rows, step_weights, total = rows[mask][step], weights[mask][step], np.zeros(n)
                for block in self.kernel.iter_blocks(len(step_rows), n):
                    total += step_weights[block] @ get_rows(step_rows[block])
                yield total

    def _get_cached_rows(self, rows: Array) -> Array:
        return self.cache.take(self.slot_by_row[rows], axis=0)

    def _compute_rows(self, rows: Array) -> Array:
        """K[rows], which replace the oldest rows of the cache."""
        if len(rows) > len(self.cache):
            return self.kernel.compute_block(rows)
        start = self.next_slot if self.next_slot + len(rows) <= len(self.cache) else 0
        self.next_slot = start + len(rows)
        slots = slice(start, self.next_slot)
        evicted = self.row_by_slot[slots]
        self.has_evicted |= bool(evicted[0] >= 0)
        self.slot_by_row[evicted[evicted >= 0]] = -1
        self.slot_by_row[rows], self.row_by_slot[slots] = np.arange(start, self.next_slot), rows
        return self.kernel.compute_block(rows, out=self.cache[slots])


def compute_square(kernel: Kernel, span: slice) -> Array:
    """K[span, span]. It is symmetric, so only the upper triangle is computed."""
    rows = np.arange(span.start, span.stop)
    K = np.empty((len(rows), len(rows)), kernel.dtype)
    for block in kernel.iter_blocks(len(rows), len(rows)):
        columns = slice(span.start + block.start, span.stop)
        kernel.compute_block(rows[block], columns, out=K[block, block.start :])
        K[block.stop :, block] = K[block, block.stop :].T
    return K
