"""Finding summary rows, such as subtotals and averages, by their labels and their arithmetic."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from ..files.tables.column import NUMBER
from ..files.tables.table import Table
from ..learn.arrays import Array
from .columns import Profile

SUM = r"(?i)\b((sub)?totals?|sum|(zwischen)?summe|gesamt|ergebnis)\b|[合总小] ?计|汇总"
STATISTIC = r"\b(average|avg|mean|mittelwert|median|m(in|ax)(imum)?|sd|std|stdev|deviation|count)\b"
LABEL = re.compile(f"{SUM}|{STATISTIC}|平均|最[大小高低]|标准差")
MAX_LABEL_COUNT = 300  # more labels than this are data
MIN_ROW_COUNT = 5  # other rows, or a match may be chance


@np.errstate(all="ignore")  # infinity is refused later, with its row
def find_summary_rows(table: Table, profiles: Mapping[str, Profile]) -> list[int]:
    """They have a label that says so, or else are the last row."""
    columns = [c.numbers for c in table.columns[:50] if profiles[c.name].kind == NUMBER]
    labels, last = _find_labels(table), len(table) - 1
    is_ordinary = np.ones(len(table), bool)
    is_ordinary[[*labels] or [last]] = False
    if is_ordinary.sum() < MIN_ROW_COUNT:
        return []
    totals = [_compute_sum(x[is_ordinary]) for x in columns]
    if not labels:
        return [last] * _has_matches(columns, last, totals, 1e-4)
    statistics = [_compute_statistics(x[is_ordinary]) for x in columns]
    label_counts = Counter(labels.values())
    end, rows = is_ordinary.nonzero()[0][-1], []
    for above, row in pairwise([-1, *sorted(labels)]):
        sums = [
            total + _compute_sum(x[above + 1 : row])
            for x, total in zip(columns, totals, strict=True)
        ]
        is_footer = row > end and label_counts[labels[row]] == 1  # "Average" may also be a grade
        is_sum = re.search(SUM, labels[row]) and _has_matches(columns, row, sums, 1e-3)
        if is_sum or (is_footer and _has_matches(columns, row, statistics, 5e-3)):
            rows.append(row)
    return rows


def _find_labels(table: Table) -> dict[int, str]:
    """The rows that have a word such as "total" in one of the first columns."""
    labels: dict[int, str] = {}
    for column in table.columns[:3]:
        texts = column.texts if column.plain_values is None else []
        indexes = [n for n, text in enumerate(texts) if LABEL.search(text)]
        if indexes and len(rows := np.isin(column.codes, indexes).nonzero()[0]) <= MAX_LABEL_COUNT:
            labels |= zip(rows.tolist(), column.get_cells(rows), strict=True)
    return labels


def _compute_sum(x: Array) -> list[float]:
    """[sum], or [] if it does not exceed its largest term, which an ordinary row could match."""
    return [total] if abs(total := np.nansum(x)) > np.nanmax(np.abs(x), initial=0) else []


def _compute_statistics(x: Array) -> list[float]:
    """What else a spreadsheet may have below a column."""
    if len(x := x[~np.isnan(x)]) < 2:
        return []
    return [x.mean(), np.median(x), x.min(), x.max(), x.std(), x.std(ddof=1), len(x)]


def _has_matches(
    columns: list[Array], row: int, statistics: list[list[float]], tolerance: float
) -> bool:
    """Whether most of the row's numbers are among their values column's statistics."""
    matches = [
        bool(np.isclose(x[row], values, rtol=tolerance).any())
        for x, values in zip(columns, statistics, strict=True)
        if not np.isnan(x[row])
    ]
    return 2 * sum(matches) > len(matches)
