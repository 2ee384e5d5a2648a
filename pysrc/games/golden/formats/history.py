"""History files of the golden point game.

The first line is `rows columns`. Each round is then a tab-separated row: G, and two bids for each
player, with 0 for a bid that is invalid or absent.
"""

import csv
import math
import re
import unicodedata
from collections.abc import Generator, Iterator, Sequence

from ....core.errors import InputError
from ....core.i18n import tr
from ..rules import ABSENT, Round, is_invalid, score_round
from .text import NUMBER

MAX_ROUNDS = 100_000
MAX_PLAYERS = 300
MAX_LINE_LENGTH = 131_072  # csv's default limit for a cell
NUMERIC_CELL = re.compile(rf"{NUMBER.pattern}|[-+]?(nan|inf(inity)?)", re.I)


def encode_round(outcome: Round) -> list[float]:
    bids = (bid for pair in outcome.bids for bid in (ABSENT if is_invalid(pair) else pair))
    return [0 if math.isnan(number) else number for number in (outcome.golden, *bids)]


def decode_round(row: Sequence[float]) -> Round:
    """Score the bids in `row`.

    A bid beside a 0 is a single bid, or half of an invalid pair. The recorded G decides which.
    """
    pairs = list(zip(row[1::2], row[2::2], strict=True))
    candidates = [[ABSENT if is_invalid(pair) else pair for pair in pairs]]
    if any(pair.count(0) == 1 for pair in pairs):
        candidates.append([(first or math.nan, second or math.nan) for first, second in pairs])
    return min(map(score_round, candidates), key=lambda outcome: compute_g_error(outcome, row))


def compute_g_error(outcome: Round, row: Sequence[float]) -> float:
    """The distance between the G that `row` records and the G of `outcome`."""
    return abs(row[0] - (0 if math.isnan(outcome.golden) else outcome.golden))


def write_history(rounds: Sequence[Round]) -> Generator[float, None, bytes]:
    """Yields the fraction that is done. Every digit is written, so that G can be checked."""
    lines = [f"{len(rounds)}\t{1 + 2 * len(rounds[0].bids) if rounds else 0}\n"]
    for outcome in rounds:
        lines.append("\t".join(map(str, encode_round(outcome))) + "\n")
        yield (len(lines) - 1) / len(rounds)
    return "".join(lines).encode()


def read_history(text: str) -> Iterator[list[float]]:
    """Each round's row. A title and a header are skipped, and the size line is optional."""
    declared_count: int | None = None
    column_count = round_count = 0
    for line_number, line in enumerate(text.splitlines(), 1):
        try:
            cells = _split_cells(unicodedata.normalize("NFKC", line).strip(" \ufeff"))
            values = [cell for cell in cells if cell]
            if not values or line.startswith(("# ", "```")):
                continue
            is_first = declared_count is None and not round_count
            if is_first and len(values) == 2 and "".join(values).isdecimal():
                declared_count, column_count = (int(value[:12]) for value in values)
            elif round_count or _is_mostly_numeric(values):
                has_trailing_delimiter = len(cells) % 2 == 0 and not cells[-1]
                column_count = column_count or len(cells) - has_trailing_delimiter
                round_count += 1
                _check_size(round_count, column_count)
                yield _parse_row(cells, column_count)
        except InputError as error:
            raise InputError(tr("Line {n}: {problem}", n=line_number, problem=error)) from None
    if declared_count not in (None, round_count):
        raise InputError(
            tr(
                "The size line promises {expected:,} rounds, but {found:,} follow.",
                expected=declared_count,
                found=round_count,
            )
        )
    if declared_count is None and not round_count and text.strip():
        raise InputError(tr("This is not a history: no line holds G and then the players’ bids."))


def _split_cells(line: str) -> list[str]:
    """A comma separates cells only where nothing else does; otherwise it is a decimal comma."""
    delimiter = next((mark for mark in "\t;|" if mark in line), None)
    if delimiter is None and re.search(r'[\d"] +[\d"]|^[^,]*$', line):
        delimiter = " "
    if len(line) > MAX_LINE_LENGTH:
        raise InputError(tr("it has more than {limit:,} characters.", limit=MAX_LINE_LENGTH))
    cells = next(csv.reader([line], delimiter=delimiter or ",", skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _is_mostly_numeric(cells: list[str]) -> bool:
    """False for a title or a header, and true for a round, even one with a mistyped cell."""
    return sum(bool(NUMERIC_CELL.fullmatch(cell)) for cell in cells) > len(cells) / 2


def _check_size(round_count: int, column_count: int) -> None:
    if round_count > MAX_ROUNDS or column_count > 1 + 2 * MAX_PLAYERS:
        raise InputError(
            tr(
                "it is round {round:,}, with {players:,} players; "
                "the limits are {max_rounds:,} rounds and {max_players} players.",
                round=round_count,
                players=column_count // 2,
                max_rounds=MAX_ROUNDS,
                max_players=MAX_PLAYERS,
            )
        )


def _parse_row(cells: list[str], width: int) -> list[float]:
    if len(cells) < width or any(cells[width:]):
        message = tr(
            "it has {found} columns, where {width} were expected.", found=len(cells), width=width
        )
        raise InputError(message)
    if width < 3 or width % 2 == 0:
        raise InputError(
            tr("{width} columns cannot be G and then two bids for each player.", width=width)
        )
    row = []
    for cell in cells[:width]:
        if cell and not NUMERIC_CELL.fullmatch(cell):
            raise InputError(tr("{cell!r} is not a number.", cell=cell[:20]))
        value = float(cell.replace(",", ".") or 0)
        row.append(value if math.isfinite(value) else 0)
    return row
