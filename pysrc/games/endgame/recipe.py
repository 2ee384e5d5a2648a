"""Trains a support vector machine to classify positions as draws or wins.

Split the positions, standardise by the training rows, choose C and gamma by cross-validation on
those rows alone, fit all of them, and only then evaluate on the held-out rows.
"""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np

from ...core.i18n import tr
from ...files.loading import shipped
from ...files.models import Model
from ...learn.arrays import Array, iter_slices
from ...learn.cross_validation import assign_stratified_folds
from ...learn.scaling import Scaling
from ...learn.svm.search import Cell, iter_cells, select_best_cell
from ...learn.svm.svc import SVC
from ...train.grid import CELL_COUNT, SEARCH, iter_grids
from ...train.run import SupervisedRun, create_rng
from ...train.settings import Settings, define_setting
from .endings import ENDINGS
from .features import FEATURES, compute_features

CURVE_SAMPLE_SIZE = 1000  # training rows, and held-out rows, for each point of the curve
FOLD_COUNT = 5
TEST_STEP_SIZE = 2_000_000  # kernel values between two yields
OUTCOMES = ("wins found", "false draws", "draws missed", "draws found")  # by 2 * truth + answer
PRESETS = {
    "classic": {"ending": "krk", "features": "coordinates"},
    "champion": {"ending": "krk", "features": "distances"},
    "pawn": {"ending": "kpk", "features": "coordinates"},
    "pawn-champion": {"ending": "kpk", "features": "distances"},
}


@dataclass(frozen=True)
class EndgameSettings(Settings):
    ending: str = define_setting(tr("Ending"), "krk", menu=tuple(ENDINGS))
    features: str = define_setting(tr("Features"), "coordinates", menu=FEATURES)
    C: float = define_setting("C", SEARCH, (2**-10, 2**20), menu=(0.25, 4.0, 32.0, 256.0, 4096.0))
    gamma: float = define_setting(
        tr("Gamma"), SEARCH, (2**-20, 2**5), menu=(0.001, 0.01, 2**-3.6, 0.5, 4.0)
    )
    rows: int = define_setting(
        tr("Training positions"), 5000, (200, 20_000), menu=(200, 1000, 5000, 10_000)
    )

    def __post_init__(self) -> None:
        for name, spec in self.get_specs().items():
            if name not in ("C", "gamma") or getattr(self, name) != SEARCH:
                spec.validate_value(getattr(self, name))

    @property
    def preset(self) -> str:
        """The name of the preset with this ending and these features."""
        selection = {"ending": self.ending, "features": self.features}
        return next(name for name, values in PRESETS.items() if values == selection)

    @property
    def split_args(self) -> tuple[str, str, int, int]:
        """The arguments of `Split`."""
        return self.ending, self.features, self.rows, self.seed


@lru_cache(maxsize=4)
def _shuffle_positions(ending: str, seed: int) -> Array:
    return create_rng(seed, "split").permutation(ENDINGS[ending].positions)


class Split:
    """An ending's positions, shuffled: `rows` to train on, and the rest held out."""

    def __init__(self, ending: str, features: str, rows: int, seed: int) -> None:
        self.ending, self.features, self.seed = ENDINGS[ending], features, seed
        positions = _shuffle_positions(ending, seed)
        self.training, self.held_out = positions[:rows], positions[rows:]
        self.X, self.y = self.compute_features(self.training), self.ending.is_draw(self.training)
        self.scaling = Scaling.fit_standard(self.X)

    def compute_features(self, positions: Array) -> Array:
        return compute_features(positions, self.ending.piece_type, self.features)

    def iter_cells(self, Cs: Sequence[float], gamma: float) -> Iterator[Cell | None]:
        """Cross-validate `gamma` with each of `Cs`. Yields None where it can pause."""
        folds = assign_stratified_folds(self.y, FOLD_COUNT, self.seed)
        return iter_cells(self.scaling.transform(self.X), self.y, folds, Cs, gamma)

    def compute_outcomes(self, model: Model, positions: Array) -> Array:
        """Each position's index in OUTCOMES."""
        return 2 * self.ending.is_draw(positions) + model.predict(self.compute_features(positions))

    def iter_test_outcomes(self, model: Model) -> Iterator[Array]:
        """The outcomes of the held-out positions, in batches."""
        size = TEST_STEP_SIZE // max(len(get_svm(model).support_), 100)
        for batch in iter_slices(len(self.held_out), size):
            yield self.compute_outcomes(model, self.held_out[batch])


