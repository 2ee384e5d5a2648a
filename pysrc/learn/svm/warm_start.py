"""A warm start for problems whose K is precomputed: pair steps, as in `smo`, but optimised.

Such a step takes a few NumPy calls, where a round of Newton's method takes hundreds. On an easy
problem, these steps reach the optimum. On a hard one, they zigzag among the same few rows.
"""

from collections.abc import Callable, Generator, Iterator
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from ..arrays import Array
from .dual import Dual, add_step
from .kernels import FLOAT32_EPS

MIN_BATCH_SIZE = 8  # fewer problems are faster one at a time
RELAXATION = 1.3  # steps that overshoot zigzag less, but an easy problem needs more of them
YIELD_INTERVAL = 64  # steps
STEPS_PER_VECTOR = 2  # more mean that it is zigzagging
EXTRA_BATCH_STEPS = 256  # since each costs less

# In a batch, each scalar of the algorithm is an array with an element for each problem. For one
# problem it is a Python number, which is faster than NumPy's, and which a memoryview returns.
type Operations = tuple[Callable[..., Any], ...]
ARRAY_OPERATIONS: Operations = np.minimum, np.where, np.count_nonzero, np.ravel, np.asarray
SCALAR_OPERATIONS: Operations = min, lambda test, a, b: a if test else b, bool, memoryview, int


def take_pair_steps(dual: Dual, K: Array, tol: float) -> Iterator[None]:
    """Improve a batch: its problems in parallel, and the last few one at a time."""
    remaining = np.arange(len(K))
    if len(K) >= MIN_BATCH_SIZE:
        remaining = yield from _iterate(dual, K, tol)
    for index in remaining:
        yield from _iterate(dual.get_problem(index), K[index], tol)
    dual.beta[:] = add_step(0, dual.beta, dual.low, dual.high)


def _iterate(dual: Dual, K: Array, tol: float) -> Generator[None, None, Array]:
    """Returns the indexes of the problems that are still improving."""
    is_batch, size, kink = K.ndim == 3, K.shape[-1], 2 * (dual.epsilon or 0)
    minimum, where, has_any, flatten, index = ARRAY_OPERATIONS if is_batch else SCALAR_OPERATIONS
    # Flat indexes count through all the problems' rows. The slopes omit the finished problems.
    ups, downs = (slopes.astype(K.dtype) for slopes in dual.compute_slopes())
    up, down, beta, low, high = map(flatten, (ups, downs, dual.beta, dual.low, dual.high))
    problems: Any = np.arange(len(K)) if is_batch else 0
    starts, shifts = size * problems, 0 * problems
    get_rows = partial(K.reshape(-1, size).take, axis=0) if is_batch else K.__getitem__
    get_change: Any = np.ndarray.take if is_batch else np.ndarray.item
    relaxation, diagonals = RELAXATION if is_batch else 1, K.diagonal(0, -2, -1).copy()
    for step_count in count(1):
        i, j = starts + index(ups.argmax(-1)), starts + index(downs.argmin(-1))
        gap = up[i] - down[j]
        is_done = gap < tol
        if step_count % YIELD_INTERVAL == 0:
            dual.gap.flat[problems], dual.bias.flat[problems] = gap, up[i] - gap / 2
            vector_counts = (dual.beta.reshape(-1, size) != 0).sum(axis=1)[problems]
            is_done |= step_count > STEPS_PER_VECTOR * vector_counts + EXTRA_BATCH_STEPS * is_batch
            relaxation = RELAXATION if is_batch or 1.5 * step_count > vector_counts else 1
            yield
        if has_any(is_done):
            if len(problems := np.extract(np.logical_not(is_done), problems)) < MIN_BATCH_SIZE:
                break
            ups, downs, starts = ups[~is_done], downs[~is_done], starts[: len(problems)]
            up, down, shifts = ups.ravel(), downs.ravel(), size * problems - starts
            continue
        K_i = get_rows(row_i := i + shifts)
        if is_batch and K.dtype == np.float64:  # with a large C, a low curvature gains more
            curvatures = diagonals.take(row_i)[:, None] + diagonals[problems] - 2 * K_i
            j = starts + ((up[i][:, None] - downs) / np.sqrt(abs(curvatures) + 1e-12)).argmax(1)
            gap = up[i] - down[j]
        changes = K_i - get_rows(row_j := j + shifts)
        beta_i, beta_j, end_i, end_j = beta[row_i], beta[row_j], high[row_i], low[row_j]
        if kink:  # a step stops at 0, where the slope of a regression changes
            end_i, end_j = 0 if beta_i < 0 else end_i, 0 if beta_j > 0 else end_j
        room_i, room_j = end_i - beta_i, beta_j - end_j
        curvature = abs(get_change(changes, i) - get_change(changes, j)) + 1e-20
        step = minimum(minimum(room_i, room_j), relaxation * gap / curvature)
        beta[row_i], beta[row_j] = beta_i + step, beta_j - step
        changes *= step.astype(K.dtype)[:, None] if is_batch else step
        ups -= changes
        downs -= changes
        down[i], up[j] = g_i, g_j = up[i], down[j]
        up[i] = where(step < room_i, g_i, g_i - kink if kink and not end_i else -np.inf)
        down[j] = where(step < room_j, g_j, g_j + kink if kink and not end_j else np.inf)
    is_float32_enough = FLOAT32_EPS * np.abs(dual.beta).sum(axis=-1).max() < tol / 8
    weights = dual.beta.astype(K.dtype if is_float32_enough else np.float64)
    dual.g[:] = dual.y - (K @ weights[..., None])[..., 0]
    return problems
