"""One step of Newton's method, for a quadratic with bounds on its variables.

    maximise the gain gᵀd - ½ dᵀK d    with low <= d <= high and Σd = 0

Without the bounds, a linear system gives d. So solve that, fix each variable that crossed a bound
at that bound, and solve again for the others. K may be singular, so a penalty ½ damping |d|²
limits the step.
"""

from collections.abc import Callable, Generator, Iterator
from functools import cached_property

import numpy as np

from ..arrays import HAS_BLAS, Array, take_columns
from .dual import cancel_sum

# A direct solve takes n³ operations. It is the faster method for few variables (more in float64,
# which implies a large C and an ill-conditioned system), or once conjugate gradients have taken
# MAX_CG_STEPS_PER_VARIABLE. It cannot yield, which limits its size.
SMALL_SIZES = {np.float32: 128, np.float64: 256}
MAX_CG_STEPS_PER_VARIABLE = 0.25
MAX_DIRECT_SIZE = 3000 if HAS_BLAS else 400
MAX_CG_STEPS = 600  # for one system
BOUNDS_CHECK_INTERVAL = 20  # steps of conjugate gradients
MAX_LAPACK_SIZE = 96 if HAS_BLAS else 48  # a larger matrix is inverted by halves
CG_TOLERANCE = 0.25  # the remaining fraction of the residual
PRECONDITIONER_COST = 30  # in steps of conjugate gradients
MAX_PRECONDITIONER_RANK = 300 if HAS_BLAS else 150


def multiply(K: Array, d: Array) -> Array:
    """K @ d, without converting K to float64."""
    return (K @ d.astype(K.dtype, copy=False)).astype(np.float64, copy=False)


def compute_newton_step(
    K: Array, g: Array, low: Array, high: Array, damping: float
) -> Generator[None, None, tuple[Array, int]]:
    """Returns d, and the number of solutions that crossed a bound.

    `g` is relative to the bias, so its sign is the direction in which each variable gains.
    """
    d, retry_count = np.zeros(len(g)), 0
    is_free = np.where(g > 0, high > 0, low < 0) | ((low < 0) & (high > 0))
    direct, iterative = DirectSolver(K, g, damping), ConjugateGradients(K, g, damping)
    while size := np.count_nonzero(is_free):
        max_steps = MAX_CG_STEPS_PER_VARIABLE * size if size <= MAX_DIRECT_SIZE else np.inf
        is_direct = size <= SMALL_SIZES[K.dtype.type] or iterative.step_count >= max_steps
        if not is_direct:
            for step, _ in enumerate(iterative.solve(d, is_free), 1):
                yield
                if step % BOUNDS_CHECK_INTERVAL == 0 and ((d < low) | (d > high)).any():
                    break  # more accuracy is wasted until those variables are fixed
                if is_direct := iterative.step_count >= max_steps:
                    break
        if is_direct:
            direct.solve(d, is_free)
            yield
        is_outside = (d < low) | (d > high)
        if not is_outside.any():
            return d, retry_count
        np.minimum(np.maximum(d, low, out=d), high, out=d)
        is_free &= ~is_outside
        retry_count += 1
    cancel_sum(d)
    return d, retry_count


class DirectSolver:
    """Solves (K + damping I) d + bias = g and Σd = 0 for the free part of d."""

    def __init__(self, K: Array, g: Array, damping: float) -> None:
        self.K, self.g, self.damping = K, g, damping
        self.can_invert, self.has_inverse = True, False

    def solve(self, d: Array, is_free: Array) -> None:
        """The free variables must be a subset of the previous call's."""
        if self.has_inverse:  # each variable that has been fixed since adds a Lagrange multiplier
            (fixed,) = (~is_free[self.free]).nonzero()
            rows, excess = self.inverse[fixed], self.solution[fixed] - d[self.free[fixed]]
            solution = self.solution - np.linalg.solve(rows[:, fixed], excess) @ rows
        else:
            solution = self._solve_system(d, is_free.nonzero()[0])
        d[is_free] = solution[:-1][is_free[self.free]]
        if self.has_inverse:
            d[is_free] -= d.sum() / np.count_nonzero(is_free)  # rounding must not change Σd

    def _solve_system(self, d: Array, free: Array) -> Array:
        """Returns d[free] and the bias. Keeps a large matrix's inverse, if it is accurate."""
        self.free, n, K_rows = free, len(free), self.K.take(free, axis=0)
        matrix, target = np.empty((n + 1, n + 1)), np.empty(n + 1)
        matrix[:n, :n] = take_columns(K_rows, free)
        matrix.ravel()[:: n + 2] += self.damping
        matrix[n], matrix[:, n], matrix[n, n], d[free] = 1, 1, 0, 0
        target[:n], target[n] = self.g[free] - multiply(K_rows, d), -d.sum()
        if self.can_invert and n > 1.5 * MAX_LAPACK_SIZE and self.damping > 1e-9 * matrix.trace():
            self.inverse: Array = invert_symmetric(matrix)
            self.solution: Array = self.inverse @ target
            error = np.abs(matrix @ self.solution - target)[:n].max()
            self.can_invert = self.has_inverse = error < 1e-3 * np.abs(target[:n]).max()
        return self.solution if self.has_inverse else np.linalg.solve(matrix, target)


