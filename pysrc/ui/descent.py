"""A lab that trains by gradient descent, which can diverge."""

from abc import abstractmethod
from typing import Any

from ..core.errors import TrainingError
from ..learn.checks import DIVERGENCE_MESSAGE
from ..train.run import Run
from .lab import Lab


class DescentLab[R: Run[Any]](Lab[R]):
    offered_rate: float | None = None

    @property
    def has_edited_curve(self) -> bool:
        """Whether the curve holds the learner's loss. That of the shipped weights never does."""
        return self.run is not None and "loss" in self.edits.running

    @abstractmethod
    def get_safe_rate(self) -> float: ...

    def set_run(self, run: R | None, is_pretrained: bool) -> None:
        super().set_run(run, is_pretrained)
        self.offered_rate = None

    def handle_training_error(self, error: TrainingError) -> None:
        super().handle_training_error(error)
        self.offered_rate = self.get_safe_rate()

    def on_tab(self, name: str = "") -> None:
        super().on_tab(name)
        if self.offered_rate and not (self.panel and self.panel.is_wide):
            self.error_message = DIVERGENCE_MESSAGE  # it still explains the diverged curve

    def on_try_rate(self, rate: str) -> None:
        self.enter_text("rate", rate)
        self.on_reset()
        self.on_play()
