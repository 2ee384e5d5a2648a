"""A table from a Python program's objects."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ...core.errors import InputError
from ...core.i18n import tr
from ...core.steps import run_steps
from .cells import normalize_cell
from .column import CATEGORY, Column, encode_cells
from .durations import format_duration
from .limits import MAX_BYTES, check_shape
from .reader import read_bytes, read_table
from .table import ReadOptions, Table, create_unique_names
from .values import is_value


def convert_to_table(data: Any, options: ReadOptions | None = None) -> Table:
    """From a file or its path, a dict of columns, a DataFrame, or rows as dicts or as lists."""
    options = options or ReadOptions()
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike):
        with Path(data).open("rb") as file:
            return run_steps(read_table(read_bytes(file), options))
    if callable(getattr(data, "read", None)):
        return run_steps(read_table(data.read(MAX_BYTES + 1), options))
    header, columns = _split_columns(data, options.header)
    arrays = [_convert_to_array(values) for values in columns]
    shapes = {array.shape for array in arrays}
    if len(shapes) != 1 or len(shape := shapes.pop()) != 1 or not shape[0]:
        raise InputError(tr("A table needs one or more rows, all of one length."))
    check_shape(shape[0], len(columns))
    table = Table([], header or None)
    names = create_unique_names(header or [""] * len(columns))
    for name, array, values in zip(names, arrays, columns, strict=True):
        table.columns.append(column := _create_column(name, array))
        column.forced_decimal_comma = options.decimal_comma
        column.forced_date_order = options.date_order
        column.declared_kind = CATEGORY if str(getattr(values, "dtype", "")) == "category" else None
    return table


def _split_columns(data: Any, has_header: bool | None) -> tuple[list[str], list[Any]]:
    """The names, if there are any, and the cells of each column."""
    if hasattr(data, "items"):  # a value that is no sequence is a column of one row
        columns = [
            values if hasattr(values, "__len__") and not isinstance(values, str) else [values]
            for _, values in data.items()
        ]
        return [str(key) for key, _ in data.items()], columns
    if not isinstance(data, np.ndarray):
        data = list(data) if isinstance(data, Iterable) else []
        if data and isinstance(data[0], Mapping):
            keys = dict.fromkeys(key for row in data for key in row)
            return _split_columns({key: [row.get(key) for row in data] for key in keys}, True)
        data = np.array(data, object)
    if data.ndim != 2:
        return [], []
    if has_header is None:
        has_header = len(data) > 1 and _has_only_names(data[0]) and _has_value(data[1])
    return (list(map(str, data[0])), list(data[1:].T)) if has_header else ([], list(data.T))


def _has_only_names(row: Any) -> bool:
    is_text = all(isinstance(cell, str) and normalize_cell(cell) for cell in row)
    return is_text and not _has_value(row)


def _has_value(row: Any) -> bool:
    return any(is_value(normalize_cell(str(cell))) for cell in row)


def _convert_to_array(values: Any) -> np.ndarray:
    """Lists become object arrays, as a string array is as wide as its longest cell in each row."""
    array = np.asarray(values) if hasattr(values, "dtype") else np.array(values, object)
    if array.dtype == object and array.ndim == 1 and {*map(type, array)} <= {int, float}:
        return np.array(array.tolist())
    return array


def _create_column(name: str, array: np.ndarray) -> Column:
    if array.dtype.kind == "f" or (array.dtype.kind in "iu" and np.abs(array).max() < 2**53):
        return Column(name, array.astype(np.float64))
    if array.dtype.kind == "m":
        seconds = (array / np.timedelta64(1, "s")).tolist()
        notation = "h:mm:ss.00" if any(x % 1 > 0 for x in seconds) else "h:mm:ss"
        array = np.array([None if np.isnan(x) else format_duration(x, notation) for x in seconds])
    texts = ("" if value is None else str(value) for value in array)
    return Column(
        name, encoded_cells=encode_cells("" if x in ("<NA>", "NaT") else x for x in texts)
    )
