"""Solves one dual problem in rounds: each takes a Newton step on a working set of rows."""

from collections.abc import Generator, Iterator

import numpy as np

from ...core.errors import TrainingError
from ...core.i18n import tr
from ...core.steps import map_steps
from ..arrays import Array, iter_slices
from .dual import Dual, add_step
from .kernels import ALL, BLOCK_SIZE, FLOAT32_EPS, Index, Kernel
from .matrix import KernelMatrix
from .newton import compute_newton_step, multiply
from .smo import pair_step

MAX_WORKING_SET_BYTES = 150 << 20  # of K among its rows
MIN_VIOLATORS, MAX_VIOLATORS = 48, 400  # in each direction, unless many rows are free
# A classifier's rows may hardly interact, and then they converge sooner in many small rounds.
SMALL_ROUND_COUNT, SMALL_FREE_COUNT = 48, 600
DAMPING_DIVISORS = 8, 8, 3, 1.5  # by the number of solutions that crossed a bound


def estimate_gap_error(dual: Dual, kernel: Kernel) -> Array:
    """The rounding error of each gap: a typical one in float32, and a bound in float64."""
    if kernel.dtype == np.float32:
        return 2 * FLOAT32_EPS * np.sqrt(np.vecdot(dual.beta, dual.beta))
    return 1e-10 + np.finfo(np.float64).eps * kernel.max_value * np.abs(dual.beta).sum(axis=-1)


