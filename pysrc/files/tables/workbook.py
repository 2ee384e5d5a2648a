"""Workbooks: .xlsx, .xls, .xlsb and .ods. A sheet becomes records, like those of a CSV file."""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import islice
from typing import Any

import python_calamine as calamine

from ...core.errors import InputError
from ...core.i18n import tr
from ...core.steps import scale_progress
from .cells import format_list, normalize_name
from .durations import format_duration
from .grid import SEPARATOR, join_cells, unescape_text
from .limits import check_cell_count, check_shape
from .numbers import format_number, has_ambiguous_mark
from .records import read_records
from .table import ReadOptions, Table
from .text_table import read_lines
from .values import SAMPLE_ROWS, count_expected_names, count_filled
from .workbook_xml import Cell, CellRange, WorkbookXml

FORMATTERS: dict[type, Callable[[Any], str]] = {
    float: lambda value: format_number(float(f"{value:.15g}")),  # the digits that Excel shows
    bool: lambda value: str(value).upper(),
    timedelta: lambda value: format_duration(
        value.total_seconds(), "h:mm:ss.00" if value.microseconds else "h:mm:ss"
    ),
    calamine.CellError: lambda error: error.value,
}


def read_workbook(data: bytes, options: ReadOptions) -> Generator[float, None, Table]:
    """Yields the fraction that is done."""
    xml = WorkbookXml(data)
    with _catch_calamine_errors():
        workbook = calamine.load_workbook(io.BytesIO(data))
        names, candidates = _list_sheet_names(workbook)
        if options.sheet is not None:
            candidates = [_find_sheet_name(names, str(options.sheet))]
        yield 0
        sheets = (
            workbook.get_sheet_by_name(x, load_merged_cells=not xml.is_ods) for x in candidates
        )
        sheet = max(sheets, key=lambda sheet: _score_sheet(sheet, options))
    check_shape(sheet.height, sheet.width)
    merged = xml.read_ods_merged_ranges(sheet.name) if xml.is_ods else sheet.merged_cell_ranges
    number_formats = xml.read_number_formats(sheet.name)
    records = yield from scale_progress(_format_records(sheet, merged, number_formats), 0, 0.7)

    first_record = next(filter(None, records), "")
    if re.search("[,;]", first_record) and not any(SEPARATOR in record for record in records):
        steps = read_lines([unescape_text(x).replace("\n", " ") for x in records], options)  # CSV
    else:
        steps = read_records(
            records, SEPARATOR, "\t" if _has_text_numbers(sheet) else None, options
        )
    table = yield from scale_progress(steps, 0.7, 1)
    _mark_unsaved_formulas(xml.find_unsaved_formulas(sheet.name), records, sheet, table)
    for column in table.columns if xml.has_empty_xls_formulas else ():
        column.has_unsaved_formulas = bool(column.is_missing.all())
    table.sheet_names = sorted(names, key=lambda name: name != sheet.name)
    if len(names) > 1:
        note = tr("Of {count} sheets, “{name}” was read.", count=len(names), name=sheet.name)
        table.notes.insert(0, note)
    return table


def read_first_sheet(data: bytes, max_cells: int) -> list[list[str]]:
    """The rows of the first visible sheet that has cells, as text. No layout is inferred."""
    with _catch_calamine_errors():
        workbook = calamine.load_workbook(io.BytesIO(data))
        for name in _list_sheet_names(workbook)[1]:
            if (sheet := workbook.get_sheet_by_name(name, load_merged_cells=False)).height:
                check_cell_count(sheet.height * sheet.width, max_cells)
                return list(_format_rows(sheet))
    raise InputError(tr("The workbook has no filled cells."))


@contextmanager
def _catch_calamine_errors() -> Iterator[None]:
    try:
        yield
    except calamine.PasswordError:
        raise InputError(tr("The workbook has a password. Save a copy without one.")) from None
    except calamine.CalamineError as error:
        if match := re.search(r"(\d+) cells requested", str(error)):
            check_cell_count(int(match[1]))
        raise