def get_svm(model: Model) -> SVC:
    assert isinstance(model.estimator, SVC)
    return model.estimator


def summarise_outcomes(outcomes: Array) -> dict[str, float]:
    counts = np.bincount(outcomes, minlength=4).tolist()
    wins_found, false_draws, draws_missed, draws_found = counts
    wins, draws = wins_found + false_draws, draws_missed + draws_found
    return {
        "accuracy": (wins_found + draws_found) / len(outcomes),
        "recall on draws": draws_found / draws,
        "majority baseline": max(wins, draws) / len(outcomes),
    } | dict(zip(OUTCOMES, counts, strict=True))


def run_search_job(job: tuple[tuple[str, str, int, int], list[float], float]) -> list[Cell]:
    """The cells of one gamma, in a worker of the pool. `job` is (`split_args`, Cs, gamma)."""
    split_args, Cs, gamma = job
    return [cell for cell in Split(*split_args).iter_cells(Cs, gamma) if cell]


class EndgameRun(SupervisedRun[EndgameSettings]):
    recipe = "endgame"
    settings_type = EndgameSettings
    presets = PRESETS

    def __init__(self, settings: EndgameSettings) -> None:
        super().__init__(settings)
        self.split = Split(*settings.split_args)
        self.needs_search = SEARCH in (settings.C, settings.gamma)
        if not self.needs_search:
            self._start_fit()
        elif settings.gamma == settings.C:
            self.max_step_count = CELL_COUNT

    def steps(self) -> Iterator[None]:
        if self.needs_search:
            best = yield from self._search_grids()
            self.update_settings(replace(self.settings, C=best.C, gamma=best.gamma))
            self.step_count = 0
            self._start_fit()
        yield from self._iter_rounds()
        batches = []
        for outcomes in self.split.iter_test_outcomes(self.model):
            batches.append(outcomes)
            yield
        self.model.scores = summarise_outcomes(np.concatenate(batches))

    def _search_grids(self) -> Generator[None, None, Cell]:
        cells = self.model.grid
        for grid in iter_grids(cells, self.settings.C, self.settings.gamma):
            for gamma in grid.gammas:
                for cell in self.split.iter_cells(grid.Cs, gamma):
                    cells += [cell] if cell else []
                    self.step_count = len(cells)
                    yield
        return select_best_cell(cells)

    def _start_fit(self) -> None:
        svm = SVC(C=self.settings.C, gamma=self.settings.gamma)
        self.initialize_estimator(svm, self.split.X, self.split.y, self.split.scaling)

    def _iter_rounds(self) -> Iterator[None]:
        """Count a step for each new gap. Within a round, the solver yields the same gap."""
        last_gap = 2.0  # at beta = 0
        for gap in self._updates:
            if gap != last_gap:
                last_gap, self.step_count = gap, self.step_count + 1
                self.curve.add_row(self.step_count, self.compute_metrics())
            yield

    def compute_metrics(self) -> dict[str, float]:
        training, self.sample_scores = (
            summarise_outcomes(
                self.split.compute_outcomes(self.model, positions[:CURVE_SAMPLE_SIZE])
            )
            for positions in (self.split.training, self.split.held_out)
        )
        return {"training": training["accuracy"], "held out": self.sample_scores["accuracy"]}

    @classmethod
    def compute_scores(cls, model: Model) -> dict[str, float]:
        split = Split(*cls.get_settings(model).split_args)
        return summarise_outcomes(np.concatenate(list(split.iter_test_outcomes(model))))


@cache
def load_shipped_model(preset: str) -> Model:
    return shipped(EndgameRun.get_weights_name(preset))


RECIPE = EndgameRun
