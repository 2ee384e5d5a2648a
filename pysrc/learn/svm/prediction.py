"""f(x) = Σ beta[i] K(X[i], x) + bias for each row x of Z, where X holds the support vectors."""

import numpy as np

from ..arrays import HAS_BLAS, Array, find_unique_rows, iter_slices
from . import formulas
from .kernels import ALL, BLOCK_SIZE, FLOAT32_EPS, RBFKernel, check_result, compute_kernel


def is_prediction_edited() -> bool:
    """If so, only `compute_decisions` gives the right result."""
    return formulas.is_edited(formulas.kernel, formulas.decision)


def compute_decisions(beta: Array, bias: float, X: Array, Z: Array, gamma: float | None) -> Array:
    """Calls `formulas`, a block at a time. No `gamma` means the linear kernel."""
    f = np.full(len(Z), bias)
    for rows in iter_slices(len(Z), max(BLOCK_SIZE // len(X), 16)) if len(X) else ():
        K = compute_kernel(Z[rows], X, gamma)
        f[rows] = check_result("decision", formulas.decision(K, beta.copy(), bias), len(K))
    return f


def compute_rbf_sums(weights: Array, X: Array, Z: Array, gamma: float) -> Array:
    """weights @ K(X, Z) with the unedited kernel: (len(weights), len(Z))."""
    if not len(X):
        return np.zeros((len(weights), len(Z)))
    if (sums := _compute_factorised_sums(weights, X, Z, gamma)) is not None:
        return sums
    return _multiply_blocks(weights, RBFKernel(X, gamma, Z=Z))


def estimate_rbf_sums(weights: Array, X: Array, Z: Array, gamma: float) -> Array:
    """`compute_rbf_sums` in float32, and bounds on its errors: (len(weights), 2, len(Z)).

    Each rounding changes a term by at most FLOAT32_EPS / 2 of its size. The bound counts those
    of the exponent, of `exp` and of the sum.
    """
    sums: Array | None
    if len(X) * len(Z) < BLOCK_SIZE or not HAS_BLAS:  # in the browser, float32 is no faster
        sums = compute_rbf_sums(weights, X, Z, gamma)
    elif (sums := _compute_factorised_sums(weights, X, Z, gamma)) is None:
        kernel, sizes = RBFKernel(X, gamma, Z=Z), np.abs(weights)
        error = FLOAT32_EPS * ((X.shape[1] + 4) * kernel.exponent_bound + 8 + len(X))  # relative
        if error <= 0.1 and error * sizes.sum(axis=1).max() <= 30 and 1e-30 < gamma < 1e30:
            kernel.dtype = np.dtype(np.float32)
            kernel.left, kernel.right = np.float32(kernel.left), np.float32(kernel.right)
            both = np.float32(np.concatenate([weights, sizes]) / sizes.max())
            sums, totals = np.split(_multiply_blocks(both, kernel), 2)
            return sizes.max() * np.stack([sums, error * totals + 1e-30], axis=1)
        sums = _multiply_blocks(weights, kernel)
    return np.stack([sums, np.zeros_like(sums)], axis=1)


def _multiply_blocks(weights: Array, kernel: RBFKernel) -> Array:
    sums = np.empty((len(weights), len(kernel.Z)))
    for columns in kernel.iter_blocks(len(kernel.Z), len(kernel.X)):
        sums[:, columns] = weights @ kernel.compute_block(ALL, columns)
    return sums


def _compute_factorised_sums(weights: Array, X: Array, Z: Array, gamma: float) -> Array | None:
    """`compute_rbf_sums` if the columns of Z take few values, like board squares. Otherwise None.

    K is the product of a kernel on the left half of the columns and one on the right half. One
    matrix product gives the sums for every unique left half with every unique right half.
    """
    middle = Z.shape[1] // 2
    if not middle or len(Z) < 1000:
        return None
    lefts, left_indexes = find_unique_rows(Z[:, :middle])
    rights, right_indexes = find_unique_rows(Z[:, middle:])
    if len(weights) * len(lefts) * len(rights) > 16 * len(Z):
        return None
    left = RBFKernel(X[:, :middle], gamma, Z=Z[lefts, :middle])
    right = RBFKernel(X[:, middle:], gamma, Z=Z[rights, middle:])
    sums = np.zeros((len(weights), len(lefts), len(rights)))
    for rows in left.iter_blocks(len(X), len(lefts) + len(rights)):
        sums += (left.compute_block(rows).T * weights[:, None, rows]) @ right.compute_block(rows)
    return sums[:, left_indexes, right_indexes]
