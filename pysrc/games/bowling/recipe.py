"""Linear regression from a game's pins to its final score.

The classic takes the 22 balls and learns by SGD. The champion takes four features.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from ...core.i18n import tr
from ...files.models import Model
from ...learn.arrays import Array
from ...learn.linear.regression import LinearRegression
from ...learn.nn.losses import compute_squared_error
from ...train.run import CLASSIC, SupervisedRun, create_rng
from ...train.settings import Settings, define_setting
from .bowlers import BOWLERS, simulate_sheets
from .features import compute_features, flatten_balls
from .rules import compute_running_totals

HELD_OUT_COUNT = 10_000
ENCODERS = {"balls": flatten_balls, "features": compute_features}


@dataclass(frozen=True)
class BowlingSettings(Settings):
    rate: float = define_setting(
        tr("Learning rate"), 1e-4, (1e-7, 1), menu=(1e-5, 1e-4, 1e-3, 3e-3, 1e-2), is_live=True
    )
    batch: int = define_setting(tr("Batch size"), 10, (1, 10_000), menu=(1, 10, 100))
    games: int = define_setting(
        tr("Training games"), 1000, (10, 100_000), menu=(30, 100, 1000, 10_000)
    )
    epochs: int = define_setting(tr("Epochs"), 2000, (1, 100_000), menu=(5, 100, 2000, 20_000))
    bowler: str = define_setting(tr("Trained on"), "random", menu=BOWLERS)
    inputs: str = define_setting(tr("Inputs"), "balls", menu=tuple(ENCODERS))
    solver: str = define_setting(tr("Solver"), "sgd", menu=("sgd", "lstsq"))

    @property
    def steps_per_epoch(self) -> int:
        return math.ceil(self.games / self.batch)


class Dataset(NamedTuple):
    sheets: Array
    scores: Array

    @classmethod
    def from_sheets(cls, sheets: Array) -> Self:
        return cls(sheets, compute_running_totals(sheets)[:, -1].astype(float))


class WeightUpdate(NamedTuple):
    before: float
    after: float
    rate: float

    @property
    def gradient(self) -> float:
        return (self.before - self.after) / self.rate


class BowlingRun(SupervisedRun[BowlingSettings]):
    recipe = "bowling"
    settings_type = BowlingSettings
    presets = {CLASSIC: {}, "champion": {"inputs": "features", "solver": "lstsq"}}  # noqa: RUF012
    last_update: WeightUpdate | None = None  # of the first weight

    def __init__(self, settings: BowlingSettings) -> None:
        super().__init__(settings, stride=settings.steps_per_epoch)
        self.max_step_count = settings.epochs * settings.steps_per_epoch
        self.splits = encode_splits(settings)
        self.least_squares = LinearRegression("lstsq").fit(*self.splits["training"])
        self.baseline_loss = compute_loss(self.least_squares, *self.splits["held out"])
        self.regression = LinearRegression(
            settings.solver, settings.rate, settings.batch, settings.epochs, settings.seed
        )
        self.initialize_estimator(self.regression, *self.splits["training"])

    def steps(self) -> Iterator[None]:
        before = float(self.regression.coef_[0])
        for _ in super().steps():
            after = float(self.regression.coef_[0])
            self.last_update, before = WeightUpdate(before, after, self.settings.rate), after
            yield

    def update_settings(self, settings: BowlingSettings) -> None:
        super().update_settings(settings)
        self.regression.learning_rate = settings.rate

    def get_safe_rate(self) -> float:
        """At a rate under 1 / |x|², a step on the largest row x alone cannot raise its loss."""
        X, _ = self.splits["training"]
        return 10 ** math.floor(-math.log10((X * X).sum(axis=1).max() + 1))

    def compute_metrics(self) -> dict[str, float]:
        losses = {name: compute_loss(self.regression, *rows) for name, rows in self.splits.items()}
        return losses | {"least squares": self.baseline_loss}

    @classmethod
    def compute_scores(cls, model: Model) -> dict[str, float]:
        X, y = encode_splits(cls.get_settings(model))["held out"]
        return {"loss": compute_mse(model.predict(X), y)}


@lru_cache(maxsize=12)
def generate_dataset(count: int, seed: int, purpose: str, bowler: str = "random") -> Dataset:
    return Dataset.from_sheets(simulate_sheets(count, create_rng(seed, purpose), bowler))


def encode_splits(settings: BowlingSettings) -> dict[str, tuple[Array, Array]]:
    """X and y of the training games and of the held-out games."""
    splits = {}
    for name, count in ("training", settings.games), ("held out", HELD_OUT_COUNT):
        sheets, scores = generate_dataset(count, settings.seed, name, settings.bowler)
        splits[name] = ENCODERS[settings.inputs](sheets), scores
    return splits


def predict_scores(model: Model, sheets: Array) -> Array:
    return model.predict(ENCODERS[BowlingRun.get_settings(model).inputs](sheets))


def compute_loss(regression: LinearRegression, X: Array, y: Array) -> float:
    """The loss that training minimises. A learner's edit of it may modify its arguments."""
    return float(compute_squared_error(regression.predict(X), y.copy())[0])


def compute_mse(y_hat: Array, y: Array) -> float:
    """The test metric. It stays the mean squared error, so that any two losses can be compared."""
    return float(np.mean((y_hat - y) ** 2))


RECIPE = BowlingRun
