"""A panel's saved work: a JSON object of strings, lists of strings and dictionaries of strings."""

import json
from typing import Any

from ..core.errors import InputError
from ..core.i18n import tr

FORMAT = 1
UNREADABLE_MESSAGE = tr(
    "Some saved work is damaged, or from a newer Playgrad. It is left as it is."
)


def serialize_fields(**fields: Any) -> str:
    return json.dumps({"format": FORMAT, **fields}, ensure_ascii=False)


def parse_fields(text: str, /, **field_types: type) -> list[Any]:
    """The value of each named field. Raises InputError unless it has its type in `field_types`."""
    try:
        work = json.loads(text)
        values = [work[name] for name in field_types]
        items = [
            item for value in values for item in (value.values() if type(value) is dict else value)
        ]
        has_types = list(map(type, values)) == list(field_types.values())
        if work["format"] == FORMAT and has_types and set(map(type, items)) <= {str}:
            return values
    except ValueError, LookupError, TypeError, RecursionError:
        pass
    raise InputError(UNREADABLE_MESSAGE)
