"""The FizzBuzz exercises, each followed by its common errors. Their text is in lessons/."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ....core.i18n import tr
from ....learn.arrays import Array
from ....ui.course import AnswerError, Exercise
from ....ui.course.diagnosis import describe_difference
from ....ui.course.running import Output
from ..rules import BIT_COUNT, MAX_NUMBER, encode_bits

Arrays = tuple[Array, Array, Array]


def softmax_loss(logits: Array, labels: Array) -> tuple[float, Array]:
    n = len(labels)
    p = np.exp(logits - logits.max(axis=1, keepdims=True))  # the shift cancels below
    p /= p.sum(axis=1, keepdims=True)
    onehot = np.eye(logits.shape[1])[labels]
    return -np.log(p[np.arange(n), labels]).mean(), (p - onehot) / n


def _compute_loss(exps: Array, labels: Array, axis: int | None) -> tuple[float, Array]:
    p, onehot = exps / exps.sum(axis=axis, keepdims=True), np.eye(exps.shape[1])[labels]
    return -np.log(p[onehot == 1]).mean(), (p - onehot) / len(labels)


def _omit_onehot(logits: Array, labels: Array) -> tuple[float, Array]:
    loss, d_logits = softmax_loss(logits, labels)
    return loss, d_logits + np.eye(logits.shape[1])[labels] / len(labels)


def _draw_logits_and_labels(rng: np.random.Generator) -> tuple[Array, Array]:
    rows = int(rng.choice([2, 3, 5, 6]))
    return rng.normal(size=(rows, 4)) + 1000 * (rng.random() < 0.25), rng.integers(0, 4, rows)


def layer_backward(x: Array, W: Array, b: Array, dy: Array) -> Arrays:
    dz = dy * (x @ W + b > 0)  # a unit that was off passes nothing back
    return x.T @ dz, dz.sum(axis=0), dz @ W.T


def _compute_dense_gradients(x: Array, W: Array, dz: Array) -> Arrays:
    return x.T @ dz, dz.sum(axis=0), dz @ W.T


def _draw_layer(rng: np.random.Generator) -> list[Array]:
    rows, (inputs, units) = rng.integers(4, 7), rng.permutation([2, 3])
    shapes = (rows, inputs), (inputs, units), (units,), (rows, units)
    return [rng.normal(size=shape) for shape in shapes]


def adam_step(w: Array, g: Array, m: Array, v: Array, t: int, rate: float) -> Arrays:
    m = 0.9 * m + 0.1 * g
    v = 0.999 * v + 0.001 * g**2
    m_hat = m / (1 - 0.9**t)
    v_hat = v / (1 - 0.999**t)
    return w - rate * m_hat / (np.sqrt(v_hat) + 1e-8), m, v


def _omit_correction(w: Array, g: Array, m: Array, v: Array, t: int, rate: float) -> Arrays:
    _, m, v = adam_step(w, g, m, v, t, rate)
    return w - rate * m / (np.sqrt(v) + 1e-8), m, v


def _omit_square_root(w: Array, g: Array, m: Array, v: Array, t: int, rate: float) -> Arrays:
    _, m, v = adam_step(w, g, m, v, t, rate)
    return w - rate * m / (1 - 0.9**t) / (v / (1 - 0.999**t) + 1e-8), m, v


def _return_corrected(w: Array, g: Array, m: Array, v: Array, t: int, rate: float) -> Arrays:
    w, m, v = adam_step(w, g, m, v, t, rate)
    return w, m / (1 - 0.9**t), v / (1 - 0.999**t)


def _draw_adam_state(rng: np.random.Generator) -> tuple[Any, ...]:
    size, t = rng.integers(2, 5), int(rng.integers(1, 9))
    w, g, m = rng.normal(size=(3, size))
    return w, g, m * (t > 1), rng.uniform(0.1, 1, size) * (t > 1), t, rng.uniform(0.05, 0.2)


def remainder_weights(divisor: int) -> Array:
    values = 2 ** np.arange(19, -1, -1)  # of each bit, the highest first
    return 2 * np.pi * (values % divisor) / divisor


def _suggest_correction(w: Array, X: Array, is_multiple: Array) -> str:
    for corrected, hint in (
        (w[::-1], tr("The order is reversed: w[0] belongs to the highest bit.")),
        (2 * np.pi * w, tr("The cosine takes radians: a whole turn is 2π, not 1.")),
        (2 * w, tr("A whole turn is 2π, not π.")),
    ):
        if np.array_equal(np.cos(X @ corrected) > 0.999, is_multiple):
            return hint
    return tr("Adding the divisor to a number should turn the angle by a whole turn.")


class RemainderExercise(Exercise):
    """Many sets of weights find the multiples, so it checks the unit's outputs."""

    def judge_answer(
        self, answer: Callable[..., Any], rng: np.random.Generator, output: Output
    ) -> Iterator[float | str]:
        numbers = rng.integers(1, MAX_NUMBER, 1000)
        X = encode_bits(numbers)
        for (divisor,) in [3], [5], self.arguments(rng):
            with output.capture_streams():
                (w,) = self._compute_values(answer, [divisor])
            given = f"divisor = {divisor}"
            if w.shape != (BIT_COUNT,):
                raise AnswerError(describe_difference("w", w, np.zeros(BIT_COUNT)), given=given)
            is_multiple = numbers % divisor == 0
            if (is_wrong := (np.cos(X @ w) > 0.999) != is_multiple).any():
                message = tr(
                    "For {number:,} the unit gives {output:.3f}, and the remainder is {remainder}.",
                    number=numbers[is_wrong][0],
                    output=np.cos(X @ w)[is_wrong][0],
                    remainder=numbers[is_wrong][0] % divisor,
                )
                raise AnswerError(message, _suggest_correction(w, X, is_multiple), given)
        yield tr("Your unit finds the multiples among {count:,} random numbers.", count=len(X))


