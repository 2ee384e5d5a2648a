"""Significance tests of one side's habits and score.

The null hypothesis is a player who throws at random. Whatever its opponent does, that
player wins as often as it loses, and repeats its last throw one time in three.
"""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from ...core.i18n import tr
from ...learn.arrays import Array
from .rules import NAMES, get_gain, get_index

SIGNIFICANCE_LEVEL = 0.05


class BinomialTest(NamedTuple):
    name: str
    success_count: int
    trial_count: int
    null_probability: float
    comparison_count: int = 1  # it is the strongest of this many tests (Bonferroni correction)

    @property
    def p_value(self) -> float:
        tail = compute_binomial_tail(self.success_count, self.trial_count, self.null_probability)
        return min(1.0, self.comparison_count * tail)

    @property
    def is_significant(self) -> bool:
        return self.p_value < SIGNIFICANCE_LEVEL


def compute_lead_limit(round_count: float) -> float:
    """The absolute lead that a random player stays within in about 95% of matches."""
    return 1.96 * math.sqrt(round_count * 2 / 3)  # one round's gain has variance 2/3


def compute_binomial_tail(k: int, n: int, p: float) -> float:
    """The probability of k or more successes in n trials, each of probability p."""
    if k <= 0 or k > n:
        return float(k <= 0)
    if k < n * p:  # sum the shorter tail
        return 1 - compute_binomial_tail(n - k + 1, n, 1 - p)
    log_coefficient = math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
    term = math.exp(log_coefficient + k * math.log(p) + (n - k) * math.log(1 - p))
    total = 0.0
    while term > 1e-12 * total:
        total += term
        term *= (n - k) / (k + 1) * p / (1 - p)
        k += 1
    return total


class MatchStatistics:
    """The counts of one side of a match."""

    def __init__(self) -> None:
        self.gains: Counter[int] = Counter()
        self.transitions: Array = np.zeros((3, 3), np.int64)  # [a throw, the next]
        self.throw_counts = [0, 0, 0]
        self.repeats: Counter[tuple[int, bool]] = Counter()  # by (the gain before, is a repeat)
        self.last_round: tuple[int, int] | None = None  # its throw and its gain

    @property
    def round_count(self) -> int:
        return self.gains.total()

    @property
    def lead(self) -> int:
        return self.gains[1] - self.gains[-1]

    def add_round(self, mine: str, theirs: str) -> None:
        throw, gain = get_index(mine), get_gain(mine, theirs)
        self.gains[gain] += 1
        self.throw_counts[throw] += 1
        if self.last_round:
            last_throw, last_gain = self.last_round
            self.transitions[last_throw, throw] += 1
            self.repeats[last_gain, throw == last_throw] += 1
        self.last_round = throw, gain

    def test_lead(self) -> BinomialTest:
        """The leader's wins among the rounds that were not ties: the two-sided sign test."""
        wins, losses = self.gains[1], self.gains[-1]
        return BinomialTest("lead", max(wins, losses), wins + losses, 1 / 2, comparison_count=2)

    def test_habits(self) -> list[BinomialTest]:
        names, mode_count = list(NAMES.values()), max(self.throw_counts)
        mode_label = tr("favours {throw}", throw=names[self.throw_counts.index(mode_count)])
        stays, shifts = self.repeats[1, True], self.repeats[-1, False]
        transitions = (
            BinomialTest(
                tr("throws {next} after {last}", next=after, last=before), count, sum(row), 1 / 3, 9
            )
            for before, row in zip(names, self.transitions.tolist(), strict=True)
            for after, count in zip(names, row, strict=True)
        )
        return [
            BinomialTest(mode_label, mode_count, self.round_count, 1 / 3, 3),
            BinomialTest(tr("stays after a win"), stays, stays + self.repeats[1, False], 1 / 3),
            BinomialTest(tr("shifts after a loss"), shifts, shifts + self.repeats[-1, True], 2 / 3),
            min(transitions, key=lambda t: (t.p_value, t.trial_count - 3 * t.success_count)),
        ]
