"""The lines of a pasted text, and the numbers and timestamps in them."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ....core.errors import InputError, check_limit
from ....core.i18n import tr

MAX_CHARACTERS = 100_000
MAX_LINE_LENGTH = 2000
INVISIBLE = "\ufeff\u061c\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u2060\u2066\u2067\u2068\u2069"
REPLACEMENTS = str.maketrans({"。": ".", "−": "-", "،": ","} | dict.fromkeys(INVISIBLE, ""))

HAN = r"[\u4e00-\u9fff]"
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.I)
MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\.?"
)
DAY = (  # without “Sun”, which is a common surname
    r"(?:Today|Yesterday|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|Mon|Tue|Wed|Thu|Fri|Sat"
    r"|[今昨前]天|(?:星期|周)[一二三四五六日天])"
)
FULL_DATE = (
    r"(?:\d{4}(?:[-/]|\. ?)\d\d?(?:[-/]|\. ?)\d\d?\.?"
    r"|\d\d?(?:[-/]|\. ?)\d\d?(?:[-/]|\. ?)(?:\d{4}|\d\d)\.?"
    r"|\d{4}[年년] ?\d\d?[月월] ?\d\d?[日일]"
    rf"|{MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}|\d\d?[ -]{MONTH}[ -]\d{{4}})"
)
SHORT_DATE = (
    r"(?:\d\d?[-/]\d\d?|\d\d?\.\d\d?\.|\d\d?月\d\d?日"
    rf"|{MONTH} \d\d?(?:st|nd|rd|th)?|\d\d? {MONTH})"
)
DATE = rf"(?:(?:{DAY},? )?(?:{FULL_DATE}|{SHORT_DATE})(?: {DAY})?|{DAY})"
PERIOD_BEFORE = r"(?:(?:[上中下]午|[早晚]上|凌晨|清晨|傍晚|半夜|午[前後]|오[전후]) ?)?"
PERIOD_AFTER = r"(?: ?(?:[ap]\.? ?m\b\.?|vorm\.|nachm\.|Uhr|da (?:manhã|tarde|noite)|[صم]\b))?"
CLOCK = r"(?<!\d)\d\d?:\d\d(?::\d\d(?:\.\d{3,6})?)?(?!\d)"
TIME = rf"{PERIOD_BEFORE}{CLOCK}{PERIOD_AFTER}"
# “10.01” is a time only beside a date or inside brackets; elsewhere it is a bid.
ANY_TIME = rf"{PERIOD_BEFORE}(?:{CLOCK}|\d\d?(?:\.\d\d)?(?:\.| ?h ?)\d\d(?!\d)){PERIOD_AFTER}"
DATE_SEPARATOR = r",? ?(?:(?:at|à|um|klo|kl\.) )?"
TIMESTAMP = (
    rf"(?:\[(?=[^\[\]]{{0,30}}\d[:.]\d\d)(?![\d.]+\])[^\[\]]{{4,50}}\]"
    rf"|\((?:{DATE}{DATE_SEPARATOR})?{TIME}\)"
    rf"|{FULL_DATE},? {DATE_SEPARATOR}{ANY_TIME}"
    rf"|(?:{DATE}{DATE_SEPARATOR})?{TIME}(?:, {FULL_DATE})?)"
)


class Line(NamedTuple):
    number: int  # from 1
    text: str


def check_length(text: str) -> None:
    message = tr("The text is too long: it has {count:,} characters, and the limit is {limit:,}.")
    check_limit(len(text), MAX_CHARACTERS, message)


def split_lines(text: str) -> list[Line]:
    """Normalise `text` to NFKC with single spaces, and number its lines."""
    check_length(text)
    # A Chinese comma is never a decimal comma, so it must not become “,”.
    text = unicodedata.normalize("NFKC", text.replace("，", "、")).translate(REPLACEMENTS)
    lines = [Line(*item) for item in enumerate(re.sub(" +", " ", text).splitlines(), 1)]
    for line in lines:
        if len(line.text) > MAX_LINE_LENGTH:
            problem = tr(
                "It has {count:,} characters, and the limit is {limit:,}.",
                count=len(line.text),
                limit=MAX_LINE_LENGTH,
            )
            raise create_line_error(line, problem)
    return lines


def create_line_error(line: Line, problem: str) -> InputError:
    """The text box shows no line numbers, so the message also quotes the line."""
    text = " ".join(line.text.split())
    text = text if len(text) <= 50 else f"{text[:49]}…"
    return InputError(
        tr("Line {n}, “{text}”: {problem}", n=line.number, text=text, problem=problem)
    )


@contextmanager
def locate_errors(line: Line) -> Iterator[None]:
    """Add `line` to the message of an InputError."""
    try:
        yield
    except InputError as error:
        raise create_line_error(line, str(error)) from None
