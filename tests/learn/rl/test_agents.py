import numpy as np
import pytest

from playgrad.learn.rl.dqn import DQN, ReplayBuffer
from playgrad.learn.rl.qlearning import QLearning

pytestmark = pytest.mark.pyodide


def test_q_update_matches_a_manual_calculation():
    agent = QLearning(2, 2, learning_rate=0.5, discount=0.9)
    agent.Q[:] = [[1, 0], [2, 4]]
    agent.observe_transition(0, 0, 10, 1)
    assert agent.Q[0, 0] == pytest.approx(1 + 0.5 * (10 + 0.9 * 4 - 1))
    agent.observe_transition(0, 1, 10, None)
    assert agent.Q[0, 1] == 5


def run_corridor(agent, encode, step_count):
    """Three cells. Action 0 pays 1 and goes back to the start; action 1 walks on towards 10."""
    cell = 0
    for _ in range(step_count):
        action = agent.choose_action(encode(cell))
        reward, next_cell = (1, 0) if action == 0 else (10, 0) if cell == 2 else (0, cell + 1)
        agent.observe_transition(encode(cell), action, reward, encode(next_cell))
        cell = next_cell
    return np.array([agent.compute_q_values(encode(cell)) for cell in range(3)])


# With a discount of 1/2, walking on is worth V2 = 10 + V0 / 2, V1 = V2 / 2 and V0 = V1 / 2.
V0 = 20 / 7
OPTIMUM = [[1 + V0 / 2, V0], [1 + V0 / 2, 2 * V0], [1 + V0 / 2, 4 * V0]]


def test_q_learning_reaches_the_known_optimum():
    agent = QLearning(3, 2, learning_rate=0.5, discount=0.5, exploration=0.5)
    np.testing.assert_allclose(run_corridor(agent, int, 2000), OPTIMUM, atol=1e-3)


def test_dqn_reaches_the_known_optimum():
    agent = DQN(3, 2, learning_rate=0.01, discount=0.5, exploration=0.5, update_interval=1)
    agent.copy_interval = 50
    np.testing.assert_allclose(run_corridor(agent, np.eye(3).__getitem__, 1200), OPTIMUM, atol=0.1)


def test_exploration_is_the_fraction_of_random_actions():
    agent = QLearning(1, 4, exploration=0.2)
    agent.Q[0, 2] = 1
    assert np.mean([agent.choose_action(0) == 2 for _ in range(4000)]) == pytest.approx(
        0.85, abs=0.02
    )


def test_the_buffer_keeps_the_latest_and_marks_only_terminal_states():
    buffer = ReplayBuffer(3, 1)
    for i in range(5):
        buffer.add_transition(np.array([i]), i, i, None if i == 3 else np.array([i + 1]))
    _, actions, _, _, continuations = buffer.sample_batch(100, np.random.default_rng(0))
    assert set(zip(actions, continuations, strict=True)) == {(2, 1), (3, 0), (4, 1)}
