"""A table from text in any supported format."""

import re
from collections.abc import Generator
from itertools import islice

from ...core.errors import InputError
from ...core.i18n import tr
from ...core.steps import scale_progress
from .arff import is_arff, read_arff
from .delimited import BLANK_CHARACTERS, infer_delimiter, split_records
from .limits import MAX_ROWS, check_shape
from .records import read_records
from .sparse import is_sparse, read_sparse
from .table import ReadOptions, Table
from .values import SAMPLE_ROWS

HEADER_RULE = re.compile(r"[|:+ ]*[-=]{3}[-=|:+ ]*")  # as in Markdown


def split_lines(text: str) -> list[str]:
    if "\0" in text:
        raise InputError(tr("The file is not text. Save it as plain text or CSV."))
    if re.match(r'\s*(\{["\n]|\[[{\n]|<[?!]|<(svg|html|table)\b)', text):
        raise InputError(tr("This is JSON or markup, not a table. Save it as CSV."))
    newline = "\n" if "\n" in text or "\r" not in text else "\r"
    if (line_count := text.count(newline)) > 3 * MAX_ROWS:  # some lines are not rows
        check_shape(line_count, 1)
    lines = text.removeprefix("\ufeff").rstrip("\x1a").split(newline)
    if "\r" in text:
        lines = [line.rstrip("\r").replace("\r", " ") for line in lines]
    return lines


def read_lines(lines: list[str], options: ReadOptions) -> Generator[float, None, Table]:
    """The content determines the format. Yields the fraction that is done."""
    if is_arff(lines):
        return (yield from read_arff(lines, options))
    if not options.delimiter and is_sparse(lines):
        return (yield from read_sparse(lines))
    lines[:5] = ["" if HEADER_RULE.fullmatch(line) else line for line in lines[:5]]
    sample = list(islice((line for line in lines if line.strip(BLANK_CHARACTERS)), SAMPLE_ROWS))
    if not sample:
        raise InputError(tr("The file is empty."))
    delimiter = options.delimiter or infer_delimiter(sample, options.expected_names)
    records, separator = yield from scale_progress(split_records(lines, delimiter), 0, 0.3)
    return (yield from scale_progress(read_records(records, separator, delimiter, options), 0.3, 1))
