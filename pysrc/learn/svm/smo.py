"""The plain solver: sequential minimal optimisation (SMO). Learners edit it on the page."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array

type States = Iterator[tuple[Array, float]]  # beta and the bias


def pair_step(K: Array, g: Array, low: Array, high: Array) -> tuple[Array, float]:
    """Raise one weight, and lower another by as much.

    g holds the errors. Each weight may change by low to high.
    Returns the change d of every weight, and what it gains.
    """
    i = np.where(high > 0, g, -np.inf).argmax()  # the highest error
    j = np.where(low < 0, g, np.inf).argmin()  # the lowest error
    slope = g[i] - g[j]
    curvature = K[i, i] + K[j, j] - 2 * K[i, j]
    size = min(high[i], -low[j])  # the room that both have
    if curvature > 0:
        size = min(size, slope / curvature)
    d = np.zeros(len(g))
    d[i], d[j] = size, -size
    gain = size * slope - size**2 * curvature / 2
    return d, gain


def run_smo(K: Array, y: Array, C: float, tol: float) -> States:
    """Yield the weights and the bias: at first, and after each step."""
    low = np.where(y > 0, 0, -C)  # each weight lies between 0 and y C
    high = np.where(y > 0, C, 0)
    beta = np.zeros(len(y))
    while True:
        g = y - K @ beta
        highest = g[beta < high].max()  # among weights that can rise
        lowest = g[beta > low].min()  # among weights that can fall
        free = (low < beta) & (beta < high)  # these rows lie on the margin
        bias = g[free].mean() if free.any() else (highest + lowest) / 2
        yield beta, bias
        if highest - lowest < tol:  # no pair has more to gain
            return
        d, _gain = pair_step(K, g, low - beta, high - beta)
        beta = beta + d
