"""Answers for a table from any model file: the workbench's own, a lab's or LIBSVM's."""

from collections.abc import Generator, Mapping
from copy import copy
from typing import Any

import numpy as np

from ..core.discovery import import_lab_module
from ..files.libsvm import get_support_vectors, pad_columns
from ..files.models import Model
from ..files.table_model.features import Feature, Number
from ..files.table_model.matching import find_input_window
from ..files.table_model.model import TableModel
from ..files.table_model.schema import Schema
from ..files.table_model.target import Target
from ..files.tables.column import Column
from ..files.tables.options import create_read_options
from ..files.tables.reader import read_table
from ..files.tables.sparse import format_feature_name
from ..files.tables.table import Table
from ..learn.arrays import Array
from ..learn.estimator import Classifier
from ..learn.scaling import Scaling


def read_new_rows(
    model: Model, data: bytes | str, options: Mapping[str, Any]
) -> Generator[float, None, Table]:
    """What the file leaves ambiguous is taken to be as in the model's training table."""
    return read_table(
        data, create_read_options(options, convert_to_table_model(model).schema.hints)
    )


def predict_table(model: Model, table: Table, notes: list[str]) -> Generator[float, None, Array]:
    """A prediction for each row. Yields the fraction that is done.

    A lab's adapter encodes rows in its game's notation. Without one, rows are the model's inputs.
    """
    adapter = import_lab_module(model.recipe, "adapter")
    if adapter and (encoded := adapter.encode_rows(model, table)):
        X, decode = encoded
        inputs = Table([Column(str(n), x) for n, x in enumerate(X.T.astype(float))])
        return decode((yield from convert_to_table_model(model).predict_table(inputs, [])))
    if model.recipe == "libsvm":
        model, table = _align_libsvm_model(model, table)
    return (yield from convert_to_table_model(model).predict_table(table, notes))


def convert_to_table_model(model: Model) -> TableModel:
    """Any other model takes plain numbers by position, with or without a column of targets."""
    if isinstance(model, TableModel):
        return model
    estimator, is_libsvm = model.get_estimator(), model.recipe == "libsvm"
    first_index, fills = model.settings.get("first_index", 1), model.scaling.mean.tolist()
    names = [format_feature_name(first_index + n) for n in range(len(fills))]
    spans: list[Any] = [None] * len(names)
    if is_libsvm and len(vectors := get_support_vectors(estimator)):
        spans = np.column_stack([vectors.min(axis=0), vectors.max(axis=0)]).tolist()
    features: list[Feature] = [
        Number(name, fill, span=span) for name, fill, span in zip(names, fills, spans, strict=True)
    ]
    target = Target("answer", [])
    if isinstance(estimator, Classifier):
        target.classes, estimator = list(map(str, estimator.classes_)), copy(estimator)
        estimator.classes_ = np.arange(len(target.classes))
    schema = Schema(features, target, [*names, target.name], is_sparse=is_libsvm)
    fields: dict[str, Any] = vars(model) | {"estimator": estimator}
    return TableModel(**fields, schema=schema)


def _align_libsvm_model(model: Model, table: Table) -> tuple[Model, Table]:
    """A model file leaves out columns that are 0 in all support vectors, but the kernel needs them.

    Returns a model and a table that have the same columns.
    """
    first_index, width = model.settings.get("first_index", 1), len(model.scaling.mean)
    if table.is_sparse:  # as in svm-predict, an index means the same in both files
        indexes = [int(name.split()[1]) for name in table.names[1:]]
        before = max(first_index - indexes[0], 0)
        after = max(indexes[-1] + 1 - first_index - width, 0)
    elif find_input_window(convert_to_table_model(model).schema, table.columns):
        return model, table
    else:
        before, after = 0, max(len(table.columns) - width, 0)
    estimator = pad_columns(model.get_estimator(), before, after)
    scaling = Scaling.create_identity(before + width + after)
    settings = {"first_index": first_index - before}
    if table.is_sparse:
        zeros = np.zeros(len(table))
        names = [format_feature_name(first_index - before + n) for n in range(len(scaling.mean))]
        table = Table([table.find_column(name) or Column(name, zeros) for name in names], names)
    return Model(model.recipe, settings, {}, {}, scaling, estimator), table
