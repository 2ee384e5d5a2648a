"""A page that trains a model: its settings, its run, and Reset, Play and Step."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, ClassVar

from ..core.errors import TrainingError
from ..core.i18n import tr
from ..files.loading import shipped
from ..files.models import Model
from ..train.run import Run
from .controller import TIME_SLICE_SECONDS, PageController
from .course import EditableCode, Exercise, Step
from .tasks import Task


class TrainingController[R: Run[Any]](PageController):
    run_type: type[R]
    lesson_steps: ClassVar[Sequence[type[Step[Any]]]] = ()
    editable_code: ClassVar[Sequence[EditableCode]] = ()
    exercises: ClassVar[Sequence[Exercise]] = ()
    max_steps_per_second: float = math.inf  # so that quick learning can be watched
    step_size = 1  # the steps that one press of Step takes

    run: R | None = None  # None while the shipped weights are shown
    run_serial = 0
    target_step: float = 0  # the step at which to pause
    is_at_full_speed = False  # whether it ignores `max_steps_per_second` until then

    def __init__(self) -> None:
        super().__init__()
        self.display_params: dict[str, str] = {}  # `hide` and `embed`, from the link
        self.settings = self.get_default_settings()
        self.on_restore()

    @cached_property
    def shipped_model(self) -> Model:
        return shipped(self.name)

    @property
    def has_shipped_weights(self) -> bool:
        return bool(self.run_type.presets)

    @property
    def model(self) -> Model:
        return self.run.model if self.run else self.shipped_model

    @property
    def model_version(self) -> tuple[object, ...]:
        """It changes whenever the weights of `model` may have: an input for `computed`."""
        return self.run_serial, self.step_count

    @property
    def step_count(self) -> int:
        return self.run.step_count if self.run else int(self.shipped_model.curve["step"][-1])

    @property
    def is_running(self) -> bool:
        return self.steps is not None and self.step_count < self.target_step

    @property
    def is_busy(self) -> bool:
        return self.is_running or super().is_busy

    # Settings

    def get_default_settings(self) -> Any:
        if self.has_shipped_weights:
            return self.run_type.get_settings(self.shipped_model)
        return self.run_type.settings_type()

    def find_changed_settings(self, *alternatives: Any) -> list[str]:
        """The names of the settings that would change with any of `alternatives`."""
        return [
            name
            for name in self.settings.get_specs()
            if any(getattr(other, name) != getattr(self.settings, name) for other in alternatives)
        ]

    def is_hidden(self, name: str) -> bool:
        """Whether the link hides the setting `name`, alone or with all settings."""
        return not {"settings", name}.isdisjoint(self.display_params.get("hide", "").split(","))

    def format_value(self, name: str) -> str:
        if name in self.settings.get_specs():
            return str(getattr(self.settings, name))
        return super().format_value(name)

    def get_field_handler(self, field: str) -> Callable[[str], None]:
        if field in self.settings.get_specs() and not self.find_handler(f"read_{field}"):
            return partial(self.change_setting, field)
        return super().get_field_handler(field)

    def change_setting(self, name: str, text: str) -> None:
        """A live setting changes in the current run. Any other starts a new run."""
        settings, spec = (
            self.settings.replace_from_text(name, text),
            self.settings.get_specs()[name],
        )
        if settings == self.settings:
            return
        self.settings = settings
        if not spec.is_live:
            self.on_reset()
            self.notice = tr(
                "{setting} changed, so learning starts again. Press Play.", setting=spec.label
            )
        elif self.run and self.steps:
            self.run.update_settings(settings)

    # Runs

    def set_run(self, run: R | None, is_pretrained: bool) -> None:
        self.run, self.is_pretrained = run, is_pretrained
        self.run_serial += 1
        self.steps: Iterator[object] | None = run.steps() if run else None
        self.target_step = 0
        self.notice = self.error_message = ""
        self.initial_step = run.step_count if run else 0
        self.recorded_step_count = 0
        self.has_manual_changes = False  # set it after a change to the run that no link can hold
        self._recorded_inputs: set[tuple[object, ...]] = set()

    def start_run(self, **changes: Any) -> None:
        """Start a new run, with `changes` made to the settings."""
        self.settings = replace(self.settings, **changes)
        for name in changes:
            self.clear_field(name)
        self.on_reset()

    def reset_state(self) -> None:
        super().reset_state()
        self.on_restore()

    def reset_settings(self) -> None:
        self.settings = self.get_default_settings()
        for name in self.settings.get_specs():
            self.clear_field(name)

    def on_restore(self) -> None:
        """Show the shipped weights with the settings that made them, or else a default run."""
        self.reset_settings()
        if self.has_shipped_weights:
            self.set_run(None, is_pretrained=True)
        else:
            self.on_reset()

    def on_reset(self) -> None:
        self.set_run(self.run_type(self.settings), is_pretrained=False)

    def on_play(self) -> None:
        self.take_steps(math.inf)

    def on_pause(self) -> None:
        self.target_step = 0

    def on_step(self) -> None:
        if self.steps is None:
            self.on_reset()  # `step_size` may depend on the run
        is_stepping = self.is_running and self.target_step < math.inf
        pending_count = self.target_step - self.step_count if is_stepping else 0
        self.take_steps(pending_count + self.step_size)

    def on_tab(self, name: str = "") -> None:
        super().on_tab(name)
        if self.panel and self.panel.is_wide:
            self.on_pause()

    def take_steps(self, count: float, at_full_speed: bool = False) -> None:
        """Schedule `count` steps, of a new run if the current one cannot continue."""
        if self.steps is None:
            self.on_reset()
        self.target_step, self.is_at_full_speed = self.step_count + count, at_full_speed

    def run_time_slice(self) -> float:
        if isinstance(self.task, Task):  # a task has priority over training
            return super().run_time_slice()
        start_time, start_step = time.perf_counter(), self.step_count
        speed = math.inf if self.is_at_full_speed else self.max_steps_per_second
        last_step = start_step + speed * TIME_SLICE_SECONDS
        try:
            while self.steps and self.is_running and self.step_count < last_step:
                next(self.steps)
                if time.perf_counter() - start_time > TIME_SLICE_SECONDS:
                    break
        except StopIteration:
            self.steps, self.notice = None, tr("Training has finished. Play starts a new run.")
        except TrainingError as error:
            self.steps = None
            self.handle_training_error(error)
        self.record_steps(count := self.step_count - start_step)
        return max(count / speed - (time.perf_counter() - start_time), 0)

    def finish_update(self) -> None:
        if self.run and not self.is_running:
            self.run.update_curve()
        super().finish_update()

    def handle_training_error(self, error: TrainingError) -> None:
        self.error_message = str(error)

    # Links

    @property
    def is_replayable(self) -> bool:
        """Whether the current settings and state, and a number of steps, lead to this run."""
        return (
            not self.has_manual_changes
            and self._recorded_inputs <= {self._get_run_inputs()}
            and (not self.run or self.step_count - self.initial_step == self.recorded_step_count)
        )

    def record_steps(self, count: int) -> None:
        """Note that `count` steps were just taken as a link would take them."""
        if count:
            self.recorded_step_count += count
            self._recorded_inputs.add(self._get_run_inputs())

    def get_url_params(self) -> dict[str, str]:
        """What a link holds beside the settings, in the order in which it is applied."""
        states = self.get_states().values()
        return {state.name: self.format_value(state.name) for state in states if state.in_url}

    def apply_url_param(self, name: str, text: str) -> None:
        """`text` is untrusted. Raises InputError if it is invalid."""
        self.get_field_handler(name)(text)
        self.fields[name] = text

    def _get_run_inputs(self) -> tuple[object, ...]:
        states = self.get_states().values()
        return self.settings, *(
            self.format_value(state.name) for state in states if state.affects_run
        )
