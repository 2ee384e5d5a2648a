"""From records to a table. Every format but LIBSVM's ends here."""

from collections.abc import Generator, Sequence
from functools import partial

from ...core.errors import InputError
from ...core.i18n import tr
from .cells import format_list, normalize_cell, sample_evenly
from .column import CATEGORY, SAMPLE_SIZE, Column, EncodedCells
from .delimited import BLANK_CHARACTERS
from .grid import Grid, split_line
from .header import Header
from .layout import count_footer_rows, infer_layout
from .limits import check_shape
from .numbers import has_ambiguous_mark, infer_decimal_comma
from .table import ReadOptions, Table, create_unique_names
from .values import SAMPLE_ROWS

SAMPLE_CELLS = 8000  # the most cells of a table from which its decimal mark is inferred


def read_records(
    records: list[str], separator: str, delimiter: str | None, options: ReadOptions
) -> Generator[float, None, Table]:
    """`delimiter` is the file's own, or None if its numbers were typed. Yields progress."""
    lines = [line for line in records if line.strip(BLANK_CHARACTERS)]
    if not lines:
        raise InputError(tr("The file is empty."))
    check_shape(0, lines[len(lines) // 2].count(separator) + 1)
    layout = infer_layout([split_line(line, separator) for line in lines[:SAMPLE_ROWS]], options)
    body, header = lines[layout.first_row :], layout.header
    if header and len(header.cells) > 1:  # a report may repeat its header on each page
        header_lines = lines[header.rows.start : header.rows.stop]
        if header_lines[0] in body:
            body = [line for line in body if line not in header_lines]
    if not body:
        raise InputError(tr("The file has a header, but no rows."))
    last_rows = [split_line(line, separator) for line in body[-SAMPLE_ROWS:]]
    footer_count = count_footer_rows(last_rows, layout.width)
    del body[len(body) - footer_count :]
    empty_count = _count_empty_rows(records, body)

    table = yield from create_table(Grid(body, separator, layout.width), header, delimiter, options)
    notes = []
    if skipped_count := layout.first_row - bool(header):
        notes.append(tr("Lines skipped above the data: {count:,}.", count=skipped_count))
    if not header:
        notes.append(tr("No header was found, so the columns are numbered from 1."))
    if footer_count:
        notes.append(tr("Totals or remarks skipped at the end: {count:,}.", count=footer_count))
    if empty_count:
        notes.append(tr("Empty rows skipped among the others: {count:,}.", count=empty_count))
    table.notes[:0] = notes
    return table


def create_table(
    grid: Grid, header: Header | None, delimiter: str | None, options: ReadOptions
) -> Generator[float, None, Table]:
    """Yields the fraction that is done."""
    check_shape(len(grid.lines), grid.width)
    sample_count = min(max(SAMPLE_CELLS // grid.width, 10), SAMPLE_SIZE)
    sample_rows = grid.split_rows(sample_evenly(grid.lines, sample_count))
    samples = list(zip(*sample_rows, strict=True))
    decimal_comma, is_mark_known = _infer_decimal_mark(samples, delimiter, options)
    described = header or Header([""] * grid.width, range(0))
    text_columns = [index for index, kind in described.kinds.items() if kind == CATEGORY]
    # In a comma-separated file, only a quoted cell can have a decimal comma.
    is_swapped = decimal_comma and (delimiter != "," or options.decimal_comma is True)
    if is_swapped and grid.separator == ",":
        text_columns, is_swapped = list(range(grid.width)), False
    parsed = yield from grid.parse_columns(sample_rows, text_columns, is_swapped)

    table = Table([], header.cells if header else None, grid=grid)
    for index, name in enumerate(create_unique_names(described.cells)):
        cells = parsed[index]
        column = Column(
            name,
            plain_values=None if isinstance(cells, EncodedCells) else cells,
            encoded_cells=cells if isinstance(cells, EncodedCells) else None,
            sample_cells=samples[index],
            decimal_comma=decimal_comma and (is_swapped or isinstance(cells, EncodedCells)),
            is_mark_known=is_mark_known
            or (delimiter == "," and not isinstance(cells, EncodedCells)),
            forced_decimal_comma=options.decimal_comma,
            forced_date_order=options.date_order,
            declared_kind=described.kinds.get(index),
            declared_role=described.roles.get(index),
            aliases=[row[index] for row in described.aliases if index < len(row) and row[index]],
        )
        column.load_cells = partial(table.load_cells, [column])
        table.columns.append(column)
    while len(table.columns) > 1 and not described.cells[len(table.columns) - 1].strip():
        if not table.columns[-1].is_missing.all():
            break
        table.columns.pop()  # each line ends in a delimiter

    if is_swapped:
        table.notes.append(tr("The comma is read as the decimal mark: 1,5 is 1.5."))
    if grid.short_rows:
        rows = format_list([row + 1 for row in grid.short_rows[:7]])
        table.notes.append(tr("Rows that end early, and miss the rest: {rows}.", rows=rows))
    if grid.extra_cells:
        rows = format_list([row + 1 for row in list(grid.extra_cells)[:7]])
        table.notes.append(tr("Rows with more cells than columns: {rows}.", rows=rows))
    return table


def _infer_decimal_mark(
    samples: Sequence[Sequence[str]], delimiter: str | None, options: ReadOptions
) -> tuple[bool, bool]:
    """Whether the file's decimal mark is a comma, and whether that is more than a default."""
    if options.decimal_comma is not None or delimiter is None:
        return bool(options.decimal_comma), True
    columns = [list(map(normalize_cell, dict.fromkeys(cells))) for cells in samples]
    if delimiter == "," and not any("," in text for texts in columns for text in texts):
        return False, True
    verdicts = list(map(infer_decimal_comma, columns))
    if verdicts.count(True) != verdicts.count(False):
        return verdicts.count(True) > verdicts.count(False), True
    ambiguous = [[text for text in texts if has_ambiguous_mark(text)] for texts in columns]
    if delimiter == "," or not any(ambiguous):
        return False, False
    if delimiter == ";" and any("," in text for texts in ambiguous for text in texts):
        return True, False
    if options.hints.decimal_comma is not None:
        return options.hints.decimal_comma, False
    # In 980, 1.200 and 15.000 the points group digits: decimals would not all be three or none.
    return any(
        "." in "".join(marked) and any(text.isdecimal() and len(text) == 3 for text in texts)
        for marked, texts in zip(ambiguous, columns, strict=True)
    ), False


def _count_empty_rows(records: list[str], body: list[str]) -> int:
    """Skipping them shifts later rows, which matters if predictions are pasted beside them."""
    span = records[records.index(body[0]) : len(records) - records[::-1].index(body[-1])]
    return 0 if len(span) == len(body) else sum(not line.strip(BLANK_CHARACTERS) for line in span)
