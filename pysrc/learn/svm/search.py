"""Grid search for a binary classifier with the RBF kernel.

A job scores one gamma with every C. Its folds share one kernel matrix, and the solution for one
C is the warm start for the next.
"""

from collections.abc import Generator, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ...core.errors import TrainingError
from ...core.i18n import tr
from ...core.steps import map_steps
from ..arrays import Array
from ..cross_validation import cross_validate
from ..estimator import compute_accuracy
from . import formulas
from .dual import Dual, add_step
from .kernels import create_kernel
from .matrix import KernelMatrix
from .prediction import compute_decisions
from .rounds import NewtonSolver


class Cell(NamedTuple):
    C: float
    gamma: float
    accuracy: float | None  # None if a fold did not converge


def iter_cells(
    X: Array, y: Array, folds: Array, Cs: Iterable[float], gamma: float, tol: float = 1e-3
) -> Iterator[Cell | None]:
    """Yields the cells in ascending order of C, and None where it can pause. `y` is Boolean."""
    Cs, signs = sorted(Cs), np.where(y, 1.0, -1.0)
    matrix = KernelMatrix(create_kernel(X, gamma, Cs[-1], tol, len(X)))
    # Held-out rows have C = 0, so their residuals are computed but do not affect training.
    duals = [Dual.create(signs, Cs[0] * (folds != fold)) for fold in range(folds.max() + 1)]
    solvers = [NewtonSolver(dual, matrix) for dual in duals]

    def predict_fold(C: float, fold: int) -> Generator[float, None, Array]:
        dual, is_held_out = duals[fold], folds == fold
        _raise_bounds(dual, C)
        solvers[fold].damping = max(solvers[fold].damping, 0.1 / C)
        for _ in solvers[fold].solve(tol):
            yield 0
        if not formulas.is_edited(formulas.decision):
            return (dual.y - dual.g + dual.bias)[is_held_out] >= 0
        support, bias = dual.beta.nonzero(), dual.bias.item()
        return compute_decisions(dual.beta[support], bias, X[support], X[is_held_out], gamma) >= 0

    for C in Cs:
        steps = cross_validate(partial(predict_fold, C), folds, y, compute_accuracy)
        yield Cell(C, gamma, (yield from map_steps(steps, lambda _: None)))


def _raise_bounds(dual: Dual, C: float) -> None:
    factor = C / (dual.high - dual.low).max()
    dual.low, dual.high = C * np.sign(dual.low), C * np.sign(dual.high)
    # yᵀbeta - betaᵀK beta is the penalty for rows beyond the margin. While it is significant,
    # most support vectors are at a bound, and they will follow it.
    K_beta = dual.y - dual.g
    if dual.beta @ K_beta < 0.9 * (dual.y @ dual.beta):
        dual.beta = add_step(0 * dual.beta, factor * dual.beta, dual.low, dual.high)
        dual.g = dual.y - factor * K_beta


def select_best_cell(cells: Iterable[Cell]) -> Cell:
    """The most accurate cell. A tie goes to the lower C, then to the lower gamma."""
    scored = [(-cell.accuracy, cell) for cell in cells if cell.accuracy is not None]
    if not scored:
        raise TrainingError(tr("No cell of the grid converged. Scale the inputs, or lower C."))
    return min(scored)[1]
