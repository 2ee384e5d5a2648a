"""The fast solver: a warm start for a batch of small problems, then Newton's method for each.

Ten classes make 45 problems. When they are small, calling NumPy takes longer than the arithmetic,
so the warm starts work on all the problems of a batch in each call.
"""

from collections.abc import Generator, Iterator, Sequence
from functools import lru_cache, partial

import numpy as np

from ..arrays import Array
from .dual import Dual
from .interior import take_interior_steps
from .kernels import Kernel
from .matrix import KernelMatrix, compute_square
from .rounds import NewtonSolver, estimate_gap_error
from .warm_start import MIN_BATCH_SIZE, take_pair_steps

MAX_PRECOMPUTED_BYTES = 6 << 20  # for one classifier
MAX_BATCH_VALUES = 5_000_000  # of precomputed matrices
MAX_INTERIOR_ROWS = 12_000  # in a batch
MAX_PRODUCTS = 1 << 26  # multiplications between two yields


class Solver:
    """Solves problems whose rows are one span of `kernel.X`, or two."""

    def __init__(self, kernel: Kernel, tol: float) -> None:
        self.kernel, self.tol = kernel, tol
        self._get_square = lru_cache(32)(partial(compute_square, kernel))  # problems share spans

    def iter_batches(self, row_counts: Sequence[int]) -> Iterator[list[int]]:
        """Group the indexes of problems with similar `row_counts`."""
        batch: list[int] = []
        for index in sorted(range(len(row_counts)), key=row_counts.__getitem__):
            n, max_size = row_counts[index], 1
            if self._can_use_interior(n):
                max_size = MAX_INTERIOR_ROWS // n
            elif self._can_precompute(n) and MIN_BATCH_SIZE * n**2 <= MAX_BATCH_VALUES:
                max_size = MAX_BATCH_VALUES // n**2
            if batch and (len(batch) >= max_size or n > 1.5 * row_counts[batch[0]] + 100):
                yield batch
                batch = []
            batch.append(index)
        yield batch

    def solve(self, dual: Dual, spans: list[list[slice]], rows: Array) -> Iterator[None]:
        """Update the batch `dual` until every gap is below `tol`. Yields where it can pause.

        `spans` has each problem's spans, and `rows` their padded indexes.
        """
        kernel, tol, size, matrices = self.kernel, self.tol, rows.shape[1], None
        if self._can_use_interior(size):
            yield from take_interior_steps(dual, kernel.X[rows], kernel.max_value, tol)
        elif self._can_precompute(size, is_regression=dual.epsilon is not None):
            matrices = yield from self._precompute_matrices(spans, size)
            yield from take_pair_steps(dual, matrices, 0.95 * tol)
        dual.update_gap()
        for index in np.flatnonzero(dual.gap[:, 0] + estimate_gap_error(dual, kernel) >= tol):
            subset = kernel if len(spans[index]) == 1 else kernel.restrict(rows[index])
            K = None if matrices is None else matrices[index]
            newton = NewtonSolver(dual.get_problem(index), KernelMatrix(subset, K))
            if K is not None:
                newton.damping /= 64  # near the optimum, longer steps are safe
            yield from newton.solve(tol)
            del newton  # releases its cache

    def _precompute_matrices(
        self, spans: list[list[slice]], size: int
    ) -> Generator[None, None, Array]:
        """K for each problem, padded with zeros: (problems, size, size)."""
        if len(spans[0]) == 1:
            return compute_square(self.kernel, spans[0][0])[None]
        matrices = np.empty((len(spans), size, size), self.kernel.dtype)
        for K, (first, second) in zip(matrices, spans, strict=True):
            middle = first.stop - first.start
            top, bottom = slice(middle), slice(middle, middle + second.stop - second.start)
            K[top, top], K[bottom, bottom] = self._get_square(first), self._get_square(second)
            K[bottom, top] = self.kernel.compute_block(first, second, out=K[top, bottom]).T
            K[bottom.stop :] = K[:, bottom.stop :] = 0
            yield
        return matrices

    def _can_use_interior(self, row_count: int) -> bool:
        column_count = self.kernel.X.shape[1]
        is_narrow = column_count <= max(min(row_count / 5, 100), 30)
        is_small = row_count * column_count**2 <= MAX_PRODUCTS
        return self.kernel.gamma is None and is_narrow and is_small

    def _can_precompute(self, row_count: int, is_regression: bool = False) -> bool:
        """Most rows of a regression are support vectors, so a larger matrix is worth computing."""
        max_size = MAX_PRECOMPUTED_BYTES * (3 if is_regression else 1) / self.kernel.dtype.itemsize
        return row_count**2 <= min(max_size, MAX_PRODUCTS / self.kernel.X.shape[1])
