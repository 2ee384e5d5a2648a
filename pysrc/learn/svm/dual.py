"""The optimisation problem that trains a support vector machine.

The model is f(x) = Σ beta[i] K(x[i], x) + bias, a sum over the training rows. Training solves

    minimise ½ betaᵀK beta - yᵀbeta + ε Σ|beta|    with low <= beta <= high and Σ beta = 0

A classifier has y = ±1 and ε = 0, and its beta lies between 0 and y C. A regression's lies
between -C and C.

    residual        g = y - K beta
    support vector  a row whose beta is not 0
    free row        a support vector whose beta is strictly between its bounds
    slope           the rate at which the objective falls as one beta rises: g, apart from ε
    gap             the highest slope of a row that can rise, less the lowest of one that can
                    fall. It is 0 at the optimum.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..arrays import Array

ROW_FIELDS = "y", "low", "high", "beta", "g"


@dataclass(eq=False)
class Dual:
    """One problem with arrays of shape (rows,), or a batch of them with shape (problems, rows).

    Solvers update the arrays in place. A row with low = high = 0 is padding, or held out.
    """

    y: Array
    low: Array
    high: Array
    beta: Array
    g: Array
    bias: Array  # (..., 1)
    gap: Array  # (..., 1)
    epsilon: float | None  # None for a classifier

    @classmethod
    def create(cls, y: Array, C: Array, epsilon: float | None = None) -> Self:
        """`C` has a value for each row. Every beta starts at 0."""
        C = C.astype(np.float64)
        low, high = (-C, C) if epsilon is not None else (-C * (y < 0), C * (y > 0))
        bias = np.zeros((*y.shape[:-1], 1))
        return cls(y, low, high, np.zeros(y.shape), y.copy(), bias, bias + 2, epsilon)

    def get_problem(self, index: int | np.integer) -> Self:
        """A view of one problem of a batch."""
        views = {name: getattr(self, name)[index] for name in (*ROW_FIELDS, "bias", "gap")}
        return replace(self, **views)

    def copy_rows(self, rows: Array) -> Self:
        """The problem in which every other beta is constant."""
        copies = {name: getattr(self, name)[rows] for name in ROW_FIELDS}
        return replace(self, **copies, bias=self.bias.copy(), gap=self.gap.copy())

    def compute_slopes(self) -> tuple[Array, Array]:
        """The slope of each row if it can rise, else -inf; and if it can fall, else inf."""
        up = np.where(self.beta < self.high, self.g, -np.inf)
        down = np.where(self.beta > self.low, self.g, np.inf)
        if self.epsilon:
            up -= np.where(self.beta < 0, -self.epsilon, self.epsilon)
            down += np.where(self.beta > 0, -self.epsilon, self.epsilon)
        return up, down

    def update_gap(self) -> tuple[Array, Array]:
        """Compute `gap` and `bias` from beta and g. Returns the slopes."""
        up, down = self.compute_slopes()
        top, bottom = up.max(axis=-1, keepdims=True), down.min(axis=-1, keepdims=True)
        np.maximum(top - bottom, 0, out=self.gap)
        is_free = up == down  # at the optimum, the slope of such a row is the bias
        free_count = is_free.sum(axis=-1, keepdims=True)
        self.bias[:] = up.sum(axis=-1, keepdims=True, where=is_free) / np.maximum(free_count, 1)
        if not free_count.all():  # any bias from top to bottom is optimal; one may be infinite
            middle = np.where(top > -np.inf, top, bottom) + np.where(bottom < np.inf, bottom, top)
            np.copyto(self.bias, middle / 2, where=free_count == 0)
        return up, down

    def get_quadratic(self) -> tuple[Array, Array, Array]:
        """The slopes, relative to the bias, and the bounds for one step."""
        g = self.g - self.bias
        if not self.epsilon:
            return g, self.low, self.high
        # The step keeps each beta on one side of 0, where |beta| is linear.
        is_positive = np.where(self.beta == 0, g > 0, self.beta > 0)
        g -= np.where(is_positive, self.epsilon, -self.epsilon)
        return g, self.low * ~is_positive, self.high * is_positive


def add_step(beta: Array | float, step: Array, low: Array, high: Array) -> Array:
    """beta + step, set exactly to a bound where it is within rounding error of one."""
    result, margin = beta + step, 1e-12 * np.abs(step).max()
    return np.where(result - low <= margin, low, np.where(high - result <= margin, high, result))


def cancel_sum(d: Array) -> None:
    """Make Σd = 0 by scaling down its positive or its negative values."""
    if excess := d.sum():
        is_larger = d > 0 if excess > 0 else d < 0
        d[is_larger] *= 1 - excess / d[is_larger].sum()
