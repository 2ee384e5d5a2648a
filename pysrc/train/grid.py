"""Choosing C and gamma: a coarse grid of powers of two, then a fine one around its best cell."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..learn.svm.search import Cell, select_best_cell

SEARCH = 0.0  # as C or gamma: search for the value


class Grid(NamedTuple):
    Cs: list[float]
    gammas: list[float]


COARSE_GRID = Grid([2.0**power for power in range(-5, 16)], [2.0**power for power in range(-15, 4)])
FINE_FACTORS = [2**power for power in np.linspace(-0.5, 0.5, 10).tolist()]
CELL_COUNT = len(COARSE_GRID.Cs) * len(COARSE_GRID.gammas) + len(FINE_FACTORS) ** 2


def iter_grids(cells: list[Cell], C: float = SEARCH, gamma: float = SEARCH) -> Iterator[Grid]:
    """Yields the coarse grid, and then the fine one if `cells` holds the coarse grid's results.

    A `C` or `gamma` other than SEARCH is the only value on its axis.
    """
    coarse = Grid([C] if C else COARSE_GRID.Cs, [gamma] if gamma else COARSE_GRID.gammas)
    yield coarse
    size = len(coarse.Cs) * len(coarse.gammas)
    if len(cells) >= size:
        best = select_best_cell(cells[:size])
        yield Grid(
            [C] if C else [best.C * factor for factor in FINE_FACTORS],
            [gamma] if gamma else [best.gamma * factor for factor in FINE_FACTORS],
        )
