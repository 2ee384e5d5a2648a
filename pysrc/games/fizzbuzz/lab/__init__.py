"""The FizzBuzz lab."""

from ....core.i18n import tr
from ....learn.nn.layers import Dense, ReLU, Sine, Tanh
from ....learn.nn.losses import compute_cross_entropy, compute_log_softmax
from ....learn.nn.network import Network
from ....learn.nn.optimisers import SGD, Adam
from ....ui.course import EditableCode
from .checkpoints import Checkpoints
from .design import Design
from .exercises import EXERCISES
from .inside import Inside
from .lab import FizzBuzzLab
from .lesson import STEPS
from .mistakes import Mistakes


class LAB(FizzBuzzLab):
    panel_types = (Design, Inside, Mistakes, Checkpoints)
    lesson_steps = STEPS
    exercises = EXERCISES
    editable_code = (
        EditableCode(
            "activations",
            tr("The bends between layers. Try the champion with a cosine in place of its sine."),
            ReLU,
            Tanh,
            Sine,
        ),
        EditableCode(
            "dense",
            tr("The weighted sums. Every layer runs this code. Try setting db to zero."),
            Dense,
        ),
        EditableCode(
            "loss",
            tr("The loss, and the gradient that starts backpropagation."),
            compute_cross_entropy,
            compute_log_softmax,
        ),
        EditableCode("network", tr("Forward through the layers, then back."), Network),
        EditableCode(
            "optimisers", tr("The update. Try beta1 = 0, which turns momentum off."), Adam, SGD
        ),
    )
