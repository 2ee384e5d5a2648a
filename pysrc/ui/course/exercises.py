"""The Exercises tab."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ...core.i18n import tr
from .. import storage
from ..panel import Panel
from ..tasks import Task
from ..training import TrainingController
from .checking import AnswerError, Exercise
from .code import Edits
from .running import Output


class Verdict(NamedTuple):
    source: str  # the answer that was checked
    error: AnswerError | None
    message: str
    printed: str


class Exercises(Panel[TrainingController[Any]]):
    name = "exercises"
    title = tr("Exercises")
    template_directory = "ui/course"
    is_wide = True

    def __init__(self, lab: TrainingController[Any]) -> None:
        super().__init__(lab)
        self.exercise = lab.exercises[0]
        self.drafts: dict[str, str] = {}
        self.solved: list[str] = []
        self.verdicts: dict[str, Verdict] = {}
        self.check_count = 0

    @property
    def source(self) -> str:
        return self.drafts.get(self.exercise.name, self.exercise.starter)

    def on_exercise(self, name: str = "") -> None:
        self.exercise = {item.name: item for item in self.lab.exercises}.get(name, self.exercise)

    def read_answer(self, name: str, source: str) -> None:
        self.drafts[name] = source

    def on_check(self) -> None:
        self.check_count += 1  # the seed, so each check has new inputs
        self.lab.task = Task(tr("Checking"), self._run_check(self.exercise, self.source))
        self.lab.advance_task(self.lab.task)

    def get_context(self) -> dict[str, Any]:
        verdict = self.verdicts.get(self.exercise.name)
        return {"exercise": self.exercise, "source": self.source, "verdict": verdict}

    def serialize_state(self) -> str:
        return storage.serialize_fields(
            drafts=self.drafts, done=self.solved, exercise=self.exercise.name
        )

    def restore_state(self, text: str) -> None:
        self.drafts, self.solved, name = storage.parse_fields(
            text, drafts=dict, done=list, exercise=str
        )
        self.on_exercise(name)

    def _run_check(self, exercise: Exercise, source: str) -> Iterator[float]:
        output, message, error = Output(), "", None
        self.verdicts.pop(exercise.name, None)
        try:
            for update in exercise.check_answer(source, self.check_count, output):
                if isinstance(update, str):
                    message = update
                else:
                    yield update
        except AnswerError as raised:
            error = raised
        self.verdicts[exercise.name] = Verdict(source, error, message, output.text)
        self.lab.scroll_target = "judged"
        if not error and exercise.name not in self.solved:
            self.solved.append(exercise.name)
        if not error and exercise.replaces:
            edits = self.lab.get_panel(Edits)
            edits.apply_sources(edits.running | {exercise.replaces.name: source})
