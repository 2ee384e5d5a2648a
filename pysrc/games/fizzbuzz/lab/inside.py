"""The Inside tab: each hidden unit's output, and the units that detect multiples of 3 and 5."""

from typing import Any, NamedTuple

import numpy as np

from ....core.i18n import tr
from ....learn.arrays import Array
from ....train.run import create_rng
from ....ui.panel import Panel
from ....ui.state import computed
from ..recipe import encode_numbers, get_mlp
from ..rules import MAX_NUMBER
from .lab import FizzBuzzLab

DIVISORS = (3, 5)
SAMPLE_NUMBERS = create_rng(0, "probes").integers(1, MAX_NUMBER, 600, endpoint=True)
NEIGHBOUR_COUNT = 30


class Detector(NamedTuple):
    """The unit whose output depends most on the remainder by `divisor`."""

    divisor: int
    layer: int
    unit: int
    explained_variance: float  # the fraction of its output's variance that the remainder explains


class UnitStatistics(NamedTuple):
    max_magnitudes: list[Array]  # of each unit's output, by layer
    has_negative_outputs: bool
    detectors: list[Detector]


def compute_explained_variance(outputs: Array, groups: Array) -> Array:
    """(rows, units) -> (units,): the variance of the groups' means, over the total variance."""
    centred = outputs - outputs.mean(axis=0)
    members = (centred[groups == group] for group in set(groups))
    between = sum(len(rows) / len(centred) * rows.mean(axis=0) ** 2 for rows in members)
    return between / (centred.var(axis=0) + 1e-9)


def find_detector(layers: list[Array], divisor: int) -> Detector:
    """`layers` holds each layer's outputs for SAMPLE_NUMBERS."""
    remainders = SAMPLE_NUMBERS % divisor
    fractions = [compute_explained_variance(outputs, remainders) for outputs in layers]
    layer = int(np.argmax([fraction.max() for fraction in fractions]))
    return Detector(divisor, layer, int(fractions[layer].argmax()), float(fractions[layer].max()))


class Inside(Panel[FizzBuzzLab]):
    name, title = "inside", tr("Inside")

    @computed("lab.model_version")
    def statistics(self) -> UnitStatistics:
        layers = self._compute_activations(SAMPLE_NUMBERS)
        return UnitStatistics(
            [np.abs(outputs).max(axis=0) + 1e-9 for outputs in layers],
            any(outputs.min() < 0 for outputs in layers),
            [find_detector(layers, divisor) for divisor in DIVISORS],
        )

    def get_context(self) -> dict[str, Any]:
        selected, (max_magnitudes, _, detectors) = self.lab.selected_number, self.statistics
        first = min(max(selected - NEIGHBOUR_COUNT // 2, 1), MAX_NUMBER - NEIGHBOUR_COUNT + 1)
        numbers = range(first, first + NEIGHBOUR_COUNT)
        layers = self._compute_activations(np.array(numbers))
        levels = [
            np.clip(outputs / magnitudes, -1, 1, dtype=float).round(1)
            for outputs, magnitudes in zip(layers, max_magnitudes, strict=True)
        ]
        return self.lab.describe_numbers(numbers) | {
            "layers": [level[selected - first].tolist() for level in levels],
            "traces": [(d, levels[d.layer][:, d.unit].tolist()) for d in detectors],
            "marks": {
                (d.layer, d.unit): d.divisor for d in detectors if d.explained_variance > 0.5
            },
        }

    def _compute_activations(self, numbers: Array) -> list[Array]:
        return get_mlp(self.lab.model).compute_activations(encode_numbers(self.lab.model, numbers))
