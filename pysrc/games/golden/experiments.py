"""Experiments on the golden point learners. Each job is independent, and is sent as JSON."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ...core.i18n import tr
from .players.roster import CLASSIC_BOTS, CLASSIC_FIELD, DQN, Q_LEARNING
from .recipe import CLASSIC_PRESET, YOU, GoldenRun, GoldenSettings

TUNED_SETTINGS = ("exploration", "rate", "discount")
SEED_COUNT = 20
STUDENT_T = 2.093  # the 97.5% quantile, for SEED_COUNT - 1 degrees of freedom
PREDICTORS = ("Follower", "Averager", "Trend")
Q_FIELD = (Q_LEARNING, *CLASSIC_BOTS)

Job = dict[str, Any]  # arguments of GoldenSettings


class Interval(NamedTuple):
    """A mean over seeds, and its 95% confidence interval."""

    mean: float
    low: float
    high: float

    def get_verdict(self, threshold: float = 0) -> str:
        """The verdict on the claim that the true mean is above `threshold`."""
        if self.low > threshold:
            return tr("holds")
        return tr("fails") if self.high < threshold else tr("unclear")


def compute_interval(samples: Sequence[float]) -> Interval:
    assert len(samples) == SEED_COUNT
    mean = float(np.mean(samples))
    margin = STUDENT_T * float(np.std(samples, ddof=1)) / SEED_COUNT**0.5
    return Interval(mean, mean - margin, mean + margin)


class Trial:
    """A match between bots, whose learners start untrained."""

    def __init__(self, field: Sequence[str], job: Job) -> None:
        self.match = GoldenRun(GoldenSettings(**job), purpose="trial", field=field).match
        self.goldens: list[float] = []

    def play_until(self, round_count: int) -> dict[str, float]:
        """Returns each player's mean score over the first `round_count` rounds."""
        while len(self.goldens) < round_count:
            self.goldens.append(self.match.play_round().golden)
        totals = self.match.totals
        return {name: total / round_count for name, total in totals.items() if name != YOU}

    @property
    def volatility(self) -> float:
        """The mean absolute change of G from one round to the next."""
        return float(np.abs(np.diff(self.goldens)).mean())


def create_grid_jobs(seed: int, round_count: int, optimism: float = 0.0) -> list[Job]:
    """The 64 experiments: four values each of exploration, rate and discount."""
    menus = [GoldenSettings.get_specs()[name].menu for name in TUNED_SETTINGS]
    shared = {"seed": seed, "rounds": round_count, "optimism": optimism}
    return [shared | dict(zip(TUNED_SETTINGS, values, strict=True)) for values in product(*menus)]


def create_seed_jobs(job: Job) -> list[Job]:
    """`job` with each of SEED_COUNT seeds other than its own."""
    return [job | {"seed": (job["seed"] + 1 + index) % 2**31} for index in range(SEED_COUNT)]


def measure_score(job: Job) -> float:
    """Q-learning's mean score against the eight classic bots."""
    return Trial(Q_FIELD, job).play_until(job["rounds"])[Q_LEARNING]


def measure_gain(job: Job) -> float:
    """The score of `job`, minus that with the default TUNED_SETTINGS."""
    baseline = {name: value for name, value in job.items() if name not in TUNED_SETTINGS}
    return measure_score(job) - measure_score(baseline)


class Claim(NamedTuple):
    statement: str
    measure: str
    threshold: float = 0  # the claim holds if the measure is above it


CLAIMS = {
    "early": Claim(
        tr("DQN leads early"), tr("DQN minus Q-learning, points a round, in the first tenth")
    ),
    "late": Claim(
        tr("Q-learning finishes ahead"), tr("Q-learning minus DQN, points a round, at the end")
    ),
    "swing": Claim(
        tr("Spoilers make G swing"), tr("G’s mean move a round, with two spoilers minus without")
    ),
    "hurt": Claim(
        tr("Spoilers hurt predictors"),
        tr("Points a round of Follower, Averager and Trend, without spoilers minus with"),
    ),
    "crowd": Claim(
        tr("Q-learning holds up with more players"),
        tr("Its points a round minus the mean, among 25 players"),
    ),
    "one": Claim(
        tr("Q-learning holds up with one bid"), tr("Its points a round minus the field’s mean")
    ),
    "two": Claim(
        tr("Q-learning holds up with two bids"), tr("Its points a round minus the field’s mean")
    ),
    "gap": Claim(
        tr("A final gap of 40 points is noise"),
        tr("Points by which the seed alone moves the gap between Q-learning and DQN"),
        threshold=40,
    ),
}


def create_claim_jobs(seed: int, round_count: int, preset: str = CLASSIC_PRESET) -> list[Job]:
    """One job of `measure_claims` for each of SEED_COUNT seeds."""
    return create_seed_jobs({"seed": seed, "rounds": round_count, **GoldenRun.presets[preset]})


def measure_claims(job: Job) -> dict[str, float]:
    """One seed's value of each claim's measure, from five matches."""
    round_count = job["rounds"]
    classic = Trial(CLASSIC_FIELD, job)
    early, final = classic.play_until(round_count // 10), classic.play_until(round_count)
    control = Trial(["Drifter" if kind == "Spoiler" else kind for kind in Q_FIELD], job)
    spoiled = Trial(("Q-spoiler", *CLASSIC_BOTS), job)
    control_scores = control.play_until(round_count)
    spoiled_scores = spoiled.play_until(round_count)
    return {
        "early": early[DQN] - early[Q_LEARNING],
        "late": final[Q_LEARNING] - final[DQN],
        "swing": spoiled.volatility - control.volatility,
        "hurt": float(np.mean([control_scores[n] - spoiled_scores[n] for n in PREDICTORS])),
        "crowd": _compute_lead(Trial((Q_LEARNING, *CLASSIC_BOTS * 3), job).play_until(round_count)),
        "one": _compute_lead(Trial(Q_FIELD, job | {"bids": 1}).play_until(round_count)),
        "two": _compute_lead(final),
        "gap": (final[Q_LEARNING] - final[DQN]) * round_count,
    }


def summarize_claims(results: Sequence[Mapping[str, float]]) -> dict[str, Interval]:
    """Each claim's interval, from the results of `measure_claims` for SEED_COUNT seeds."""
    samples = {name: [result[name] for result in results] for name in CLAIMS}
    mean_gap = float(np.mean(samples["gap"]))
    samples["gap"] = [abs(gap - mean_gap) for gap in samples["gap"]]
    return {name: compute_interval(values) for name, values in samples.items()}


def _compute_lead(scores: Mapping[str, float]) -> float:
    return scores[Q_LEARNING] - sum(scores.values()) / len(scores)
