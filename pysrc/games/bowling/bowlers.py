"""Simulated games, by bowlers of different skill."""

import numpy as np

from ...core.i18n import tr
from ...learn.arrays import Array
from .rules import FRAME_COUNT, PIN_COUNT

# The probability that a ball clears the pins, and otherwise that each pin falls.
SKILLS = {tr("beginner"): (0.05, 0.5), tr("league"): (0.25, 0.7), tr("professional"): (0.6, 0.85)}
BOWLERS = (tr("random"), *SKILLS)


def simulate_sheets(count: int, rng: np.random.Generator, bowler: str = "random") -> Array:
    """(count, 11, 2). Each of the random bowler's balls is uniform in the standing pins."""

    def simulate_balls(standing: Array) -> Array:
        if bowler == "random":
            return rng.integers(0, standing, endpoint=True)
        p_clear, p_fall = SKILLS[bowler]
        fallen = rng.binomial(standing, p_fall)
        return np.where(rng.random(standing.shape) < p_clear, standing, fallen)

    first = simulate_balls(np.full((count, FRAME_COUNT + 1), PIN_COUNT, np.int64))
    standing = PIN_COUNT - first
    standing[first[:, -1] == PIN_COUNT, -1] = PIN_COUNT  # a bonus strike gets a new rack
    sheets = np.stack([first, simulate_balls(standing)], axis=-1)
    tenth, bonus = sheets[:, -2], sheets[:, -1]
    bonus[:, 0] *= tenth.sum(axis=1) == PIN_COUNT
    bonus[:, 1] *= tenth[:, 0] == PIN_COUNT
    return sheets
