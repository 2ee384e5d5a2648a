"""A bot's throw, with the values that determined it."""

from typing import NamedTuple

import numpy as np

from ..champion import Champion, Expert
from ..players import Markov
from ..recipe import RpsRun
from ..rules import Player, rotate_throw


class Decision(NamedTuple):
    throw: str
    values: list[float]  # one for each of rock, paper and scissors
    is_random: bool = False
    counts: list[list[float]] | None = None  # Markov's table
    row_index: int | None = None  # the row of `counts` that it used
    is_defensive: bool = False  # the champion is throwing at random because it was losing
    expert: Expert | None = None  # the champion's best expert that advises `throw`

    @property
    def predicted_throw(self) -> str:
        """The throw that it intends to beat."""
        return rotate_throw(self.throw, -1)


def make_decision(bot: Player) -> Decision:
    throw = bot.act()
    if isinstance(bot, Champion):
        if bot.is_randomising:
            return Decision(throw, bot.payoffs.tolist(), is_random=True, is_defensive=True)
        is_random, expert = max(bot.payoffs) < 1e-6, bot.find_best_expert(throw)
        return Decision(throw, bot.payoffs.tolist(), is_random, expert=expert)
    if isinstance(bot, Markov):
        counts = np.array(bot.N, float).round(2).tolist()  # an edit may decay them
        row = [0.0] * 3 if bot.last is None else counts[bot.last]
        return Decision(throw, row, len(set(row)) == 1, counts, bot.last)
    assert isinstance(bot, RpsRun)
    return Decision(throw, list(map(float, bot.bot.learner.draws)))
