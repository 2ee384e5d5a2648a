"""The exercises, with their common errors. Their text is in lessons/LANGUAGE/exercises.md."""

from typing import Any

import numpy as np

from ....core.i18n import tr
from ....learn.arrays import Array
from ....ui.course import Exercise
from ..bowlers import simulate_sheets


def squared_loss(w: Array, b: float, X: Array, y: Array) -> float:
    y_hat = X @ w + b
    return np.mean((y_hat - y) ** 2)


def gradient(w: Array, b: float, X: Array, y: Array) -> tuple[Array, float]:
    n = len(y)
    y_hat = X @ w + b
    dw = 2 / n * X.T @ (y_hat - y)
    db = 2 / n * np.sum(y_hat - y)
    return dw, db


def gradient_descent(
    w: Array, b: float, X: Array, y: Array, rate: float, steps: int
) -> tuple[Array, float]:
    n = len(y)
    for _ in range(steps):
        y_hat = X @ w + b
        dw = 2 / n * X.T @ (y_hat - y)
        db = 2 / n * np.sum(y_hat - y)
        w = w - rate * dw
        b = b - rate * db
    return w, b


def _update_w_before_b(w: Array, b: float, X: Array, y: Array, rate: float, steps: int) -> Any:
    for _ in range(steps):
        w = w - rate * gradient(w, b, X, y)[0]
        b = b - rate * gradient(w, b, X, y)[1]
    return w, b


def _update_w_only(w: Array, b: float, X: Array, y: Array, rate: float, steps: int) -> Any:
    for _ in range(steps):
        w, _ = gradient_descent(w, b, X, y, rate, 1)
    return w, b


def spare_bonus(frames: Array) -> int:
    first = frames[:, 0]
    is_spare = (frames.sum(axis=1) == 10) & (first < 10)
    return np.sum(is_spare[:-1] * first[1:])


def _sum_bonuses(has_bonus: Array, points: Array) -> Any:
    return np.sum(has_bonus[:-1] * points[1:])


def _find_cleared_frames(frames: Array) -> Array:
    return frames.sum(axis=1) == 10


def _find_spares(frames: Array) -> Array:
    return _find_cleared_frames(frames) & (frames[:, 0] < 10)


def _draw_inputs(rng: np.random.Generator) -> tuple[Array, float, Array, Array]:
    """w, b, X and y."""
    row_count, column_count = int(rng.integers(4, 8)), int(rng.integers(2, 4))
    X, y = rng.integers(0, 11, (row_count, column_count)), rng.integers(0, 30, row_count)
    return rng.normal(size=column_count), float(rng.normal()), X.astype(float), y.astype(float)


NO_BIAS_HINT = tr("The guesses leave out the bias, b.")

EXERCISES = (
    Exercise(
        squared_loss,
        _draw_inputs,
        returns=("L",),
        common_errors={
            lambda w, b, X, y: squared_loss(w, 0, X, y): NO_BIAS_HINT,
            lambda w, b, X, y: np.mean(X @ w + b - y) ** 2: tr(
                "Square first, then take the mean. Otherwise high and low guesses cancel."
            ),
            lambda w, b, X, y: np.mean(np.abs(X @ w + b - y)): tr(
                "That is the mean absolute error. Square each error instead."
            ),
            lambda w, b, X, y: np.mean(((X @ w + b)[:, None] - y) ** 2): tr(
                "Broadcasting compared every guess with every score. Give both the shape (n,)."
            ),
        },
    ),
    Exercise(
        gradient,
        _draw_inputs,
        returns=("dw", "db"),
        common_errors={
            lambda w, b, X, y: gradient(w, 0, X, y): NO_BIAS_HINT,
            lambda w, b, X, y: gradient(w, b, X, 0 * y): tr(
                "The error is the guess minus the score, and y is missing from it."
            ),
        },
    ),
    Exercise(
        gradient_descent,
        lambda rng: (*_draw_inputs(rng), rng.uniform(0.001, 0.004), int(rng.integers(2, 6))),
        returns=("w", "b"),
        common_errors={
            lambda w, b, X, y, rate, steps: gradient_descent(w, b, X, y, -rate, steps): tr(
                "The sign is wrong: the gradient points uphill, so subtract it."
            ),
            lambda w, b, X, y, rate, steps: gradient_descent(w, b, X, y, rate * steps, 1): tr(
                "The slope changes as the weights move. Work out the gradient inside the loop."
            ),
            lambda w, b, X, y, rate, steps: gradient_descent(w, b, X, y, rate, 1): tr(
                "That is one step only. Is the return inside the loop?"
            ),
            lambda w, b, X, y, rate, steps: gradient_descent(w, b, X, y, rate * len(y), steps): tr(
                "The steps are n times too long: the gradient is a mean over the games, not a sum."
            ),
            lambda w, b, X, y, rate, steps: gradient_descent(w, b, X, y, rate / 2, steps): tr(
                "The steps are half as long as they should be: the gradient has a factor of 2."
            ),
            _update_w_before_b: tr("Work out both gradients before you change either w or b."),
            _update_w_only: tr("The bias has to learn too."),
        },
    ),
    Exercise(
        spare_bonus,
        lambda rng: [simulate_sheets(1, rng, "league")[0, :10]],
        returns=("spare_bonus",),
        common_errors={
            lambda frames: _sum_bonuses(_find_cleared_frames(frames), frames[:, 0]): tr(
                "A strike also clears ten pins, but it is not a spare."
            ),
            lambda frames: _sum_bonuses(_find_spares(frames), frames.sum(axis=1)): tr(
                "A spare earns the next ball only, not the whole next frame."
            ),
            lambda frames: np.sum(_find_spares(frames) * np.roll(frames[:, 0], -1)): tr(
                "Stop at frame 9: a spare in frame 10 has no next frame."
            ),
        },
    ),
)
