"""The champion: hundreds of predictions of the opponent's next throw, weighted by recent success.

1. Each set of counts in `contexts.py` votes for the throw that it has counted most often.
2. Each vote is also rotated by one and two steps, for an opponent who anticipates it.
   A vote with its rotation is an *expert*.
3. Four ensembles combine the experts: three by Hedge, and one by softmax regression.
4. One more Hedge combines the ensembles.
5. While even that is losing, it throws at random, which no opponent can exploit.
"""

import math
from typing import NamedTuple

import numpy as np

from ...learn.arrays import Array
from ...learn.rl.experts import Hedge, SoftmaxRegression
from .contexts import CONTEXTS, DECAYS, Context, ContextCounts
from .rules import GAINS, THROWS, get_index

EXPERT_SHAPE = (len(CONTEXTS), 2, len(DECAYS), 3)  # context, side, decay, rotation
EXPERT_COUNT = math.prod(EXPERT_SHAPE)
ROTATIONS = np.array([[0, 1, 2], [2, 0, 1], [1, 2, 0]])  # vote[ROTATIONS[k]] is rotated k steps
GAIN_DECAY, MIN_RECENT_GAIN = 0.98, -6


class Expert(NamedTuple):
    context: Context
    counts_mine: bool  # it counts my throws, as an opponent who is predicting me would
    has_decay: bool
    rotation: int
    mode: str  # the throw that it has counted most often


def compute_votes(counts: Array) -> Array:
    """1 for the largest of each three counts, shared in a tie, minus 1/3. Equal counts give 0."""
    by_throw = counts.reshape(-1, 3).T.copy()  # NumPy reduces slowly along short rows
    is_largest = by_throw == by_throw.max(axis=0)
    return (is_largest / is_largest.sum(axis=0) - 1 / 3).T


class Champion:
    """It starts with no knowledge of any opponent."""

    def __init__(self, seed: int = 0) -> None:
        self.counts = ContextCounts()
        self.hedge = Hedge(EXPERT_COUNT, decay=(0.8, 0.95, 0.998), sharpness=(1.0, 0.5, 0.3))
        self.regression = SoftmaxRegression(EXPERT_COUNT, learning_rate=0.01, decay=0.998)
        self.ensemble_hedge = Hedge(4, decay=(0.98,), sharpness=(0.25,))
        self.recent_gain = 0.0  # the decayed sum of the gains of `best_index`, played or not
        self.rng = np.random.default_rng(seed)
        self._update_payoffs()

    @property
    def is_randomising(self) -> bool:
        return self.recent_gain < MIN_RECENT_GAIN

    def act(self) -> str:
        return THROWS[self.rng.integers(3) if self.is_randomising else self.best_index]

    def observe(self, mine: str, theirs: str) -> None:
        my_index, their_index = get_index(mine), get_index(theirs)
        gains = GAINS[:, their_index]
        self.hedge.update_scores(self.advice @ gains)
        self.regression.update_weights(their_index)
        self.ensemble_hedge.update_scores(self.ensemble_advice @ gains)
        self.recent_gain = GAIN_DECAY * self.recent_gain + gains[self.best_index]
        self.counts.add_round(my_index, their_index)
        self._update_payoffs()

    def find_best_expert(self, throw: str) -> Expert | None:
        """The expert of the highest weight among those that advise `throw`, if any does."""
        support = np.sum(self.hedge.compute_weights(), axis=0) * self.advice[:, get_index(throw)]
        best = support.argmax()
        if support[best] <= 0:
            return None
        context, side, decay, rotation = map(int, np.unravel_index(best, EXPERT_SHAPE))
        mode = THROWS[(get_index(throw) - 1 - rotation) % 3]
        return Expert(CONTEXTS[context], side == 1, bool(DECAYS[decay] < 1), rotation, mode)

    def _update_payoffs(self) -> None:
        # `votes` are for the opponent's throw. Advice and payoffs are for mine.
        votes = compute_votes(self.counts.get_counts())[:, ROTATIONS].reshape(-1, 3)
        self.advice = votes[:, ROTATIONS[1]]
        self.ensemble_advice = np.concatenate(
            [self.hedge.compute_weights() @ self.advice, [GAINS @ self.regression.predict(votes)]]
        )
        self.payoffs: Array = self.ensemble_hedge.compute_weights()[0] @ self.ensemble_advice
        self.best_index = (self.payoffs + 1e-6 * self.rng.random(3)).argmax()  # noise breaks ties
