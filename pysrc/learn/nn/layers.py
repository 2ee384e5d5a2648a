"""Layers of a neural network. Each derivative stands beside its forward step.

`forward` takes x and returns y. `backward` takes dy, the gradient of the loss with respect to y,
and returns dx. A layer with weights also has `compute_gradients`, which turns dy into their
gradients.
"""

from abc import ABC, abstractmethod
from functools import cache

import numpy as np

from ..arrays import Array


class Layer(ABC):
    # The attributes that training changes. The gradient of an attribute W is the attribute dW.
    parameter_names: tuple[str, ...] = ()

    @abstractmethod
    def forward(self, x: Array) -> Array: ...

    @abstractmethod
    def backward(self, dy: Array) -> Array: ...

    def compute_gradients(self, dy: Array) -> None:
        """Set the gradient of each parameter. A layer may do that in `backward` instead."""
        if self.parameter_names:
            self.backward(dy)


class WeightedLayer(Layer):
    """A layer with weights W and biases b."""

    parameter_names = "W", "b"
    W: Array
    b: Array


class Dense(WeightedLayer):
    """y = x W + b. x has a row for each example, W a column for each unit.

    dy is the loss's gradient for y. The optimiser reads dW and db.
    """

    def __init__(self, W: Array, b: Array) -> None:
        self.W = W
        self.b = b

    def forward(self, x: Array) -> Array:
        self.x = x
        return x @ self.W + self.b

    def compute_gradients(self, dy: Array) -> None:
        self.dW = self.x.T @ dy
        self.db = dy.sum(axis=0)

    def backward(self, dy: Array) -> Array:
        return dy @ self.W.T  # dx


class Conv1D(Dense):
    """One small Dense layer, applied to each window of a series. W is (width, filters).

    (rows, length) -> (rows, positions * filters), where positions = length - width + 1.
    """

    def forward(self, x: Array) -> Array:
        width = len(self.W)
        self.input_shape = (row_count, length) = x.shape
        self.windows = _get_window_indices(length, width)
        x_windows = x.take(self.windows, axis=1).reshape(-1, width)
        return super().forward(x_windows).reshape(row_count, -1)

    def compute_gradients(self, dy: Array) -> None:
        super().compute_gradients(dy.reshape(-1, self.b.size))

    def backward(self, dy: Array) -> Array:
        d_windows = super().backward(dy.reshape(-1, self.b.size))
        dx = np.zeros(self.input_shape, dy.dtype)  # an input sums over the windows that contain it
        np.add.at(dx.T, self.windows.ravel(), d_windows.reshape(len(dx), -1).T)
        return dx


@cache
def _get_window_indices(length: int, width: int) -> Array:
    return np.arange(length - width + 1)[:, None] + np.arange(width)


class ReLU(Layer):
    """y = max(0, x). Its slope is 1 where x > 0, and 0 elsewhere."""

    def forward(self, x: Array) -> Array:
        self.x = x
        return np.maximum(0, x)

    def backward(self, dy: Array) -> Array:
        return dy * (self.x > 0)


class Tanh(Layer):
    """y = tanh(x). Its slope is 1 - y²."""

    def forward(self, x: Array) -> Array:
        self.y = np.tanh(x)
        return self.y

    def backward(self, dy: Array) -> Array:
        return dy * (1 - self.y**2)


class Sine(Layer):
    """y = sin(x). Its slope is cos(x)."""

    def forward(self, x: Array) -> Array:
        self.x = x
        return np.sin(x)

    def backward(self, dy: Array) -> Array:
        return dy * np.cos(self.x)


ACTIVATIONS: dict[str, type[ReLU | Tanh | Sine]] = {"relu": ReLU, "tanh": Tanh, "sine": Sine}


def create_random_weights(
    input_count: int, output_count: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """An initial W and b, uniform in ±1/√input_count, so that outputs do not grow with it."""
    limit = input_count**-0.5
    W = rng.uniform(-limit, limit, (input_count, output_count))
    return W, rng.uniform(-limit, limit, output_count)
