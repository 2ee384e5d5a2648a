"""Players that learn from their scores which pair of guesses to bid."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence

import numpy as np

from ....core.i18n import tr
from ....learn.arrays import Array
from ....learn.rl.dqn import DQN
from ....learn.rl.qlearning import Agent, QLearning
from ..rules import RATIO, Bids, Round
from .match import PAST_LENGTH, Player

# The first bids all differ, so a game of one bid each has eight actions too.
ACTIONS = (
    (tr("0.618 × last"), tr("last")),
    (tr("last"), tr("one before")),
    (tr("one before"), tr("0.618 × one before")),
    (tr("0.618 × mean of 3"), tr("mean of 3")),
    (tr("0.618 × mean of 5"), tr("mean of 5")),
    (tr("mean of 3"), tr("mean of 5")),
    (tr("mean of 2"), tr("geometric mean of 2")),
    (tr("mean of 5"), tr("geometric mean of 2")),
)
# A bid of 99 pushes G away from where the other players expect it.
SPOILER_ACTIONS = (*ACTIONS, ("99", tr("mean of 5, pushed")), ("99", "99"))
OPTIMISM = 1.2  # points a round; the average player makes a little under 1
STATE_COUNT = 100
Actions = Sequence[tuple[str, str]]


def compute_guesses(past: list[float], n: int) -> dict[str, float]:
    """An action bids two of these. `past` is the last ten values of G, and a round has n bids."""
    last, before = past[-1], past[-2]
    mean_3 = (past[-3] + before + last) / 3
    mean_5 = (past[-5] + past[-4] + past[-3] + before + last) / 5
    return {
        "last": last,
        "one before": before,
        "mean of 2": (before + last) / 2,
        "mean of 3": mean_3,
        "mean of 5": mean_5,
        "geometric mean of 2": math.sqrt(before * last),
        "0.618 × last": RATIO * last,
        "0.618 × one before": RATIO * before,
        "0.618 × mean of 3": RATIO * mean_3,
        "0.618 × mean of 5": RATIO * mean_5,
        # Only Q-spoiler and DQN-spoiler use these two.
        "99": 99,
        "mean of 5, pushed": mean_5 + RATIO * (99 - mean_5) / n,
    }


def compute_table_state(past: list[float]) -> int:
    """Q-learning's state: a row of its table, from 0 to 99. 4 rises and 5 falls of G give 45."""
    rises = falls = 0
    for t in range(1, len(past)):
        if past[t] > past[t - 1]:
            rises += 1
        if past[t] < past[t - 1]:
            falls += 1
    return 10 * rises + falls


def compute_network_state(past: list[float]) -> Array:
    """The DQN's state: each G / mean - 1, so that a pattern looks the same at any level."""
    G = np.array(past)
    return G / G.mean() - 1


class Learner[State](Player):
    """The reward is the round's score. The game has no end, so there is always a next state."""

    def __init__(self, agent: Agent[State], actions: Actions) -> None:
        super().__init__()
        self.agent, self.actions = agent, actions
        self.player_count = 11  # an assumption for the first round
        self.is_learning = True
        self.state = self.compute_state()
        self.action: int | None = None

    @abstractmethod
    def compute_state(self) -> State: ...

    def choose_bids(self) -> Bids:
        self.action = self.agent.choose_action(self.state)
        first, second = self.actions[self.action]
        guesses = compute_guesses(list(self.past), self.player_count * self.max_bids)
        return guesses[first], guesses[second]

    def observe_round(self, outcome: Round, index: int) -> None:
        super().observe_round(outcome, index)
        self.player_count = len(outcome.bids)
        next_state, reward = self.compute_state(), outcome.scores[index]
        if self.is_learning and self.action is not None:
            self.agent.observe_transition(self.state, self.action, reward, next_state)
        self.state, self.action = next_state, None

    def get_weights(self) -> dict[str, Array]:
        """The agent's arrays, by their keys in a model file."""
        return {self._get_key(name): array for name, array in self.agent.get_weights().items()}

    def can_use_weights(self, weights: Mapping[str, Array]) -> bool:
        """False if an edit has given the agent's arrays other sizes than those in `weights`."""
        return all(array.size == weights[key].size for key, array in self.get_weights().items())

    def set_weights(self, weights: Mapping[str, Array]) -> None:
        names = self.agent.get_weights()
        self.agent.set_weights({name: weights[self._get_key(name)] for name in names})

    def _get_key(self, name: str) -> str:
        return f"spoiling_{name}" if self.actions == SPOILER_ACTIONS else name


class QPlayer(Learner[int]):
    agent: QLearning

    def __init__(self, seed: int = 0, actions: Actions = ACTIONS) -> None:
        super().__init__(QLearning(STATE_COUNT, len(actions), seed=seed), actions)
        self.reset_table(OPTIMISM)

    def reset_table(self, optimism: float) -> None:
        """Set every Q to the discounted sum of `optimism` points in each future round."""
        self.agent.Q.fill(optimism / (1 - self.agent.discount))

    def compute_state(self) -> int:
        state = compute_table_state(list(self.past))
        if state not in range(STATE_COUNT):  # NumPy would accept a negative index
            raise ValueError(
                f"compute_table_state returned {state!r}; expected an integer from 0 to 99"
            )
        return int(state)


class DQNPlayer(Learner[Array]):
    agent: DQN

    def __init__(self, seed: int = 0, actions: Actions = ACTIONS) -> None:
        super().__init__(DQN(PAST_LENGTH, len(actions), seed=seed), actions)

    def compute_state(self) -> Array:
        return np.array(compute_network_state(list(self.past)), np.float32)
