"""A neural network that needs no tuning.

It is regularised by weight decay, and ends on a moving average of its weights, which has less
variance than the weights of any one step. Early stopping uses a validation set of training rows.
"""

import math
from collections.abc import Generator, Iterator
from itertools import islice

import numpy as np

from ..core.steps import scale_progress
from ..learn.arrays import Array, flush_tiny_values
from ..learn.early_stopping import EarlyStopping
from ..learn.nn.losses import compute_cross_entropy, compute_squared_error
from ..learn.nn.mlp import MLP, MLPClassifier
from ..train.layers import parse_layers
from ..train.run import create_rng
from .settings import FitSettings
from .split import split_at_random

MAX_ROUNDS = 120  # a round is an epoch, but at least 10 steps and at most 150
MAX_STALLED_ROUNDS = 15  # rounds without progress, after which to stop
REFIT_ROW_COUNT = 5000  # with fewer, a second run includes the validation rows


def train_network(
    mlp: MLP, X: Array, y: Array, groups: Array | None, settings: FitSettings
) -> Generator[float]:
    """Yields the fraction that is done, as far as that can be known."""
    X = X.astype(np.float32, order="C")
    mlp.set_params(
        hidden_layer_sizes=parse_layers(settings.layers),
        learning_rate_init=settings.rate,
        batch_size=int(np.clip(len(X) // 16, 32, 256)),
        random_state=settings.seed,
    )
    epoch_steps = math.ceil(len(X) / mlp.batch_size)
    round_steps = int(np.clip(epoch_steps, 10, 150))
    if settings.epochs:
        yield from _train_for_steps(mlp, X, y, settings, round_steps, settings.epochs * epoch_steps)
        return

    fraction = min(0.15, 2000 / len(X))
    training, validation = split_at_random(y, groups, fraction, create_rng(settings.seed, "stop"))
    if min(len(validation), len(training)) < 10:  # too few for a reliable loss
        yield from _train_for_steps(mlp, X, y, settings, round_steps, 30 * round_steps)
        return
    stopping = EarlyStopping(
        max_stalled_steps=MAX_STALLED_ROUNDS * round_steps,
        relative_tolerance=0.005,
        absolute_tolerance=5e-4,
    )
    averages = _train_with_averaging(
        mlp, X[training], y[training], settings, round_steps, MAX_ROUNDS * round_steps
    )
    for step, average in enumerate(averages):
        if step % round_steps == 0:
            loss = _compute_loss(mlp, average, X[validation], y[validation])
            stopping.add_checkpoint(step, loss, average)
            if stopping.should_stop:
                break
        yield 0.7 * step / (step + 30 * round_steps)
    mlp.network_.weights = stopping.best.weights
    if len(X) < REFIT_ROW_COUNT:
        steps = 2 * (
            stopping.best.step + round_steps
        )  # with decay, too many are safer than too few
        yield from scale_progress(_train_for_steps(mlp, X, y, settings, round_steps, steps), 0.7, 1)


def _train_for_steps(
    mlp: MLP, X: Array, y: Array, settings: FitSettings, window: int, steps: int
) -> Generator[float]:
    for step, average in enumerate(_train_with_averaging(mlp, X, y, settings, window, steps)):
        if step == steps:
            mlp.network_.weights = average
        yield step / steps


def _train_with_averaging(
    mlp: MLP, X: Array, y: Array, settings: FitSettings, window: int, steps: int
) -> Iterator[Array]:
    """Trains from scratch. Yields the mean of about `window` weights, at first and at each step."""
    mlp.max_iter = math.ceil(steps / math.ceil(len(X) / mlp.batch_size))
    updates = mlp.steps(X, y)
    next(updates)
    yield (average := mlp.network_.weights.copy())
    # The more rows there are, the less regularisation a network needs.
    shrink = max(1 - settings.rate * settings.decay / 10 * min(2500 / len(X), 1) ** 1.5, 0.5)
    for step, _ in enumerate(islice(updates, steps), 1):
        weights = mlp.network_.weights
        weights *= shrink
        average += (weights - average) / min(window, 1 + step / 4)
        if step % 100 == 0:  # weights without a gradient decay into subnormal numbers
            flush_tiny_values(weights, 1e-12)
            flush_tiny_values(average, 1e-12)
        yield average


def _compute_loss(mlp: MLP, weights: Array, X: Array, y: Array) -> float:
    """The loss on X and y, with `weights` in place of the network's current ones."""
    current_weights = mlp.network_.weights
    mlp.network_.weights = weights
    if isinstance(mlp, MLPClassifier):
        loss, _ = compute_cross_entropy(mlp.predict_log_proba(X), np.searchsorted(mlp.classes_, y))
    else:
        loss, _ = compute_squared_error(mlp.predict(X), y)
    mlp.network_.weights = current_weights
    return float(loss)
