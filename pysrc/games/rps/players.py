"""Two simple learners: one from reward, and one from the order of the opponent's throws."""

import numpy as np

from ...learn.rl.preferences import Preferences
from .rules import GAINS, THROWS, get_gain, get_index


class Classic:
    """Keeps one rate for each throw. It never looks at the order of the opponent's throws."""

    def __init__(self, seed: int = 0, learning_rate: float = 0.01) -> None:
        self.learner = Preferences(len(THROWS), learning_rate, seed)

    def act(self) -> str:
        return THROWS[self.learner.choose_action()]

    def observe(self, mine: str, theirs: str) -> None:
        self.learner.update_rate(get_index(mine), get_gain(mine, theirs))


class Markov:
    """N[a, b] counts how often the opponent threw b after a. The page shows N and last."""

    def __init__(self, seed: int = 0) -> None:
        self.N = np.zeros((3, 3))  # 0 is rock, 1 paper and 2 scissors
        self.last: int | None = None  # the opponent's last throw
        self.rng = np.random.default_rng(seed)

    def act(self) -> str:
        """The best reply to the throws that have followed the last one."""
        counts = np.zeros(3) if self.last is None else self.N[self.last]
        payoffs = GAINS @ counts  # wins minus losses, for each of my throws
        is_best = payoffs == payoffs.max()
        return THROWS[np.argmax(is_best * self.rng.random(3))]  # a tie is broken at random

    def observe(self, mine: str, theirs: str) -> None:
        throw = get_index(theirs)
        if self.last is not None:
            self.N[self.last, throw] += 1
        self.last = throw
