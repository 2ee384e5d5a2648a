"""Ridge regression: least squares, with a penalty on large weights.

It minimises |X w + b - y|² + alpha |w|². That keeps it well-conditioned where plain least squares
is not: with columns that nearly repeat each other, or with more columns than rows.
"""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...core.steps import map_steps
from ..arrays import Array
from ..checks import check_numbers, check_positive
from ..scaling import center_columns
from .regression import LinearModel
from .svd import Level, compute_levels

MAX_DIRECT_SIZE = 1000  # with more rows and more columns than this, iteration is tried first
MAX_ITERATIONS = 1000


@dataclass(eq=False)
class Ridge(LinearModel):
    alpha: float | None = 1.0  # None chooses `alpha_` by generalised cross-validation

    def steps(self, X: ArrayLike, y: ArrayLike) -> Iterator[float]:
        """Yields the mean squared error."""
        if self.alpha is not None:
            check_positive(alpha=self.alpha)
        X, y = self._check_training_set(X, y)
        y = np.asarray(check_numbers("y", y), np.float64)
        centered, x_mean = center_columns(X)
        y_mean, variance = float(y.mean()), float(y.var())
        self.coef_, self.intercept_ = np.zeros(X.shape[1]), y_mean
        yield variance
        solver = self._solve_weights(centered, y - y_mean)
        self.coef_ = yield from map_steps(solver, lambda _: variance)
        self.intercept_ = y_mean - float(x_mean @ self.coef_)
        yield float(np.mean((self.predict(X) - y) ** 2))

    def _solve_weights(self, X: Array, y: Array) -> Generator[None, None, Array]:
        """w = (XᵀX + alpha I)⁻¹ Xᵀy, which for X = U diag(s) Vᵀ is V diag(s / (s² + alpha)) Uᵀy."""
        is_large = min(X.shape) > MAX_DIRECT_SIZE
        self.alpha_ = self.alpha or 1.0
        if is_large and (w := (yield from _solve_iteratively(X, y, self.alpha_))) is not None:
            return w
        levels = yield from compute_levels(X, y)
        if self.alpha is None and levels and not is_large:
            self.alpha_ = _select_alpha(levels, y)
        w = np.zeros(X.shape[1])
        for level in reversed(levels):  # each level also corrects for the smaller ones
            residual = level.Uy if level.UX is None else level.Uy - level.UX @ w
            w += level.V @ (residual * (level.s / (level.s**2 + self.alpha_)))
        return w


def _solve_iteratively(X: Array, y: Array, alpha: float) -> Generator[None, None, Array | None]:
    """w by conjugate gradients, or None if they do not converge."""
    w = np.zeros(X.shape[1])
    residual = direction = y @ X
    for _ in range(MAX_ITERATIONS):
        with np.errstate(over="ignore", invalid="ignore"):
            error = residual @ residual
            if error <= 1e-10 * alpha * (y @ y):  # error / alpha bounds the excess loss
                residual = (y - X @ w) @ X - alpha * w  # without the accumulated rounding error
                return w if residual @ residual <= 1e-9 * alpha * (y @ y) else None
            response = (X @ direction) @ X + alpha * direction
            step_size = error / (direction @ response)
            w += step_size * direction
            residual = residual - step_size * response
            direction = residual + (residual @ residual) / error * direction
        yield
    return None


def _select_alpha(levels: Sequence[Level], y: Array) -> float:
    """The alpha whose error is lowest, once that is adjusted for the degrees of freedom used.

    Along each column of U, least squares explains some of |y|², and ridge keeps a fraction of it.
    """
    eigenvalues = np.concatenate([level.s for level in levels]) ** 2
    explained = np.concatenate([level.Uy for level in levels]) ** 2
    # Three candidates to a decade, from 1e-7 to 1e5, and further if the scale of X needs it.
    lowest = min(-7, np.floor(np.log10(eigenvalues.min())) - 3)
    highest = max(5, np.ceil(np.log10(eigenvalues.max())) + 1)
    alphas = 10 ** (np.arange(3 * lowest, 3 * highest + 1) / 3)
    shrinkage = alphas[:, None] / (eigenvalues + alphas[:, None])
    spare_rank = max(len(y) - 1 - len(eigenvalues), 0)
    unexplained = max(y @ y - explained.sum(), 0) if spare_rank else 0
    freedom = spare_rank + shrinkage.sum(axis=1)
    errors = (shrinkage / freedom[:, None]) ** 2 @ explained + unexplained / freedom / freedom
    # A tiny alpha allows huge weights that cancel only on these rows. So it must win by more than
    # chance, or by 0.003 of R². The last alpha explains about nothing.
    is_near_best = errors - errors.min() <= min(
        errors.min() * np.sqrt(2 / len(y)), 0.003 * errors[-1]
    )
    return float(alphas[is_near_best & (alphas <= 1)].max(initial=alphas[errors.argmin()]))
