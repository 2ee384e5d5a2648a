"""The two endings as data sets. Black is always to move.

positions   (n, 3): the squares of the white king, White's piece and the black king
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ...learn.arrays import Array
from . import board
from .rules import Position
from .tablebase import BLACK, DRAW, ILLEGAL, compute_depths

DEPTH_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen"),
)


class Ending(ABC):
    piece_type: str
    symmetry_count: int  # the rules are invariant under this many of board.SYMMETRIES

    @abstractmethod
    def canonicalize(self, positions: Array) -> Array:
        """The representative of each position's mirror images."""

    @abstractmethod
    def iter_rows(self) -> Iterator[str]:
        """The table as text, in rows like a,1,b,3,c,2,draw."""

    def create_position(self, squares: Array) -> Position:
        king, piece, black = squares.tolist()
        return Position(king, piece, black, self.piece_type)

    def get_depths(self, positions: Array) -> Array:
        return compute_depths(self.piece_type)[BLACK][tuple(positions.T)]

    def is_draw(self, positions: Array) -> Array:
        return self.get_depths(positions) == DRAW

    @cached_property
    def positions(self) -> Array:
        """Every legal position, up to symmetry: no test row may mirror a training row."""
        positions = self._list_candidates()
        return positions[(self.canonicalize(positions) == positions).all(axis=1)]

    def _list_candidates(self) -> Array:
        return np.argwhere(compute_depths(self.piece_type)[BLACK] != ILLEGAL)

    def _format_rows(self, positions: Array, win_labels: tuple[str, ...]) -> Iterator[str]:
        """`win_labels` is indexed by depth."""
        names = [",".join(name) for name in board.SQUARE_NAMES]
        depths = self.get_depths(positions).tolist()
        for (king, piece, black), depth in zip(positions.tolist(), depths, strict=True):
            outcome = "draw" if depth == DRAW else win_labels[depth]
            yield f"{names[king]},{names[piece]},{names[black]},{outcome}"


class RookEnding(Ending):
    piece_type, symmetry_count = "R", 8

    def canonicalize(self, positions: Array) -> Array:
        """The white king goes into the triangle a1-d1-d4. The black king breaks ties first."""
        kings_first = [0, 2, 1]
        return board.canonicalize(positions[:, kings_first])[:, kings_first]

    def iter_rows(self) -> Iterator[str]:
        return self._format_rows(self.positions, DEPTH_WORDS)

    def _list_candidates(self) -> Array:
        depths = compute_depths(self.piece_type)[BLACK, :28]  # d4 is square 27
        positions = np.argwhere(depths != ILLEGAL)
        return positions[positions[:, 0] % 8 < 4]


class PawnEnding(Ending):
    piece_type, symmetry_count = "P", 2

    def canonicalize(self, positions: Array) -> Array:
        """The pawn goes onto the files a to d."""
        return np.where(positions[:, 1:2] % 8 > 3, board.apply_symmetry(positions, 1), positions)

    def iter_rows(self) -> Iterator[str]:
        """Mirror images included, as this ending is usually counted."""
        win_labels = ("win",) * (compute_depths(self.piece_type).max() + 1)
        return self._format_rows(self._list_candidates(), win_labels)


ENDINGS: dict[str, Ending] = {"krk": RookEnding(), "kpk": PawnEnding()}
