"""What every page has: fields, tabs, files and long tasks.

A button with `data-press="x"` calls `on_x`, and typing in a field named x calls `read_x`. Without
such a method, either assigns the State named x. A field named "x:y" calls `read_x("y", text)`.
A file chosen in x calls `load_x(data, encoding=None)`; if that raises EncodingError, the page
offers encodings, and calls it again with the one chosen. Each may belong to the lab or to a panel.
"""

import json
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property, partial
from typing import Any, ClassVar, cast

from ..core.discovery import get_lab_name
from ..core.errors import InputError
from ..core.i18n import tr
from ..core.steps import run_steps
from ..files.text import EncodingError
from .course.running import CodeError
from .encoding_prompt import EncodingPrompt, find_encoding_options
from .panel import Panel
from .state import State, get_declarations, reset_declared_state
from .tasks import Sweep, Task, run_call

TIME_SLICE_SECONDS = 0.04  # of work, between two batches of events


class FieldTexts(dict[str, str]):
    """What the user typed in each field, valid or not. Any other field shows its current value."""

    def __init__(self, format_value: Callable[[str], str]) -> None:
        self.format_value = format_value

    def __missing__(self, name: str) -> str:
        return self.format_value(name)


class PageController(ABC):
    order: ClassVar[float]  # the site lists the labs by it
    title: ClassVar[str]
    topic: ClassVar[str]
    description: ClassVar[str]
    main_tab_title: ClassVar[str] = tr("Game")
    panel_types: ClassVar[Sequence[type[Panel[Any]]]] = ()
    hidden_panel_types: ClassVar[Sequence[type[Panel[Any]]]] = ()  # they have no tab
    packed_directories: ClassVar[tuple[str, ...]] = ()  # shared code that only this page preloads

    def __init__(self) -> None:
        self.fields = FieldTexts(self.format_value)
        self.errors: dict[str, str] = {}  # by field
        self.encoding_prompt: EncodingPrompt | None = None
        self.file_names: dict[str, str] = {}  # by field: the name of the latest upload
        self.notice = self.error_message = ""  # messages that belong to no field
        self.panels: dict[str, Panel[Any]] = {}  # those created so far
        self.initial_work: dict[str, str | None] = {}  # by panel: its serialized initial state
        self.panel: Panel[Any] | None = None  # the open one; None for the main tab
        self.task: Task | Sweep | None = None
        self.download: tuple[str, bytes] | None = None  # a file's name and content, to be saved
        self.has_storage = True
        self.scroll_target = ""  # the ids of elements for the page to bring into view
        self.base_url = ""  # the page's address, without its query

    @cached_property
    def name(self) -> str:
        """The name of the lab's directory, and of its page."""
        return get_lab_name(type(self).__module__)

    @property
    def is_busy(self) -> bool:
        """Whether `run_time_slice` has work to do."""
        return isinstance(self.task, Task)

    @property
    def tabs(self) -> Sequence[type[Panel[Any]]]:
        return self.panel_types

    @property
    def all_panel_types(self) -> Sequence[type[Panel[Any]]]:
        return *self.tabs, *self.hidden_panel_types

    @abstractmethod
    def get_context(self) -> dict[str, Any]:
        """The values that its template, page.html, shows."""

    def get_address(self) -> str:
        """What follows `base_url` in the address bar."""
        return f"#{self.panel.anchor}" if self.panel else ""

    def open_link(self, query: str, tab: str) -> None:
        if tab:
            self.on_tab(tab)

    # Hooks

    def handle_start(self, is_restart: bool) -> None:  # noqa: B027
        """Called once saved work is restored. `is_restart`, if the last Python was terminated."""

    def finish_update(self) -> None:
        """Called after each batch of events and each time slice, before the page is rendered."""
        if self.panel:
            self.panel.finish_update()

    def track_user_action(self) -> AbstractContextManager[object]:
        """Surrounds each event that may change or stop a run, such as a press of a button."""
        return nullcontext()

    def catch_user_errors(self) -> AbstractContextManager[None, bool | None]:
        """Surrounds each request of the page. It suppresses an error that it has handled."""
        return nullcontext()

    # Declared state

    def get_states(self) -> dict[str, State[Any]]:
        """Each State of the lab and of its panels, by name."""
        owners = type(self), *self.all_panel_types
        return {name: state for owner in owners for name, state in get_declarations(owner).items()}

    def get_value(self, name: str) -> Any:
        """The value of the State `name`. It creates no panel."""
        for owner in self, *self.panels.values():
            if state := get_declarations(type(owner)).get(name):
                return getattr(owner, state.attribute)
        return self.get_states()[name].default

    def format_value(self, name: str) -> str:
        """The text of a field in which nothing has been typed. It is empty without a State."""
        state = self.get_states().get(name)
        return state.format(self.get_value(name)) if state else ""

    def clear_field(self, name: str) -> None:
        """Discard the text that was typed in a field, and its error."""
        self.fields.pop(name, None)
        self.errors.pop(name, None)

    def reset_state(self) -> None:
        """Return to the initial state. The user's stored work stays."""
        self.on_stop()
        reset_declared_state(self)
        for panel_type in self.panel_types:
            if panel_type.name in self.panels:
                self.panels[panel_type.name].reset_state()
        self.on_tab()

    # Events

    def press_button(self, button: str, value: str = "") -> None:
        self.notice = self.error_message = ""
        try:
            if handler := self.find_handler(f"on_{button}"):
                handler(*[value] if value else [])
            else:
                self.get_field_handler(button)(value)
        except InputError as error:
            self.error_message = str(error)

    def enter_text(self, field: str, text: str) -> None:
        handler = self.get_field_handler(field)
        self.fields[field] = text
        self._call_field_handler(field, handler, text)
        self.fields.setdefault(field, text)  # an assignment to its State has cleared it

    def upload_file(self, field: str, data: bytes, encoding: str | None = None) -> None:
        load = self.get_handler(f"load_{field}")
        self.on_cancel_encoding()
        self._call_field_handler(
            field, partial(load, encoding=encoding) if encoding else load, data
        )

    def find_handler(self, name: str) -> Callable[..., None] | None:
        """The method `name` of the open panel, of the lab, or of another panel."""
        for owner in self.panel, self:
            if hasattr(owner, name):
                return getattr(owner, name)
        for panel_type in self.all_panel_types:
            if hasattr(panel_type, name):
                return getattr(self.get_panel(panel_type), name)
        return None

    def get_handler(self, name: str) -> Callable[..., None]:
        if handler := self.find_handler(name):
            return handler
        raise AttributeError(f"Neither the lab {self.name} nor its panels have a method {name}.")

    def get_field_handler(self, field: str) -> Callable[[str], None]:
        name, *arguments = field.split(":", 1)
        if name not in self.get_states() or self.find_handler(f"read_{name}"):
            return partial(self.get_handler(f"read_{name}"), *arguments)
        state, panel_types = self.get_states()[name], self.all_panel_types
        panels = (self.get_panel(kind) for kind in panel_types if name in get_declarations(kind))
        owner = next(panels, self)

        def assign_state(text: str) -> None:
            setattr(owner, state.attribute, state.parse_text(text))

        return getattr(owner, f"on_{name}", assign_state)

    def _call_field_handler(self, field: str, handler: Callable[[Any], None], value: Any) -> None:
        self.errors.pop(field, None)
        try:
            handler(value)
        except InputError as error:
            run_steps(self._report_error(field, error))

    # Errors and encodings

    def report_errors(self, field: str, steps: Iterator[float]) -> Generator[float]:
        """Run `steps` for a Task, and show an InputError or an encoding prompt beside `field`."""
        self.errors.pop(field, None)
        try:
            yield from steps
        except InputError as error:
            yield from self._report_error(field, error)

    def get_encoding_prompt(self, field: str) -> EncodingPrompt | None:
        """The prompt for `field`, unless its error has been cleared or replaced since."""
        prompt = self.encoding_prompt
        return prompt if prompt and self.errors.get(field) is prompt.message else None

    def on_choose_encoding(self, encoding: str) -> None:
        if prompt := self.encoding_prompt:
            self.upload_file(prompt.field, prompt.data, encoding)

    def on_cancel_encoding(self) -> None:
        if (prompt := self.encoding_prompt) and self.get_encoding_prompt(prompt.field):
            del self.errors[prompt.field]
        self.encoding_prompt = None

    def _report_error(self, field: str, error: InputError) -> Generator[float]:
        message = str(error)
        if isinstance(error, EncodingError) and (
            options := (yield from find_encoding_options(error.data))
        ):
            message = tr(
                "Line {line:,} is not UTF-8 text. Choose the encoding whose preview is correct.",
                line=error.line_number,
            )
            self.on_cancel_encoding()
            self.encoding_prompt = EncodingPrompt(field, error.data, message, options)
            self.scroll_target = f"encodings {field}-error"
        self.errors[field] = message

    # Panels

    def get_panel[P: Panel[Any]](self, panel_type: type[P]) -> P:
        """The lab's one panel of that type, created on first use."""
        if panel_type.name not in self.panels:
            panel = self.panels[panel_type.name] = panel_type(self)
            self.initial_work[panel.name] = panel.serialize_state()
        return cast(P, self.panels[panel_type.name])

    def find_panel(self, name: str) -> Panel[Any] | None:
        panel_types = self.all_panel_types
        return next((self.get_panel(kind) for kind in panel_types if kind.name == name), None)

    def on_tab(self, name: str = "") -> None:
        self.panel = next((self.get_panel(tab) for tab in self.tabs if tab.name == name), None)

    # Tasks

    def on_stop(self) -> None:
        self.task = None

    def run_time_slice(self) -> float:
        """Work for up to TIME_SLICE_SECONDS. Returns the seconds to wait before the next call."""
        if isinstance(self.task, Task):
            self.advance_task(self.task)
        return 0

    def run_until_idle(self) -> None:
        """Do all pending work without a browser: steps, tasks and sweeps."""
        self.finish_update()
        while self.is_busy or self.task:
            if isinstance(sweep := self.task, Sweep):
                index = sweep.result_count
                self.receive_result(sweep.serial, index, run_call(sweep.calls[index]))
            self.run_time_slice()
            self.finish_update()

    def advance_task(self, task: Task) -> None:
        deadline = time.perf_counter() + TIME_SLICE_SECONDS
        try:
            for progress in task.steps:
                task.progress = progress
                if time.perf_counter() > deadline:
                    return
        except InputError as error:
            self.error_message = str(error)
        if self.task is task:  # its last step may have started another
            self.task = None

    def receive_result(self, serial: int, index: int, result: str) -> None:
        """Take one result of the sweep `serial`. Those of a stopped sweep are discarded."""
        sweep = self.task
        if isinstance(sweep, Sweep) and sweep.serial == serial:
            value, failure = json.loads(result)
            if failure:
                self.task = None
                raise CodeError(*failure)
            sweep.result_count += 1
            sweep.on_result(index, value)
            if sweep.progress == 1:
                self.task = None
                sweep.on_done()
