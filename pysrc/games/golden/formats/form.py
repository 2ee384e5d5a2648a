"""Finds a table in a pasted text: a form's export, or cells copied from a spreadsheet."""

import csv
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ....core.errors import check_limit
from ....core.i18n import tr
from .chat import ends_with_timestamp, is_chat_line
from .columns import Column, is_known_heading
from .text import FULL_DATE, NUMBER, TIMESTAMP, Line, create_line_error, locate_errors, split_lines

MAX_TITLE_LINES = 10
MAX_COLUMNS = 200
DELIMITERS = "\t;,|、"
BLANK_CELLS = "(空)", "(跳过)"  # what Chinese forms write for no answer
SUMMARY_LABELS = "total", "average", "合计", "总计", "平均", "平均值"
FOOTER_LABELS = "sum", "mean"  # above the last response, these are names
DATED_CELL = re.compile(rf"(?={FULL_DATE}){TIMESTAMP}(?: [A-Z]{{2,5}}[-+\d:]*)?", re.I)


class Row(NamedTuple):
    line: Line
    cells: list[str]  # just one, for a line that was typed under the table


class Form(NamedTuple):
    title: Sequence[Line]  # the lines above the header
    columns: Sequence[Column]  # their headings are "" if the table has no header
    rows: Sequence[Row]

    @property
    def key(self) -> str:
        """Equal for forms with the same header."""
        return "\t".join(column.heading.casefold() for column in self.columns)


@lru_cache(maxsize=2)  # a page reads the text, and then shows its columns
def parse_form(text: str) -> Form | None:
    """The table in `text`, or None if `text` is a chat or typed lines."""
    lines = split_lines(text)
    starts = [index for index, line in enumerate(lines) if line.text.strip("\t ;,")]
    for start in starts[:MAX_TITLE_LINES]:
        if is_chat_line(lines[start].text):
            return None
        for delimiter in DELIMITERS:
            # A quoted heading may have a line break before the first delimiter.
            is_possible = delimiter in lines[start].text or '"' in lines[start].text
            if is_possible and (form := _parse_table(lines, start, delimiter)):
                return form
    return None


def _parse_table(lines: Sequence[Line], start: int, delimiter: str) -> Form | None:
    """The table whose first row is at `lines[start]`, if there is one."""
    first, *rows = _split_rows(lines[start:], delimiter, strict=False)
    rows = [row for row in rows if len(row.cells) > 1]
    if delimiter != "\t" and any(is_chat_line(row.line.text) for row in rows[:1]):
        return None
    is_header = _is_header(first, rows, delimiter)
    if not (is_header or _is_response(first, rows) or _has_label_column([first, *rows])):
        return None
    rows = list(_split_rows(lines[start:], delimiter, strict=True))[is_header:]
    headings = first.cells if is_header else [""] * max(len(row.cells) for row in rows)
    with locate_errors(first.line):
        message = tr("It has {count} columns, and the limit is {limit}.")
        check_limit(len(headings), MAX_COLUMNS, message)
    rows = _remove_summaries(rows)
    first_cells = [row.cells[0] for row in rows if len(row.cells) >= len(headings)]
    has_leading_data = first_cells and not Column(0, "", first_cells).is_text
    for line, cells in rows:
        if has_leading_data and len(cells) < len(headings) and cells[0][:1].isalpha():
            cells[:] = [line.text]  # “Bo,7”, typed under rows that start with a timestamp
        if any(cells[len(headings) :]):
            raise create_line_error(line, tr("It has more cells than the header."))
        if len(cells) > 1:
            cells += [""] * (len(headings) - len(cells))
    columns = [
        Column(index, heading, [row.cells[index] for row in rows if len(row.cells) > 1])
        for index, heading in enumerate(headings)
    ]
    return Form(lines[:start], columns, rows)


def _split_rows(lines: Sequence[Line], delimiter: str, strict: bool) -> Iterator[Row]:
    texts = (f"{line.text}\n" for line in lines)
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        for cells in reader:
            cells = ["" if cell in BLANK_CELLS else " ".join(cell.split()) for cell in cells]
            if reader.line_num == 1 or "".join(cells).strip(" :-"):
                yield Row(lines[reader.line_num - 1], cells)
    except csv.Error:
        problem = tr("A quotation mark is out of place.")
        raise create_line_error(lines[reader.line_num - 1], problem) from None


def _is_header(first: Row, rows: Sequence[Row], delimiter: str) -> bool:
    headings = [cell for cell in first.cells if cell]
    if len(headings) < 2 or any(NUMBER.fullmatch(h) or DATED_CELL.fullmatch(h) for h in headings):
        return False
    if any(re.fullmatch(r"[\d\s.,+-]+", heading) for heading in headings):  # “Ann;12 30”
        return False
    if ends_with_timestamp(first.line.text):  # “Team 3, [06.01.2027 10:01]”
        return False
    known_count = sum(map(is_known_heading, headings))
    if rows and not _has_number(rows[0]):  # `first` may be a title with a comma, above the header
        next_cells = rows[0].cells
        if len(next_cells) > len(first.cells) or all(map(is_known_heading, next_cells)):
            return False
    if known_count >= 2:
        return True
    is_typed = delimiter == "、" or ", " in first.line.text or headings[1].islower()
    if is_typed and not known_count and len(headings) == 2:  # “Ann, twelve” above “Bo, 12”
        return False
    if any(re.search(r"^\d+[^\d\s.、]?$|[\s:]\d+\.\d", heading) for heading in headings):
        return False
    return bool(rows) and len(rows[0].cells) == len(first.cells) and _has_number(rows[0])


def _is_response(first: Row, rows: Sequence[Row]) -> bool:
    """Whether `first` is a row of a form that was copied without its header."""
    return len(first.cells) > 2 and all(
        any(map(DATED_CELL.fullmatch, row.cells)) for row in (first, *rows[:1])
    )


def _has_label_column(rows: Sequence[Row]) -> bool:
    """Whether cells copied from a spreadsheet have a column such as a group after the first."""
    if "\t" not in rows[0].line.text or {len(row.cells) for row in rows} not in ({3}, {4}):
        return False
    columns = list(zip(*(row.cells for row in rows), strict=True))
    return any(Column(0, "", cells).is_label for cells in columns[1:])


def _has_number(row: Row) -> bool:
    return any(NUMBER.fullmatch(cell.partition(" ")[0]) for cell in row.cells)


def _remove_summaries(rows: Sequence[Row]) -> list[Row]:
    remaining, labels = [], {*SUMMARY_LABELS, *FOOTER_LABELS}
    for row in reversed(rows):
        if len(row.cells) == 1:
            remaining.append(row)
        elif next(filter(None, row.cells), "").strip(" :").casefold() not in labels:
            remaining.append(row)
            labels = {*SUMMARY_LABELS}
    return remaining[::-1]
