"""The strategy of the bot called Yours. A correct answer to the exercise `my_bids` replaces it."""

import math  # noqa: F401 (an answer may use it)
from collections.abc import Sequence
from random import Random

import numpy as np  # noqa: F401

from ..rules import Bids


def my_bids(past: Sequence[float], rng: Random) -> Bids:
    return 0.9 * past[-1], 1.1 * past[-1]
