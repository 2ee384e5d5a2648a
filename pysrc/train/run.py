"""What every recipe provides. A page steps a run, and the command line runs it to the end."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any, ClassVar

import numpy as np

from ..core.errors import TrainingError
from ..files.models import Model
from ..learn.arrays import Array
from ..learn.estimator import Estimator
from ..learn.scaling import Scaling
from .curve import Curve
from .settings import Settings

CLASSIC = "classic"


class Run[S: Settings](ABC):
    recipe: ClassVar[str]
    settings_type: type[S]
    # The settings of each file of shipped weights. A recipe without shipped weights has {}.
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {CLASSIC: {}}
    max_step_count: int | None = None  # the most steps that there can be, where that is known

    def __init__(self, settings: S, stride: int = 1) -> None:
        self.settings = settings
        self.step_count = 0
        self.curve = Curve(stride)
        self.model = Model(
            self.recipe, asdict(settings), {}, self.curve.columns, Scaling.create_identity(0)
        )

    @abstractmethod
    def steps(self) -> Iterator[object]:
        """Train `model`, yielding after each small step. It ends with `model.scores` filled in."""

    def update_curve(self) -> None:  # noqa: B027
        """Give `curve` a row for the current step, if the run adds rows only at intervals."""

    @classmethod
    def compute_scores(cls, model: Model) -> dict[str, float]:
        """Measure a model's weights on data that its training never saw."""
        return {}

    @classmethod
    def get_weights_name(cls, preset: str) -> str:
        """The name of a preset's shipped weights, without .npz."""
        return cls.recipe if preset == CLASSIC else f"{cls.recipe}-{preset}"

    @classmethod
    def get_settings(cls, model: Model) -> S:
        return cls.settings_type(**model.settings)

    def update_settings(self, settings: S) -> None:
        """Adopt settings that differ from the current ones in live values only."""
        self.settings = settings
        self.model.settings = asdict(settings)

    def run_to_end(self) -> Model:
        for _ in self.steps():
            pass
        return self.model


class SupervisedRun[S: Settings](Run[S]):
    """Steps an estimator through its training rows, and measures it as it goes."""

    def initialize_estimator(
        self, estimator: Estimator, X: Array, y: Array, scaling: Scaling | None = None
    ) -> None:
        """Run `estimator` up to its initial weights, so that the model can predict."""
        self.model.estimator = estimator
        self.model.scaling = scaling or Scaling.create_identity(X.shape[1])
        self._updates = estimator.steps(scaling.transform(X) if scaling else X, y)
        next(self._updates)
        self.update_curve()

    @abstractmethod
    def compute_metrics(self) -> dict[str, float]:
        """One row of the curve."""

    def update_curve(self) -> None:
        if self.curve.columns.get("step", [])[-1:] != [self.step_count]:
            self.curve.add_row(self.step_count, self.compute_metrics())

    def steps(self) -> Iterator[None]:
        try:
            for _ in self._updates:
                self.step_count += 1
                if self.curve.is_due(self.step_count):
                    self.update_curve()
                yield
        except TrainingError:
            self.update_curve()  # so that the curve shows what went wrong
            raise
        self.curve.add_row(self.step_count, self.compute_metrics())
        self.model.scores = self.compute_scores(self.model)


def create_rng(seed: int, purpose: str) -> np.random.Generator:
    """Random numbers for one purpose, independent of those for any other."""
    return np.random.default_rng([seed, *purpose.encode()])
