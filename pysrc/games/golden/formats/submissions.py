"""A class's names and bids for one round: typed, pasted from a chat, or in a form."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from ....core.errors import InputError, check_limit
from ....core.i18n import tr
from .chat import split_messages
from .columns import Selection, count_rounds, infer_selection, split_bids
from .form import Form, parse_form
from .text import CLOCK, HAN, NUMBER, Line, create_line_error, locate_errors, split_lines

QUOTED_NAME = re.compile(r'"((?:[^"]|"")*)":(.*)')
SERIAL = re.compile(r"\d{1,3}[\t ,;]+(?=[^\d\s.,;|:+-].*\d)")
TEAM = re.compile(
    r"((?:team|group|table|player|student|小?组|队伍?) ?\d+)[ ,:]+(\d[^\t;|:]*)", re.I
)
FIRST_BID = re.compile(
    rf" ?[=—] ?(?=\d)| [-–] (?=\d)| (?=[-+.]?\d)|(?<={HAN})[-+]?(?=\d[\d.]*(?:[ ,]|$))"
)
SEMICOLON_BIDS = re.compile(r'([^\t;|:"]+):( ?[\d.,]+ ?;[\d.,; ]*)')  # “Ann: 12; 30”
STUDENT_NUMBER = re.compile(r"\d{6,}")
CONTAINS_CLOCK = re.compile(rf"(?:^|[\s,;|\[(]){CLOCK}(?!\.\d)")
PHONE_START = re.compile(r"\+\d{1,3} [\d(]|\(?0\d+\)? \d")
COLON_NEEDED = tr("Put a colon after the name, to show where it ends.")
TOO_MANY_BIDS = tr(
    "It has {count} bids, and this game allows {limit}. "
    "If a number is part of the name, put a colon after the name."
)

Selections = Mapping[str, Selection]  # the user's choices, by `Form.key`


class Submission(NamedTuple):
    line_number: int
    name: str
    bids: list[float]  # any numbers; the rules decide which are valid


def write_submissions(people: Mapping[str, Sequence[float]]) -> str:
    """The inverse of `read_submissions`. A name that could be read as anything else is quoted."""
    lines = []
    for name, bids in people.items():
        is_plain = name.replace(" ", "").isalpha() and not re.search("^例|所有人|(?i: to )", name)
        quoted = name if is_plain else '"' + name.replace('"', '""') + '"'
        lines.append(" ".join([f"{quoted}:", *(str(bid).removesuffix(".0") for bid in bids)]))
    return "".join(f"{line}\n" for line in lines)


def read_submissions(
    text: str, max_bids: int, selections: Selections | None = None
) -> list[Submission]:
    """Each name in `text`, with up to `max_bids` bids."""
    if form := parse_form(text):
        _check_title(form.title, max_bids)
        return list(_read_form(form, select_columns(form, max_bids, selections or {}), max_bids))
    return _read_lines(split_lines(text), max_bids)


def select_columns(form: Form, max_bids: int, selections: Selections) -> Selection:
    return infer_selection(form.columns, max_bids, selections.get(form.key, Selection()))


def _check_title(title: Sequence[Line], max_bids: int) -> None:
    for line in title:
        submissions = []
        with suppress(InputError):
            submissions = _read_lines([line], max_bids)
        if any(0 < bid < 100 for submission in submissions for bid in submission.bids):
            problem = tr("It is above the header. Move it to the end, or delete it.")
            raise create_line_error(line, problem)


def _read_form(form: Form, selection: Selection, max_bids: int) -> Iterator[Submission]:
    for line, cells in form.rows:
        if len(cells) == 1:
            yield from _read_lines([line], max_bids)
            continue
        _check_selection(form, selection)
        name = " ".join(cells[index] for index in selection.names)
        bids = [cells[index] for index in selection.bids]
        with locate_errors(line):
            yield from _create_submission(line, name, bids, max_bids)


def _check_selection(form: Form, selection: Selection) -> None:
    if not selection.names:
        raise InputError(tr("The table has no column of names that is clear. Choose one below."))
    if not selection.bids and count_rounds(form.columns) > 1:
        raise InputError(tr("The table has several rounds. Choose this round’s bids below."))
    if not selection.bids:
        raise InputError(tr("It is not clear which column has the bids. Choose it below."))


def _read_lines(lines: Sequence[Line], max_bids: int) -> list[Submission]:
    messages = [m._replace(text=re.sub("、 ?", ", ", m.text)) for m in split_messages(lines)]
    typed = [message.text for message in messages if message.sender is None]
    has_serials = sum(bool(SERIAL.match(text)) for text in typed) > 1
    if has_serials:
        typed = list(map(_remove_serial, typed))
    commas_end_names = any(re.match(r"[^\d\t;|:]+, ?\d", text) for text in typed)
    submissions: list[Submission] = []
    for line, sender, text in messages:
        with locate_errors(line):
            if sender is None:
                text = _remove_serial(text) if has_serials else text
                name, cells = _split_typed_line(text, max_bids, commas_end_names)
                if not any(map(str.strip, cells)) and NUMBER.fullmatch(name.strip()):
                    name, cells = "", [name]
            else:
                name, cells = sender, _split_bid_text(text.replace(";", " "), max_bids)
            submissions += _create_submission(line, name, cells, max_bids)
    return submissions


def _remove_serial(text: str) -> str:
    return text[match.end() :] if (match := SERIAL.match(text)) else text


def _split_typed_line(text: str, max_bids: int, commas_end_names: bool) -> tuple[str, list[str]]:
    """The name in `text`, and its other cells."""
    if match := QUOTED_NAME.fullmatch(text) or TEAM.fullmatch(text):
        return match[1].replace('""', '"'), _split_bid_text(match[2], max_bids)
    if CONTAINS_CLOCK.search(text):
        raise InputError(tr("If that is a time, delete it. If not, put a space after the colon."))
    if match := SEMICOLON_BIDS.fullmatch(text):
        return match[1], _split_bid_text(match[2].replace(";", " "), max_bids)
    delimiter = next((mark for mark in "\t;|:," if mark in re.sub('".*?"', "", text)), None)
    name, *rest = FIRST_BID.split(text, maxsplit=1)
    if delimiter == "," and rest and "," not in name and text[0] != '"':  # “Ann 12, 30”
        if commas_end_names and re.match(r"\d+,", rest[0]):
            raise InputError(COLON_NEEDED)
        delimiter = None
    if delimiter == ";" and _ends_in_bid(text.partition(";")[0]):  # “Ann 12; 30”
        raise InputError(COLON_NEEDED)
    if delimiter is None:
        if PHONE_START.match(text):
            raise InputError(COLON_NEEDED)
        cells = _split_bid_text("".join(rest), max_bids)
    else:
        name, *cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
        if delimiter == ":":
            return name, _split_bid_text(":".join(cells), max_bids)
        if text.startswith(f"{name}, ") and len(cells) == 2 and '"' not in text:  # “Ann, 12,5”
            return name, _split_bid_text(text[len(name) :], max_bids)
    # A student number, before or after the name, distinguishes two people with one name.
    if len(cells) > 1 and any(
        STUDENT_NUMBER.fullmatch(one) and other[:1].isalpha()
        for one, other in ((name, cells[0]), (cells[0], name))
    ):
        name = f"{name} {cells.pop(0)}"
    return name, cells


def _ends_in_bid(name: str) -> bool:
    """True for “Ann 12”; false for “Team 3” and for a name with a student number."""
    bid = "".join(FIRST_BID.split(name.strip(), maxsplit=1)[1:])
    return bool(NUMBER.fullmatch(bid)) and not (
        STUDENT_NUMBER.fullmatch(bid) or TEAM.fullmatch(f"{name} 1")
    )


def _split_bid_text(text: str, max_bids: int) -> list[str]:
    """Split bids that have spaces or commas between them."""
    cells = re.split(r",? +", text.strip(" ,"))
    if len(cells) == 1 and "," in cells[0] and "." in cells[0]:
        return cells[0].split(",")
    if max_bids > 1 and len(cells) == 1 and re.fullmatch(r"\d+,\d+", cells[0]):
        a, b = cells[0].split(",")
        raise InputError(tr("That could be one bid or two. Write {a}.{b}, or {a} {b}.", a=a, b=b))
    return cells


def _create_submission(
    line: Line, name: str, cells: Sequence[str], max_bids: int
) -> Iterator[Submission]:
    """Yield one submission, or none if `name` and `cells` are empty."""
    name = " ".join(name.replace("、", ", ").split())
    name = re.sub(f"(?<={HAN}) (?={HAN})", "", name)  # as in “张　三”
    bids = split_bids(" ".join(cells))
    if not (name or bids):
        return
    if not name:
        raise InputError(tr("It needs a name, and then the bids."))
    for bid in bids:
        if not NUMBER.fullmatch(bid):
            raise InputError(tr("“{cell}” is not a number, such as 12.5.", cell=bid[:20]))
    check_limit(len(bids), max_bids, TOO_MANY_BIDS)
    yield Submission(line.number, name, [float(bid.replace(",", ".")) for bid in bids])
