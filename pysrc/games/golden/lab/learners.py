"""The Q-table and DQN tabs, which show the learners of the current match."""

from abc import abstractmethod
from itertools import accumulate
from typing import Any, ClassVar

import numpy as np

from ....core.i18n import tr
from ....learn.nn.layers import Conv1D
from ....ui.chart import Chart, Line
from ....ui.panel import Panel
from ....ui.state import State, computed
from ..players.learners import DQNPlayer, QPlayer, compute_table_state
from ..players.roster import DQN, Q_LEARNING
from .controller import MatchController

# The usual state of each sequence of nine rises and falls, with the rises first.
STRICT_SEQUENCES = {
    10 * rises + 9 - rises: list(accumulate([1.0] * rises + [-1.0] * (9 - rises), initial=10.0))
    for rises in range(10)
}


class LearnerPanel[P: (QPlayer, DQNPlayer)](Panel[MatchController]):
    """Shows one of the field's players of `player_type`."""

    player_type: type[P]
    kind: ClassVar[str]  # its name in the roster

    learner = State("")

    def read_learner(self, name: str) -> None:
        """Both subclasses have this field, and a handler reaches the open one."""
        self.learner = name

    def get_context(self) -> dict[str, Any]:
        learners = self.lab.run.learners
        players = {name: p for name, p in learners.items() if isinstance(p, self.player_type)}
        if not players:
            return {"player": None}
        selected = self.learner if self.learner in players else next(iter(players))
        context = {"player": players[selected], "names": list(players), "selected": selected}
        return context | self.describe_player(players[selected])

    @abstractmethod
    def describe_player(self, player: P) -> dict[str, Any]:
        """The template's values for `player`."""


class QTablePanel(LearnerPanel[QPlayer]):
    name = "qtable"
    title = tr("Q-table")
    player_type = QPlayer
    kind = Q_LEARNING

    @computed()
    def has_usual_states(self) -> bool:
        """Whether a state still stands for rises and falls. An edit may define it otherwise."""
        sequences = STRICT_SEQUENCES.items()
        return all(compute_table_state(list(past)) == state for state, past in sequences)

    def describe_player(self, player: QPlayer) -> dict[str, Any]:
        Q, update = player.agent.Q, player.agent.latest
        states = {player.state, update.state if update else player.state}
        if self.has_usual_states:  # G seldom stays level, so other states are rare
            states |= STRICT_SEQUENCES.keys()
        else:
            states |= set(np.flatnonzero(np.ptp(Q, axis=1)).tolist())  # those that were updated
        shares = (Q - Q.min()) / max(np.ptp(Q), 1)  # a small difference stays pale
        rows = [(state, Q[state].tolist(), shares[state].tolist()) for state in sorted(states)]
        return {"rows": rows, "update": update}


class DQNPanel(LearnerPanel[DQNPlayer]):
    name = "dqn"
    title = tr("DQN")
    player_type = DQNPlayer
    kind = DQN

    def describe_player(self, player: DQNPlayer) -> dict[str, Any]:
        agent, buffer, losses = player.agent, player.agent.buffer, list(player.agent.losses)
        updates = list(range(agent.update_count - len(losses) + 1, agent.update_count + 1))
        windows = (losses[max(i - 9, 0) : i + 1] for i in range(len(losses)))
        means = [round(sum(window) / len(window), 2) for window in windows]
        copies = [None if t % agent.copy_interval else 0 for t in updates]  # marks on the axis
        lines = [
            Line(tr("mean of 10 updates"), means, "blue"),
            Line(tr("target copied"), copies, "orange", dots=True),
        ]
        q = agent.compute_q_values(player.state)
        target = agent.target.forward(player.state[None])[0]
        lowest, spread = min(q.min(), target.min()), np.ptp([q, target]) or 1
        newest = range(buffer.added_count - 1, buffer.added_count - 1 - min(len(buffer), 3), -1)
        layer = agent.network.layers[0]  # an edit may have replaced the convolution of width 3
        filters = layer.W.T.tolist() if isinstance(layer, Conv1D) and len(layer.W) == 3 else []
        return {
            "agent": agent,
            "chart": Chart(tr("Loss"), tr("update"), tr("loss"), updates, lines, show_latest=False),
            "estimates": {
                label: zip(values.tolist(), ((values - lowest) / spread).tolist(), strict=True)
                for label, values in ((tr("Network"), q), (tr("Target"), target))
            },
            "slots": [count % len(buffer.states) for count in newest],
            "filters": filters,
        }
