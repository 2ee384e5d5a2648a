"""The champion: it predicts the rivals' next bids, and makes the best response to them."""

from abc import abstractmethod

import numpy as np

from ....learn.arrays import Array
from ..rules import ABSENT, RATIO, Bids, Round, is_invalid
from .forecast import Forecast
from .match import Player
from .scenarios import Scenarios


class RivalObserver(Player):
    """Passes each round in which a rival made a valid bid to `learn_round`, as new arrays."""

    @abstractmethod
    def learn_round(self, bids: Array, scores: Array, G: float) -> None: ...

    def observe_round(self, outcome: Round, index: int) -> None:
        super().observe_round(outcome, index)
        pairs = [ABSENT if is_invalid(pair) else pair for pair in outcome.bids]
        bids = np.delete(np.array(pairs, float), index, axis=0)
        if not np.isnan(bids).all():
            self.learn_round(bids, np.delete(outcome.scores, index), outcome.golden)


class Champion(RivalObserver):
    """Predicts its rivals' bids, and makes the pair of bids that does best against them."""

    def __init__(self, seed: int = 0) -> None:
        super().__init__()
        self.rng = np.random.default_rng(seed)
        self.forecast: Forecast | None = None
        self.points = np.zeros(0)  # each rival's total

    def learn_round(self, bids: Array, scores: Array, G: float) -> None:
        """Each rival has a row of two `bids`, and one of the `scores`."""
        n = len(scores)
        if self.forecast is None or n != len(self.points):  # these rivals are new
            self.forecast = Forecast(n)
            self.points = np.zeros(n)
        self.points = self.points + scores
        self.forecast.add_round(bids, G)

    def choose_bids(self) -> Bids:
        if self.forecast is None:  # the first round
            G = self.past[-1]
            return RATIO * G, RATIO**2 * G

        # Each scenario is one guess at all the rivals' next bids.
        scenarios = Scenarios(self.forecast.sample_bids(self.rng))

        # Each rival has a weight w. Taking a round from the leader matters most.
        n = len(self.points)
        w = np.exp((self.points - self.points.max()) / (3 * n))
        w = w / w.sum()

        # A pair's value is the mean, over the scenarios, of our score - Σ w × a rival's gain.
        pairs = scenarios.propose_pairs(self.max_bids)
        values = scenarios.compute_values(pairs, w)
        first, second = pairs[values.argmax()]
        return first, second
