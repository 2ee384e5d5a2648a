"""Losses. Each returns its value L, and its gradient with respect to the model's output."""

import numpy as np

from ..arrays import Array


def compute_squared_error(y_hat: Array, y: Array) -> tuple[float, Array]:
    """L = Σ (ŷ - y)² / n, and its gradient for each prediction ŷ."""
    n = len(y)
    L = ((y_hat - y) ** 2).sum() / n
    dy_hat = 2 * (y_hat - y) / n
    return L, dy_hat


def compute_cross_entropy(z: Array, labels: Array) -> tuple[float, Array]:
    """L = -Σ ln p[label] / n, and its gradient dz = (p - onehot) / n.

    z has a row for each of n examples, and a column for each class.
    """
    n = len(labels)
    rows = np.arange(n)
    log_p = compute_log_softmax(z)
    L = -log_p[rows, labels].sum() / n
    dz = np.exp(log_p)
    dz[rows, labels] -= 1
    return L, dz / n


def compute_log_softmax(z: Array) -> Array:
    """ln p, where p = exp(z) / Σ exp(z) in each row."""
    # After this shift, p is the same, and exp cannot overflow.
    z = z - z.max(axis=1, keepdims=True)
    return z - np.log(np.exp(z).sum(axis=1, keepdims=True))
