"""Schedules the workbench's tasks, and asks before an action replaces the user's work."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...core.i18n import tr
from ...ui.controller import PageController
from ...ui.tasks import Task

TRAINING = "training"  # the key of a confirmation to start a training task
STOPS_TRAINING = tr("The training or search that is running will be stopped.")


class Confirmation(NamedTuple):
    """An action that waits for the user's consent for as long as it has consequences."""

    key: str  # the field or button that asked for it
    question: str
    button_label: str
    list_consequences: Callable[[], list[str]]
    action: Callable[[], None]


class Scheduler(PageController):
    """File tasks (reading, predicting, saving) run in order, and suspend the one training task.

    So a file cancels nothing by arriving, and Stop ends only the task that is shown.
    """

    def __init__(self) -> None:
        super().__init__()
        self.training_task: Task | None = None
        self._training_parameters: object = None
        self.file_tasks: dict[Task, str] = {}  # the field of each
        self.confirmation: Confirmation | None = None

    def start_file_task(self, label: str, steps: Iterator[float], field: str) -> None:
        """Queue `steps`, which may be over at once. Their error is shown beside `field`."""
        self.file_tasks[Task(label, self.report_errors(field, steps))] = field
        self._run_next_task()

    def start_training_task(self, label: str, steps: Iterator[float]) -> None:
        self.training_task = Task(label, steps)
        self._run_next_task()

    def stop_training_task(self) -> None:
        self.training_task = None
        self._select_task()

    def request_training(self, start: Callable[[], None], parameters: object) -> None:
        """Call `start`, after a confirmation if a training task is running.

        If that task has the same `parameters`, as after a double click, it just goes on.
        """
        if self.training_task and parameters == self._training_parameters:
            return

        def start_task() -> None:
            self._training_parameters = parameters
            start()

        def list_consequences() -> list[str]:
            return [STOPS_TRAINING] if self.training_task else []

        question = tr("Start this one instead?")
        self.request_action(
            Confirmation(TRAINING, question, tr("Start"), list_consequences, start_task)
        )

    def request_action(self, confirmation: Confirmation) -> None:
        """Do the action now if it has no consequences. Otherwise, ask the user first."""
        if confirmation.list_consequences():
            self.confirmation = confirmation
        else:
            self.cancel_confirmation(confirmation.key)
            confirmation.action()

    def cancel_confirmation(self, key: str) -> None:
        if self.confirmation and self.confirmation.key == key:
            self.confirmation = None

    def cancel_field(self, field: str) -> None:
        """Cancel what the previous text of `field` started."""
        self.file_tasks = {task: key for task, key in self.file_tasks.items() if key != field}
        self.cancel_confirmation(field)
        self._select_task()

    def on_confirm(self) -> None:
        if confirmation := self.confirmation:
            self.confirmation = None
            confirmation.action()

    def on_cancel(self) -> None:
        self.confirmation = None

    def on_stop(self) -> None:
        self.cancel_confirmation(TRAINING)
        if isinstance(self.task, Task):
            self._remove_task(self.task)

    def finish_update(self) -> None:
        if self.confirmation and not self.confirmation.list_consequences():
            self.on_confirm()

    def advance_task(self, task: Task) -> None:
        super().advance_task(task)
        if self.task is not task:
            self._remove_task(task)

    def _remove_task(self, task: Task) -> None:
        self.file_tasks.pop(task, None)
        if self.training_task is task:
            self.training_task = None
        self._select_task()

    def _select_task(self) -> None:
        self.task = next(iter(self.file_tasks), self.training_task)

    def _run_next_task(self) -> None:
        self._select_task()
        if isinstance(self.task, Task):
            self.advance_task(self.task)
