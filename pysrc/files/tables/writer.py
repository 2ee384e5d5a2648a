"""A table's cells as written, with a column of predictions, as a CSV file or a workbook."""

import csv
import io
import math
import re
from collections.abc import Generator, Iterator, Sequence
from datetime import datetime
from typing import Any

from ...core.errors import InputError
from ...core.i18n import tr
from ...learn.arrays import iter_slices
from .cells import normalize_cell
from .durations import SECONDS_PER_DAY, parse_duration
from .numbers import parse_number
from .table import Table, create_unique_names

BLOCK_CELLS = 30_000  # cells that are written between two yields
FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]")
SHEET_ROWS, SHEET_COLUMNS, CELL_LENGTH = 1_048_576, 16_384, 32_767  # Excel's limits
# A workbook has these as typed cells, with a format that shows them as they were written.
PLAIN_DECIMAL = re.compile(r"(?!-0\.?0*$)-?(?=[\d.]{1,15}$)(?:0|[1-9]\d*)(?:\.(\d+))?")
ISO_DATE_CELL = re.compile(r"(?:19(?!00)|[2-9]\d)\d\d-\d\d-\d\d( \d\d:\d\d:\d\d)?")
DURATION_CELL = re.compile(r"(0\d|0|[1-9]\d{0,5}):[0-5]\d:[0-5]\d")


def write_csv(table: Table, name: str, answers: Sequence[str]) -> Generator[float, None, bytes]:
    """UTF-8 with a BOM, which Excel needs. Yields the fraction that is done."""
    output = io.BytesIO()
    text = io.TextIOWrapper(output, "utf-8-sig", "replace", newline="")
    writer = csv.writer(text)
    numeric = {j for j, column in enumerate(table.columns) if column.plain_values is not None}
    for fraction, rows in _generate_blocks(table, name, answers):
        text_columns = [j for j in range(len(rows[0])) if j not in numeric or not fraction]
        for row in rows:
            for index in text_columns:
                row[index] = _escape_formula(row[index])
        writer.writerows(rows)
        yield fraction
    text.flush()
    return output.getvalue()


def write_workbook(
    table: Table, name: str, answers: Sequence[str]
) -> Generator[float, None, bytes]:
    """An .xlsx file. Yields the fraction that is done."""
    import xlsxwriter  # type: ignore[import-untyped,unused-ignore]

    output, row_index = io.BytesIO(), 0
    _check_sheet_limit(len(table) + 1, SHEET_ROWS, tr("rows"))
    _check_sheet_limit(len(table.columns) + 1, SHEET_COLUMNS, tr("columns"))
    text_columns = {
        j for j, c in enumerate(table.columns) if c.encoded_cells and _has_codes(c.texts)
    }
    with xlsxwriter.Workbook(output, {"constant_memory": True}) as workbook:
        sheet, formats = workbook.add_worksheet(), {"": None}
        for fraction, rows in _generate_blocks(table, name, answers):
            if not row_index:
                text_columns |= {len(rows[0]) - 1} if _has_codes(set(answers)) else set()
                sheet.set_column(0, len(rows[0]) - 1, 19)  # a date that is too wide shows as ###
            for row in rows:
                for index, cell in enumerate(row):
                    is_text = not row_index or index in text_columns
                    value, number_format = (None, "") if is_text else _convert_cell(cell)
                    if number_format not in formats:
                        formats[number_format] = workbook.add_format({"num_format": number_format})
                    if value is not None:
                        sheet.write(row_index, index, value, formats[number_format])
                    elif cell:
                        _check_sheet_limit(len(cell), CELL_LENGTH, tr("characters in a cell"))
                        sheet.write_string(row_index, index, cell)
                row_index += 1
            yield fraction
    return output.getvalue()


def _generate_blocks(
    table: Table, name: str, answers: Sequence[str]
) -> Iterator[tuple[float, list[list[str]]]]:
    """The fraction that is done, and rows. The first block is the header, at fraction 0."""
    extra_count = max(map(len, table.extra_cells.values()), default=0)
    header = (table.header or table.names)[: len(table.columns)] + [""] * extra_count
    yield 0, [[*header, create_unique_names([*header, name])[-1]]]
    for rows in iter_slices(len(table), max(BLOCK_CELLS // len(header), 1)):
        block = table.get_rows(rows)
        for index, row in enumerate(block, rows.start):
            row += table.extra_cells.get(index, ())
            row += [*[""] * (len(header) - len(row)), answers[index]]
        yield min(rows.stop / len(table), 1), block


def _escape_formula(cell: str) -> str:
    """A spreadsheet would run a cell such as =A1. After an apostrophe it stays text."""
    if not FORMULA_START.match(cell) or not cell.strip("-+ "):
        return cell
    return f"'{cell}" if math.isnan(parse_number(normalize_cell(cell))) else cell


def _has_codes(texts: Any) -> bool:
    """Whether distinct cells such as 3.1 and 3.10 would become one number."""
    numbers = [float(text) for text in texts if PLAIN_DECIMAL.fullmatch(text)]
    return len(set(numbers)) < len(numbers) <= 500


def _convert_cell(cell: str) -> tuple[Any, str]:
    """The typed value and its number format. The value is None if the cell stays text."""
    if match := PLAIN_DECIMAL.fullmatch(cell := cell.strip()):
        is_general = len(cell) < 12 and not (match[1] or "").endswith("0")
        return float(cell), "" if is_general else f"0.{'0' * len(match[1] or '')}".rstrip(".")
    if cell.endswith("%") and (match := PLAIN_DECIMAL.fullmatch(cell[:-1])):
        return float(cell[:-1]) / 100, f"0.{'0' * len(match[1] or '')}".rstrip(".") + "%"
    if match := ISO_DATE_CELL.fullmatch(cell):
        try:
            return datetime.fromisoformat(cell), "yyyy-mm-dd" + " hh:mm:ss" * bool(match[1])
        except ValueError:
            return None, ""
    if match := DURATION_CELL.fullmatch(cell):
        return parse_duration(cell) / SECONDS_PER_DAY, f"[{'h' * min(len(match[1]), 2)}]:mm:ss"
    return {"TRUE": True, "FALSE": False}.get(cell), ""


def _check_sheet_limit(size: int, limit: int, unit: str) -> None:
    if size > limit:
        message = tr(
            "A workbook cannot hold {size:,} {unit}; its limit is {limit:,}. Write a CSV file.",
            size=size,
            unit=unit,
            limit=limit,
        )
        raise InputError(message)
