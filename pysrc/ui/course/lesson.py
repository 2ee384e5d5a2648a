"""A lesson: the open step, its experiment, and the learner's progress."""

from typing import Any

from .. import storage
from ..panel import Panel
from ..state import Derived
from ..training import TrainingController
from .step import Experiment, Step, StepResult


class Lesson(Panel[TrainingController[Any]]):
    name = "lesson"

    prediction: int | None
    experiment: Experiment | None  # while it is running
    result = Derived[StepResult | None]()  # discarded when the running code changes

    def __init__(self, lab: TrainingController[Any]) -> None:
        super().__init__(lab)
        self.names = [step.name for step in lab.lesson_steps]
        self.done: list[str] = []
        self.bookmark = ""
        self.step: Step[Any] | None = None  # None while the lesson is closed
        self.is_folded = False
        self._clear_experiment()

    @property
    def number(self) -> int:
        name = self.step.name if self.step else self.bookmark
        return self.names.index(name) + 1 if name in self.names else 1

    def on_lesson(self, number: str = "") -> None:
        """Open a step, or the one that was last open."""
        index = min(max(int(number or self.number), 1), len(self.names)) - 1
        self.step, self.bookmark = self.lab.lesson_steps[index](self.lab), self.names[index]
        self.is_folded = False
        self._clear_experiment()
        self._prepare_step(self.step)
        if not self.step.has_question:
            self._mark_done(self.step)

    def on_close_lesson(self) -> None:
        self.step = None
        self._clear_experiment()

    def on_finish_lesson(self) -> None:
        self.on_close_lesson()
        self.lab.on_tab("exercises")
        self.lab.scroll_target = "tabs"

    def on_fold_lesson(self) -> None:
        self.is_folded = not self.is_folded

    def on_predict(self, choice: str) -> None:
        if not (self.result or self.experiment):
            self.prediction = int(choice)

    def on_attempt(self) -> None:
        self.lab.scroll_target = "choices"
        if self.step and self.prediction is not None and not self.experiment:
            self._prepare_step(self.step)
            self.experiment, self.result, self.was_interrupted = (
                self.step.run_experiment(),
                None,
                False,
            )

    def advance_experiment(self) -> None:
        """Resume the experiment whenever the lab is idle."""
        while self.step and self.experiment and not (self.lab.is_busy or self.lab.task):
            try:
                next(self.experiment)
                self.lab.scroll_target = self.step.scroll_target
            except StopIteration as end:
                self.experiment, self.result = None, end.value
                self._mark_done(self.step)
                self.is_folded, self.lab.scroll_target = False, f"{self.step.scroll_target} outcome"

    def interrupt_experiment(self) -> None:
        if self.experiment:
            self.experiment, self.was_interrupted = None, True

    def get_context(self) -> dict[str, Any]:
        assert self.step
        return self.step.get_figures() | (self.result.figures if self.result else {})

    def serialize_state(self) -> str:
        return storage.serialize_fields(done=self.done, bookmark=self.bookmark)

    def restore_state(self, text: str) -> None:
        self.done, self.bookmark = storage.parse_fields(text, done=list, bookmark=str)

    def _prepare_step(self, step: Step[Any]) -> None:
        self.lab.reset_state()
        step.set_up()
        self.lab.notice, self.lab.scroll_target = "", step.scroll_target

    def _mark_done(self, step: Step[Any]) -> None:
        if step.name not in self.done:
            self.done.append(step.name)

    def _clear_experiment(self) -> None:
        self.prediction = self.experiment = self.result = None
        self.was_interrupted = False
