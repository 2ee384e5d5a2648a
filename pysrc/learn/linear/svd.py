"""A singular value decomposition X = U diag(s) Vᵀ that is accurate whatever the column scales.

The eigenvectors of XᵀX give it quickly, but only where s² is not lost in rounding beside the
largest s². A column of timestamps is enough to hide all others. So it is computed in levels: take
the singular values that are accurate, subtract their part of X, and decompose the remainder.
"""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from ...core.errors import InputError
from ...core.i18n import tr
from ..arrays import BLOCK_PRODUCTS, Array, compute_gram, iter_slices
from ..scaling import center_columns

LEVEL_RANGE = 1e-8  # the smallest s² of a level, relative to its largest
COLUMN_CUTOFF = 1e-13  # the remainder of a column is rounding error below this fraction of its norm


@dataclass
class Level:
    """Singular values of similar magnitude, with what least squares needs of U and V."""

    s: Array  # (rank,)
    V: Array  # (columns, rank)
    Uy: Array  # Uᵀy: (rank,)
    UX: Array | None = None  # UᵀX: (rank, columns). The last level needs none


def compute_levels(X: Array, y: Array) -> Generator[None, None, list[Level]]:
    """The levels of a centred X, largest first. Overwrites X, and yields where it can pause."""
    levels: list[Level] = []
    norms = _compute_norms(X)
    if not norms.max() < 1e150:
        raise InputError(tr("X is too large to compute with. Scale the inputs."))
    cutoffs = np.maximum(COLUMN_CUTOFF * norms, 1e-150)
    is_wide = X.shape[1] > len(X)
    tall = X.T if is_wide else X  # the smaller of XᵀX and X Xᵀ has the same eigenvalues
    basis = np.full((len(X), 1), len(X) ** -0.5)  # X is orthogonal to it
    while (is_nonzero := norms > cutoffs).any():
        X[:, ~is_nonzero] = 0
        eigenvalues, eigenvectors = np.linalg.eigh((yield from compute_gram(tall)))
        is_accurate = eigenvalues > LEVEL_RANGE * eigenvalues[-1]
        s, vectors = np.sqrt(eigenvalues[is_accurate]), eigenvectors[:, is_accurate]
        V = (yield from _multiply_in_batches(X.T, vectors / s)) if is_wide else vectors
        V[~is_nonzero] = 0
        levels.append(level := Level(s, V, y @ vectors if is_wide else y @ X @ V / s))

        # X is usually zero along all other eigenvectors, which one combination of them shows.
        others = eigenvectors[:, ~is_accurate]
        remainder = tall @ (others @ np.sin(np.arange(1, others.shape[1] + 1)))
        rounding_error = 1e-16 * norms.max()
        if np.linalg.norm(remainder) + rounding_error < 1e-10 * norms[is_nonzero].min():
            break
        U = yield from _multiply_in_batches(X, V / s)
        basis = np.hstack([U, basis])  # rounding brings back a little of the earlier levels
        level.UX = (yield from _subtract_projection(X, basis))[: len(s)]
        y = y - U @ level.Uy
        norms = _compute_norms(X)
    return levels


def compute_principal_axes(X: Array) -> Generator[None, None, Array | None]:
    """V for the centred X: (columns, rank). None if all rows are equal."""
    levels = yield from compute_levels(center_columns(X)[0], np.zeros(len(X)))
    return np.hstack([level.V for level in levels]) if levels else None


def _subtract_projection(X: Array, U: Array) -> Generator[None, None, Array]:
    """X -= U UᵀX, in place. Returns UᵀX."""
    total = np.zeros((U.shape[1], X.shape[1]))
    for _pass in range(2):  # the second removes the rounding error of the first
        UX = np.zeros_like(total)
        batch_size = max(BLOCK_PRODUCTS // UX.size, 64)
        for rows in iter_slices(len(X), batch_size):
            UX += U[rows].T @ X[rows]
            yield
        for rows in iter_slices(len(X), batch_size):
            X[rows] -= U[rows] @ UX
            yield
        total += UX
    return total


def _multiply_in_batches(A: Array, B: Array) -> Generator[None, None, Array]:
    product = np.empty((len(A), B.shape[1]))
    for rows in iter_slices(len(A), max(BLOCK_PRODUCTS // B.size, 64)):
        product[rows] = A[rows] @ B
        yield
    return product


def _compute_norms(X: Array) -> Array:
    return np.sqrt(np.einsum("ij,ij->j", X, X))
