"""The golden point lab: bid against a field of bots, some of which learn."""

from ....core.i18n import tr
from ....learn.rl.dqn import DQN, compute_q_loss, create_q_network
from ....learn.rl.qlearning import QLearning, choose_epsilon_greedy
from ....ui.course import EditableCode
from ..players.champion import Champion
from ..players.learners import compute_guesses, compute_network_state, compute_table_state
from .classroom import PROJECTOR_ANCHOR, ClassroomPanel
from .controller import MatchController
from .exercises import EXERCISES
from .experiments import ClaimsPanel, SweepPanel
from .field import FieldPanel
from .learners import DQNPanel, QTablePanel
from .lesson import STEPS
from .replay import ReplayPanel


class GoldenLab(MatchController):
    panel_types = (
        *(FieldPanel, QTablePanel, DQNPanel),
        *(SweepPanel, ClaimsPanel, ReplayPanel, ClassroomPanel),
    )
    lesson_steps = STEPS
    exercises = EXERCISES
    editable_code = (
        EditableCode(
            "q_table",
            tr("The Q update. Try the mean of the next row in place of its max."),
            QLearning,
        ),
        EditableCode("choice", tr("How both learners choose an action."), choose_epsilon_greedy),
        EditableCode(
            "dqn",
            tr("The DQN’s network, loss and update. Try copy_interval = 1."),
            create_q_network,
            compute_q_loss,
            DQN,
        ),
        EditableCode(
            "senses",
            tr("What the learners can bid, and what they see. Try a state that counts only rises."),
            compute_table_state,
            compute_network_state,
            compute_guesses,
        ),
        EditableCode(
            "champion", tr("The champion. It plays only if it is in the field."), Champion
        ),
    )

    def on_tab(self, name: str = "") -> None:
        if name == PROJECTOR_ANCHOR:
            self.get_panel(ClassroomPanel).is_projecting, name = True, ClassroomPanel.name
        super().on_tab(name)


LAB = GoldenLab
