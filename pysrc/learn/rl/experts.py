"""Two ways to learn, one round at a time, how to weight the advice of many experts."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array


def compute_softmax(z: Array) -> Array:
    """exp(z) / Σ exp(z), along the last axis."""
    odds = np.exp(z - z.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


class Hedge:
    """Each expert has a score s, and a weight in proportion to exp(sharpness * s).

    s has a row for each pair of `decay` (λ) and `sharpness`. A decay near 1 finds faint, steady
    patterns, and a lower one follows sudden changes.
    """

    def __init__(
        self, expert_count: int, decay: Sequence[float], sharpness: Sequence[float]
    ) -> None:
        self.decay = np.array(decay)[:, None]
        self.sharpness = np.array(sharpness)[:, None]
        self.s = np.zeros((len(decay), expert_count))

    def compute_weights(self) -> Array:
        """Each row sums to 1."""
        return compute_softmax(self.sharpness * self.s)

    def update_scores(self, g: Array) -> None:
        """g is the reward that each expert's advice would have earned."""
        self.s = self.decay * self.s + g


class SoftmaxRegression:
    """Softmax regression on the experts' votes: p = softmax(weights @ votes).

    Hedge looks for the one best expert. This adds up many weak ones, with either sign.
    """

    def __init__(self, expert_count: int, learning_rate: float, decay: float) -> None:
        self.weights: Array = np.zeros(expert_count)
        self.learning_rate, self.decay = learning_rate, decay

    def predict(self, votes: Array) -> Array:
        """Votes of shape (experts, outcomes) give a probability for each outcome."""
        self.votes, self.p = votes, compute_softmax(self.weights @ votes)
        return self.p

    def update_weights(self, outcome: int) -> None:
        """One step down the gradient of -ln p[outcome], for the p of the latest `predict`."""
        gradient = self.votes @ self.p - self.votes[:, outcome]
        self.weights = self.decay * self.weights - self.learning_rate * gradient
