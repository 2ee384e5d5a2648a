"""The rock-paper-scissors lab."""

from ....core.i18n import tr
from ....learn.rl.experts import Hedge
from ....learn.rl.preferences import Preferences
from ....ui.course import EditableCode
from ....ui.course.code import Code
from ....ui.panel import Panel
from ..players import Markov
from .exercises import EXERCISES
from .lab import RpsLab
from .league import League
from .lesson import STEPS
from .runs import Runs


class Habits(Panel[RpsLab]):
    """Significance tests of the user's throws and score."""

    name = "habits"
    title = tr("Your habits")


class LAB(RpsLab):
    panel_types = (Habits, Runs, League)
    lesson_steps = STEPS
    exercises = EXERCISES
    editable_code = (
        EditableCode(
            "classic",
            tr("The classic bot’s choice and update. Try making a tie count as a loss."),
            Preferences,
        ),
        EditableCode(
            "markov",
            tr("The Markov bot. To cure its blind spot, try self.last = get_index(mine)."),
            Markov,
        ),
        EditableCode(
            "champion", tr("How the champion weighs its experts. Try trusting the worst."), Hedge
        ),
    )

    def press_button(self, button: str, value: str = "") -> None:
        if button == "run_code" and isinstance(self.panel, Code):
            self.bot_name = self.panel.selected.name  # play against the bot whose code it is
        super().press_button(button, value)
