"""A stack of layers, and backpropagation through it."""

from collections.abc import Sequence

from ..arrays import Array
from .layers import Layer
from .packing import PackedLayers


class Network(PackedLayers):
    """Layers in a row: the output y of each is the input x of the next."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        self.layers = layers  # the optimiser finds the weights here

    def forward(self, x: Array) -> Array:
        for layer in self.layers:
            x = layer.forward(x)
        return x

    def backward(self, dy: Array) -> None:
        """The chain rule: a layer's dx is the dy of the layer before it."""
        for layer in reversed(self.layers):
            layer.compute_gradients(dy)
            if layer is not self.layers[0]:  # the inputs need no dx
                dy = layer.backward(dy)
