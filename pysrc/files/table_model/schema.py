"""What a model needs of a table, and how a new table's columns become its inputs."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.errors import InputError
from ...core.i18n import tr
from ...learn.arrays import Array
from ..tables.cells import PLACEHOLDERS, format_list, normalize_cell
from ..tables.column import Column
from ..tables.table import SchemaHints, Table
from .features import Category, Feature, ItemList, Number
from .matching import TrainingTable, match_columns


@dataclass
class Schema(TrainingTable):
    @property
    def hints(self) -> SchemaHints:
        labels = (f.values for f in self.features if isinstance(f, Category | ItemList))
        categories = {normalize_cell(value) for values in labels for value in values}
        return SchemaHints(self.inputs if self.has_header else (), categories, self.decimal_comma)

    @cached_property
    def slices(self) -> list[slice]:
        """Which of the estimator's inputs each feature fills."""
        ends = np.cumsum([feature.width for feature in self.features]).tolist()
        return [slice(end - f.width, end) for f, end in zip(self.features, ends, strict=True)]

    def read_columns(self, table: Table, notes: list[str]) -> Generator[float, None, list[Array]]:
        """Each feature's values in a new table. What was inferred is added to `notes`."""
        pairs = list(zip(self.features, match_columns(self, table, notes), strict=True))
        table.load_cells(column for feature, column in pairs if not isinstance(feature, Number))
        values = []
        for feature, column in pairs:
            column.check_formulas()
            values.append(feature.read_values(column, notes))
            notes += _check_values(feature, column, values[-1])
            yield len(values) / len(pairs)
        return values

    def encode_rows(self, values: Sequence[Array], rows: slice | Array) -> Array:
        """Each feature's values -> (rows, inputs), not yet scaled."""
        X = np.empty((self.slices[-1].stop, len(values[0][rows])))
        for feature, column, inputs in zip(self.features, values, self.slices, strict=True):
            feature.encode_values(column[rows], X[inputs])
        return X.T


def _check_values(feature: Feature, column: Column, values: Array) -> list[str]:
    """Refuse a column that cannot be meant for `feature`. Returns notes on lesser problems."""
    is_unparsed = np.isnan(values)
    rows = np.flatnonzero(is_unparsed & ~column.is_missing)
    examples = list(dict.fromkeys(column.get_cells(rows[:100]))) if len(rows) else []
    if isinstance(feature, Category | ItemList):
        note = tr(
            "“{name}”: categories new to the model count as none ({count:,}: {cells}).",
            name=feature.name,
            count=len(rows),
            cells=format_list(examples, 3),
        )
        return [note] if examples else []
    column.check_finite(values)
    words = [text for text in examples if normalize_cell(text) not in PLACEHOLDERS]
    is_coded = isinstance(feature, Number) and np.isin(column.numbers, feature.missing_codes).any()
    if words and is_unparsed.all() and not is_coded:
        message = tr(
            "Column “{name}” should hold numbers, dates or times as it did in training, "
            "not “{cell}”.",
            name=feature.name,
            cell=format_list(words[:1]),
        )
        raise InputError(message)
    notes = []
    if count := int(is_unparsed.sum()):
        note = tr(
            "“{name}”: missing or invalid cells ({count:,}) got the training median.",
            name=feature.name,
            count=count,
        )
        notes.append(note)
    if words:
        notes.append(describe_missing_cells(feature.name, words))
    return notes


def describe_missing_cells(name: str, cells: Sequence[str]) -> str:
    examples = format_list(list(dict.fromkeys(cells)), 3)
    return tr("“{name}”: these cells count as missing values: {cells}", name=name, cells=examples)
