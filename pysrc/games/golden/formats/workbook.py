"""A form's responses as a workbook, which is what Microsoft Forms and 问卷星 export."""

import csv
import io

from ....core.errors import check_limit
from ....core.i18n import tr

SIGNATURES = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # .xlsx and .ods; .xls
MAX_WORKBOOK_BYTES = 2_000_000
MAX_CELLS = 100_000


def is_workbook(data: bytes) -> bool:
    return data.startswith(SIGNATURES)


def convert_workbook(data: bytes) -> str:
    """The first visible sheet that has any cells, as tab-separated text."""
    message = tr("The workbook has {count:,} bytes, and the limit is {limit:,}.")
    check_limit(len(data), MAX_WORKBOOK_BYTES, message)
    # Imported here, so that a page fetches python-calamine on first use.
    from ....files.tables.reader import catch_archive_errors
    from ....files.tables.workbook import read_first_sheet

    message = tr("The file is not a workbook that can be read. Paste its cells instead.")
    with catch_archive_errors(message):
        rows = read_first_sheet(data, MAX_CELLS)
    csv.writer(text := io.StringIO(), delimiter="\t").writerows(rows)
    return text.getvalue()
