"""The endgame exercises. Their texts are in lessons/LANGUAGE/exercises.md."""

import numpy as np

from ....core.i18n import tr
from ....learn.arrays import Array
from ....ui.course import Exercise

Rng = np.random.Generator


def hinge_loss(y: Array, f: Array) -> float:
    return float(np.maximum(0, 1 - y * f).sum())


def rbf(X: Array, Z: Array, gamma: float) -> Array:
    differences = X[:, None, :] - Z[None, :, :]  # (n, m, columns)
    return np.exp(-gamma * (differences**2).sum(axis=2))


def decision(K: Array, alpha: Array, y: Array, bias: float) -> Array:
    return K @ (alpha * y) + bias


def pair_size(K: Array, g: Array, i: int, j: int, room: float) -> float:
    slope = g[i] - g[j]
    curvature = K[i, i] + K[j, j] - 2 * K[i, j]
    return float(min(room, slope / curvature))


def distances(P: Array) -> Array:
    king, rook, black = P[:, 0:2], P[:, 2:4], P[:, 4:6]
    return np.abs(np.hstack([king - rook, king - black, rook - black]))


def _draw_labels(rng: Rng) -> tuple[Array, Array]:
    n = rng.integers(3, 7)
    return rng.choice([-1.0, 1.0], n), (1.5 * rng.normal(size=n)).round(1)


def _draw_rows(rng: Rng) -> tuple[Array, Array, float]:
    X, Z = (rng.normal(size=(rows, 2)).round(1) for rows in (rng.integers(3, 5), 5))
    return X, Z, round(rng.uniform(0.1, 0.9), 2)


def _draw_votes(rng: Rng) -> tuple[Array, Array, Array, float]:
    n, m = rng.integers(2, 4), rng.integers(4, 7)
    K, alpha = rng.random((n, m)).round(2), rng.uniform(0.1, 3, m).round(1)
    return K, alpha, rng.choice([-1.0, 1.0], m), round(rng.normal(), 2)


def _draw_pair(rng: Rng) -> tuple[Array, Array, int, int, float]:
    X, g = rng.normal(size=(rng.integers(3, 5), 3)), rng.normal(size=4)
    g = g[: len(X)]
    return X @ X.T, g, int(g.argmax()), int(g.argmin()), round(rng.uniform(0.05, 0.9), 2)


EXERCISES = (
    Exercise(
        hinge_loss,
        _draw_labels,
        returns=("loss",),
        common_errors={
            lambda y, f: (1 - y * f).sum(): tr(
                "A point beyond the margin costs 0, never less. See np.maximum."
            ),
            lambda y, f: np.maximum(0, -y * f).sum(): tr(
                "The 1 is missing. A point on the right side still pays inside the margin."
            ),
            lambda y, f: np.maximum(0, 1 - f).sum(): tr(
                "Multiply f by y, so that a positive product means the right side for both kinds."
            ),
            lambda y, f: np.maximum(0, 1 - y * f).mean(): tr("This loss is a sum, not a mean."),
            lambda y, f: np.max(1 - y * f, 0): tr(
                "np.max finds the largest of an array. np.maximum compares each element with 0."
            ),
        },
    ),
    Exercise(
        decision,
        _draw_votes,
        returns=("f",),
        common_errors={
            lambda K, alpha, y, bias: K @ alpha + bias: tr(
                "Everyone is voting for a draw. Each vote needs its sign, y."
            ),
            lambda K, alpha, y, bias: K @ (alpha * y): tr("The bias is missing."),
            lambda K, alpha, y, bias: (K * alpha * y + bias).sum(axis=1): tr(
                "The bias is added once for each support vector. Add it after the sum."
            ),
            lambda K, alpha, y, bias: np.sign(K @ (alpha * y) + bias): tr(
                "Return f itself, not its sign."
            ),
        },
    ),
    Exercise(
        rbf,
        _draw_rows,
        returns=("K",),
        common_errors={
            lambda X, Z, gamma: rbf(X, Z, -gamma): tr(
                "The minus is missing: far rows should be less alike, not more."
            ),
            lambda X, Z, gamma: np.exp(-gamma * np.linalg.norm(X[:, None] - Z, axis=2)): tr(
                "That is the distance. The kernel takes its square, so no root is needed."
            ),
            lambda X, Z, gamma: np.exp(-gamma * (X[:, None] - Z).sum(axis=2) ** 2): tr(
                "Square each column’s gap first, and add them up afterwards."
            ),
            lambda X, Z, gamma: rbf(X, Z, gamma / X.shape[1]): tr(
                "Add the squared gaps up: take no mean, and do not halve them."
            ),
            lambda X, Z, gamma: rbf(X, Z, 1): tr("gamma is missing."),
            lambda X, Z, gamma: rbf(Z, X, gamma): tr(
                "It is transposed: K has a row for each row of X."
            ),
        },
    ),
    Exercise(
        pair_size,
        _draw_pair,
        returns=("size",),
        common_errors={
            lambda K, g, i, j, room: pair_size(K, g, i, j, np.inf): tr(
                "The step may never be longer than room."
            ),
            lambda K, g, i, j, room: max(room, pair_size(K, g, i, j, np.inf)): tr(
                "room is the most that it may move, so take the smaller of the two."
            ),
            lambda K, g, i, j, room: pair_size(K, -g, i, j, room): tr(
                "The slope is upside down: i is the one that rises."
            ),
            lambda K, g, i, j, room: min(room, (g[i] - g[j]) / (K[i, i] + K[j, j] - K[i, j])): tr(
                "K[i, j] counts twice in the curvature."
            ),
        },
    ),
    Exercise(
        distances,
        lambda rng: [rng.integers(1, 9, (rng.integers(2, 5), 6))],
        returns=("D",),
        common_errors={
            lambda P: P[:, [0, 1, 0, 1, 2, 3]] - P[:, [2, 3, 4, 5, 4, 5]]: tr(
                "Two files to the left is as far as two to the right. See np.abs."
            ),
            lambda P: distances(P)[:, [0, 1, 4, 5, 2, 3]]: tr(
                "The last two pairs are swapped: the two kings come second."
            ),
            lambda P: distances(P).reshape(-1, 3, 2).sum(axis=2): tr(
                "Keep the gap in files and the gap in ranks as two columns."
            ),
        },
    ),
)
