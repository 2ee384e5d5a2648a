"""Check a gradient that was derived analytically against finite differences."""

from collections.abc import Callable

import numpy as np

from playgrad.learn.arrays import Array


def estimate_gradient(compute_loss: Callable[[], float], weights: Array, h: float = 1e-6) -> Array:
    """(L(w + h) - L(w - h)) / 2h for each weight. `compute_loss` reads the float64 `weights`."""
    gradient = np.zeros_like(weights)
    for i in np.ndindex(weights.shape):
        w = weights[i]
        weights[i] = w + h
        above = compute_loss()
        weights[i] = w - h
        below = compute_loss()
        weights[i] = w
        gradient[i] = (above - below) / (2 * h)
    return gradient
