"""The workbench: the labs' models on the user's own table."""

from .compare_panel import ComparePanel
from .controller import WorkbenchController
from .predict_panel import PredictPanel
from .train_panel import TrainPanel


class Workbench(WorkbenchController):
    panel_types = (TrainPanel, ComparePanel, PredictPanel)


LAB = Workbench
