"""A support vector machine for LIBSVM's programs: its model, its scaling, and rows for it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.i18n import tr
from ..core.steps import run_steps
from ..files.libsvm import get_labels, write_libsvm, write_range
from ..files.models import Model
from ..files.table_model.features import Number
from ..files.table_model.labels import get_label_key, match_labels
from ..files.table_model.model import TableModel
from ..files.table_model.schema import Schema
from ..files.tables.cells import format_list
from ..files.tables.column import NUMBER
from ..files.tables.numbers import format_number, parse_number
from ..files.tables.sparse import format_feature_name
from ..files.tables.table import Table
from ..learn.arrays import Array
from ..learn.scaling import Scaling
from ..learn.svm.svc import SVC
from ..learn.svm.svr import SVR
from .predict import convert_to_table_model


@dataclass
class LibsvmExport:
    """Unless `is_encoded`, LIBSVM reads the training table's own columns, without the target."""

    model: TableModel
    labels: dict[int, object]  # the class that each of LIBSVM's labels stands for
    indexes: Array  # LIBSVM's index of each of the estimator's inputs
    is_encoded: bool

    def write_model(self) -> str:
        estimator, target = self.model.estimator, self.model.schema.target
        weights = estimator.get_weights()
        if isinstance(estimator, SVC):
            weights["classes"] = np.array(list(self.labels))
        else:
            weights["dual_coef"] = weights["dual_coef"] * target.scale
            weights["intercept"] = weights["intercept"] * target.scale + target.mean
        shift = (self.model.scaling.mean - self._get_centres()) / self.model.scaling.scale
        exported = type(estimator)(**estimator.get_params())
        exported.set_weights(weights | {"support_vectors": weights["support_vectors"] + shift})
        return write_libsvm(exported, self.indexes)  # type: ignore[arg-type]

    def write_range(self) -> str:
        scaling = Scaling(self._get_centres(), self.model.scaling.scale)
        unused_indexes = () if self.is_encoded else _get_positions(self.model.schema).values()
        return write_range(scaling, self.indexes, unused_indexes)

    def write_rows(self, table: Table, notes: list[str]) -> str:
        """`table` in LIBSVM's format, encoded and not yet scaled. An unknown target is 0."""
        schema, column = self.model.schema, table.find_column(self.model.schema.target.name)
        X = schema.encode_rows(run_steps(schema.read_columns(table, notes)), slice(None))
        y = np.zeros(len(table))
        if column and self.labels:
            indexes = match_labels(column.texts, schema.target.classes)[column.codes]
            y = np.array([*self.labels, 0.0])[indexes]
        elif column and schema.target.kind == NUMBER:
            y = np.nan_to_num(column.numbers)
        order, lines = self.indexes.argsort(), []
        for label, row in zip(y.tolist(), X, strict=True):
            pairs = zip(self.indexes[order].tolist(), row[order].tolist(), strict=True)
            items = (f" {index}:{format_number(x)}" for index, x in pairs if x)
            lines.append(f"{format_number(label)}{''.join(items)}\n")
        return "".join(lines)

    def _get_centres(self) -> Array:
        """svm-scale leaves an absent index 0 unscaled, so the support vectors take its shift."""
        return np.where(self.indexes == 0, 0, self.model.scaling.mean)


def create_export(model: Model, has_rows: bool) -> LibsvmExport:
    """`has_rows` says whether `write_rows` will make the data for LIBSVM."""
    if not isinstance(model.estimator, SVC | SVR):
        raise InputError(tr("The model is not a support vector machine."))
    table_model = convert_to_table_model(model)
    schema = table_model.schema
    encoded = [f.name for f in schema.features if not isinstance(f, Number) or f.limits]
    encoded += [f.name for f in schema.features if isinstance(f, Number) and f.missing_codes]
    if encoded and not has_rows:
        message = tr(
            "LIBSVM cannot repeat how these columns are encoded: {names}. "
            "Add --data TABLE, which writes a table’s rows as the model needs them.",
            names=format_list(encoded),
        )
        raise InputError(message)
    indexes = np.arange(1, schema.slices[-1].stop + 1) if encoded else _get_column_indexes(schema)
    classes: list[Any] = schema.target.classes
    values = np.array([parse_number(get_label_key(name)) for name in classes])
    if isinstance(model.estimator, SVC) and not isinstance(model, TableModel):
        classes = (values := model.estimator.classes_).tolist()
    labels = dict(zip(get_labels(values), classes, strict=True))
    return LibsvmExport(table_model, labels, indexes, bool(encoded))


def _get_positions(schema: Schema) -> dict[str, int]:
    """The index of each column of the training table, when the target is not counted."""
    names = schema.other_columns
    first_index = 0 if schema.is_sparse and names[0] == format_feature_name(0) else 1
    return {name: index for index, name in enumerate(names, first_index)}


def _get_column_indexes(schema: Schema) -> Array:
    """A column keeps its index. The flags of missing values come after all columns."""
    positions, indexes = _get_positions(schema), np.full(schema.slices[-1].stop, -1)
    indexes[[inputs.start for inputs in schema.slices]] = [positions[x] for x in schema.inputs]
    indexes[indexes < 0] = max(positions.values()) + 1 + np.arange((indexes < 0).sum())
    return indexes
