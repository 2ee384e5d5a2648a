"""Declarations of a page's state, and of the values that derive from it.

class BowlingLab(Lab):
    bowler = State("random", label=tr("Bowler"), choices=BOWLERS, in_url=True)

    @computed("bowler", "model_version")
    def test_loss(self) -> float: ...
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import KW_ONLY, dataclass
from operator import attrgetter
from typing import Any, Self, overload

from ..core.errors import InputError
from ..core.i18n import join_phrases, tr

_declarations: dict[type, dict[str, State[Any]]] = {}
_code_version = 0


@dataclass(eq=False)
class State[T]:
    """One immutable value of a lab or a panel.

    Its field, its button, their validation, its link parameter, its entry in saved work and its
    reset all derive from this declaration. A method `read_NAME(text)` or `on_NAME(text)`
    replaces the plain assignment, for a change that has further effects.
    """

    default: T
    _: KW_ONLY
    name: str = ""  # in fields, links and saved work; by default, the attribute's name
    label: str = ""
    choices: Collection[T] = ()  # the allowed values; a mapping gives each one's label
    parse: Callable[[str], T] | None = None  # raises InputError or ValueError for bad text
    format: Callable[[T], str] = str
    in_url: bool = False
    is_stored: bool = False  # the user's own work, in a panel: saved, exported, and never reset
    affects_run: bool = False  # a link cannot replay a run during or after which it changed

    def __set_name__(self, owner: type, attribute: str) -> None:
        self.attribute, self.name = attribute, self.name or attribute
        _declarations.setdefault(owner, {})[self.name] = self

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type | None = None) -> T: ...
    def __get__(self, instance: object, owner: type | None = None) -> T | Self:
        return self if instance is None else vars(instance).get(self.attribute, self.default)

    def __set__(self, instance: Any, value: T) -> None:
        vars(instance)[self.attribute] = value
        instance.clear_field(self.name)

    @property
    def options(self) -> dict[str, str]:
        """The label of each choice, by its text."""
        labels = self.choices if isinstance(self.choices, Mapping) else {}
        return {self.format(value): labels.get(value, self.format(value)) for value in self.choices}

    def parse_text(self, text: str) -> T:
        """The value that `text` stands for. Without `parse` or `choices`, the text itself."""
        label = self.label or self.name
        if self.choices and not self.parse:
            for value in self.choices:
                if self.format(value).casefold() == text.strip().casefold():
                    return value
            choices = join_phrases(self.options)
            raise InputError(tr("{label} must be one of: {choices}.", label=label, choices=choices))
        parse: Callable[[str], Any] = self.parse or str
        try:
            return parse(text)
        except InputError:
            raise
        except ValueError:
            raise InputError(
                tr("{label} cannot be “{text}”.", label=label, text=text[:40])
            ) from None


def get_declarations(owner: type) -> dict[str, State[Any]]:
    """Each State of a class by its name, in the order of declaration."""
    bases = (_declarations.get(base, {}) for base in reversed(owner.__mro__))
    return {name: state for states in bases for name, state in states.items()}


def reset_declared_state(instance: object) -> None:
    """Give each State that is not stored its default."""
    for state in get_declarations(type(instance)).values():
        if not state.is_stored:
            setattr(instance, state.attribute, state.default)


class Derived[T]:
    """A value that holds until one of its `inputs` or the learner's code changes.

    `inputs` are attribute paths, such as "lab.settings.seed". A task assigns its result to such
    an attribute, which reads as the immutable `default` before that, and after any such change.
    """

    def __init__(
        self, *inputs: str, default: T | None = None, compute: Callable[[Any], T] | None = None
    ) -> None:
        self.getters = [attrgetter(path) for path in inputs]
        self.default, self.compute = default, compute

    def __set_name__(self, owner: type, attribute: str) -> None:
        self.attribute = attribute

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type | None = None) -> T: ...
    def __get__(self, instance: object, owner: type | None = None) -> Any:
        if instance is None:
            return self
        key, value = vars(instance).get(self.attribute, (None, None))
        if key != self._get_key(instance):
            value = self.compute(instance) if self.compute else self.default
            self.__set__(instance, value)
        return value

    def __set__(self, instance: object, value: Any) -> None:
        vars(instance)[self.attribute] = self._get_key(instance), value

    def _get_key(self, instance: object) -> tuple[object, ...]:
        return _code_version, *(getter(instance) for getter in self.getters)


def computed[T](*inputs: str) -> Callable[[Callable[[Any], T]], Derived[T]]:
    """A cached property, computed again when one of `inputs` or the learner's code has changed.

    Inputs are compared with ==, so none may be an array or be changed in place.
    """
    return lambda compute: Derived(*inputs, compute=compute)


def invalidate_derived_values() -> None:
    """Call it whenever the running code changes."""
    global _code_version
    _code_version += 1
