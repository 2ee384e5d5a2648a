"""Kernel values computed a block at a time."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ...core.errors import InputError
from ...core.i18n import tr, translate
from ..arrays import Array, iter_slices
from ..checks import check_choice, check_positive
from . import formulas

type Index = Array | slice

ALL = slice(None)
BLOCK_SIZE = 1 << 16  # kernel values; a block stays in the processor's cache
MIN_EXPONENT = -40.0  # exp(MIN_EXPONENT) is below the rounding error of 1
FLOAT32_EPS = float(np.finfo(np.float32).eps)


def resolve_gamma(X: Array, gamma: float | str) -> float:
    """`gamma` as a number: "scale" is 1 / (columns × the variance of X), "auto" is 1 / columns."""
    if isinstance(gamma, str):
        check_choice(tr("gamma, unless it is a number,"), gamma, "scale", "auto")
        with np.errstate(over="ignore", invalid="ignore"):
            variance = float(X.var()) if gamma == "scale" else 1.0
        if not variance < np.inf:
            raise InputError(tr("X is too large to compute with. Scale the inputs."))
        gamma = 1 / (X.shape[1] * variance) if variance else 1.0
    check_positive(gamma=gamma)
    return float(gamma)


def check_result(name: str, result: ArrayLike, *shape: int) -> Array:
    """Validate the `result` of the editable function `name`."""
    result = np.asarray(result, np.float64)
    if result.shape != shape or not np.isfinite(result.sum()):
        error = tr(
            "{name} must return finite numbers, in the shape {shape}.", name=name, shape=shape
        )
        raise ValueError(translate(error))
    return result


def compute_kernel(X: Array, Z: Array, gamma: float | None) -> Array:
    """Call `formulas.kernel`, which may overwrite its arguments. No `gamma` means x·z."""
    if gamma is None:
        return X @ Z.T
    return check_result("kernel", formulas.kernel(X.copy(), Z.copy(), gamma), len(X), len(Z))


class Kernel:
    """`compute_kernel` among the rows of X, in float64."""

    def __init__(self, X: Array, gamma: float | None, tolerance: float = 0) -> None:
        """A subclass may save time with errors of up to `tolerance` in each value."""
        self.X, self.gamma, self.tolerance = X, gamma, tolerance
        self.dtype: np.dtype = np.dtype(np.float64)

    @cached_property
    def max_value(self) -> float:
        """The scale of K: its largest value, or that of a sample for an edited kernel."""
        if self.gamma is None:
            return float(np.einsum("ij,ij->i", self.X, self.X).max()) or 1.0
        sample = slice(None, None, len(self.X) // 200 + 1)
        return float(np.abs(self.compute_block(sample, sample)).max()) or 1.0

    def compute_block(self, rows: Index, columns: Index = ALL, out: Array | None = None) -> Array:
        """K[rows][:, columns], which is written to `out` if that is given."""
        return np.positive(compute_kernel(self.X[rows], self.X[columns], self.gamma), out=out)

    def iter_blocks(self, row_count: int, column_count: int) -> Iterator[slice]:
        """Slices of `row_count` rows. With a wide X, the matrix product needs more rows."""
        min_row_count = min(max(self.X.shape[1] // 4, 16), 128)
        return iter_slices(row_count, max(BLOCK_SIZE // column_count, min_row_count))

    def restrict(self, rows: Index) -> Kernel:
        """The kernel among X[rows]."""
        return type(self)(self.X[rows], self.gamma, self.tolerance)


class RBFKernel(Kernel):
    """The unedited `formulas.kernel` between X and Z, with fewer passes and less rounding.

    -gamma |x - z|² = 2 gamma x·z - gamma |x|² - gamma |z|². With the last two terms as extra
    columns, a block is the `exp` of one matrix product.
    """

    gamma: float
    max_value = 1.0

    def __init__(
        self, X: Array, gamma: float, tolerance: float = 0, Z: Array | None = None
    ) -> None:
        super().__init__(X, gamma, tolerance)
        self.dtype = np.dtype(np.float32 if tolerance > FLOAT32_EPS else np.float64)
        self.Z = Z = X if Z is None else Z
        self.left = np.ones((len(X), X.shape[1] + 2))
        self.right = np.ones((X.shape[1] + 2, len(Z)))
        with np.errstate(over="ignore", invalid="ignore"):
            centre = X.mean(axis=0)  # far from 0, the three terms would cancel
            X = np.subtract(X, centre, out=self.left[:, :-2])
            Z = np.subtract(Z, centre, out=self.right[:-2].T)
            xx, zz = gamma * np.einsum("ij,ij->i", X, X), gamma * np.einsum("ij,ij->i", Z, Z)
            self.exponent_bound = 2 * float(xx.max() + zz.max())
        if not self.exponent_bound < 1e300:
            raise InputError(tr("X or gamma is too large to compute with. Scale the inputs."))
        X *= gamma
        X *= 2
        self.left[:, -2], self.right[-1] = -xx, -zz
        if FLOAT32_EPS * max(self.exponent_bound * len(X) ** 0.5 / 20, 1) < tolerance:
            self.left, self.right = np.float32(self.left), np.float32(self.right)

    def compute_block(self, rows: Index, columns: Index = ALL, out: Array | None = None) -> Array:
        exponent = self.left[rows] @ self.right[:, columns]
        if self.exponent_bound > 1e5:
            # Terms this large cancel, so compute the distance of each close pair directly.
            i, j = (exponent > MIN_EXPONENT - 1e-12 * self.exponent_bound).nonzero()
            exponent[i, j] = -self.gamma * ((self.X[rows][i] - self.Z[columns][j]) ** 2).sum(axis=1)
        if self.exponent_bound > -4 * MIN_EXPONENT:
            exponent.clip(MIN_EXPONENT, 0, out=exponent)  # subnormal numbers are slow
        return np.exp(exponent, dtype=self.dtype, out=out)


def create_kernel(X: Array, gamma: float, C: float, tol: float, term_count: int = 1) -> Kernel:
    """`formulas.kernel` on X, with a precision that suits C and `tol`.

    Rounding errors grow with the `term_count` of a sum whose weights are sorted by sign.
    """
    kernel_type = Kernel if formulas.is_edited(formulas.kernel) else RBFKernel
    return kernel_type(X, gamma, min(tol / max(C, 1) / max(10 * term_count**0.5, 50), 1e-4))
