"""The bowling lab."""

from ....core.i18n import tr
from ....learn.descent import iter_minibatches
from ....learn.linear.regression import LinearDescent, compute_loss_and_gradient
from ....learn.nn.losses import compute_squared_error
from ....ui.course import EditableCode
from .errors import Errors
from .exercises import EXERCISES
from .features import Features
from .games import UserGames
from .lab import BowlingLab
from .lesson import STEPS


class LAB(BowlingLab):
    panel_types = (UserGames, Errors, Features)
    lesson_steps = STEPS
    exercises = EXERCISES
    editable_code = (
        EditableCode(
            "gradient",
            tr("The guesses for a batch, and their gradient. Try printing the gradient."),
            compute_loss_and_gradient,
        ),
        EditableCode(
            "loss",
            tr("The loss. Try the absolute error in place of the squared one."),
            compute_squared_error,
        ),
        EditableCode(
            "descent",
            tr("The starting weights and the update. Try starting from weights of 1."),
            LinearDescent,
        ),
        EditableCode(
            "minibatches",
            tr("The games in each batch. Try taking them in order."),
            iter_minibatches,
        ),
    )
