"""A recipe's settings. Page controls, links, command-line flags and validation derive from them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from ..core.errors import InputError
from ..core.i18n import join_phrases, tr

Value = int | float | str


@dataclass(frozen=True)
class SettingSpec:
    label: str
    default: Value  # its type is the setting's type
    limits: tuple[float, float] | None = None  # without limits, `menu` lists every valid value
    menu: Sequence[Value] = ()  # the values that a page offers
    is_live: bool = False  # whether it may change during a run

    def validate_value(self, value: Any) -> None:
        if self.limits is None:
            if self.menu and value not in self.menu:
                choices = join_phrases(self.menu)
                raise InputError(
                    tr("{label} must be one of: {choices}.", label=self.label, choices=choices)
                )
            return
        low, high = self.limits
        is_integer = isinstance(self.default, int)
        if not (isinstance(value, int if is_integer else int | float) and low <= value <= high):
            span = {"label": self.label, "low": low, "high": high}
            if is_integer:
                raise InputError(
                    tr("{label} must be a whole number from {low:,} to {high:,}.", **span)
                )
            raise InputError(tr("{label} must be a number from {low:,} to {high:,}.", **span))

    def parse_text(self, text: str) -> Value:
        value: Value
        if isinstance(self.default, int) and re.fullmatch(r"\d{1,3}(,\d{3})+", text.strip()):
            text = text.replace(",", "")
        try:
            value = type(self.default)(text)
        except ValueError:
            value = text
        self.validate_value(value)
        return value


def define_setting(
    label: str,
    default: Value,
    limits: tuple[float, float] | None = None,
    menu: Sequence[Value] = (),
    is_live: bool = False,
) -> Any:
    spec = SettingSpec(label, default, limits, menu, is_live)
    return field(default=default, metadata={"spec": spec})


@dataclass(frozen=True)
class Settings:
    seed: int = define_setting(tr("Seed"), 0, (0, 2**31 - 1))

    def __post_init__(self) -> None:
        for name, spec in self.get_specs().items():
            spec.validate_value(getattr(self, name))

    @classmethod
    def get_specs(cls) -> dict[str, SettingSpec]:
        return {field.name: field.metadata["spec"] for field in fields(cls)}

    def replace_from_text(self, name: str, text: str) -> Self:
        """A copy in which the setting `name` is parsed from `text`."""
        change: dict[str, Any] = {name: self.get_specs()[name].parse_text(text)}
        return replace(self, **change)
