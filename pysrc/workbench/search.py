"""Choosing settings by cross-validation, on training rows alone.

Each fold in turn is predicted by a model for which everything, including imputation and scaling,
was fitted on the other folds.
"""

from collections.abc import Collection, Generator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

from ..core.errors import TrainingError
from ..core.i18n import tr
from ..core.steps import scale_progress
from ..learn.arrays import Array
from ..learn.cross_validation import cross_validate
from ..train.run import create_rng
from .learners import check_limits, train_and_predict
from .metrics import compute_score
from .prepare import Dataset, prepare_dataset
from .problem import Problem
from .settings import FitSettings
from .split import assign_folds

MAX_ROWS = 4000


def create_grid(model: str, input_count: int) -> dict[str, list[Any]]:
    """The values to try, the most regularised first. Distances grow with `input_count`."""
    if model == "linear":
        return {"C": [0.001, 0.01, 0.1, 1.0, 10.0, 100.0]}
    if model == "mlp":
        return {"layers": ["16", "128", "128,64"], "decay": [30.0, 10.0, 3.0, 0.0]}
    gammas = [float(f"{factor / input_count:.1g}") for factor in (0.1, 0.3, 1, 3)]
    return {"C": [0.1, 1.0, 10.0, 100.0], "gamma": gammas}


class Search:
    def __init__(
        self, problem: Problem, settings: FitSettings, fixed: Collection[str] = ()
    ) -> None:
        """The settings named in `fixed` are not searched for."""
        check_limits(problem, settings.model)
        self.problem, self.settings = problem, settings
        training, _ = problem.split.split_rows(settings.holdout, create_rng(settings.seed, "split"))
        self.rows = rows = training[:MAX_ROWS]
        fold_count = 5 if len(rows) < 1000 else 3
        self.fold_indexes = assign_folds(
            problem.y[rows], problem.split.get_groups(rows), fold_count, settings.seed
        )
        self.fold_count = int(self.fold_indexes.max()) + 1
        self.grid = create_grid(settings.model, len(problem.kinds))
        self.grid |= {name: [getattr(settings, name)] for name in self.grid if name in fixed}
        self.scores: dict[tuple[Any, ...], float | None] = {}  # None if training failed

    def get_settings(self, cell: tuple[Any, ...]) -> FitSettings:
        return replace(self.settings, **dict(zip(self.grid, cell, strict=True)))

    @property
    def best_cell(self) -> tuple[Any, ...] | None:
        """The best cell so far. A tie goes to the earlier."""
        scored = {cell: value for cell, value in self.scores.items() if value is not None}
        return max(scored, key=scored.__getitem__, default=None)

    def steps(self) -> Generator[float, None, FitSettings]:
        """Yields the fraction that is done, and returns the best settings."""
        datasets = []
        for fold in range(self.fold_count):
            is_held_out = self.fold_indexes == fold
            steps = prepare_dataset(self.problem, self.rows[~is_held_out], self.rows[is_held_out])
            datasets.append((yield from scale_progress(steps, 0, 0)))
        cells, y = list(product(*self.grid.values())), self.problem.y[self.rows]
        for index, cell in enumerate(cells):
            predict_fold = partial(self._predict_fold, self.get_settings(cell), datasets)
            trial = cross_validate(predict_fold, self.fold_indexes, y, compute_score)
            start, end = index / len(cells), (index + 1) / len(cells)
            self.scores[cell] = yield from scale_progress(trial, start, end)
        if self.best_cell is None:
            raise TrainingError(tr("Training failed with every setting of the search."))
        return self.get_settings(self.best_cell)

    def _predict_fold(
        self, settings: FitSettings, datasets: list[Dataset], fold: int
    ) -> Generator[float, None, Array]:
        data = datasets[fold]
        outputs = yield from train_and_predict(
            settings, data.X, data.y, data.groups, data.X_held_out
        )
        return outputs if self.problem.classes else data.schema.target.decode_outputs(outputs)
