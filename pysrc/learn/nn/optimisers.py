"""Optimisers. Each holds a flat array of weights w, and `step` moves them against a gradient g.

Adam is from Kingma and Ba (2015).
"""

import numpy as np

from ..arrays import Array


class Adam:
    """m is a running mean of the gradient g, and v is one of g²."""

    def __init__(self, w: Array) -> None:
        self.w = w  # a flat array: the network's weights, or a block of them
        self.m = np.zeros_like(w)
        self.v = np.zeros_like(w)
        self.t = 0

    def step(self, g: Array, rate: float) -> None:
        beta1, beta2, epsilon = 0.9, 0.999, 1e-8
        self.t = self.t + 1
        self.m = beta1 * self.m + (1 - beta1) * g
        self.v = beta2 * self.v + (1 - beta2) * g**2
        # m and v start at 0, so at first they are too small.
        m_hat = self.m / (1 - beta1**self.t)
        v_hat = self.v / (1 - beta2**self.t)
        self.w -= rate * m_hat / (np.sqrt(v_hat) + epsilon)


class SGD:
    """Stochastic gradient descent."""

    def __init__(self, w: Array) -> None:
        self.w = w

    def step(self, g: Array, rate: float) -> None:
        self.w -= rate * g


OPTIMISERS: dict[str, type[SGD | Adam]] = {"sgd": SGD, "adam": Adam}
