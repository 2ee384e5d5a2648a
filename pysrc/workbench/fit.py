"""From a problem to a scored model. The page steps it; `fit` runs it to completion."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.i18n import tr
from ..core.steps import run_steps, scale_progress
from ..files.table_model.model import TableModel
from ..files.tables.objects import convert_to_table
from ..files.tables.options import READ_OPTION_NAMES, create_read_options
from ..files.tables.table import SchemaHints
from ..learn.arrays import Array
from ..learn.estimator import Estimator
from ..train.run import create_rng
from .choices import Choices, ColumnReference
from .columns import profile_table
from .learners import check_limits, create_estimator, predict_in_batches, train_estimator
from .metrics import (
    compute_auc,
    compute_class_scores,
    compute_score,
    find_rare_class,
    is_gain_significant,
)
from .prepare import Dataset, prepare_dataset
from .problem import Problem
from .search import Search
from .settings import FitSettings, create_settings

RECIPE = "workbench"
MIN_HELD_OUT_COUNT = 20  # with fewer rows, a note says that the score is rough


class Fit:
    TRAINED_FRACTION = 0.95  # of the progress; the rest is scoring

    data: Dataset
    model: TableModel
    outputs: Array  # the estimator's, for the held-out rows
    rare_class: str | None = None
    verdict = ""  # a sentence, if the model is no better than the baseline

    def __init__(self, problem: Problem, settings: FitSettings) -> None:
        check_limits(problem, settings.model)
        self.problem, self.settings = problem, settings
        rng = create_rng(settings.seed, "split")
        self.training, self.held_out = problem.split.split_rows(settings.holdout, rng)
        self.estimator: Estimator = create_estimator(settings, bool(problem.classes))

    def steps(self) -> Generator[float, None, TableModel]:
        """Yields the fraction that is done."""
        preparation = prepare_dataset(self.problem, self.training, self.held_out)
        self.data = data = yield from scale_progress(preparation, 0, 0.1)
        training = train_estimator(self.estimator, data.X, data.y, data.groups, self.settings)
        yield from scale_progress(training, 0.1, self.TRAINED_FRACTION)
        scores = yield from scale_progress(self._compute_scores(), self.TRAINED_FRACTION, 1)
        notes = self.problem.notes + data.notes
        if (count := len(self.held_out)) < MIN_HELD_OUT_COUNT:
            notes.append(tr("Only {count} rows are held out, so the score is rough.", count=count))
        self.model = TableModel(
            *(RECIPE, asdict(self.settings), scores, {}, data.scaling),
            estimator=self.estimator,
            schema=data.schema,
            notes=notes + [self.verdict] * bool(self.verdict),
        )
        return self.model

    @property
    def baseline_outputs(self) -> Array:
        """For each held-out row, the training rows' most frequent class, or their mean."""
        y = self.data.y
        return np.full(
            len(self.held_out), np.bincount(y).argmax() if self.problem.classes else y.mean()
        )

    @property
    def baseline(self) -> float:
        return compute_score(self.baseline_outputs, self.data.y_held_out)

    def _compute_scores(self) -> Generator[float, None, dict[str, float]]:
        X, y, classes = self.data.X_held_out, self.data.y_held_out, self.problem.classes
        self.outputs = yield from scale_progress(predict_in_batches(self.estimator, X), 0, 0.5)
        score = compute_score(self.outputs, y)
        scores = {self.problem.metric: score, "baseline": self.baseline}
        groups = self.problem.split.get_groups(self.held_out)
        if score <= max(self.baseline, 0):  # a negative R² is worse than the held-out rows' mean
            self.verdict = tr(
                "The model is no better than the baseline, which always gives one answer."
            )
        elif not is_gain_significant(self.outputs, self.baseline_outputs, y, groups):
            self.verdict = tr(
                "The model is no better than the baseline, as far as {count:,} held-out rows can "
                "show: the difference may be chance.",
                count=len(y),
            )
        label = find_rare_class(self.data.y, y) if classes else None
        if label is not None:
            self.rare_class = classes[label]
            scores["recall"] = float(np.mean(self.outputs[y == label] == label))
        elif len(classes) == 2 and np.ptp(y):
            label = 1
        if label is not None:
            score_rows = partial(compute_class_scores, self.estimator, label=label)
            steps = predict_in_batches(self.estimator, X, score_rows)
            class_scores = yield from scale_progress(steps, 0.5, 1)
            scores["auc"] = compute_auc(class_scores, y == label)
        return scores


def fit(
    data: Any,
    target: ColumnReference | None = None,
    model: str = "linear",
    *,
    inputs: Sequence[ColumnReference] | ColumnReference | None = None,
    ignore: Sequence[ColumnReference] | ColumnReference = (),
    kinds: Mapping[ColumnReference, str] | None = None,
    task: str | None = None,
    split: str | None = None,
    group: ColumnReference | None = None,
    missing: Sequence[object] | str | float | None = None,
    match_case: bool | None = None,
    search: bool = False,
    **options: Any,
) -> TableModel:
    """Train on a table: a file or its path, a dict of columns, a DataFrame or a list of rows.

    `options` are the model's settings, and those of reading a file, such as `encoding`.
    """
    if not isinstance(target, str | int | np.integer | None):
        raise InputError(tr("The target is a column of the table: give its name, or its number."))
    choices = Choices(
        target,
        None if inputs is None else _convert_to_list(inputs),
        _convert_to_list(ignore),
        kinds or {},
        task,
        split,
        group,
        None if missing is None else list(map(str, _convert_to_list(missing))),
        match_case,
    )
    read_options = {name: options.pop(name) for name in READ_OPTION_NAMES if name in options}
    settings = create_settings({"model": model} | options)
    table = convert_to_table(data, create_read_options(read_options, SchemaHints(choices.names)))
    problem = Problem(table, run_steps(profile_table(table)), choices)
    if search:
        settings = run_steps(Search(problem, settings, fixed=options).steps())
    return run_steps(Fit(problem, settings).steps())


def _convert_to_list(value: Any) -> list[Any]:
    return [value] if isinstance(value, str | int | float) else list(value)
