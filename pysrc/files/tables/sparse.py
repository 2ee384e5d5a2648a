"""LIBSVM's data format: a label, then `index:value` pairs that leave zeros out."""

import re
from collections.abc import Generator, Sequence
from contextlib import suppress

import numpy as np

from ...core.errors import InputError
from ...core.i18n import tr
from ...learn.arrays import Array, iter_slices
from .column import NUMBER, Column, encode_cells
from .limits import check_shape
from .table import Table

SPARSE_ROW = re.compile(
    r"\s*(?:([^\s:,;]+)(?:\s+|$))?(?:qid:\S+\s+)?((?:\d{1,9}:[^\s:,;]+(?:\s+|$))*)"
)


def is_sparse(lines: Sequence[str]) -> bool:
    """Whether most of the first lines have the format, and are not a column of times like 12:30."""
    sample = _strip_comments(lines[:30])
    matches = [match for line in sample if (match := SPARSE_ROW.fullmatch(line))]
    pairs = [pair for match in matches for pair in match[2].split()[:3]]
    has_only_times = all(re.fullmatch(r"\d{1,3}:[0-5]\d(\.\d+)?", pair) for pair in pairs)
    return 2 * len(matches) > len(sample) and not (has_only_times and len(pairs) <= len(sample))


def read_sparse(lines: Sequence[str]) -> Generator[float, None, Table]:
    """Yields the fraction that is done."""
    lines, labels, pair_counts, blocks = _strip_comments(lines), [], [], []
    for rows in iter_slices(len(lines), max(300_000 // len(lines[0]), 1)):
        block = []
        for number, line in enumerate(lines[rows], rows.start + 1):
            label, numbers = _parse_sparse_row(number, line)
            labels.append(label)
            pair_counts.append(len(numbers) // 2)
            block.append(numbers)
        blocks.append(np.concatenate(block))
        check_shape(len(lines), int(blocks[-1][::2].max(initial=0)))
        yield rows.start / len(lines)
    indexes, values = np.concatenate(blocks).reshape(-1, 2).T
    dense = np.zeros((int(indexes.max()) + 1, len(lines)))
    dense[indexes.astype(np.intp), np.arange(len(lines)).repeat(pair_counts)] = values
    first_index = 0 if indexes.min() == 0 else 1  # some programs count from 0
    columns = [Column("label", encoded_cells=encode_cells(labels))]
    columns += [
        Column(format_feature_name(j), dense[j], declared_kind=NUMBER)
        for j in range(first_index, len(dense))
    ]
    note = tr("This is LIBSVM’s sparse format: the label comes first, and absent values are 0.")
    return Table(columns, [column.name for column in columns], is_sparse=True, notes=[note])


def format_feature_name(index: int) -> str:
    return f"feature {index}"


def _strip_comments(lines: Sequence[str]) -> list[str]:
    return [text for line in lines if (text := line.partition("#")[0].strip())]


def _parse_sparse_row(number: int, line: str) -> tuple[str, Array]:
    """The label, and the indexes and values in alternation."""
    with suppress(ValueError):
        if match := SPARSE_ROW.fullmatch(line):
            return match[1] or "", np.array(match[2].replace(":", " ").split(), np.float64)
    raise InputError(tr("Row {row:,} is not in LIBSVM’s format, like +1 1:0.5 3:2.", row=number))
