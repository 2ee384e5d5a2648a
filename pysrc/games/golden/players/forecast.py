"""Predicts the rivals' next bids from their past ones.

column     one of a rival's two bids, followed from round to round
anchor     a number that is known before a round, such as the last G
formula    an explanation of a bid: a multiple of an anchor, or an anchor plus a constant
context    what a rival saw and did just before a round
scenario   one sample of the next round, in which each rival repeats its formulas of a past round
"""

from collections import deque

import numpy as np

from ....learn.arrays import Array
from ..rules import RATIO
from .match import INITIAL_G, PAST_LENGTH

WINDOW = 400  # rounds that are stored
SEARCH_WINDOW = 30  # rounds that are searched for a formula that a bid repeats exactly
ERROR_DECAY = 0.99  # per round, of each formula's accumulated error
REFIT_INTERVAL = 5  # rounds between two fits of the regression
SCENARIO_COUNT = 768
EPSILON = 1e-9


def compute_statistics(goldens: Array) -> list[float]:
    """The anchors that derive from the values of G so far, given the latest first."""
    last, before, third = goldens[:3]
    means = [goldens[:count].mean() for count in (2, 3, 4, 5, 10, 20, WINDOW)]
    quartiles = np.sort(goldens[:10])[[2, 5, 7]]
    return [last, before, third, np.sqrt(last * before), *means, *quartiles]


def fit_robust_regression(X: Array, y: Array, slopes: Array) -> Array:
    """Ridge regression for each column, weighted so that bids far from the last fit count less.

    X is (columns, rounds, inputs) and y (columns, rounds), NaN where absent.
    """
    is_present, y = np.isfinite(y), np.nan_to_num(y)
    error = np.abs(y - (X @ slopes[:, :, None])[:, :, 0])
    weight = is_present / (error + np.median(error, axis=1, keepdims=True) / 2 + 1e-4)
    weight /= weight.mean(axis=1, keepdims=True) + EPSILON
    weighted = (X * weight[:, :, None]).transpose(0, 2, 1)
    return np.linalg.solve(weighted @ X + np.eye(X.shape[2]), weighted @ y[:, :, None])[:, :, 0]


