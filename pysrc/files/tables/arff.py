"""Weka's ARFF format: declarations of the columns, then dense or sparse rows."""

import re
from collections.abc import Generator, Sequence

from ...core.errors import InputError
from ...core.i18n import tr
from .column import CATEGORY, DATE, NUMBER
from .grid import SEPARATOR, Grid, join_cells
from .header import Header
from .limits import check_shape
from .records import create_table
from .table import ReadOptions, Table

ARFF_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
ARFF_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({ARFF_QUOTED}|[^\s{{]+)\s*(.*)")
ARFF_CELL = re.compile(rf"\s*+((?:\d+\s+)?(?:{ARFF_QUOTED})|[^,\t]*+) *(?:[,\t]|$)")
ARFF_KINDS = {"numeric": NUMBER, "real": NUMBER, "integer": NUMBER, "date": DATE, "{": CATEGORY}


def is_arff(lines: Sequence[str]) -> bool:
    statements = (text for line in lines if (text := line.strip()) and text[0] != "%")
    return bool(re.match(r"(?i)@(relation|attribute)\s", next(statements, "")))


def read_arff(lines: Sequence[str], options: ReadOptions) -> Generator[float, None, Table]:
    """Yields the fraction that is done."""
    statements = iter([text for line in lines if (text := line.strip()) and text[0] != "%"])
    header, defaults = Header([], range(0)), []
    for statement in statements:
        if statement.lower().startswith("@data"):
            break
        if match := ARFF_ATTRIBUTE.fullmatch(statement):
            type_name = re.split(r"\s|(?<={)", match[2].lower())[0]
            header.kinds[len(header.cells)] = ARFF_KINDS.get(type_name)
            header.cells.append(_unquote_cell(match[1]))
            # A sparse row leaves out 0, which for a nominal column is its first value.
            values = _split_arff_cells(match[2].strip("{}")) if type_name == "{" else []
            defaults.append(_unquote_cell(values[0]) if values else "0")
    rows = list(statements)
    if not (header.cells and rows):
        raise InputError(tr("The ARFF file needs @attribute lines, then @data and its rows."))
    check_shape(len(rows), len(defaults))
    records = []
    for number, row in enumerate(rows, 1):
        records.append(join_cells(_parse_arff_row(row, number, defaults)) or "?")
        if number % 1000 == 0:
            yield 0
    return (yield from create_table(Grid(records, SEPARATOR, len(defaults)), header, None, options))


def _parse_arff_row(row: str, number: int, defaults: list[str]) -> list[str]:
    row = re.sub(r",\s*{[\d.]+}$", "", row)  # the row's weight
    if not row.startswith("{"):
        return list(map(_unquote_cell, _split_arff_cells(row, allow_spaces=True)))
    cells = defaults.copy()
    try:
        for pair in filter(None, _split_arff_cells(row.strip("{}"))):
            index, value = pair.split(maxsplit=1)
            cells[int(index)] = _unquote_cell(value)
    except (ValueError, IndexError) as _:
        message = tr("Row {row:,} is not a sparse ARFF row, like {{0 1.5, 3 red}}.", row=number)
        raise InputError(message) from None
    return cells


def _split_arff_cells(text: str, allow_spaces: bool = False) -> list[str]:
    if allow_spaces and not re.search(r"[,\t]", re.sub(ARFF_QUOTED, "", text)):
        return re.findall(rf"{ARFF_QUOTED}|\S+", text)
    return [cell.strip() for cell in ARFF_CELL.findall(text)[:-1]]


def _unquote_cell(text: str) -> str:
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    return re.sub(r"\\(['\"\\%])", r"\1", text[1:-1]) if is_quoted else text
