"""The simplest learning from reward: repeat the actions that were rewarded."""

import numpy as np

# A rate that keeps winning would grow without bound, and a rate of 0 could never recover.
MIN_RATE, MAX_RATE = 1e-6, 1e6


class Preferences:
    """One rate r for each action. All start at 1."""

    def __init__(self, action_count: int, learning_rate: float = 0.01, seed: int = 0) -> None:
        self.rates = np.ones(action_count)
        self.draws = np.zeros(action_count)  # the page shows these
        self.learning_rate = learning_rate
        self.rng = np.random.default_rng(seed)

    def choose_action(self) -> int:
        """Multiply each rate by its own random number, and take the largest."""
        self.draws = self.rates * self.rng.random(len(self.rates))
        return int(self.draws.argmax())

    def update_rate(self, action: int, g: float) -> None:
        """g is the reward of the action: +1 for a win, 0 for a tie and -1 for a loss."""
        r, eta = self.rates[action], self.learning_rate
        r = r + eta * g * r
        self.rates[action] = min(max(r, MIN_RATE), MAX_RATE)
