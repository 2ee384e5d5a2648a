"""A step of a lesson: it sets the lab up, asks for a prediction, and runs an experiment."""

from collections.abc import Generator
from typing import Any, ClassVar


class StepResult:
    """Which of the question's choices came true, from 0, and figures for the explanation."""

    def __init__(self, choice: int, /, **figures: Any) -> None:
        self.choice, self.figures = int(choice), figures


Experiment = Generator[None, None, StepResult]


class Step[L]:
    """Its text is the section with its name in the lab's lessons/LANGUAGE/lesson.md."""

    name: ClassVar[str]
    scroll_target = "bench"  # the id of the element to show; an experiment may change it

    def __init__(self, lab: L) -> None:
        self.lab = lab

    def set_up(self) -> None:
        """Prepare the lab, which is in its initial state. It must return quickly."""

    def get_figures(self) -> dict[str, Any]:
        """The values for its text. It is called at every render, in any state of the lab."""
        return {}

    def run_experiment(self) -> Experiment:
        """What "Try it" does, after `set_up`. Each yield waits until the lab is idle."""
        raise NotImplementedError

    @property
    def has_question(self) -> bool:
        return type(self).run_experiment is not Step.run_experiment
