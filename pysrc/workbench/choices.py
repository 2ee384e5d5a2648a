"""What the user has chosen about a table's columns and split."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..core.errors import InputError
from ..core.i18n import tr
from ..files.tables.cells import normalize_cell
from ..files.tables.column import CATEGORY, DATE, DURATION, LIST, NUMBER
from ..files.tables.numbers import parse_number
from ..files.tables.options import check_choice

CLASSIFICATION, REGRESSION = TASKS = "classification", "regression"
RANDOM, GROUP, TIME = SPLITS = "random", "group", "time"
KINDS = NUMBER, CATEGORY, DATE, DURATION, LIST

type ColumnReference = str | int  # a name, or a number from 1


@dataclass(frozen=True)
class Choices:
    """The user's choices. All else is inferred."""

    target: ColumnReference | None = None
    inputs: Sequence[ColumnReference] | None = None
    ignore: Sequence[ColumnReference] = ()
    kinds: Mapping[ColumnReference, str] = field(default_factory=dict)
    task: str | None = None
    split: str | None = None
    group: ColumnReference | None = None
    missing: Sequence[str] | None = None  # the cells that stand for a missing value
    match_case: bool | None = None

    def __post_init__(self) -> None:
        check_choice(tr("The task"), self.task, TASKS)
        check_choice(tr("The split"), self.split, SPLITS)
        for kind in self.kinds.values():
            check_choice(tr("A column’s kind"), kind, KINDS)
        if self.group is not None and self.split not in (None, GROUP):
            raise InputError(
                tr("A group column needs the split by group, not “{split}”.", split=self.split)
            )

    @property
    def names(self) -> list[str]:
        """The column names that the header is expected to have."""
        references = map(str, (self.target or "", *(self.inputs or ())))
        return [name for name in references if name and not name.strip().isdecimal()]

    @property
    def missing_codes(self) -> list[float] | None:
        numbers = [parse_number(normalize_cell(cell)) for cell in self.missing or ()]
        return None if self.missing is None else [x for x in numbers if np.isfinite(x)]
