"""A tab of a lab, with its own state and template."""

from typing import Any, ClassVar

from . import storage
from .state import State, get_declarations, reset_declared_state


class Panel[L]:
    """It is created when first needed. Like its lab, it may have State and event handlers."""

    name: ClassVar[str]
    template_directory: ClassVar[str] = ""  # of NAME.html; by default, the lab's templates
    title: ClassVar[str]
    is_wide: ClassVar[bool] = False  # it is shown alone, without Play and the lab's chart

    def __init__(self, lab: L) -> None:
        self.lab = lab

    @property
    def anchor(self) -> str:
        """The address's fragment, which the lab's `on_tab` accepts."""
        return self.name

    def get_context(self) -> dict[str, Any]:
        """The values that its template shows."""
        return {}

    def finish_update(self) -> None:
        """Called before each render while the panel is open. It may start a task."""

    def clear_field(self, name: str) -> None:
        lab: Any = self.lab
        lab.clear_field(name)

    def reset_state(self) -> None:
        reset_declared_state(self)

    def serialize_state(self) -> str | None:
        """The text that the browser stores and exports. An override gives its format a version."""
        states = self._get_stored_states()
        texts = {state.name: state.format(getattr(self, state.attribute)) for state in states}
        return storage.serialize_fields(**texts) if texts else None

    def restore_state(self, text: str, /) -> None:
        """The inverse of `serialize_state`. After an InputError, the stored text is preserved."""
        states = self._get_stored_states()
        texts = storage.parse_fields(text, **{state.name: str for state in states})
        values = [state.parse_text(text) for state, text in zip(states, texts, strict=True)]
        for state, value in zip(states, values, strict=True):
            setattr(self, state.attribute, value)

    def _get_stored_states(self) -> list[State[Any]]:
        return [state for state in get_declarations(type(self)).values() if state.is_stored]
