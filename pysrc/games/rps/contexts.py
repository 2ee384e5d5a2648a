"""The champion's counts: what each side threw after earlier occurrences of the current context.

A *feature* is one fact about a round, such as their throw or who won, as a digit from 1 to 9.
A *context* is one feature's latest few digits: 112 is "they threw rock, rock, paper".
"""

from typing import NamedTuple

import numpy as np

from ...learn.arrays import Array

THEIRS, MINE, BOTH, OUTCOME, MOVE, OUTCOME_AND_MOVE = range(6)  # the features

# Throws are counted as offsets from an origin. Relative to their last throw,
# "they repeat themselves" is one pattern to learn, not three.
ROCK, THEIR_LAST, MY_LAST, SUM_OF_LAST = range(4)


class Context(NamedTuple):
    feature: int
    length: int
    origin: int = ROCK


CONTEXTS = (
    *(Context(feature, n) for feature in (THEIRS, MINE, BOTH) for n in (1, 2, 3, 5, 9, 16)),
    *(Context(THEIRS, 0, origin) for origin in (ROCK, THEIR_LAST, MY_LAST, SUM_OF_LAST)),
    *(
        Context(feature, n, THEIR_LAST)
        for feature in (OUTCOME, MOVE, OUTCOME_AND_MOVE)
        for n in (1, 2)
    ),
)
DECAYS = np.array([1, 0.5], np.float32)  # multiply a count each time that its context recurs
SLOT_COUNT = 4093  # for each context. It is prime, so that every digit affects the slot

FEATURES, LENGTHS, ORIGINS = np.array(CONTEXTS, np.int64).T
CONTEXT_INDICES = np.arange(len(CONTEXTS))
MODULI = 10**LENGTHS
ONE_HOT = np.eye(3, dtype=np.float32)
SHIFTS = np.array([np.roll(ONE_HOT, origin, axis=1) for origin in range(3)])  # offsets to throws


class ContextCounts:
    """A hash table of fixed size, so that a long match is no slower than a short one."""

    def __init__(self) -> None:
        self.keys: Array = np.zeros(len(CONTEXTS), np.int64)  # each context's current digits
        self.origins: Array = np.zeros(len(CONTEXTS), np.intp)
        self.their_last = 0
        # [context, side, decay, offset from the origin], where side 0 is theirs and 1 is mine.
        self.current: Array = np.zeros((len(CONTEXTS), 2, len(DECAYS), 3), np.float32)
        self.table = np.zeros((SLOT_COUNT, *self.current.shape), np.float32)
        self.table_keys = np.zeros((SLOT_COUNT, len(CONTEXTS)), np.int64)

    def get_counts(self) -> Array:
        """[context, side, decay, throw]: what has followed the current contexts before."""
        counts = self.current.reshape(len(CONTEXTS), -1, 3) @ SHIFTS[self.origins]
        return counts.reshape(self.current.shape)

    def add_round(self, mine: int, theirs: int) -> None:
        offsets = (np.array([theirs, mine]) - self.origins[:, None]) % 3
        slots = self.keys % SLOT_COUNT, CONTEXT_INDICES
        self.table[slots] = self.current * DECAYS[:, None] + ONE_HOT[offsets][:, :, None]
        self.table_keys[slots] = self.keys
        self._advance_contexts(mine, theirs)

    def _advance_contexts(self, mine: int, theirs: int) -> None:
        outcome, move = (theirs - mine) % 3, (theirs - self.their_last) % 3
        features = np.array([theirs, mine, 3 * theirs + mine, outcome, move, 3 * outcome + move])
        self.keys = (10 * self.keys + features[FEATURES] + 1) % MODULI
        self.origins = np.array([0, theirs, mine, (theirs + mine) % 3])[ORIGINS]
        self.their_last = theirs
        slots = self.keys % SLOT_COUNT, CONTEXT_INDICES
        self.current = self.table[slots]
        self.current[self.table_keys[slots] != self.keys] = 0
