"""Q-learning. Q(s, a) is the reward to expect, now and later, from action a in state s."""

# ruff: noqa: SIM300 (Q is a variable, not a constant)

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Array


def choose_epsilon_greedy(Q: Array, epsilon: float, rng: np.random.Generator) -> int:
    """Q has a value for each action. Take the best or, with probability epsilon, any of them."""
    actions = np.arange(len(Q))
    if rng.random() >= epsilon:
        actions = actions[Q == Q.max()]  # several, if there is a tie
    index = int(rng.random() * len(actions))
    return int(actions[index])


@dataclass(eq=False, kw_only=True)
class Agent[State](ABC):
    learning_rate: float = 0.01
    discount: float = 0.9  # the value of a reward of 1 that comes one step later
    exploration: float = 0.1  # the fraction of actions that are random
    seed: int = 0

    def __post_init__(self) -> None:
        self.rng = np.random.default_rng(self.seed)

    @abstractmethod
    def compute_q_values(self, s: State) -> Array:
        """Q(s, a) for every action a."""

    @abstractmethod
    def observe_transition(self, s: State, a: int, r: float, s_next: State | None) -> None:
        """Learn from one step. `s_next` is None only in a terminal state, not at a time limit."""

    @abstractmethod
    def get_weights(self) -> dict[str, Array]: ...

    @abstractmethod
    def set_weights(self, weights: Mapping[str, Array]) -> None: ...

    def choose_action(self, s: State) -> int:
        Q = self.compute_q_values(s).copy()  # an edited policy may change its argument
        return int(choose_epsilon_greedy(Q, self.exploration, self.rng))


class Update(NamedTuple):
    """The numbers in one step of Q-learning."""

    state: int
    action: int
    reward: float
    future: float  # max Q(s', ·)
    rate: float
    discount: float
    before: float
    after: float

    @property
    def is_standard(self) -> bool:
        """Whether `after` follows from the others by the usual formula. An edit may use another."""
        y = self.reward + self.discount * self.future
        return math.isclose(self.after, self.before + self.rate * (y - self.before), abs_tol=1e-6)


@dataclass(eq=False)
class TabularAgent(Agent[int]):
    """Stores Q as a table, and records the latest update of it."""

    state_count: int
    action_count: int

    def __post_init__(self) -> None:
        super().__post_init__()
        self.Q = np.zeros((self.state_count, self.action_count))
        self.latest: Update | None = None

    @abstractmethod
    def update_q(self, s: int, a: int, r: float, s_next: int | None) -> None: ...

    def compute_q_values(self, s: int) -> Array:
        return self.Q[s, :]

    def observe_transition(self, s: int, a: int, r: float, s_next: int | None) -> None:
        before = self.Q.item(s, a)
        future = 0 if s_next is None else max(self.Q[s_next].tolist())
        self.update_q(s, a, r, s_next)
        after = self.Q.item(s, a)
        self.latest = Update(s, a, r, future, self.learning_rate, self.discount, before, after)

    def get_weights(self) -> dict[str, Array]:
        return {"q_table": self.Q}

    def set_weights(self, weights: Mapping[str, Array]) -> None:
        self.Q[:] = weights["q_table"]


class QLearning(TabularAgent):
    """Q is a table, with a row for each state s and a column for each action a."""

    def update_q(self, s: int, a: int, r: float, s_next: int | None) -> None:
        """Action a earned the reward r, and led to s_next. That is None if the game ended."""
        alpha, gamma = self.learning_rate, self.discount
        y = r if s_next is None else r + gamma * self.Q[s_next].max()
        self.Q[s, a] = self.Q[s, a] + alpha * (y - self.Q[s, a])
