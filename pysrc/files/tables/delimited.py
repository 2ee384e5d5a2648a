"""CSV and its variants: from lines of text to records, which are lines without quoting."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from itertools import chain

from ...core.errors import InputError
from ...core.i18n import tr
from ...learn.arrays import iter_slices
from .cells import normalize_cell
from .grid import EMPTY_CELL, SEPARATOR, join_cells
from .values import SAMPLE_COLUMNS, Row, count_expected_names, is_date, is_value

WHITESPACE, NO_DELIMITER = " ", SEPARATOR  # any run of spaces and tabs; a single column
DELIMITERS = "\t", ";", ",", "|", "，", WHITESPACE, NO_DELIMITER  # the earlier wins a tie
BLANK_CHARACTERS = f' \t,;|"`，\u3000\xa0\x1e{SEPARATOR}'  # a line of only these is an empty row
MAX_CELL_LENGTH = 2**31 - 1  # in effect, the file's size is the limit


def infer_delimiter(lines: Sequence[str], names: Collection[str]) -> str:
    """The delimiter that gives rows of one width, cells that are values, and expected `names`."""
    lines = [line[:100_000] for line in lines[:30]]

    def score_delimiter(delimiter: str) -> float:
        if delimiter not in (WHITESPACE, NO_DELIMITER) and all(delimiter not in x for x in lines):
            return 0
        rows = [row for row in _create_reader(lines, delimiter) if row] or [[]]
        width, row_count = Counter(map(len, rows)).most_common(1)[0]
        split_rows = (row for row in rows if len(row) > 1 or width == 1)
        name_count = max((count_expected_names(row, names) for row in split_rows), default=0)
        name_fraction = name_count / max(len(names), 1)
        if delimiter == NO_DELIMITER:
            has_dates = all(" " in x and is_date(normalize_cell(x)) for x in lines[1:] or lines)
            return 0.1 + 3 * name_fraction + 2 * has_dates
        if width == 1:
            return 0
        texts = [
            text for row in rows for cell in row[:SAMPLE_COLUMNS] if (text := normalize_cell(cell))
        ]
        value_fraction = sum(map(is_value, texts)) / max(len(texts), 1)
        regularity = (row_count + sum(len(row) > 1 for row in rows)) / (2 * len(rows))
        # Spaces occur inside text, and commas inside numbers.
        penalty = {WHITESPACE: 0.55, ",": 0.15}.get(delimiter, 0)
        return regularity + value_fraction + 2 * name_fraction - penalty

    return max(DELIMITERS, key=score_delimiter)


def split_records(
    lines: list[str], delimiter: str
) -> Generator[float, None, tuple[list[str], str]]:
    """One record for each row, and the separator of its cells. Yields the fraction that is done."""
    if delimiter != WHITESPACE and not any('"' in line for line in lines):
        return lines, delimiter
    if delimiter not in (WHITESPACE, NO_DELIMITER) and (
        unquoted := _remove_quotes(lines, delimiter)
    ):
        return unquoted, delimiter
    is_padded = delimiter == WHITESPACE or bool(
        re.search(f'(?m)(^|{re.escape(delimiter)}) +"', "\n".join(lines))
    )
    reader, records, start = _create_reader(chain(lines, [""]), delimiter, is_padded), [], 0
    for row in reader:
        end = reader.line_num  # type: ignore[attr-defined]
        if end - start > 1 and (end > len(lines) or _spans_rows(lines[start:end], delimiter)):
            raise InputError(tr('A quote (") on line {line:,} is never closed.', line=start + 1))
        # "" is how a CSV writer marks a missing value in a table of one column.
        is_missing_value = row == [""] and delimiter == NO_DELIMITER and '"' in lines[start]
        records.append(EMPTY_CELL if is_missing_value else join_cells(row))
        start = end
        if len(records) % 2000 == 0:
            yield end / len(lines)
    return records, SEPARATOR


def _remove_quotes(lines: list[str], delimiter: str) -> list[str] | None:
    """The lines without quotes, if no quote protects anything. This is far faster than `csv`."""
    unquoted = []
    for rows in iter_slices(len(lines), 1000):
        parts = "\n".join(["", *lines[rows], ""]).split('"')
        inside, outside = "".join(parts[1::2]), '"'.join(parts[::2]).replace("\n", delimiter)
        # Each quoted text is now one quote character, which must be a whole cell.
        is_whole = (
            outside.count(f'{delimiter}"') == outside.count(f'"{delimiter}') == len(parts) // 2
        )
        if not is_whole or delimiter in inside or "\n" in inside or len(parts) % 2 == 0:
            return None
        unquoted += "".join(parts).split("\n")[1:-1]
    return unquoted


def _create_reader(lines: Iterable[str], delimiter: str, is_padded: bool = True) -> Iterator[Row]:
    if delimiter == WHITESPACE:
        lines = (line.replace("\t", " ").strip() for line in lines)
    csv.field_size_limit(MAX_CELL_LENGTH)
    return csv.reader(
        (f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=is_padded
    )


def _spans_rows(lines: list[str], delimiter: str) -> bool:
    """Whether one stray quote seems to close another, with whole rows between them."""
    counts = {line.count(delimiter) for line in lines if line}
    opens_quote = re.match(f'[^"]*{re.escape(delimiter)}"\\w|"\\w', lines[-1])
    return bool(delimiter != WHITESPACE and opens_quote and len(counts) == 1 and 0 not in counts)
