"""The options of reading a table. Flags, keywords and the page's menus all derive from them."""

from collections.abc import Collection, Mapping
from typing import Any

from ...core.errors import InputError
from ...core.i18n import join_phrases, tr
from .delimited import NO_DELIMITER, WHITESPACE
from .table import ReadOptions, SchemaHints

# For each option with a fixed set of values: the field of ReadOptions, and its values by name.
READ_CHOICES: dict[str, tuple[str, dict[str, Any]]] = {
    "delimiter": (
        "delimiter",
        {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|"}
        | {"space": WHITESPACE, "none": NO_DELIMITER},
    ),
    "decimal": ("decimal_comma", {"point": False, "comma": True}),
    "date_order": ("date_order", {"dmy": "dmy", "mdy": "mdy", "ymd": "ymd"}),
}
READ_OPTION_NAMES = "encoding", "sheet", "header", *READ_CHOICES
CHOICE_SYMBOLS = {".": "point"} | {x: name for name, x in READ_CHOICES["delimiter"][1].items()}


def create_read_options(given: Mapping[str, Any], hints: SchemaHints) -> ReadOptions:
    """`given` has values for some of READ_OPTION_NAMES. None is the default."""
    fields: dict[str, Any] = {}
    for name, value in given.items():
        if name not in READ_OPTION_NAMES:
            message = tr(
                "There is no option “{name}”. The options are: {names}",
                name=name,
                names=join_phrases(READ_OPTION_NAMES),
            )
            raise InputError(message)
        if name in READ_CHOICES and value is not None:
            field_name, choices = READ_CHOICES[name]
            check_choice(name, key := CHOICE_SYMBOLS.get(str(value), str(value).lower()), choices)
            fields[field_name] = choices[key]
        elif value is not None:
            fields[name] = value
    return ReadOptions(**fields, hints=hints)


def check_choice(label: str, value: str | None, choices: Collection[str]) -> None:
    if value not in (None, *choices):
        names = join_phrases(choices)
        raise InputError(tr("{label} must be one of: {choices}.", label=label, choices=names))