def _list_sheet_names(workbook: calamine.CalamineWorkbook) -> tuple[list[str], list[str]]:
    """All the worksheets, and the visible ones. If none is visible, all count as visible."""
    sheets = [s for s in workbook.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    return names, [
        s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible
    ] or names


def _mark_unsaved_formulas(
    cells: list[Cell], records: list[str], sheet: calamine.CalamineSheet, table: Table
) -> None:
    """Those of the data rows. A formula without a value in a title or a total does no harm."""
    lines = set(table.grid.lines) if cells and table.grid else set()
    first_row, first_column = sheet.start or (0, 0)
    for row, index in cells:
        is_data = 0 <= row - first_row < len(records) and records[row - first_row] in lines
        if is_data and 0 <= index - first_column < len(table.columns):
            table.columns[index - first_column].has_unsaved_formulas = True


def _find_sheet_name(names: list[str], reference: str) -> str:
    """By its name, or by its number from 1."""
    lookup = {str(number): name for number, name in enumerate(names, 1)}
    lookup |= {normalize_name(name): name for name in names}
    if name := lookup.get(normalize_name(reference)):
        return name
    message = tr(
        "There is no sheet “{name}”. The sheets are: {names}",
        name=reference,
        names=format_list(names, 30),
    )
    raise InputError(message)


def _score_sheet(sheet: calamine.CalamineSheet, options: ReadOptions) -> tuple[int, float]:
    """The count of expected names, and an estimate of the count of filled cells."""
    rows = list(islice(_format_rows(sheet), 2000))
    top_cells = [cell for row in rows[:50] for cell in row]
    filled_count = sum(map(count_filled, rows)) * sheet.height / max(len(rows), 1)
    return count_expected_names(top_cells, options.expected_names), filled_count


def _has_text_numbers(sheet: calamine.CalamineSheet) -> bool:
    """Whether text cells such as 1.200 need a decimal mark inferred, which typed numbers do not."""
    rows = sheet.to_python(nrows=SAMPLE_ROWS)
    return any(isinstance(cell, str) and has_ambiguous_mark(cell) for row in rows for cell in row)


def _format_rows(sheet: calamine.CalamineSheet) -> Iterator[list[str]]:
    """The text of the cells from `sheet.start` to `sheet.end`."""
    if sheet.start is not None:
        rows: Iterator[Any] = sheet.iter_rows(preserve_errors=True)  # from the sheet's row 1
        for row in islice(rows, sheet.start[0], None):
            yield [FORMATTERS.get(type(cell), str)(cell) for cell in row]


def _apply_number_format(text: str, number_format: str) -> str:
    """As 007, 250.10 or 20% is shown, unless that would round the value or `text` is no number."""
    integer, _, decimals = number_format.rstrip("%").partition(".")
    scale, suffix = (100, "%") if number_format.endswith("%") else (1, "")
    if not re.fullmatch(r"-?[\d.]+", text):
        return text
    value = float(f"{float(text) * scale:.15g}")
    width = len(integer) + len(decimals) + bool(decimals) + (value < 0)
    shown = f"{value:0{width}.{len(decimals)}f}"
    return (shown if float(shown) == value else format_number(value)) + suffix


def _format_records(
    sheet: calamine.CalamineSheet,
    merged_ranges: list[CellRange],
    number_formats: dict[int, list[tuple[int, str]]],
) -> Generator[float, None, list[str]]:
    """A merged cell counts for each of its rows. Yields the fraction that is done."""
    first_row, first_column = sheet.start or (0, 0)
    ranges_by_row = defaultdict(list)
    for (top, left), (bottom, _) in merged_ranges:
        if 0 <= left - first_column < sheet.width:
            ranges_by_row[top].append((left - first_column, bottom))
    records: list[str] = []
    open_ranges: dict[int, tuple[str, int]] = {}  # by column: the text and the last row
    for index, row in enumerate(_format_rows(sheet), first_row):
        for column, number_format in number_formats.get(index, ()):
            if 0 <= (column := column - first_column) < len(row):
                row[column] = _apply_number_format(row[column], number_format)
        if open_ranges and any(row):
            for column, (text, bottom) in open_ranges.items():
                row[column] = row[column] or text * (index <= bottom)
        open_ranges |= {j: (row[j], bottom) for j, bottom in ranges_by_row.get(index, ())}
        records.append(join_cells(row))
        if index % 200 == 0:
            yield len(records) / sheet.height
    return records
