"""A lab: a training page with a lesson, editable code, exercises and links."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ..core.errors import InputError
from ..train.run import Run
from . import links
from .course import live
from .course.code import Code, Edits
from .course.exercises import Exercises
from .course.lesson import Lesson
from .panel import Panel
from .share import Share
from .training import TrainingController


class Lab[R: Run[Any]](TrainingController[R]):
    hidden_panel_types = (Lesson, Edits)
    initial_params: dict[str, str] | None = None  # of a link to the state before any event

    @property
    def lesson(self) -> Lesson:
        return self.get_panel(Lesson)

    @property
    def edits(self) -> Edits:
        return self.get_panel(Edits)

    @property
    def tabs(self) -> Sequence[type[Panel[Any]]]:
        code = [Code] if self.editable_code else []
        return *self.panel_types, *code, *([Exercises] if self.exercises else []), Share

    def get_address(self) -> str:
        params = {"lesson": str(self.lesson.number)} if self.lesson.step else links.get_params(self)
        changed_params = {} if params == self.initial_params else params
        return links.format_query(changed_params | self.display_params) + super().get_address()

    def open_link(self, query: str, tab: str) -> None:
        self.initial_params, error_message = links.get_params(self), self.error_message
        try:
            links.apply_query(self, query)
        except InputError as error:
            error_message = str(error)
        target_step = self.target_step  # a wide tab must not pause the replay
        super().open_link(query, tab)
        self.target_step, self.error_message = target_step, error_message

    def handle_start(self, is_restart: bool) -> None:
        self.edits.start_saved_edits(is_restart)
        if live.active_edits:  # the original code created the current run
            error_message = self.error_message
            self.on_restore()
            self.error_message = error_message

    def finish_update(self) -> None:
        super().finish_update()
        self.lesson.advance_experiment()

    @contextmanager
    def track_user_action(self) -> Iterator[None]:
        """A lesson draws no conclusion from an experiment that the learner has changed."""
        experiment, task = self.lesson.experiment, self.task
        before = self._get_run_state()
        yield
        was_stopped = task and self.task is not task and task.progress < 1
        has_changed = was_stopped or before != self._get_run_state()
        if has_changed and self.lesson.experiment is experiment:
            self.lesson.interrupt_experiment()

    def _get_run_state(self) -> tuple[object, ...]:
        return self.run, self.step_count, self.target_step, self._get_run_inputs()

    @contextmanager
    def catch_user_errors(self) -> Iterator[None]:
        try:
            with self.edits.output.capture_streams():
                yield
        except BaseException as error:
            if not live.active_edits:
                raise
            self.lesson.interrupt_experiment()
            self.edits.report_failure(error)


class GameLab[R: Run[Any]](Lab[R]):
    """A lab whose players learn as they play. Its match continues from the shipped weights."""

    run: R

    @abstractmethod
    def play_turn(self) -> None:
        """Take one turn on the user's behalf."""

    def set_run(self, run: R | None, is_pretrained: bool) -> None:
        super().set_run(run, is_pretrained)
        self.steps = self._play_turns()

    def reset_state(self) -> None:
        self.reset_settings()  # `on_restore` of a game keeps them
        super().reset_state()

    def _play_turns(self) -> Iterator[None]:
        while True:
            self.play_turn()
            yield
