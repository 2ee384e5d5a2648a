"""The endgame lab. `lab.py` has the board, and each other tab has a module."""

from ....core.i18n import tr
from ....learn.svm.formulas import decision, kernel
from ....learn.svm.smo import pair_step, run_smo
from ....ui.course import EditableCode
from ..features import distances
from .exercises import EXERCISES
from .heatmap import HeatMap
from .lab import EndgameLab
from .lesson import STEPS
from .mistakes import Mistakes
from .nearest import Nearest
from .playout import PlayOut
from .sandbox import Sandbox


class LAB(EndgameLab):
    panel_types = (PlayOut, Mistakes, Nearest, HeatMap, Sandbox)
    lesson_steps = STEPS
    exercises = EXERCISES
    editable_code = (
        EditableCode(
            "kernel",
            tr("How alike two positions are. Try 1 / (1 + gamma * squared_distance)."),
            kernel,
        ),
        EditableCode(
            "vote", tr("The support vectors’ vote. What happens without the bias?"), decision
        ),
        EditableCode(
            "update",
            tr(
                "The update that “One pair step” takes in the Sandbox: try halving its size. "
                "For chess, the solver mostly finds a better step, for many weights at once."
            ),
            pair_step,
        ),
        EditableCode(
            "solver",
            tr(
                "The loop that trains the Sandbox’s machine, one pair step after another. "
                "Try stopping at 1000 * tol, and watch the margin."
            ),
            run_smo,
        ),
        EditableCode(
            "features",
            tr("What the champion is told. Set Features to Distances, and try it without np.abs."),
            distances,
        ),
    )
