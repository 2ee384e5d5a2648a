"""Text for the user. A Phrase is English, and keeps its message and values for translation."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

_catalogue: dict[str, str] = {}  # English -> the language of the page; empty for English


class Phrase(str):
    """Adding to a phrase, or putting it in an f-string, leaves plain English: nest it with `tr`."""

    message: str
    values: Mapping[str, Any]

    def __str__(self) -> str:
        return self  # so that str(error) is still a phrase

    def __html__(self) -> str:
        """What a template shows for it."""
        return escape(translate(self))


def tr(message: str, /, **values: Any) -> str:
    """tr("Row {n:,} is empty.", n=7). Its translations are in the .po files."""
    if isinstance(message, Phrase):
        return message
    phrase = Phrase(message.format(**values) if values else message)
    phrase.message, phrase.values = message, values
    return phrase


def join_phrases(parts: Iterable[Any], separator: str = tr(", ")) -> str:
    """`separator.join(parts)`, as a phrase."""
    values = {f"part{n}": part for n, part in enumerate(parts)}
    message = "{between}".join(f"{{{name}}}" for name in values)
    return tr(message, between=separator, **values)


def set_catalogue(catalogue: Mapping[str, str]) -> None:
    _catalogue.clear()
    _catalogue.update(catalogue)


def translate(text: Any) -> Any:
    """A phrase in the language of the page, as plain text. Any other value is unchanged."""
    if isinstance(text, Exception):
        text = str(text)
    if not isinstance(text, Phrase):
        return text
    message = _catalogue.get(text.message, text.message)
    values = {name: translate(value) for name, value in text.values.items()}
    return message.format(**values) if values else message
