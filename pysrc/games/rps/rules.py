"""A throw is "R", "P" or "S". In arrays it is 0, 1 or 2, so that throw + 1 beats throw."""

from typing import Protocol

import numpy as np

from ...core.errors import InputError
from ...core.i18n import tr

THROWS = ("R", "P", "S")
NAMES = {"R": tr("rock"), "P": tr("paper"), "S": tr("scissors")}
GAINS = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]])  # [mine, theirs]


class Player(Protocol):
    def act(self) -> str:
        """Choose a throw, without seeing the opponent's."""

    def observe(self, mine: str, theirs: str) -> None:
        """Learn what both sides threw."""


def get_index(throw: str) -> int:
    if throw not in THROWS:
        raise InputError(tr("A throw is R, P or S, not {throw!r}.", throw=throw))
    return THROWS.index(throw)


def get_gain(mine: str, theirs: str) -> int:
    """+1 for a win, 0 for a tie, -1 for a loss."""
    return int(GAINS[get_index(mine), get_index(theirs)])


def rotate_throw(throw: str, steps: int) -> str:
    """With `steps` 1, the throw that beats `throw`. With -1, the throw that it beats."""
    return THROWS[(get_index(throw) + steps) % 3]
