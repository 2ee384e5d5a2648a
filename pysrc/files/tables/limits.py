"""Size limits of a table."""

from ...core.errors import InputError
from ...core.i18n import tr

MAX_BYTES = 500_000_000  # of text, decompressed
MAX_WORKBOOK_BYTES = 1_000_000_000  # of a workbook's XML, decompressed
MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 2_000_000, 20_000, 60_000_000


def check_byte_count(byte_count: int, limit: int = MAX_BYTES) -> None:
    if byte_count > limit:
        message = tr(
            "The file is too large: it has at least {size:,} MB uncompressed; "
            "the limit is {limit:,} MB.",
            size=-(-byte_count // 10**6),
            limit=limit // 10**6,
        )
        raise InputError(message)


def check_shape(row_count: int, column_count: int) -> None:
    _check_size(row_count, MAX_ROWS, tr("rows"))
    _check_size(column_count, MAX_COLUMNS, tr("columns"))
    check_cell_count(row_count * column_count)


def check_cell_count(cell_count: int, limit: int | None = None) -> None:
    _check_size(cell_count, limit or MAX_CELLS, tr("cells"))


def _check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        message = tr(
            "The table is too large: it has {size:,} {unit}; the limit is {limit:,}.",
            size=size,
            unit=unit,
            limit=limit,
        )
        raise InputError(message)
