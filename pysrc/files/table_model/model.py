"""A model that takes a table as it is, and answers in the table's own terms."""

import re
from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...core.errors import InputError
from ...core.i18n import tr
from ...core.steps import run_steps, scale_progress
from ...learn.arrays import Array, iter_slices
from ...learn.checks import check_numbers
from ...learn.estimator import Estimator
from ..models import INCONSISTENT_ARRAYS, Model
from ..tables.column import NUMBER
from ..tables.objects import convert_to_table
from ..tables.options import create_read_options
from ..tables.table import Table
from .card import serialize_schema
from .features import Number, measure_overlap
from .schema import Schema

MAX_DISTANCE = 20  # in standard deviations, from the training mean
STEP_MULTIPLICATIONS = 30_000_000  # between two yields
NUMERIC_LABEL = re.compile(r"[+-]?(0|[1-9]\d{0,14})(\.0|\.\d{0,14}[1-9])?")


@dataclass(eq=False, kw_only=True)
class TableModel(Model):
    schema: Schema
    estimator: Estimator
    notes: list[str] = field(default_factory=list)  # what training inferred, filled or left out

    def predict(self, X: Any, **options: Any) -> Array:
        """Answers for a file, a DataFrame, a dict or rows. `options` say how to read a file.

        Classes are numbers or booleans if that loses nothing. Dates and durations are text.
        """
        table = convert_to_table(X, create_read_options(options, self.schema.hints))
        answers, target = run_steps(self.predict_table(table, [])), self.schema.target
        if not target.classes:
            return answers if target.kind == NUMBER else np.array(target.format_answers(answers))
        if sorted(name.lower() for name in target.classes) == ["false", "true"]:
            return np.strings.lower(answers.astype(str)) == "true"
        if all(map(NUMERIC_LABEL.fullmatch, target.classes)):
            numbers = np.array(target.classes, float)
            if len(set(numbers.tolist())) == len(numbers):
                return answers.astype(float).astype(float if (numbers % 1).any() else np.int64)
        return answers.astype(str)

    def predict_table(self, table: Table, notes: list[str]) -> Generator[float, None, Array]:
        """Yields the fraction that is done. What was inferred is added to `notes`."""
        values = yield from scale_progress(self.schema.read_columns(table, notes), 0, 0.3)
        notes += self._describe_distant_values(values)
        outputs = []
        for rows in iter_slices(len(table), get_batch_size(self.estimator)):
            X = self.scaling.transform(self.schema.encode_rows(values, rows))
            if (is_huge := np.abs(X).max(axis=1) > 1e20).any():
                row = rows.start + int(is_huge.argmax()) + 1
                raise InputError(tr("Row {row:,} has a number too large to compute with.", row=row))
            outputs.append(self.estimator.predict(X))
            yield 0.3 + 0.7 * rows.start / len(table)
        return self.schema.target.decode_outputs(np.concatenate(outputs))

    def create_card(self) -> dict[str, Any]:
        return super().create_card() | {"table": serialize_schema(self.schema)}

    def validate_shapes(self) -> None:
        schema, class_count = self.schema, len(getattr(self.estimator, "classes_", ()))
        if class_count != len(schema.target.classes) or set(schema.inputs) - set(schema.columns):
            raise InputError(INCONSISTENT_ARRAYS)
        missing_values = [np.full(1, np.nan)] * len(schema.features)
        X = self.scaling.transform(schema.encode_rows(missing_values, slice(None)))
        check_numbers("y", [self.estimator.predict(X)[0] * schema.target.scale, schema.target.mean])

    def _describe_distant_values(self, values: list[Array]) -> list[str]:
        """Notes on columns far from their training values, such as grams in place of kilograms."""
        notes = []
        schema, mean, scale = self.schema, self.scaling.mean, self.scaling.scale
        for feature, x, inputs in zip(schema.features, values, schema.slices, strict=True):
            distances = np.abs(x - mean[inputs.start]) / scale[inputs.start]
            is_near = 2 * (distances > MAX_DISTANCE).sum() <= len(x)
            if (
                isinstance(feature, Number)
                and not is_near
                and measure_overlap(feature.span, x) < 0.5
            ):
                note = tr(
                    "“{name}” is far from its values in training. Check its unit and decimal mark.",
                    name=feature.name,
                )
                notes.append(note)
        return notes


def get_batch_size(estimator: Estimator) -> int:
    """The number of rows to predict between two yields."""
    weight_count = sum(array.size for array in estimator.get_weights().values())
    return max(STEP_MULTIPLICATIONS // max(weight_count, 10 * estimator.n_features_in_), 16)
