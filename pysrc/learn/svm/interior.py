"""A warm start for linear classifiers with few columns, by an interior-point method.

Write theta for w followed by the bias, A for the rows y [x, 1], and alpha for y beta. A row's
margin A theta exceeds 1 by a surplus, or misses it by a shortfall. At the optimum

    [w, 0] = Aᵀ alpha                   alpha × surplus = 0
    A theta = 1 + surplus - shortfall   (C - alpha) × shortfall = 0

and none of the four factors is negative. With mu in place of the two zeros, the equations are
smooth. Newton's method follows their solution as mu falls to 0, in about a dozen steps for any
number of rows (Mehrotra's predictor-corrector method).
"""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array
from .dual import Dual, cancel_sum

MAX_STEPS = 50
SIGNS = np.array([1.0, -1.0])[:, None, None]  # of the changes in alpha and in C - alpha


def take_interior_steps(dual: Dual, X: Array, max_value: float, tol: float) -> Iterator[None]:
    """Bring a batch from beta = 0 near its optimum. X is (problems, rows, columns)."""
    C = dual.high - dual.low
    is_row, max_C = C > 0, C.max()
    A = np.empty((len(X), X.shape[2] + 1, X.shape[1]))
    A[:, :-1], A[:, -1] = X.mT, 1
    A *= (dual.y * is_row)[:, None]
    theta = np.zeros(A.shape[:2])
    rooms = np.array([np.where(is_row, C, max_C) / 2] * 2)  # alpha, and C - alpha
    slacks = np.ones(rooms.shape)  # the surplus, and the shortfall
    scale = max(max_value, 1 / max_C)  # the change in a margin for each unit of alpha
    min_mu = max(tol**2 / 100 / scale, 1e-14 * max_C)
    for _ in range(MAX_STEPS):
        with np.errstate(all="ignore"):
            if not _take_step(A, theta, rooms, slacks, min_mu):
                break
        yield
    with np.errstate(all="ignore"):
        # Rows near a bound move onto it, and the free rows restore Σ beta = 0.
        is_free = is_row & ~(slacks > rooms * scale).any(axis=0)
        beta = dual.y * np.where(is_free, rooms[0], C * (rooms[0] > rooms[1]))
        room = is_free * rooms.min(axis=0)
        beta -= room * (beta.sum(axis=1) / (room.sum(axis=1) + 1e-300))[:, None]
        beta = beta.clip(dual.low, dual.high)
        for index in np.flatnonzero(abs(beta.sum(axis=1)) > 1e-15 * abs(beta).sum(axis=1)):
            cancel_sum(beta[index])
        g = dual.y - (X @ (beta[:, None] @ X).mT)[..., 0]
        is_better = np.vecdot(beta, dual.y + g) > 0  # than beta = 0, despite rounding errors
    dual.beta[is_better], dual.g[is_better] = beta[is_better], g[is_better]


def _take_step(A: Array, theta: Array, rooms: Array, slacks: Array, min_mu: float) -> bool:
    """Update each problem whose mu is above `min_mu`. Returns False if that is not possible."""
    mu = _compute_mu(rooms, slacks)
    if not (mu > min_mu).any():
        return False
    # Eliminating the other unknowns leaves a linear system in theta.
    ratios, is_w = slacks / rooms, np.arange(A.shape[1]) < A.shape[1] - 1
    D = 1 / (ratios[0] + ratios[1])
    matrix = (A * D[:, None]) @ A.mT + np.diag(is_w)
    errors = 1 - (theta[:, None] @ A)[:, 0]

    def solve_step(target_slacks: Array) -> tuple[Array, Array, Array, Array]:
        """The three changes, and the fraction of them that keeps every factor positive."""
        offset = D * (errors + target_slacks[0] - target_slacks[1])
        target = A @ (rooms[0] + offset)[..., None] - (is_w * theta)[..., None]
        d_theta = np.linalg.solve(matrix, target)[..., 0]
        d_rooms = SIGNS * (offset - D * (d_theta[:, None] @ A)[:, 0])
        d_slacks = target_slacks - slacks - ratios * d_rooms
        decrease = -np.minimum(d_rooms / rooms, d_slacks / slacks).min(axis=(0, 2))[:, None]
        return d_theta, d_rooms, d_slacks, 1 / np.maximum(decrease / 0.995, 1)

    try:
        _, d_rooms, d_slacks, fraction = solve_step(np.zeros((2, 1, 1)))  # the predictor
        predicted_mu = _compute_mu(rooms + fraction * d_rooms, slacks + fraction * d_slacks)
        products = mu * (predicted_mu / mu) ** 3 - d_rooms * d_slacks
        d_theta, d_rooms, d_slacks, fraction = solve_step(products / rooms)  # the corrector
    except np.linalg.LinAlgError:
        return False
    fraction *= mu > min_mu
    theta += fraction * d_theta
    rooms += fraction * d_rooms
    slacks += fraction * d_slacks
    return True


def _compute_mu(rooms: Array, slacks: Array) -> Array:
    return np.vecdot(rooms, slacks).sum(axis=0)[:, None] / (2 * rooms.shape[2])
