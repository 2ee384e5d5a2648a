"""Minibatch gradient descent: the training loop of linear regression and of every network."""

from collections.abc import Callable, Iterator

import numpy as np

from .arrays import Array
from .checks import check_loss


def iter_minibatches(
    n: int, batch_size: int, epoch_count: int, rng: np.random.Generator
) -> Iterator[Array]:
    """The row indexes of each batch. An epoch takes each of the n rows once, in a random order."""
    for _epoch in range(epoch_count):
        order = rng.permutation(n)
        for start in range(0, n, batch_size):
            yield order[start : start + batch_size]


def run_descent(
    compute_gradients: Callable[[Array, Array], float],
    step: Callable[[int], None],
    X: Array,
    y: Array,
    batches: Iterator[Array],
    checked_row_count: int,
    max_loss_growth: float,
) -> Iterator[float]:
    """Yields the initial loss, then the loss on each batch.

    `compute_gradients` takes rows of X and y, and returns their loss. `step` takes the step's
    index, and updates the weights. Training has diverged, and raises TrainingError, if it
    multiplies the loss on the first `checked_row_count` rows by more than `max_loss_growth`.
    """
    # `take` would copy the whole of a non-contiguous array for every batch.
    X, y = np.ascontiguousarray(X), np.ascontiguousarray(y)

    def compute_loss(rows: Array) -> float:
        return float(compute_gradients(X.take(rows, axis=0), y[rows]))

    checked_rows = np.arange(min(checked_row_count, len(X)))
    yield (first_loss := compute_loss(checked_rows))
    for step_index, rows in enumerate(batches):
        with np.errstate(over="ignore", invalid="ignore"):  # check_loss reports these
            check_loss(loss := compute_loss(rows), first_loss)
            step(step_index)
        yield loss
    with np.errstate(over="ignore", invalid="ignore"):
        check_loss(compute_loss(checked_rows), first_loss, max_loss_growth)
