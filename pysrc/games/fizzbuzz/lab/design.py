"""The Design tab: the network's layers, its inputs and its training."""

from itertools import pairwise
from typing import Any

from ....core.i18n import tr
from ....train.layers import MAX_LAYERS, MAX_WIDTH
from ....ui.panel import Panel
from ..recipe import get_mlp, get_number_sets
from ..rules import CLASSES
from .lab import FizzBuzzLab


class Design(Panel[FizzBuzzLab]):
    name, title = "design", tr("Design")

    def on_widen_layer(self, layer: str) -> None:
        self._resize_layer(int(layer), 2)

    def on_narrow_layer(self, layer: str) -> None:
        self._resize_layer(int(layer), 0.5)

    def on_add_layer(self) -> None:
        widths = self.lab.settings.hidden_sizes
        self._set_widths([*widths, widths[-1]][:MAX_LAYERS])

    def on_remove_layer(self) -> None:
        widths = self.lab.settings.hidden_sizes
        self._set_widths(widths[:-1] or widths)

    def get_context(self) -> dict[str, Any]:
        mlp = get_mlp(self.lab.model)
        sizes = [mlp.n_features_in_, *self.lab.settings.hidden_sizes, len(CLASSES)]
        unit_counts = [min(size.bit_length() + (size > 2), size, 11) for size in sizes]  # drawn
        columns = [
            [((x + 0.5) * 100 / len(sizes), 50 + 9 * (i - (count - 1) / 2)) for i in range(count)]
            for x, count in enumerate(unit_counts)
        ]
        edges = (
            f"M{x1:.1f} {y1}L{x2:.1f} {y2}"
            for left, right in pairwise(columns)
            for x1, y1 in left
            for x2, y2 in right
        )
        return {
            "sizes": sizes,
            "edges": "".join(edges),
            "units": "".join(f"M{x:.1f} {y}h0" for column in columns for x, y in column),
            "weight_count": mlp.network_.weights.size,
            "training_count": len(get_number_sets(self.lab.model)["training"]),
        }

    def _resize_layer(self, layer: int, factor: float) -> None:
        widths = self.lab.settings.hidden_sizes
        if layer < len(widths):
            widths[layer] = min(max(int(widths[layer] * factor), 1), MAX_WIDTH)
            self._set_widths(widths)

    def _set_widths(self, widths: list[int]) -> None:
        self.lab.enter_text("layers", ",".join(map(str, widths)))
