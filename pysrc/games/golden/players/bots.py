"""Players with a fixed strategy. `past` is the last ten values of G, the latest last."""

from collections.abc import Callable, Sequence
from random import Random

from ..rules import RATIO, Bids
from .match import Player

Strategy = Callable[[Sequence[float], Random], Bids]


class Bot(Player):
    def __init__(self, strategy: Strategy, seed: int = 0) -> None:
        super().__init__()
        self.strategy, self.rng = strategy, Random(seed)

    def choose_bids(self) -> Bids:
        return self.strategy(list(self.past), self.rng)


def bid_constants(past: Sequence[float], rng: Random) -> Bids:
    return 5, 15


def bid_random_low(past: Sequence[float], rng: Random) -> Bids:
    return rng.uniform(0, 50), rng.uniform(0, 50)


def bid_random(past: Sequence[float], rng: Random) -> Bids:
    return rng.uniform(0, 100), rng.uniform(0, 100)


def bid_last(past: Sequence[float], rng: Random) -> Bids:
    return past[-1], RATIO * past[-1]


def bid_near_last(past: Sequence[float], rng: Random) -> Bids:
    return past[-1] * rng.uniform(0.7, 1), past[-1] * rng.uniform(1, 1.3)


def bid_lagged(past: Sequence[float], rng: Random) -> Bids:
    return past[-2], past[-3]


def bid_averages(past: Sequence[float], rng: Random) -> Bids:
    return sum(past) / len(past), sorted(past)[len(past) // 2]


def bid_quartiles(past: Sequence[float], rng: Random) -> Bids:
    ordered = sorted(past)
    return ordered[2] * rng.gauss(1, 0.05), ordered[-3] * rng.gauss(1, 0.05)


def bid_level_1(past: Sequence[float], rng: Random) -> Bids:
    return RATIO * past[-1], RATIO**0.5 * past[-1]


def bid_level_2(past: Sequence[float], rng: Random) -> Bids:
    return RATIO**2 * past[-1], RATIO**3 * past[-1]


def bid_level_k(past: Sequence[float], rng: Random) -> Bids:
    return RATIO ** rng.randrange(5) * past[-1], RATIO ** rng.randrange(5) * past[-1]


def bid_trend(past: Sequence[float], rng: Random) -> Bids:
    change = past[-1] - past[-2]
    return past[-1] + change, past[-1] - change / 2


def bid_occasional_push(past: Sequence[float], rng: Random) -> Bids:
    if rng.random() < 0.2:
        return 99, past[-1] + 2.5
    return 0.9 * past[-1], 1.1 * past[-1]


def bid_random_push(past: Sequence[float], rng: Random) -> Bids:
    push = rng.uniform(1, 99)
    return sum(past) / len(past) + RATIO * (push - 50) / 22, push
