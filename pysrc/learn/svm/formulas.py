"""The two formulas of a support vector machine. Learners edit them on the page."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array


def kernel(X: Array, Z: Array, gamma: float) -> Array:
    """K[i, j] says how alike row i of X is to row j of Z."""
    # |x - z|² = |x|² + |z|² - 2 x·z, for all pairs at once
    xx = (X**2).sum(axis=1)
    zz = (Z**2).sum(axis=1)
    squared_distance = xx[:, None] + zz - 2 * X @ Z.T
    squared_distance = np.maximum(squared_distance, 0)  # after rounding
    return np.exp(-gamma * squared_distance)


def decision(K: Array, beta: Array, bias: float) -> Array:
    """f(x) for each row of K. Each column is a support vector."""
    return K @ beta + bias


# An edit replaces a function's code object, possibly before any other module is imported.
_ORIGINAL_CODE = {function: function.__code__ for function in (kernel, decision)}


def is_edited(*functions: Callable[..., Array]) -> bool:
    """Optimised code may replace a call of `kernel` or `decision` only while this is False."""
    return any(function.__code__ is not _ORIGINAL_CODE[function] for function in functions)
