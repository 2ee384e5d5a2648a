"""The base class of all players, and a match between them."""

import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from ....core.errors import InputError
from ....core.i18n import tr
from ..rules import ABSENT, RATIO, Bids, Round, clip_bid, score_round

PAST_LENGTH = 10
INITIAL_G = RATIO * 50  # the expected G if all bids are uniformly random


class Player(ABC):
    """`past` holds the last ten values of G, the latest last."""

    def __init__(self) -> None:
        self.past = deque([INITIAL_G] * PAST_LENGTH, maxlen=PAST_LENGTH)
        self.last_bids = ABSENT
        self.max_bids = 2  # if it is 1, only the first bid of a pair is made

    @abstractmethod
    def choose_bids(self) -> Bids: ...

    def bid(self) -> Bids:
        first, second = self.choose_bids()
        self.last_bids = clip_bid(first), clip_bid(second) if self.max_bids == 2 else math.nan
        return self.last_bids

    def observe(self, rivals: ArrayLike) -> None:
        """End the round, given the other players' bids: (n, 2), NaN where absent."""
        try:
            pairs = np.asarray(rivals, float)
        except TypeError, ValueError:
            raise InputError(tr("The rivals' bids must be numbers, two for each rival.")) from None
        if pairs.size and pairs.shape[1:] != (2,):
            raise InputError(
                tr("The rivals' bids must have the shape (n, 2), not {shape}.", shape=pairs.shape)
            )
        self.observe_round(score_round([self.last_bids, *pairs.reshape(-1, 2).tolist()]), index=0)

    def observe_round(self, outcome: Round, index: int) -> None:
        """End the round. `index` is this player's position in `outcome`."""
        self.last_bids = ABSENT
        if not math.isnan(outcome.golden):
            self.past.append(outcome.golden)


class HumanPlayer(Player):
    """Makes the bids that were last assigned to `bids`."""

    bids = ABSENT

    def choose_bids(self) -> Bids:
        return self.bids


class Match:
    def __init__(self, players: Mapping[str, Player], max_bids: int = 2) -> None:
        self.players = players
        self.totals = dict.fromkeys(players, 0)
        for player in players.values():
            player.max_bids = max_bids

    def play_round(self) -> Round:
        outcome = score_round([player.bid() for player in self.players.values()])
        for index, (name, player) in enumerate(self.players.items()):
            player.observe_round(outcome, index)
            self.totals[name] += outcome.scores[index]
        return outcome
