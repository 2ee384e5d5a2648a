"""The column names of a DataFrame, which must be the same in `predict` as in `fit`."""

from collections.abc import Hashable

from ..core.errors import InputError
from ..core.i18n import join_phrases, tr

MAX_LISTED_NAMES = 5

type ColumnNames = list[Hashable]


def get_column_names(X: object) -> ColumnNames:
    """The names in an Arrow, pandas or Polars table. An array has none."""
    for attribute in "column_names", "columns":
        if hasattr(type(X), attribute):  # on the instance, pandas would also find a column
            return list(getattr(X, attribute))
    return []


def check_column_names(names: ColumnNames, expected: ColumnNames) -> None:
    """Refuse columns that were renamed or reordered. The wording is what scikit-learn checks for.

    Integer names are often only positions, so they are refused only if they are reordered.
    """
    if names == expected:
        return
    if set(names) == set(expected):
        causes = [tr("Feature names must be in the same order as they were in fit.")]
        causes += [tr("Expected order:"), *_format_names(expected)]
    elif _has_strings(names) and _has_strings(expected):
        causes = []
        for heading, difference in (
            (tr("Feature names unseen at fit time:"), set(names) - set(expected)),
            (tr("Feature names seen at fit time, yet now missing:"), set(expected) - set(names)),
        ):
            if difference:
                causes += [heading, *_format_names(sorted(difference, key=str))]
    else:
        return
    summary = tr("The feature names should match those that were passed during fit.")
    raise InputError(join_phrases([summary, *causes, ""], "\n"))


def _has_strings(names: ColumnNames) -> bool:
    return any(isinstance(name, str | tuple) for name in names)  # a MultiIndex has tuples


def _format_names(names: ColumnNames) -> list[str]:
    lines = [f"- {name}" for name in names[:MAX_LISTED_NAMES]]
    return [*lines, "- ..."] if len(names) > MAX_LISTED_NAMES else lines