ROW_SUM_HINT = tr("Each row’s chances must add up to 1: sum with axis=1 and keepdims=True.")

EXERCISES = (
    Exercise(
        softmax_loss,
        _draw_logits_and_labels,
        returns=("L", "d_logits"),
        common_errors={
            lambda z, labels: _compute_loss(np.exp(z), labels, 1): tr(
                "exp overflows on large logits. Subtract each row’s largest: p stays the same."
            ),
            lambda z, labels: _compute_loss(np.exp(z - z.max(0)), labels, 0): ROW_SUM_HINT,
            lambda z, labels: _compute_loss(np.exp(z - z.max()), labels, None): ROW_SUM_HINT,
            _omit_onehot: tr("Subtract 1 from the chance of each row’s right answer."),
        },
    ),
    Exercise(
        layer_backward,
        _draw_layer,
        returns=("dW", "db", "dx"),
        common_errors={
            lambda x, W, b, dy: _compute_dense_gradients(x, W, dy): tr(
                "The ReLU is missing. Where z is below 0, no gradient gets through."
            ),
            lambda x, W, b, dy: _compute_dense_gradients(x, W, dy * (dy > 0)): tr(
                "The sign of z opens the gate, not the sign of dy."
            ),
            lambda x, W, b, dy: _compute_dense_gradients(x, W, dy * np.maximum(x @ W + b, 0)): tr(
                "Multiply by the ReLU’s slope, which is 0 or 1, not by its output."
            ),
            lambda x, W, b, dy: layer_backward(x, W, 0 * b, dy): tr("z leaves out the bias, b."),
        },
    ),
    Exercise(
        adam_step,
        _draw_adam_state,
        returns=("w", "m", "v"),
        common_errors={
            _omit_correction: tr(
                "The correction is missing. m and v start at 0, so divide each by its 1 − βᵗ."
            ),
            _omit_square_root: tr("The square root is missing: v is a mean of squares."),
            lambda w, g, m, v, t, rate: adam_step(w, g, m, v, t, -rate): tr(
                "The sign is wrong: the gradient points uphill, so subtract it."
            ),
            lambda w, g, m, v, t, rate: adam_step(w, g, m, v, t + 1, rate): tr(
                "t already counts this step, so do not add 1 to it."
            ),
            _return_corrected: tr("Return m and v as they were before the correction."),
        },
    ),
    RemainderExercise(remainder_weights, lambda rng: [int(rng.integers(6, 16))], returns=("w",)),
)
