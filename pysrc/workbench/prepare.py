"""From a problem's columns to a model's inputs. All that is fitted here sees training rows only."""

from collections.abc import Generator
from dataclasses import dataclass, replace

import numpy as np

from ..core.errors import InputError
from ..core.i18n import tr
from ..files.table_model.features import Category, Feature, ItemList, Number
from ..files.table_model.schema import Schema
from ..files.tables.cells import format_list
from ..files.tables.column import CATEGORY, DATE, DURATION, LIST, NUMBER, Column
from ..files.tables.limits import MAX_CELLS
from ..learn.arrays import Array
from ..learn.scaling import Scaling
from .feature_fitting import (
    create_date_feature,
    create_duration_feature,
    describe_feature,
    fit_category,
    fit_item_list,
    fit_number,
    fit_periodic,
)
from .missing_codes import infer_missing_codes, select_foreign_codes
from .problem import Problem

MAX_CATEGORIES = 500  # of one column, that get an input each
MAX_INPUT_VALUES = MAX_CELLS  # rows times inputs
MAX_NOTES = 24
MAX_WIDTHS = {NUMBER: 2, DATE: 7, DURATION: 11, LIST: ItemList.MAX_VALUES, CATEGORY: 0}


@dataclass
class Dataset:
    schema: Schema
    scaling: Scaling
    X: Array  # the training rows, scaled
    y: Array
    groups: Array | None  # of the training rows
    X_held_out: Array
    y_held_out: Array
    notes: list[str]


def prepare_dataset(
    problem: Problem, training: Array, held_out: Array
) -> Generator[float, None, Dataset]:
    """Yields the fraction that is done."""
    table, target, y = problem.table, problem.target, problem.y
    if not problem.classes:
        target = replace(
            target, mean=float(y[training].mean()), scale=float(y[training].std()) or 1.0
        )
        y = (y - target.mean) / target.scale
    columns = {table.get_column(name): kind for name, kind in problem.kinds.items()}
    table.load_cells(column for column, kind in columns.items() if kind != NUMBER)
    max_categories, training_y = _get_max_categories(columns, len(problem.rows)), y[training]
    codes = _find_missing_codes(problem, columns, training)

    features: list[Feature] = []
    values: list[Array] = []
    notes: list[str] = []
    for column, kind in columns.items():
        feature: Feature
        if kind == NUMBER:
            feature = fit_number(column, training, training_y, codes[column])
        elif kind == CATEGORY:
            feature = fit_category(column, training, problem.label_options, max_categories)
        elif kind == LIST:
            feature = fit_item_list(column, training)
        else:
            feature = (create_date_feature if kind == DATE else create_duration_feature)(column)
        features.append(feature)
        values.append(feature.read_values(column, []))
        if not isinstance(feature, Number | Category | ItemList):
            fit_periodic(feature, column, values[-1][training])
        _check_kind(feature, column, values[-1])
        notes += describe_feature(feature, column, values[-1], problem.rows)
        yield 0.8 * len(features) / len(columns)
    has_header = table.has_header and not table.is_sparse
    decimal_comma = table.columns[0].decimal_comma
    schema = Schema(features, target, table.names, has_header, table.is_sparse, decimal_comma)
    if (size := schema.slices[-1].stop * len(problem.rows)) > MAX_INPUT_VALUES:
        message = tr(
            "With an input for each category, the table has {size:,} values. "
            "The limit is {limit:,}: leave some columns out.",
            size=size,
            limit=MAX_INPUT_VALUES,
        )
        raise InputError(message)
    X = schema.encode_rows(values, training)
    yield 0.9
    scaling = _fit_scaling(schema, X)
    X -= scaling.mean  # in place, as it may be large
    X /= scaling.scale
    X_held_out = scaling.transform(schema.encode_rows(values, held_out))
    X_held_out.clip(-1e20, 1e20, out=X_held_out)  # more would overflow a network's float32
    if len(notes) > MAX_NOTES:
        notes[MAX_NOTES:] = [
            tr("Further notes like these: {count:,}.", count=len(notes) - MAX_NOTES)
        ]
    groups = problem.split.get_groups(training)
    return Dataset(schema, scaling, X, training_y, groups, X_held_out, y[held_out], notes)


def _find_missing_codes(
    problem: Problem, columns: dict[Column, str], training: Array
) -> dict[Column, list[float]]:
    """For each numeric column. A code that one column shows may stand in the others too."""
    numeric = [column for column, kind in columns.items() if kind == NUMBER]
    if (chosen := problem.missing_codes) is not None:
        return dict.fromkeys(numeric, chosen)
    inferred = {column: infer_missing_codes(column.numbers[training]) for column in numeric}
    shared = {code for codes in inferred.values() for code in codes if code <= -9}
    return {
        column: list({*codes, *select_foreign_codes(column.numbers[training], shared)})
        if shared
        else codes
        for column, codes in inferred.items()
    }


def _check_kind(feature: Feature, column: Column, values: Array) -> None:
    """Refuse a kind that the user chose, if no cell is of that kind."""
    if column.sample and not isinstance(feature, Category) and np.isnan(values).all():
        message = tr(
            "Column “{name}” cannot be read as the chosen kind: it holds {cells}",
            name=column.name,
            cells=format_list(column.sample, 3),
        )
        raise InputError(message)


def _get_max_categories(columns: dict[Column, str], row_count: int) -> int:
    """How many of a column's categories can have an input each, within MAX_INPUT_VALUES."""
    available = MAX_INPUT_VALUES // row_count - sum(map(MAX_WIDTHS.__getitem__, columns.values()))
    sizes = [len(column.texts) for column, kind in columns.items() if kind == CATEGORY]
    counts = range(MAX_CATEGORIES, 10, -10)
    return next((count for count in counts if np.minimum(sizes, count).sum() <= available), 10)


def _fit_scaling(schema: Schema, X: Array) -> Scaling:
    """Amounts are standardised. Inputs that are 0 or 1 stay so, or a rare one would be huge."""
    scaling = Scaling.create_identity(X.shape[1])
    for feature, inputs in zip(schema.features, schema.slices, strict=True):
        if not isinstance(feature, Category | ItemList):
            standard = Scaling.fit_standard(X[:, inputs.start])
            scaling.mean[inputs.start], scaling.scale[inputs.start] = (
                standard.mean,
                standard.scale or 1,
            )
    return scaling
