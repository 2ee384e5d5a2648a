"""Files of bowling games: one game a line, bare or in a table with a header."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from ...core.errors import InputError, check_limit
from ...core.i18n import tr

# Headings that hold a game's parts. Their numbers give the order.
BALL_OF_FRAME = re.compile(r"(?:f|frame)[\W_]*(\d+)[\W_]*(?:t|b|r|throw|ball|roll)[\W_]*(\d)")
BALL = re.compile(r"(?:b|r|t|ball|roll|throw)[\W_]*(\d+)")
FRAME = re.compile(r"(?:f|frame)[\W_]*(\d+)")
WHOLE_GAME = ("frames", "balls", "rolls", "notation", "game")  # in order of priority

SUMMARY = re.compile(r"\W*(totals?|sum|average|mean|合计|总计|平均)[ :：\"]*[,;\t|]", re.I)
LETTER = re.compile(r"[^\W\d_XFxfＸＦｘｆ]")  # one that is not a bowling mark
MARKS = re.compile(r"[XxFf/\d-]{1,3}")
RUN_OF_MARKS = re.compile(r"[Xx/-][Xx/]|[XxFf/\d-]{12}")  # longer than a date
STRIKE, NO_PINS = re.compile(r"10(\.0+)?|[Xx]"), re.compile(r"0?(\.0+)?|-")


class Line(NamedTuple):
    number: int
    game: str | None  # None for a title, a row of totals, or a row with no balls


class Header(NamedTuple):
    delimiter: str
    pattern: re.Pattern[str] | None  # None where one column holds whole games
    columns: list[tuple[list[int], int]]  # each heading's numbers and its column index, in order


def iter_game_lines(text: str, max_line_count: int = 1_000_000) -> Iterator[Line]:
    """Each game's text. Empty lines and a table's header are skipped."""
    lines = [(n, line) for n, line in enumerate(text.splitlines(), 1) if line.strip(' \t,;"`　')]
    message = tr("The text has {count:,} lines; the limit is {limit:,}.")
    check_limit(len(lines), max_line_count, message)
    for i, (number, line) in enumerate(lines):
        if header := _parse_header(line):
            yield from _iter_table_rows(header, lines[i + 1 :])
            return
        if not _is_title(line):
            yield from map(Line._make, lines[i:])
            return
        yield Line(number, None)


def _is_title(line: str) -> bool:
    """It has words, and too few marks to be a mistyped game."""
    mark_count = sum(bool(MARKS.fullmatch(word)) for word in re.split(r"[\s,;|]+", line))
    return len(LETTER.findall(line)) >= 2 and mark_count < 3 and not RUN_OF_MARKS.search(line)


def _parse_header(line: str) -> Header | None:
    for delimiter in ",;\t|":
        names = [cell.lower() for cell in _split_cells(line, delimiter)]
        for pattern in BALL_OF_FRAME, BALL, FRAME:
            matches = enumerate(map(pattern.fullmatch, names))
            columns = sorted(([*map(int, match.groups())], i) for i, match in matches if match)
            if len(columns) > 1:
                return Header(delimiter, pattern, columns)
        for name in WHOLE_GAME:
            if name in names and len(names) > 1:
                return Header(delimiter, None, [([], names.index(name))])
    return None


def _iter_table_rows(header: Header, lines: list[tuple[int, str]]) -> Iterator[Line]:
    def select_cells(line: str) -> list[str]:
        cells = [] if SUMMARY.match(line) else _split_cells(line, header.delimiter)
        return [cells[i] if i < len(cells) else "" for _, i in header.columns]

    frames = None  # each column's frame, where the columns are boxes of a score sheet
    if header.pattern is BALL_OF_FRAME:
        frames = [numbers[0] for numbers, _ in header.columns]
    elif header.pattern is BALL and all(
        _has_two_columns_per_frame(select_cells(line)) for _, line in lines
    ):
        last_frame = 10 if len(header.columns) > 21 else 9  # 22 columns end with a bonus row
        frames = [min(i // 2, last_frame) for i in range(len(header.columns))]
    for number, line in lines:
        cells = select_cells(line)
        game = _format_nested(cells, frames) if frames else " ".join(cells)
        yield Line(number, game if any(cells) else None)


def _has_two_columns_per_frame(cells: list[str]) -> bool:
    """The alternative is consecutive balls, with no empty column after a strike."""
    pairs = zip(cells[0:18:2], cells[1:18:2], strict=False)
    is_padded = all(NO_PINS.fullmatch(second) for first, second in pairs if STRIKE.fullmatch(first))
    return not any(cells) or (is_padded and any(cells[18:19]))


def _format_nested(cells: list[str], frames: list[int]) -> str:
    """[7 3][10 0]..., which keeps each ball in its frame."""
    balls: dict[int, list[str]] = {}
    for frame, cell in zip(frames, cells, strict=True):
        balls.setdefault(frame, []).extend(cell.split())
    return re.sub(r"(\[\])+$", "", "".join(f"[{' '.join(frame)}]" for frame in balls.values()))


def _split_cells(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(
            tr("The file is not a list or table of games: {error}.", error=error)
        ) from None
    return [cell.strip() for cell in cells]
