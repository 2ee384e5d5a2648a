"""Deep Q-learning (Mnih et al., 2015): a network replaces the table."""

from abc import abstractmethod
from collections import deque
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass

import numpy as np

from ..arrays import Array
from ..checks import check_loss
from ..nn.layers import Conv1D, Dense, ReLU, create_random_weights
from ..nn.losses import compute_squared_error
from ..nn.network import Network
from ..nn.optimisers import Adam
from ..nn.packing import NetworkOptimiser
from .qlearning import Agent


class ReplayBuffer:
    """A ring buffer of the latest (s, a, r, s'). Sampling it decorrelates the rows of a batch."""

    def __init__(self, capacity: int, length: int) -> None:
        self.states = np.zeros((capacity, length), np.float32)
        self.actions = np.zeros(capacity, np.intp)
        self.rewards = np.zeros(capacity, np.float32)
        self.next_states = np.zeros((capacity, length), np.float32)
        self.continuations = np.zeros(capacity, np.float32)  # 0 in a terminal state, else 1
        self.added_count = 0

    def __len__(self) -> int:
        return min(self.added_count, len(self.states))

    def add_transition(self, s: Array, a: int, r: float, s_next: Array | None) -> None:
        index = self.added_count % len(self.states)
        self.states[index], self.actions[index], self.rewards[index] = s, a, r
        self.next_states[index] = 0 if s_next is None else s_next
        self.continuations[index] = s_next is not None
        self.added_count += 1

    def sample_batch(self, size: int, rng: np.random.Generator) -> list[Array]:
        rows = rng.integers(len(self), size=size)
        columns = self.states, self.actions, self.rewards, self.next_states, self.continuations
        return [column.take(rows, axis=0) for column in columns]


@dataclass(eq=False)
class ReplayAgent(Agent[Array]):
    """Trains a network on samples of past transitions. A state is a series of `length` numbers."""

    length: int
    action_count: int
    _: KW_ONLY
    learning_rate: float = 0.001
    batch_size: int = 32
    capacity: int = 2000
    update_interval: int = 4  # transitions between two updates
    copy_interval = 100  # updates between two copies of the network to the target

    def __post_init__(self) -> None:
        super().__post_init__()
        self.update_count = 0
        self.buffer = ReplayBuffer(self.capacity, self.length)
        self.network = create_q_network(self.length, self.action_count, self.rng)
        self.optimiser = NetworkOptimiser(self.network, Adam)
        self.target = create_q_network(self.length, self.action_count, self.rng)
        self.target.weights = self.network.weights
        self.losses: deque[float] = deque(maxlen=400)  # of the latest updates

    @abstractmethod
    def train_on_batch(self, s: Array, a: Array, r: Array, s_next: Array, c: Array) -> float:
        """Update the network once, and return the loss."""

    def compute_q_values(self, s: Array) -> Array:
        return self.network.forward(np.array([s], np.float32))[0, :]

    def observe_transition(self, s: Array, a: int, r: float, s_next: Array | None) -> None:
        self.buffer.add_transition(s, a, r, s_next)
        if len(self.buffer) < self.batch_size or self.buffer.added_count % self.update_interval:
            return
        _, _, rewards, _, _ = batch = self.buffer.sample_batch(self.batch_size, self.rng)
        reward_scale = float(rewards @ rewards)
        self.update_count += 1
        self.losses.append(float(self.train_on_batch(*batch)))
        check_loss(self.losses[-1], first_loss=reward_scale)

    def get_weights(self) -> dict[str, Array]:
        return {"q_network": self.network.weights}

    def set_weights(self, weights: Mapping[str, Array]) -> None:
        self.network.weights = self.target.weights = weights["q_network"]


def create_q_network(length: int, action_count: int, rng: np.random.Generator) -> Network:
    """A series of `length` numbers -> convolution -> hidden layer -> one Q for each action."""
    width, filters, hidden = 3, 4, 32
    positions = length - width + 1
    return Network(
        [
            Conv1D(*create_random_weights(width, filters, rng)),
            ReLU(),
            Dense(*create_random_weights(positions * filters, hidden, rng)),
            ReLU(),
            Dense(*create_random_weights(hidden, action_count, rng)),
        ]
    )


def compute_q_loss(Q: Array, a: Array, y: Array) -> tuple[float, Array]:
    """L = Σ (y - Q)² / n over the actions a that were taken. The other actions get no gradient."""
    rows = np.arange(len(Q))
    L, dQ_taken = compute_squared_error(Q[rows, a], y)
    dQ = np.zeros_like(Q)
    dQ[rows, a] = dQ_taken
    return L, dQ


class DQN(ReplayAgent):
    """y comes from `target`, a rarely refreshed copy of the network, so that y stays steady."""

    copy_interval = 100  # updates

    def train_on_batch(self, s: Array, a: Array, r: Array, s_next: Array, c: Array) -> float:
        """Each row is a past round. c is 1, or 0 where the game ended. Returns the loss."""
        gamma = self.discount
        y = r + gamma * c * self.target.forward(s_next).max(axis=1)
        L, dQ = compute_q_loss(self.network.forward(s), a, y)
        self.network.backward(dQ)
        self.optimiser.step(self.learning_rate)
        if self.update_count % self.copy_interval == 0:
            self.target.weights = self.network.weights
        return L
