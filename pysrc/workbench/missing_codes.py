"""Numbers such as -999 that stand for a missing value."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from ..files.tables.cells import normalize_cell
from ..files.tables.column import Column
from ..learn.arrays import Array
from .columns import count_distinct

NINES = re.compile(r"-?9+[789](\.9+)?|-9")
ROUND_CODE = re.compile(r"-1|-[1-9]0{2,}|-?([78])\1{2,}|-(77|88)|-?3276[78]|65535|-?214748364[78]")


def infer_missing_codes(x: Array) -> list[float]:
    """The least or greatest values of x, if they are repeated, round and far from all others."""
    x, codes = x[np.isfinite(x)], list[float]()
    while len(x) and len(codes) < 3:
        if not (found := [v for v in (float(x.min()), float(x.max())) if _is_missing_code(v, x)]):
            break
        codes.append(found[0])
        x = x[x != found[0]]
    return codes


def select_foreign_codes(x: Array, codes: Collection[float]) -> list[float]:
    """Those of other columns' `codes` that cannot be among the values of x."""
    if not codes or not len(x := x[np.isfinite(x) & ~np.isin(x, list(codes))]):
        return []
    low, high = x.min(), x.max()
    return [
        v for v in codes if (v < 0 <= low and v < -1) or not 2 * low - high <= v <= 2 * high - low
    ]


def is_explained(code: float, y: Array, columns: Sequence[Column], rows: Array) -> bool:
    """Whether other columns account for the target `code`, which is then a real amount."""
    rows = rows[np.isfinite(y[rows])]
    is_coded = y[rows] == code
    for column in (column for column in columns if column.plain_values is None):
        codes = column.codes[rows]
        if normalize_cell(column.get_cells(rows[is_coded][:1])[0]) and np.array_equal(
            codes == codes[is_coded][0], is_coded
        ):
            return not np.isin(column.numbers[rows], code).any()  # they are one category's rows
    plain = (column.plain_values[rows] for column in columns if column.plain_values is not None)
    X = np.column_stack([np.ones(len(rows)), *plain])
    is_usable = (np.abs(X) < 1e100).all(axis=1) & np.not_equal(X, code).all(axis=1)
    known, coded = is_usable & ~is_coded, is_usable & is_coded
    if known.sum() <= X.shape[1] or not coded.any():
        return False
    predicted = X[coded] @ np.linalg.lstsq(X[known], y[rows][known])[0]
    return bool(np.abs(predicted - code).mean() < np.abs(y[rows][known] - code).min() / 2)


def _is_missing_code(value: float, x: Array) -> bool:
    has_nines = bool(NINES.fullmatch(f"{value:.15g}"))
    if not (has_nines or ROUND_CODE.fullmatch(f"{value:.15g}")):
        return False
    count = np.count_nonzero(x == value)
    if count < (1 if has_nines and value <= -99 else 3):  # one -999 is enough
        return False
    others = x[np.abs(x - value) > (2 if has_nines else 0)]  # 97, 98 and 99 may all be codes
    if not len(others) or count_distinct(others) < (4 if has_nines else 8):
        return False
    span, gap = np.ptp(others), np.abs(others - value).min()
    if value == -1:  # beside 0, it may be a floor or a rating
        is_outstanding = count > 2 * np.count_nonzero(others == others.min()) + 3
        return bool(others.min() >= 0 and (gap > 2 or is_outstanding or (others % 1).any()))
    return bool(gap > span * (3 if value > 0 else 1) or value < 0 <= others.min())