def invert_symmetric(matrix: Array) -> Array:
    """By Schur complements: faster than LAPACK, but inaccurate for an ill-conditioned matrix."""
    if len(matrix) <= MAX_LAPACK_SIZE:
        return np.linalg.inv(matrix)
    a, b = slice(len(matrix) // 2), slice(len(matrix) // 2, None)
    inverse, first = np.empty_like(matrix), invert_symmetric(matrix[a, a])
    factor = first @ matrix[a, b]
    inverse[b, b] = second = invert_symmetric(matrix[b, b] - matrix[b, a] @ factor)
    inverse[a, b] = corner = -factor @ second
    inverse[b, a], inverse[a, a] = corner.T, first - factor @ corner.T
    return inverse


class ConjugateGradients:
    """Solves the same system approximately, in steps of n² operations."""

    def __init__(self, K: Array, g: Array, damping: float) -> None:
        self.K, self.g, self.damping = K, g, damping
        self.max_error, self.step_count, self.plain_step_count = 0.0, 0, PRECONDITIONER_COST
        # A large system whose rows sum to many times their diagonal needs the preconditioner.
        sample = slice(None, None, len(K) // 16)
        if len(K) >= 1200 and K[sample].sum() > 30 * K.diagonal()[sample].sum():
            self.plain_step_count = 0

    @cached_property
    def compact_K(self) -> Array:
        """K in float32 if the damping exceeds the rounding, since reading K dominates a step."""
        scale = float(self.K.diagonal().max())
        is_accurate = 1e-9 < scale < 1e9 and self.damping > 1e-7 * scale
        return self.K.astype(np.float32, copy=False) if is_accurate else self.K

    @cached_property
    def preconditioner(self) -> NystromPreconditioner:
        self.max_error = 0.0  # the preconditioner defines the norm of the residual
        return NystromPreconditioner(self.K, self.damping)

    def solve(self, d: Array, is_free: Array) -> Iterator[None]:
        """Improve d[is_free] in place. Yields after each step."""
        if self.step_count < self.plain_step_count:
            for _ in self._iterate(d, is_free.__mul__):
                yield
                if self.step_count == self.plain_step_count:
                    break
            else:
                return
        yield from self._iterate(d, self.preconditioner.create_inverse(is_free))

    def _iterate(self, d: Array, precondition: Callable[[Array], Array]) -> Iterator[None]:
        """`precondition` approximates K⁻¹ for the free variables, and is 0 for the others."""
        bias_effect = precondition(np.ones(len(d)))
        bias_effect /= bias_effect.sum()
        d -= bias_effect * d.sum()
        residual = self.g - multiply(self.K, d) - self.damping * d
        direction, last_error = np.zeros(len(d)), 1.0
        for _ in range(MAX_CG_STEPS):
            residual -= bias_effect @ residual
            estimate = precondition(residual)
            error = estimate @ residual
            self.max_error = self.max_error or error * CG_TOLERANCE**2
            if error <= max(self.max_error, 0):
                break
            direction, last_error = estimate + error / last_error * direction, error
            direction -= bias_effect * direction.sum()  # rounding must not change Σd
            product = multiply(self.compact_K, direction) + self.damping * direction
            if (curvature := direction @ product) <= 0:
                break
            d += error / curvature * direction
            residual -= error / curvature * product
            self.step_count += 1
            yield


class NystromPreconditioner:
    """K + damping I ≈ UᵀU + D, with a diagonal D, and a U computed from a sample of K's rows.

    U captures the few large eigenvalues that slow conjugate gradients down. Woodbury's identity
    inverts the sum through a matrix with as few rows as U.
    """

    def __init__(self, K: Array, damping: float) -> None:
        rank = min(len(K) // 12 + 1, MAX_PRECONDITIONER_RANK)
        sample = np.arange(rank) * len(K) // rank
        K_rows = K[sample]
        values, vectors = np.linalg.eigh(take_columns(K_rows, sample).astype(np.float64))
        max_value = np.abs(values).max()
        is_accurate = values > (8 * np.finfo(K.dtype).eps + 1e-12) * max_value
        whitening = vectors[:, is_accurate] / np.sqrt(values[is_accurate])
        U = (whitening.T.astype(K.dtype) @ K_rows).astype(np.float64, copy=False)
        remainder = np.maximum(K.diagonal() - np.einsum("ij,ij->j", U, U), 0)
        self.scale = (remainder + remainder.mean() + damping + 1e-9 * max_value) ** -0.5  # D^-½
        U *= self.scale
        self.U, self.gram, self.is_free = U, U @ U.T + np.eye(len(U)), np.ones(len(K), bool)

    def create_inverse(self, is_free: Array) -> Callable[[Array], Array]:
        """The inverse for the free variables, which are a subset of the previous call's."""
        U_fixed = self.U[:, self.is_free & ~is_free]
        self.gram -= U_fixed @ U_fixed.T
        self.is_free = is_free.copy()
        inverse, scale = np.linalg.inv(self.gram), self.scale * is_free
        return lambda v: scale * (scale * v - inverse @ (self.U @ (scale * v)) @ self.U)