class NewtonSolver:
    def __init__(self, dual: Dual, matrix: KernelMatrix) -> None:
        self.dual, self.matrix = dual, matrix
        width = (dual.high - dual.low).min(where=dual.high > dual.low, initial=1e300)
        self.damping = 1 / float(width)  # so that the first steps about reach the bounds
        self._buffer = np.empty(0)

    def solve(self, tol: float) -> Iterator[None]:
        """Update `dual` until its gap is below `tol`. Yields where it can pause."""
        is_converged = yield from self._run_rounds(tol)
        if not is_converged and (kernel := self.matrix.kernel).dtype == np.float32:
            self.matrix = KernelMatrix(type(kernel)(kernel.X, kernel.gamma))  # in float64
            self.dual.g[:] = self.dual.y
            yield from self._update_residual(np.arange(len(self.dual.y)), self.dual.beta)
            is_converged = yield from self._run_rounds(tol)
        self._buffer = np.empty(0)
        if not is_converged:
            raise TrainingError(
                tr("The SVM did not converge. Scale the inputs, lower C, or raise tol.")
            )

    def _run_rounds(self, tol: float) -> Generator[None, None, bool]:
        """Returns whether it converged."""
        dual, kernel, can_shrink = self.dual, self.matrix.kernel, True
        last_rounds = np.zeros(len(dual.y))  # in which each row was in the working set
        for round_number in range(1, 2000 + len(dual.y)):
            up, down = dual.update_gap()
            gap, error = dual.gap.item(), estimate_gap_error(dual, kernel)
            if kernel.dtype == np.float32:
                if gap + error < tol or gap < 2 * error:  # the latter needs float64
                    return bool(gap + error < tol)
            elif gap < tol or error > tol:  # rounding alone could close such a gap
                return bool(error <= tol)
            yield
            if can_shrink and self.matrix.has_evicted:
                (active,) = ((up >= down.min()) | (down <= up.max())).nonzero()
                if 2 * len(active) <= len(up):
                    can_shrink = yield from self._solve_shrunk(active, tol)
                    continue
            rows = self._select_rows(up, down, round_number, last_rounds)
            last_rounds[rows] = round_number
            yield from self._optimise_rows(rows)
        return False

    def _solve_shrunk(self, active: Array, tol: float) -> Generator[None, None, bool]:
        """Solve for the `active` rows, whose K is smaller. Returns whether that converged."""
        dual, kernel, start = self.dual, self.matrix.kernel, self.dual.beta[active]
        self.matrix.clear_cache()
        self._buffer = np.empty(0)
        shrunk = NewtonSolver(dual.copy_rows(active), KernelMatrix(kernel.restrict(active)))
        shrunk.damping = self.damping

        def copy_progress(_: None) -> None:
            dual.beta[active], self.damping = shrunk.dual.beta, shrunk.damping
            dual.bias[:], dual.gap[:] = shrunk.dual.bias, shrunk.dual.gap

        # The gap is measured again with other rounding errors, so it needs a margin.
        is_converged = yield from map_steps(shrunk._run_rounds(0.8 * tol), copy_progress)
        copy_progress(None)
        del shrunk.matrix, shrunk._buffer
        yield from self._update_residual(active, dual.beta[active] - start)
        return is_converged

    def _select_rows(self, up: Array, down: Array, round_number: int, last_rounds: Array) -> Array:
        """The free rows, and those that gain most by rising or by falling.

        The free rows constrain each other, so the solver converges far sooner with all of them.
        """
        dual, is_classifier = self.dual, self.dual.epsilon is None
        max_size = int((MAX_WORKING_SET_BYTES / self.matrix.cache.itemsize) ** 0.5)
        is_free = (up == down) & (dual.beta != 0)
        (free,) = is_free.nonzero()
        if is_classifier and round_number <= SMALL_ROUND_COUNT and len(free) > SMALL_FREE_COUNT:
            by_slope, half = free[up[free].argsort()], SMALL_FREE_COUNT // 2
            free = np.concatenate([by_slope[:half], by_slope[-half:]])
        # The more rows have reached a bound, the more are likely to follow.
        bound_count = 0 if is_classifier else int(np.count_nonzero(dual.beta)) - len(free)
        count = min(bound_count // 4, len(up) // 30, MAX_VIOLATORS)
        count = min(max(count, MIN_VIOLATORS, len(free) // 3 - 20), max_size // 8)
        is_selected = np.zeros(len(up), bool)
        is_selected[[up.argmax(), down.argmin()]] = True
        # With a large C and mostly free rows, only one of two similar violators is likely to stay.
        has_large_C = is_classifier and self.matrix.kernel.dtype == np.float64
        is_mostly_free = 2 * len(free) >= int(np.count_nonzero(dual.beta))
        avoid_similar = has_large_C and is_mostly_free and count == MIN_VIOLATORS
        for violation in up - dual.bias, dual.bias - down:
            if not is_classifier:  # otherwise free rows compete, so that fewer new ones enter
                violation[is_free] = 0
            is_selected[self._select_violators(violation, count, avoid_similar)] = True
        if len(free) > (vacancy_count := max_size - int(np.count_nonzero(is_selected))):
            # Least recently used, in random order: the largest violations are close neighbours.
            noise = np.random.default_rng(round_number).random(len(free))
            free = free[_find_largest(noise - last_rounds[free], vacancy_count)]
        is_selected[free] = True
        return is_selected.nonzero()[0]

    def _select_violators(self, violation: Array, count: int, avoid_similar: bool) -> Array:
        """Up to `count` rows with a large, positive `violation`."""
        (rows,) = (violation > 0).nonzero()
        if avoid_similar and len(rows) > count:
            rows = rows[_find_largest(violation[rows], 2 * count)]
            rows = rows[violation[rows].argsort()]
            similarities = np.triu(self.matrix.kernel.compute_block(rows, rows), 1).max(axis=1)
            return rows[_find_largest(-similarities, count)]
        return rows[_find_largest(violation[rows], count)]

    def _optimise_rows(self, rows: Array) -> Iterator[None]:
        """One round: change beta[rows], with every other beta constant."""
        n, dtype = len(rows), self.matrix.cache.dtype
        if n**2 > len(self._buffer) or dtype != self._buffer.dtype:  # reused to avoid page faults
            self._buffer = np.empty(0)
            self._buffer = np.empty(min(2 * n**2, MAX_WORKING_SET_BYTES // dtype.itemsize), dtype)
        K = self._buffer[: n**2].reshape(n, n)
        for block in iter_slices(n, max(BLOCK_SIZE // n, 96)):
            K[block, block.start :] = self.matrix.get_block(rows[block], rows[block.start :])
            K[block.stop :, block] = K[block, block.stop :].T
            yield
        local = self.dual.copy_rows(rows)
        # If rows of K must be recomputed, a round is worth several steps.
        for remaining in reversed(range(4 if self.matrix.has_evicted else 1)):
            beta, (g, low, high) = local.beta, local.get_quadratic()
            step = yield from self._compute_step(K, g, low - beta, high - beta)
            local.beta = add_step(beta, step, low, high)
            if remaining:
                local.g -= multiply(K, local.beta - beta)
                local.update_gap()
                if local.gap < self.dual.gap / 10:
                    break
        step, self.dual.beta[rows] = local.beta - self.dual.beta[rows], local.beta
        yield from self._update_residual(rows, step)

    def _compute_step(
        self, K: Array, g: Array, low: Array, high: Array
    ) -> Generator[None, None, Array]:
        """Newton's step, or SMO's if that gains more. Adapts the damping."""
        min_damping = 1e-7 if K.dtype == np.float32 else 1e-13  # or the system may be singular
        self.damping = max(self.damping, min_damping * self.matrix.kernel.max_value)
        step, retry_count = yield from compute_newton_step(K, g, low, high, self.damping)
        gain = step @ (g - multiply(K, step) / 2)
        if gain <= 0:
            self.damping *= 8
        elif retry_count < len(DAMPING_DIVISORS):
            self.damping /= DAMPING_DIVISORS[retry_count]
        # SMO's step always gains. It gets copies of its two rows, since an edit may write to them.
        pair = [np.where(high > 0, g, -np.inf).argmax(), np.where(low < 0, g, np.inf).argmin()]
        K_pair = K.take(pair, axis=0).take(pair, axis=1).astype(np.float64)
        d, pair_gain = pair_step(K_pair, g.take(pair), low.take(pair), high.take(pair))
        if not gain > pair_gain:
            step[:], step[pair] = 0, d
        return step

    def _update_residual(self, rows: Array, step: Array) -> Iterator[None]:
        """Update g after beta[rows] has changed by `step`."""
        (changed,) = step.nonzero()
        for term in self.matrix.multiply(rows[changed], step[changed]):
            self.dual.g -= term
            yield


def _find_largest(values: Array, count: int) -> Index:
    """The indexes of the `count` largest values."""
    return values.argpartition(-count)[-count:] if len(values) > count else ALL
