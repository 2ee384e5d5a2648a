"""Players that follow a rule, and never learn."""

from collections.abc import Callable, Sequence

import numpy as np

from ...core.i18n import tr
from .rules import THROWS, get_gain, get_index, rotate_throw

# From its own last throw and its opponent's, each script lists throws. One is drawn at random.
SCRIPTS: dict[str, Callable[[str, str], str]] = {
    tr("mostly rock"): lambda mine, theirs: "RRRPS",
    tr("mostly paper"): lambda mine, theirs: "RPPPS",
    tr("mostly scissors"): lambda mine, theirs: "RPSSS",
    tr("always rock"): lambda mine, theirs: "R",
    tr("in a cycle"): lambda mine, theirs: rotate_throw(mine, 1),
    tr("never repeats"): lambda mine, theirs: rotate_throw(mine, 1) + rotate_throw(mine, 2),
    tr("copycat"): lambda mine, theirs: theirs,
    tr("beats the last throw"): lambda mine, theirs: rotate_throw(theirs, 1),
    tr("win-stay, lose-shift"): lambda mine, theirs: (
        mine if get_gain(mine, theirs) > 0 else rotate_throw(mine, 1) + rotate_throw(mine, 2)
    ),
    tr("random"): lambda mine, theirs: "RPS",
}


class ScriptPlayer:
    def __init__(self, name: str, seed: int = 0) -> None:
        self.rule = SCRIPTS[name]
        self.rng = np.random.default_rng([seed, *name.encode()])
        self.last_round = THROWS[-1], THROWS[-1]  # so that a cycle opens with rock

    def act(self) -> str:
        choices = self.rule(*self.last_round)
        return choices[self.rng.integers(len(choices))]

    def observe(self, mine: str, theirs: str) -> None:
        self.last_round = mine, theirs


class CallbackPlayer:
    """Calls `callback(mine, theirs)` for each throw, with both sides' throws so far."""

    def __init__(self, callback: Callable[[str, str], str]) -> None:
        self.callback, self.mine, self.theirs = callback, "", ""

    def act(self) -> str:
        return THROWS[get_index(self.callback(self.mine, self.theirs))]

    def observe(self, mine: str, theirs: str) -> None:
        self.mine += mine
        self.theirs += theirs


class ReplayPlayer:
    """Plays the given throws in order, repeatedly."""

    def __init__(self, throws: Sequence[str]) -> None:
        self.throws, self.round_count = throws, 0

    def act(self) -> str:
        return self.throws[self.round_count % len(self.throws)]

    def observe(self, mine: str, theirs: str) -> None:
        self.round_count += 1
