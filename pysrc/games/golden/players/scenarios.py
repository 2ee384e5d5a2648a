"""Proposes and evaluates pairs of bids, against rivals whose bids are uncertain.

scenario   one sample of all the rivals' next bids
partner    our other bid, which moves G too. NaN in a game of one bid each
interval   the range in which our bid would be the nearest, given a scenario and a partner
"""

import numpy as np

from ....learn.arrays import Array
from ..rules import PENALTY, RATIO

MARGIN = 1e-6  # the least distance of a bid from 0 and 100
PUSHES = np.array([MARGIN, 12, 20, 30, 40, 52, 64, 76, 88, 100 - MARGIN])  # bids that move G
QUANTILE_COUNT = 8  # of the predicted G, which are also tried as partners
SENTINEL = 1000.0  # replaces an absent bid; it is never the nearest


class Scenarios:
    """The rivals' bids, (scenarios, 2 * rivals) with NaN where absent, sorted for searching."""

    def __init__(self, bids: Array) -> None:
        is_present = np.isfinite(bids)
        self.bid_count, self.sum = is_present.sum(axis=1), np.nansum(bids, axis=1)
        self.player_count = 1 + (is_present[:, ::2] | is_present[:, 1::2]).sum(axis=1)
        self.lowest, self.highest = np.fmin.reduce(bids, axis=1), np.fmax.reduce(bids, axis=1)
        sentinels = np.tile([-SENTINEL, SENTINEL], (len(bids), 1))
        padded = np.hstack([np.where(is_present, bids, SENTINEL), sentinels])
        order = padded.argsort(axis=1, kind="stable")  # the default orders ties by CPU model
        self.owners = (order // 2).ravel()
        self.bids = np.take_along_axis(padded, order, axis=1).ravel()
        # With an offset for each scenario, all keys are sorted, and one search serves them all.
        self.offsets = 3 * SENTINEL * np.arange(len(bids))
        self.keys = self.bids + self.offsets.repeat(padded.shape[1])

    def propose_pairs(self, max_bids: int) -> Array:
        """PUSHES and likely values of G, each with the best bid to accompany it. (pairs, 2)"""
        goldens = np.sort(RATIO * self.sum / (self.bid_count + 2 * (1 - RATIO)))
        indices = (2 * np.arange(QUANTILE_COUNT) + 1) * len(goldens) // (2 * QUANTILE_COUNT)
        quantiles = goldens[indices].clip(MARGIN)
        if max_bids == 1:
            bids = np.concatenate([self.find_best_bids(np.array([np.nan])), quantiles, PUSHES])
            return np.column_stack([bids, np.full(len(bids), np.nan)])
        best = self.find_best_bids(quantiles)
        bids = np.concatenate([self.find_best_bids(PUSHES), best, self.find_best_bids(best)])
        return np.column_stack([bids, np.concatenate([PUSHES, quantiles, best])])

    def compute_values(self, pairs: Array, weights: Array) -> Array:
        """Each pair's mean score, minus the rivals' gains, each multiplied by its weight."""
        first, second = np.transpose(pairs)[:, :, None]
        golden = self.sum + first + np.nan_to_num(second)
        golden *= RATIO / (self.bid_count + 1 + np.isfinite(second))
        i = self._find_next_bids(golden)
        i -= golden - self.bids[i - 1] < self.bids[i] - golden  # the nearest rival's bid
        distances = np.abs(first - golden), np.abs(second - golden)
        is_nearest = np.fmin(*distances) <= np.abs(self.bids[i] - golden)
        is_farthest = np.fmax(*distances) >= np.maximum(self.highest - golden, golden - self.lowest)
        share = np.where(is_nearest, 1, -np.append(weights, 0)[self.owners[i]])
        return (self.player_count * share - PENALTY * is_farthest).mean(axis=1)

    def compute_intervals(self, partners: Array) -> tuple[Array, Array]:
        """The lower and upper ends, each (partners, scenarios).

        Our bid a moves G itself: G = base + slope * a. So it beats a rival's bid x, which is
        |a - G| < |x - G|, when it lies between x and its reflection (2 base - x) / (1 - 2 slope).
        """
        slope = RATIO / np.maximum(self.bid_count + 1 + np.isfinite(partners)[:, None], 2)
        base = slope * (self.sum + np.nan_to_num(partners)[:, None])
        i = self._find_next_bids(base / (1 - slope))  # only the two bids around a = G matter
        below, above = self.bids[i - 1], self.bids[i]
        low = np.maximum(below, (2 * base - above) / (1 - 2 * slope))
        high = np.minimum(above, (2 * base - below) / (1 - 2 * slope))
        return low.clip(MARGIN, 100 - MARGIN), high.clip(MARGIN, 100 - MARGIN)

    def find_best_bids(self, partners: Array) -> Array:
        """For each partner, the bid that is in the most intervals which the partner is not in."""
        low, high = self.compute_intervals(partners)
        is_covered = (low < partners[:, None]) & (partners[:, None] < high)
        low, high = (np.sort(np.where(is_covered, SENTINEL, ends)) for ends in (low, high))
        bids = []
        for starts, ends in zip(low, high, strict=True):
            ended_count = np.searchsorted(ends, starts, side="right").clip(max=len(ends) - 1)
            overlap = np.arange(len(starts)) - ended_count
            best = np.where(starts < SENTINEL, overlap, -1).argmax()
            bids.append((starts[best] + ends[ended_count[best]]) / 2)
        return np.clip(bids, MARGIN, 100 - MARGIN)

    def _find_next_bids(self, points: Array) -> Array:
        """The index in `bids` of the next bid above each point. `points` is (any, scenarios)."""
        return np.searchsorted(self.keys, (points + self.offsets).T).T
