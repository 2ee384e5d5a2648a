"""Model files: a NumPy .npz of plain arrays and one JSON card. Nothing in one is pickled.

docs/models.md describes the format.
"""

import io
import json
import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.errors import InputError
from ..core.i18n import tr
from ..learn.arrays import Array
from ..learn.checks import check_inputs
from ..learn.estimator import Estimator
from ..learn.scaling import Scaling
from ..learn.svm.search import Cell
from .atomic import write_atomically
from .libsvm import pad_columns

FORMAT_VERSION = 3
CARD_FIELDS = ("recipe", "settings", "scores", "curve")
INCONSISTENT_ARRAYS = tr("its arrays have inconsistent shapes")


@dataclass(eq=False)
class Model:
    """Trained weights, with the recipe, settings and scores of their training."""

    recipe: str
    settings: dict[str, Any]  # the seed is one of them
    scores: dict[str, float]  # measured on data that training never saw
    curve: dict[str, list[float]]
    scaling: Scaling
    estimator: Estimator | None = None
    players: dict[str, Array] = field(default_factory=dict)  # the weights of game players
    grid: list[Cell] = field(default_factory=list)  # the search that chose the settings

    def get_estimator(self) -> Estimator:
        if self.estimator is None:
            raise InputError(
                tr("The {recipe} model plays a game; it does not predict rows.", recipe=self.recipe)
            )
        return self.estimator

    def predict(self, X: ArrayLike) -> Array:
        """Predictions for unscaled rows."""
        estimator = self.get_estimator()
        if self.recipe == "libsvm":  # its file leaves out columns of zeros
            X = check_inputs(X)
            return pad_columns(estimator, 0, max(X.shape[1] - len(self.scaling.mean), 0)).predict(X)
        return estimator.predict(self.scaling.transform(check_inputs(X, len(self.scaling.mean))))

    def create_card(self) -> dict[str, Any]:
        """Everything but the arrays, as JSON values."""
        card = {"format": FORMAT_VERSION} | {name: getattr(self, name) for name in CARD_FIELDS}
        if self.grid:
            card["grid"] = self.grid
        if self.estimator:
            card["estimator"] = type(self.estimator).__name__
            card["params"] = self.estimator.get_params()
        return card

    def validate_shapes(self) -> None:
        """Raise unless the scaling and the estimator's weights have consistent shapes."""
        self.predict([self.scaling.mean] * 2).reshape(2)  # one prediction per row

    def to_bytes(self) -> bytes:
        weights = self.estimator.get_weights() if self.estimator else self.players
        arrays: dict[str, Any] = {f"weights.{name}": array for name, array in weights.items()}
        arrays |= {"scaling.mean": self.scaling.mean, "scaling.scale": self.scaling.scale}
        card = json.dumps(self.create_card(), default=_convert_to_json).encode()
        np.savez_compressed(file := io.BytesIO(), card=card, **arrays)
        return file.getvalue()

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(path, self.to_bytes())


def _convert_to_json(value: object) -> object:
    """A setting given as a NumPy number or array, as JSON can hold it."""
    return np.asarray(value).tolist()
