"""Normal forms of a cell's text, and the spellings of a missing value."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from ...core.i18n import join_phrases

EXCEL_ERRORS = "#n/a #div/0! #value! #ref! #num! #name? #null! #spill! #nv #wert!"
MISSING_TEXTS = frozenset(["", "na", "n/a", "nan", "null", "?", *EXCEL_ERRORS.split()])
# These are missing values among numbers, and may be categories among words.
PLACEHOLDERS = frozenset(["-", "--", "–", "—", ".", "none", "missing", "unknown"])
MAX_VALUE_LENGTH = 80  # a longer cell is no number, date or duration
INVISIBLE_CHARACTERS = re.compile(r"[\u200b\u200e\u200f\u202a-\u202c\ufeff]")


def clean_cell(cell: str) -> str:
    """Remove differences of spacing and character width."""
    if not cell.isascii():
        cell = INVISIBLE_CHARACTERS.sub("", unicodedata.normalize("NFKC", cell))
    return " ".join(cell.split())


def normalize_cell(cell: str) -> str:
    """The cleaned, case-folded text, or "" for a missing value. The parsers take this form."""
    text = clean_cell(cell).casefold()
    return "" if text in MISSING_TEXTS else text


def normalize_name(name: str) -> str:
    """The key by which column and sheet names match."""
    return clean_cell(name).casefold().strip("'").replace("_", " ")


def sample_evenly[T](items: Sequence[T], max_count: int) -> Sequence[T]:
    return items[:: max(-(-len(items) // max_count), 1)]


def get_median(values: Iterable[float]) -> float:
    """The upper one of two."""
    ordered = sorted(values)
    return ordered[len(ordered) // 2]


def format_list(items: Sequence[object], max_count: int = 6) -> str:
    """A list that is short enough for a message."""
    texts = [item if len(str(item)) <= 60 else f"{str(item)[:60]}…" for item in items[:max_count]]
    return join_phrases([*texts, "…"] if len(items) > max_count else texts)
