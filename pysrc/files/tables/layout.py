"""Where a table's header and data rows are, among titles, totals and remarks."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from .cells import PLACEHOLDERS, get_median, normalize_cell
from .header import Header, find_declared_header, is_units_row, read_header
from .numbers import parse_number
from .table import ReadOptions
from .values import (
    SAMPLE_COLUMNS,
    Row,
    count_expected_names,
    count_filled,
    get_column_texts,
    get_words,
    is_value,
)

TOTAL_LABEL = r"(?:(?:grand |sub)?totals?|sum|summe|gesamt|[合总小] ?计)(?: ?\(.*\))?:?"
AVERAGE_LABEL = r"(?:average|avg|mean|平均值?):?"  # may be a category, unless below a total
SENTENCE = r"^[#*]|:| .* "


@dataclass(frozen=True)
class Layout:
    header: Header | None
    first_row: int  # the index of the first data row
    width: int


def infer_layout(rows: Sequence[Row], options: ReadOptions) -> Layout:
    """`rows` are the first ones that are not empty."""
    if options.header is not False and (declared := find_declared_header(rows)):
        return Layout(declared, declared.rows.stop, len(declared.cells))
    names, body = options.expected_names, rows[len(rows) // 2 :]
    width = Counter(map(len, reversed(body))).most_common(1)[0][0]
    usual_count = int(get_median(map(count_filled, body)))
    full_rows = [
        index
        for index, row in enumerate(rows)
        if 2 * count_filled(row) > usual_count and not _is_remark(row, width)
    ]
    value_columns = [j for j in range(min(width, SAMPLE_COLUMNS)) if _has_values(body, j)]
    indexes = range(_count_titles(rows, value_columns), len(rows))
    data_start = next(
        (n for n in indexes if _is_data(rows[n], value_columns, width, usual_count)), -1
    )

    # A title has fewer cells than a header, and a header has words where the data has values.
    candidates = [
        n for n in full_rows if n < data_start and (n == full_rows[0] or not is_units_row(rows[n]))
    ]
    name_counts = [count_expected_names(row, names) for row in rows]
    best_named = max(range(min(len(rows), 30)), key=name_counts.__getitem__)
    if len(names) > 1 and 2 * name_counts[best_named] > len(names):
        top, is_header = best_named, True
    elif candidates:
        body_words = set().union(*map(get_words, body[:20]))

        def score_header(n: int) -> tuple[int, ...]:
            return name_counts[n], count_filled(rows[n]), len({*get_words(rows[n])} - body_words), n

        top, is_header = max(candidates, key=score_header), True
    else:
        top = data_start if data_start >= 0 else next(iter(full_rows), 0)
        is_header = name_counts[top] > 0 or _is_header(rows[top], rows[top + 1 :], value_columns)
    known_rows = [n for n in range(top + 1) if _has_categories(rows[n], options.hints.categories)]
    if known_rows and not name_counts[top]:
        top, is_header = known_rows[0], False
    if not (is_header if options.header is None else options.header):
        return Layout(None, top, width)
    header = read_header(rows, top, value_columns, names)
    return Layout(header, header.rows.stop, len(header.cells))


def count_footer_rows(rows: Sequence[Row], width: int) -> int:
    """How many of these last rows of a table are totals or remarks."""
    labels = [next(filter(None, map(normalize_cell, row)), "") for row in rows]
    footer_count = 0
    for n in range(len(rows) - 1, 0, -1):
        has_total_label = re.fullmatch(TOTAL_LABEL, labels[n]) and labels[n] not in labels[:n]
        is_remark = _is_remark(rows[n], width)
        # "New York,,," may be a row that has only missing values.
        is_sentence = len(rows[n]) < width or re.search(SENTENCE, labels[n])
        if (has_total_label and _is_total(rows[n], rows[:n])) or (is_remark and is_sentence):
            footer_count = len(rows) - n
        elif not (is_remark or re.fullmatch(AVERAGE_LABEL, labels[n])):
            break
    return footer_count


def _is_total(row: Row, above: Sequence[Row]) -> bool:
    """A company may be called Total. Its row is complete, and its numbers are like the others."""
    has_numbers = False
    for index, cell in enumerate(row):
        texts, total = get_column_texts(above, index), parse_number(normalize_cell(cell))
        sizes = [abs(x) for x in map(parse_number, texts) if not math.isnan(x)]
        if 2 * len(sizes) > len(texts) and re.fullmatch(TOTAL_LABEL, normalize_cell(cell)):
            return True
        if not math.isnan(total) and sizes:
            has_numbers = True
            is_sum = math.isclose(total, sum(map(parse_number, texts)), rel_tol=1e-3) and total != 0
            if abs(total) > 2 * max(sizes) or (is_sum and len(sizes) > 1):
                return True
    return not has_numbers or count_filled(row) < get_median(map(count_filled, above))


def _has_categories(row: Row, categories: Collection[str]) -> bool:
    words = get_words(row)
    return 2 * sum(word in categories for word in words) >= len(words) > 0


def _is_remark(row: Row, width: int) -> bool:
    """Whether the row has only some words, in its first cell."""
    first = row[0].strip() if row else ""
    has_words = re.search(r"[ :：]|^#", first) and not is_value(normalize_cell(first))
    return bool(width > 1 and has_words and count_filled(row) == 1)


def _has_values(rows: Sequence[Row], index: int) -> bool:
    texts = get_column_texts(rows, index)
    return 2 * sum(map(is_value, texts)) > len(texts)


def _count_titles(rows: Sequence[Row], value_columns: Sequence[int]) -> int:
    """Titles may hold numbers, but below them is a fuller row with a word in each value column."""
    fullest = max(range(min(len(rows), 12)), key=lambda n: count_filled(rows[n]))
    texts = [text for j in value_columns for text in get_column_texts([rows[fullest]], j)]
    words = [text for text in texts if not is_value(text) and text not in PLACEHOLDERS]
    return fullest if len(words) == len(value_columns) else 0


def _is_data(row: Row, value_columns: Sequence[int], width: int, usual_count: int) -> bool:
    """Whether the row has values where the table does, and is not a short one like "Year,2024"."""
    texts = [t for j in value_columns for t in get_column_texts([row], j) if t not in PLACEHOLDERS]
    is_long = 2 * count_filled(row) > usual_count
    is_long |= len(row) == width and is_value(normalize_cell(row[0]))
    return is_long and 2 * sum(map(is_value, texts)) > len(texts)


def _is_header(row: Row, below: Sequence[Row], value_columns: Sequence[int]) -> bool:
    """Whether a row that could be data is a header: its words must not recur below it."""
    words = [
        (text, get_column_texts(below, index))
        for index, cell in enumerate(row[:SAMPLE_COLUMNS])
        if (text := normalize_cell(cell)) and not is_value(text)
    ]
    new_count = sum(text not in texts and 3 * len(set(texts)) < len(texts) for text, texts in words)
    if sum(text in texts for text, texts in words) > new_count:
        return False
    if not value_columns:
        return bool(words)
    # Names may be numbers, as in 0, 1, 2 and 2019, 2020, 2021.
    numbers = [cell.strip() for cell in row if cell.strip().isdecimal() and len(cell) < 9]
    steps = {int(b) - int(a) for a, b in pairwise(numbers)}
    if steps != {1} or len(numbers) < len(value_columns) - 1:
        return False
    is_new = all(
        row[j].strip() not in get_column_texts(below, j) for j in value_columns if j < len(row)
    )
    is_year = 1900 < int(numbers[0]) < 2100
    return new_count > 0 or (is_new and (is_year or (len(numbers) > 2 and len(below) > 9)))
