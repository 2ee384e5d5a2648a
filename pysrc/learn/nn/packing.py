"""All parameters of a network as one flat array, and their update by an optimiser.

Learners rewrite the layers and the optimisers. So nothing here depends on whether their code
assigns new arrays or changes arrays in place, nor on the dtype that it produces.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import numpy as np

from ..arrays import Array, flush_tiny_values, recycle_memory
from .layers import Layer
from .optimisers import SGD, Adam

BLOCK_SIZE = 100_000  # weights for one optimiser: few enough for its temporaries to stay in cache
FLUSH_INTERVAL = 100  # steps


class PackedLayers:
    """Assigning `layers` packs their parameters: each becomes a view of the array `weights`."""

    dtype: type[np.floating] = np.float32
    order: Literal["C", "F"] = "C"  # of each parameter's elements in `weights`

    @property
    def layers(self) -> Sequence[Layer]:
        return self._layers

    @layers.setter
    def layers(self, layers: Sequence[Layer]) -> None:
        self._layers = layers
        self._parameters = [(layer, name) for layer in layers for name in layer.parameter_names]
        self._views = [getattr(layer, name) for layer, name in self._parameters]
        self.bind_weights(self._pack_arrays())
        for (layer, name), view in zip(self._parameters, self._views, strict=True):
            setattr(layer, f"d{name}", np.zeros_like(view))

    @property
    def weights(self) -> Array:
        """The current parameters. A training step may overwrite this array, or replace it."""
        for (layer, name), view in zip(self._parameters, self._views, strict=True):
            if getattr(layer, name) is not view:
                self.bind_weights(self._pack_arrays())
                break
        return self._weights

    @weights.setter
    def weights(self, weights: Array) -> None:
        self.bind_weights(np.array(weights, self.dtype).reshape(self._weights.shape))

    def bind_weights(self, weights: Array) -> None:
        """Make the parameters views of `weights`, without a copy."""
        self._weights, start = weights, 0
        for index, (layer, name) in enumerate(self._parameters):
            shape, stop = self._views[index].shape, start + self._views[index].size
            self._views[index] = weights[start:stop].reshape(shape, order=self.order)
            setattr(layer, name, self._views[index])
            start = stop

    def pack_gradients(self) -> Array:
        """The gradients of the latest `backward`, as a new array in the order of `weights`."""
        return self._pack_arrays(prefix="d").reshape(self._weights.shape)

    def _pack_arrays(self, prefix: str = "") -> Array:
        arrays = [getattr(layer, prefix + name) for layer, name in self._parameters]
        return np.concatenate([np.ravel(array, self.order) for array in arrays], dtype=self.dtype)


class NetworkOptimiser:
    """Updates a network's weights by its latest gradients, with an optimiser for each block."""

    def __init__(
        self, network: PackedLayers, optimiser_type: type[SGD | Adam], first_layer_boost: float = 1
    ) -> None:
        """The learning rate of the first layer is `first_layer_boost` times that of the others."""
        self.network, self.step_count = network, 0
        weights, first = network.weights, network.layers[0]
        boosted_size = 0
        if first_layer_boost != 1:
            boosted_size = sum(getattr(first, name).size for name in first.parameter_names)
        starts = np.linspace(0, weights.size, max(round(weights.size / BLOCK_SIZE), 1) + 1)
        self._blocks = [
            (
                slice(start, stop),
                first_layer_boost if start < boosted_size else 1,
                optimiser_type(weights[start:stop].copy()),
            )
            for start, stop in pairwise(sorted({boosted_size, *map(int, starts)}))
        ]
        if weights.size > BLOCK_SIZE / 2:
            recycle_memory()

    def step(self, rate: float) -> None:
        weights, gradient = self.network.weights, self.network.pack_gradients()
        is_in_place = True
        for block, boost, optimiser in self._blocks:
            optimiser.w = view = weights[block]
            optimiser.step(gradient[block], rate * boost)
            is_in_place &= optimiser.w is view
        if not is_in_place:  # a new array, as an optimiser may keep `view` as the previous w
            results = [optimiser.w for *_, optimiser in self._blocks]
            self.network.bind_weights(np.concatenate(results, axis=None, dtype=weights.dtype))
        self.step_count += 1
        if self.step_count % FLUSH_INTERVAL == 0:
            self._flush_moments()

    def _flush_moments(self) -> None:
        """The running means of a weight whose gradient stays 0 decay into subnormal numbers."""
        for *_, optimiser in self._blocks:
            for value in getattr(optimiser, "__dict__", {}).values():
                if isinstance(value, np.ndarray) and value.dtype == np.float32:
                    flush_tiny_values(value, 1e-28)
