"""Validation of a model's data and settings.

scikit-learn's `check_estimator` matches phrases of the messages about X and y.
"""

import math
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from ..core.errors import InputError, InputTypeError, TrainingError
from ..core.i18n import join_phrases, tr
from .arrays import Array

DIVERGENCE_MESSAGE = tr(
    "Training diverged: each step overshot further than the last, and the loss exploded. "
    "Lower the learning rate."
)


def check_numbers(name: str, values: ArrayLike) -> Array:
    """`values` as an array of finite numbers. Small integer types stay small."""
    try:
        array = np.asarray(values.toarray() if hasattr(values, "toarray") else values)  # if sparse
        if array.dtype.kind in "mM":
            array = np.where(np.isnat(array), np.nan, array.astype(np.float64))
        elif array.dtype.kind not in "biufc":
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise (InputTypeError if isinstance(error, TypeError) else InputError)(
            tr("{name} must hold numbers, in rows of one length: {error}", name=name, error=error)
        ) from None
    if array.dtype.kind == "c":
        raise InputError(tr("Complex data not supported: {name} holds complex numbers.", name=name))
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise InputError(tr("{name} holds NaN or infinity.", name=name))
    return array


def check_inputs(X: ArrayLike, column_count: int | None = None, model_name: str = "Model") -> Array:
    """`X` as a (rows, columns) array of finite numbers."""
    X = check_numbers("X", X)
    if X.ndim != 2 or not len(X):
        raise InputError(
            tr(
                "X must be a table of rows and columns, but its shape is {shape}. "
                "Reshape your data: [[1, 2]] is one row, and [[1], [2]] is one column.",
                shape=X.shape,
            )
        )
    if not X.shape[1]:
        raise InputError(
            tr(
                "X has 0 feature(s) (shape={shape}) while a minimum of 1 is required.",
                shape=X.shape,
            )
        )
    if column_count is not None and X.shape[1] != column_count:
        raise InputError(
            tr(
                "X has {given} features, but {model} is expecting {columns} features as input: "
                "it was fitted on {columns} columns.",
                given=X.shape[1],
                model=model_name,
                columns=column_count,
            )
        )
    return X


def check_targets(y: ArrayLike | None, row_count: int) -> Array:
    """`y` as a (rows,) array with no missing value. A single column counts as one."""
    if y is None:
        raise InputError(tr("The model requires y to be passed, but the target y is None."))
    try:
        array = np.asarray(y)
    except ValueError:  # rows of different lengths
        array = np.asarray(y, object)
    if array.shape not in ((row_count,), (row_count, 1)):
        raise InputError(
            tr(
                "y must hold one value for each of {rows} rows; its shape is {shape}.",
                rows=row_count,
                shape=array.shape,
            )
        )
    if array.dtype.kind in "fcmM":
        check_numbers("y", array)
    elif array.dtype.kind in "OT" or (array.dtype.kind in "SU" and array is not y):
        # The original values are checked, because NumPy converts a NaN among strings to "nan".
        for index, value in enumerate(np.asarray(y, object).flat):
            if _is_missing(value):
                raise InputError(
                    tr(
                        "y has a missing value (NaN or None) at index {index}: {value}.",
                        index=index,
                        value=value,
                    )
                )
    return array.reshape(row_count)


def _is_missing(value: object) -> bool:
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas.NA has no truth value
        return True
    except ValueError:  # neither has an array, which is refused later for its type
        return False


def check_discrete(labels: Array) -> None:
    """Refuse labels with a fractional part, which are a regression target."""
    if labels.dtype.kind == "O":
        labels = np.array([label for label in labels if isinstance(label, float | np.floating)])
    if labels.dtype.kind == "f" and len(fractions := labels[check_numbers("y", labels) % 1 != 0]):
        raise InputError(
            tr(
                "y is continuous, with values such as {value}, but a classifier needs class "
                "labels. Use a regressor, or pass the labels as integers or strings.",
                value=fractions[0],
            )
        )


def check_positive(**settings: object) -> None:
    for name, value in settings.items():
        if not (isinstance(value, Real) and 0 < float(value) < math.inf):
            raise InputError(
                tr("{name} must be a number above 0, not {value!r}.", name=name, value=value)
            )


def check_count(**settings: object) -> None:
    for name, value in settings.items():
        if not (isinstance(value, Integral) and int(value) > 0):
            raise InputError(
                tr("{name} must be a whole number above 0, not {value!r}.", name=name, value=value)
            )


def check_choice(name: str, value: object, *choices: str) -> None:
    if value not in choices:
        raise InputError(
            tr(
                "{name} must be one of {choices}, not {value!r}.",
                name=name,
                choices=join_phrases(choices),
                value=value,
            )
        )


def check_loss(loss: float, first_loss: float, max_growth: float = 1e8) -> None:
    """Stop a run whose loss is exploding, before its weights turn into NaN.

    Batches differ, so the default `max_growth` is large. A loss on the same rows needs less.
    """
    if not loss < max_growth * max(first_loss, 1):
        raise TrainingError(DIVERGENCE_MESSAGE)
