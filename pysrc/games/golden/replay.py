"""Adds one of our players to a recorded tournament."""

import math
from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

from ...core.errors import InputError
from ...core.i18n import tr
from ...files.loading import shipped
from ...train.curve import Curve
from ...train.run import create_rng
from .formats.history import compute_g_error, decode_round, read_history
from .players.match import Player
from .players.roster import create_players
from .rules import ABSENT, Round, score_round

MAX_G_ERROR = 0.01


class Recording(NamedTuple):
    rounds: Sequence[Round]
    warning: str = ""


def read_recording(text: str) -> Generator[float, None, Recording]:
    """Parse and score a history file, yielding the fraction that is done."""
    line_count, rounds, mismatch_count = len(text.splitlines()), [], 0
    for row in read_history(text):
        rounds.append(decode_round(row))
        mismatch_count += compute_g_error(rounds[-1], row) > MAX_G_ERROR
        yield len(rounds) / line_count
    if not rounds:
        raise InputError(tr("The history has no rounds."))
    warning = tr(
        "In {count:,} of {rounds:,} rounds the recorded G is not 0.618 times "
        "the mean bid. G is recomputed from the bids.",
        count=mismatch_count,
        rounds=len(rounds),
    )
    return Recording(rounds, warning if mismatch_count else "")


def create_trained_player(kind: str, seed: int, purpose: str = "replay") -> Player:
    """A player of the roster, with the shipped weights if it is a learner."""
    return create_players([kind], create_rng(seed, purpose), shipped("golden").players)[kind]


def observe_past_round(player: Player, outcome: Round, index: int | None) -> None:
    """Show `player` a round in which it had the position `index`, or, with None, took no part."""
    if index is None:
        index = len(outcome.bids)
        outcome = Round([*outcome.bids, ABSENT], outcome.golden, [*outcome.scores, 0])
    player.observe_round(outcome, index)


class Replay:
    """A player of the roster joins in the last position, and sees only past rounds.

    It makes one bid a round if no recorded player ever made two. G and all scores are recomputed.
    """

    def __init__(self, recorded: Sequence[Round], kind: str, seed: int) -> None:
        self.recorded, self.kind, self.player = recorded, kind, create_trained_player(kind, seed)
        pairs = (pair for outcome in recorded for pair in outcome.bids)
        self.player.max_bids = 1 if all(math.isnan(sum(pair)) for pair in pairs) else 2
        self.rivals = [tr("Player {n}", n=index + 1) for index in range(len(recorded[0].bids))]
        self.totals = dict.fromkeys([*self.rivals, kind], 0)
        self.rounds: list[Round] = []
        self.curve = Curve()
        self.curve.add_row(0, self.totals)

    def steps(self) -> Iterator[float]:
        """Play each round, yielding the fraction that is done."""
        for original in self.recorded:
            outcome = score_round([*original.bids, self.player.bid()])
            self.player.observe_round(outcome, len(self.rivals))
            self.rounds.append(outcome)
            for name, score in zip(self.totals, outcome.scores, strict=True):
                self.totals[name] += score
            self.curve.add_row(len(self.rounds), self.totals)
            yield len(self.rounds) / len(self.recorded)
