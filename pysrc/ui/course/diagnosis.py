"""How an answer's values differ from the solution's, and which common error would explain it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.i18n import tr
from ...learn.arrays import Array

TOLERANCE = 1e-5


def are_close(actual: Array, expected: Array) -> bool:
    return actual.shape == expected.shape and np.allclose(
        actual, expected, TOLERANCE, 1e-8, equal_nan=True
    )


def describe_difference(name: str, actual: Array, expected: Array) -> str:
    if actual.shape != expected.shape:
        return tr(
            "{name} should have the shape {expected}, and yours has {actual}.",
            name=name,
            expected=expected.shape,
            actual=actual.shape,
        )
    errors = np.nan_to_num(np.abs(actual - expected), nan=np.inf)
    index = np.unravel_index(errors.argmax(), errors.shape)
    return tr(
        "{name} should be {expected:.6g}, and yours is {actual:.6g}: off by {gap:+.3g}.",
        name=f"{name}[{', '.join(map(str, index))}]" if index else name,
        expected=expected[index],
        actual=actual[index],
        gap=actual[index] - expected[index],
    )


def suggest_hint(
    actual: Sequence[Array], expected: Sequence[Array], cases: Sequence[Sequence[Any]]
) -> str:
    """A hint, if one common error explains this returned value in every case."""
    pairs = list(zip(actual, expected, strict=True))
    if mismatch := next(((a, e) for a, e in pairs if a.shape != e.shape), None):
        return _suggest_shape_hint(*mismatch)
    if not all(np.isfinite(values).all() for values in actual):
        return tr("Some values are not finite. Look for a division by 0, or an exp that overflows.")

    def is_scaled_by(factors: Sequence[float]) -> bool:
        return all(are_close(a, k * e) for (a, e), k in zip(pairs, factors, strict=True))

    if is_scaled_by([-1] * len(pairs)):
        return tr("The size is right and the sign is wrong. Check the order of a subtraction.")
    for argument in zip(*cases, strict=True):
        if all(np.ndim(value) for value in argument if not isinstance(value, list | tuple)):
            rows = [len(value) or 1 for value in argument]
            if is_scaled_by(rows):
                return tr(
                    "Yours is n times too large, for n rows: it is a sum where a mean is needed."
                )
            if is_scaled_by([1 / n for n in rows]):
                return tr("Yours is n times too small, for n rows: it takes one mean too many.")
    largest_actual, largest_expected = max(pairs, key=lambda pair: np.abs(pair[1]).sum())
    factor = float(
        np.vdot(largest_actual, largest_expected)
        / (np.vdot(largest_expected, largest_expected) or 1)
    )
    if factor and is_scaled_by([factor] * len(pairs)):
        return tr(
            "Yours is always {factor:.3g} times the right value. Check the constants.",
            factor=factor,
        )
    return tr("Work through the inputs below by hand, and print each step to compare.")


def _suggest_shape_hint(actual: Array, expected: Array) -> str:
    if actual.shape == expected.shape[::-1]:
        return tr("It is transposed. Swap the two sides of the product, and move the .T.")
    if actual.size > expected.size:
        return tr(
            "There are too many numbers. Either a sum is missing, or broadcasting made a table "
            "of a column (n, 1) and a row (n,)."
        )
    if actual.size == expected.size:
        return tr("There is an axis of length 1 too many or too few. See reshape and keepdims.")
    return tr("There are too few numbers. A sum or a mean may need axis=, or another axis.")