class Forecast:
    """Arrays named `past_...` are ring buffers, with a row for each stored round."""

    def __init__(self, rival_count: int) -> None:
        self.rival_count, column_count = rival_count, 2 * rival_count
        self.round_count = 0
        # G with and without our bids, since a rival may or may not react to them.
        self.goldens = deque([(INITIAL_G, INITIAL_G)] * PAST_LENGTH, maxlen=WINDOW)
        self.latest_bids = np.zeros((2, column_count))  # each column's last two, 0 where absent
        self.slopes = np.zeros((column_count, 2 * PAST_LENGTH + 3))
        self._update_features()
        self.formula_errors = np.zeros((2 * len(self.anchors), column_count))
        self.past_bids = np.zeros((WINDOW, column_count))
        self.past_formulas = np.full((WINDOW, column_count), -1)  # -1 where none was exact
        self.past_inputs = np.zeros((WINDOW, *self.inputs.shape))
        self.past_anchors = np.zeros((WINDOW, *self.anchors.shape))
        self.past_contexts = np.zeros((WINDOW, *self.context.shape))

    def add_round(self, bids: Array, golden: float) -> None:
        """Learn from one round. `bids` is (rivals, 2), NaN where absent."""
        row, bids = self.round_count % WINDOW, np.ravel(bids)
        if self.round_count:
            self.past_formulas[row] = self._score_formulas(bids, golden)
        self.past_bids[row], self.past_inputs[row] = bids, self.inputs
        self.past_anchors[row], self.past_contexts[row] = self.anchors, self.context
        self.round_count += 1
        self.goldens.appendleft((golden, RATIO * float(np.nanmean(bids))))
        self.latest_bids = np.array([np.nan_to_num(bids), self.latest_bids[0]])
        if self.round_count > PAST_LENGTH and self.round_count % REFIT_INTERVAL == 0:
            X, y = self.past_inputs[: self.round_count], self.past_bids[: self.round_count]
            self.slopes = fit_robust_regression(X.transpose(1, 0, 2), y.T, self.slopes)
        self._update_features()

    def sample_bids(self, rng: np.random.Generator) -> Array:
        """The next round's bids: (SCENARIO_COUNT, columns), NaN where absent."""
        rows = np.arange(min(self.round_count, WINDOW))
        columns = np.arange(2 * self.rival_count)
        formulas, bids = self.past_formulas[rows], self.past_bids[rows]
        formulas = np.where(formulas >= 0, formulas, self.formula_errors.argmin(axis=0))
        is_additive, anchor = np.divmod(formulas, len(self.anchors))
        new, old = self.anchors[anchor, columns], self.past_anchors[rows[:, None], anchor, columns]
        predictions = np.where(is_additive, bids + new - old, bids * new / old).clip(EPSILON, 100)

        cdf = self._compute_round_weights(rows).cumsum(axis=0)
        cdf /= cdf[-1]
        quantiles = (np.arange(SCENARIO_COUNT) + rng.random()) / SCENARIO_COUNT
        samples = rng.permuted([np.searchsorted(rival, quantiles) for rival in cdf.T], axis=1)
        # Rivals may be correlated, so in a quarter of the scenarios all repeat the same round.
        samples[:, ::4] = np.searchsorted(cdf.mean(axis=1), quantiles[::4])
        return predictions[samples.repeat(2, axis=0).T, columns]

    def _update_features(self) -> None:
        """Compute the next round's regression inputs, anchors and context."""
        goldens, latest = np.array(self.goldens), self.latest_bids
        ones = np.ones(2 * self.rival_count)
        self.inputs = np.vstack([np.outer(goldens[:PAST_LENGTH], ones), ones, latest]).T
        fitted = (self.inputs * self.slopes).sum(axis=1)
        statistics = [1, *compute_statistics(goldens[:, 0]), *compute_statistics(goldens[:, 1])]
        partners = latest[0].reshape(-1, 2)[:, ::-1].ravel()  # the same rival's other bid
        anchors = np.vstack([np.outer(statistics, ones), latest, partners, fitted])
        self.anchors = anchors.clip(EPSILON, 100)
        # Each rival's context is the last two values of G, and its own last four bids.
        recent = np.outer(goldens[:2], np.ones(self.rival_count))
        self.context = np.log(np.vstack([recent, latest[:, ::2], latest[:, 1::2]]) + 0.1)

    def _score_formulas(self, bids: Array, golden: float) -> Array:
        """Add each formula's error on `bids`. Returns each column's exact formula, or -1."""
        rows = (self.round_count - 1 - np.arange(min(self.round_count, SEARCH_WINDOW))) % WINDOW
        old_bids, new, old = self.past_bids[rows, None], self.anchors, self.past_anchors[rows]
        errors = np.abs(np.concatenate([old_bids * new / old, old_bids + new - old], axis=1) - bids)
        log_errors = np.log(errors[:4] + golden / 1000 + EPSILON)  # an outlier counts little
        self.formula_errors = ERROR_DECAY * self.formula_errors + np.nan_to_num(log_errors).mean(0)
        match_counts = (errors < 1e-5 * bids).sum(axis=0)
        return np.where(match_counts.max(axis=0) >= 2, match_counts.argmax(axis=0), -1)

    def _compute_round_weights(self, rows: Array) -> Array:
        """A past round weighs more if it is recent, and had a similar context. (rows, rivals)"""
        contexts = self.past_contexts[rows]
        distance = ((contexts - self.context) ** 2 / (contexts.var(axis=0) + 1e-4)).mean(axis=1)
        age = (self.round_count - 1 - rows[:, None]) % WINDOW
        return np.exp(3 * (distance.min(axis=0) - distance)) / (1 + age / 300) ** 2
