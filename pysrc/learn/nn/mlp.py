"""The multilayer perceptron: Dense layers with an activation between each two."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from ...core.errors import InputError
from ...core.i18n import tr
from ..arrays import HAS_BLAS, Array, flush_tiny_values, map_rows
from ..checks import check_choice, check_count, check_numbers, check_positive
from ..descent import iter_minibatches, run_descent
from ..estimator import Estimator, Regressor, SoftmaxClassifier
from .layers import ACTIVATIONS, Dense, Layer, create_random_weights
from .losses import compute_cross_entropy, compute_squared_error
from .network import Network
from .optimisers import OPTIMISERS
from .packing import NetworkOptimiser
from .sparse import MIN_WIDTH, SparseNetwork

TILE_ROWS = 48 if HAS_BLAS else 1  # a multiple of the tile heights of BLAS kernels

Weights = list[tuple[Array, Array]]  # each Dense layer's W and b


def create_perceptron(weights: Weights, activation: str) -> Network:
    layers: list[Layer] = []
    for W, b in weights[:-1]:
        layers += [Dense(W, b), ACTIVATIONS[activation]()]
    is_sparse = activation == "relu" and any(min(W.shape) >= MIN_WIDTH for W, _ in weights[:-1])
    return (SparseNetwork if HAS_BLAS and is_sparse else Network)([*layers, Dense(*weights[-1])])


def create_initial_weights(
    sizes: Sequence[int], activation: str, rng: np.random.Generator
) -> Weights:
    weights = [create_random_weights(inputs, outputs, rng) for inputs, outputs in pairwise(sizes)]
    if activation == "sine" and len(weights) > 1:
        # Near 0 a sine is a straight line. So start with every frequency and phase, and no output.
        (W, b), (W_out, b_out) = weights[0], weights[-1]
        weights[0] = (
            rng.uniform(-np.pi / 2, np.pi / 2, W.shape),
            rng.uniform(-np.pi, np.pi, b.shape),
        )
        weights[-1] = np.zeros_like(W_out), np.zeros_like(b_out)
    return weights


@dataclass(eq=False)
class MLP(Estimator):
    hidden_layer_sizes: Sequence[int] | int = (100,)
    solver: str = "adam"
    learning_rate_init: float = 0.001
    batch_size: int = 128
    max_iter: int = 200  # epochs
    random_state: int | None = 0
    activation: str = "relu"
    first_layer_boost: float = 1  # the first layer's learning rate is this many times the others'
    fade: float = 0  # the last fraction of training, over which the rate falls to zero

    @abstractmethod
    def _encode_targets(self, y: Array) -> tuple[Array, int]:
        """y as the loss takes it, and the number of outputs that the network needs."""

    @abstractmethod
    def _compute_loss(self, outputs: Array, targets: Array) -> tuple[float, Array]: ...

    def steps(self, X: ArrayLike, y: ArrayLike) -> Iterator[float]:
        """Yields the loss on each minibatch."""
        hidden_sizes = self._check_settings()
        X, y = self._check_training_set(X, y)
        targets, output_count = self._encode_targets(y)
        rng = np.random.default_rng(self.random_state)
        sizes = [X.shape[1], *hidden_sizes, output_count]
        weights = create_initial_weights(sizes, self.activation, rng)
        self.network_ = network = create_perceptron(weights, self.activation)
        optimiser = NetworkOptimiser(network, OPTIMISERS[self.solver], self.first_layer_boost)
        step_count = self.max_iter * math.ceil(len(X) / self.batch_size)
        fade_step_count = max(self.fade * step_count, 1)

        def compute_gradients(X: Array, y: Array) -> float:
            outputs = network.forward(X.astype(network.dtype, copy=False))
            loss, d_outputs = self._compute_loss(outputs, y)
            network.backward(d_outputs)
            return loss

        def step(step_index: int) -> None:
            """`learning_rate_init` may change between two steps."""
            fade_factor = min((step_count - step_index) / fade_step_count, 1)
            optimiser.step(self.learning_rate_init * fade_factor)

        self.n_iter_ = self.max_iter
        batches = iter_minibatches(len(X), self.batch_size, self.max_iter, rng)
        yield from run_descent(
            compute_gradients, step, X, targets, batches, checked_row_count=256, max_loss_growth=1e4
        )

    @property
    def coefs_(self) -> list[Array]:
        return [layer.W for layer in self.network_.layers if isinstance(layer, Dense)]

    @property
    def intercepts_(self) -> list[Array]:
        return [layer.b for layer in self.network_.layers if isinstance(layer, Dense)]

    def get_weights(self) -> dict[str, Array]:
        weights = {f"W{i}": W for i, W in enumerate(self.coefs_)}
        return weights | {f"b{i}": b for i, b in enumerate(self.intercepts_)}

    def set_weights(self, weights: Mapping[str, Array]) -> None:
        depth = len(self._check_settings()) + 1
        layers = [(weights[f"W{i}"], weights[f"b{i}"]) for i in range(depth)]
        layers = [(W, b.reshape(W.shape[1])) for W, b in layers]  # a wrong shape would broadcast
        self.network_ = create_perceptron(layers, self.activation)
        self.n_features_in_ = len(weights["W0"])

    def compute_outputs(self, X: ArrayLike) -> Array:
        """The output of the last layer, which the loss takes: (rows, outputs)."""
        return self._map_outputs(X, lambda outputs: outputs.astype(np.float64))

    def compute_activations(self, X: ArrayLike) -> list[Array]:
        """The output of each hidden layer: (rows, units)."""
        x, outputs = self._check_inputs(X).astype(np.float32), []
        for layer in self.network_.layers:
            outputs.append((x := layer.forward(x)).copy())  # the next layer may overwrite x
        return outputs[1::2]

    def _map_outputs(self, X: ArrayLike, function: Callable[[Array], Array]) -> Array:
        """`function` of the network's outputs, computed a batch of rows at a time."""

        def compute_batch(rows: Array) -> Array:
            # BLAS rounds the rows of an incomplete tile differently, which shows in float32.
            # Padding keeps a row's output independent of its position in X.
            padded = np.zeros((len(rows) + -len(rows) % TILE_ROWS, rows.shape[1]), np.float32)
            padded[: len(rows)] = rows
            return function(self.network_.forward(padded)[: len(rows)])

        return map_rows(compute_batch, self._check_inputs(X), 480)

    def _check_settings(self) -> list[int]:
        """Returns the widths of the hidden layers."""
        check_choice("solver", self.solver, *OPTIMISERS)
        check_choice("activation", self.activation, *ACTIVATIONS)
        check_positive(
            learning_rate_init=self.learning_rate_init, first_layer_boost=self.first_layer_boost
        )
        if not (isinstance(self.fade, Real) and 0 <= self.fade <= 1):
            raise InputError(tr("fade must be from 0 to 1, not {fade!r}.", fade=self.fade))
        check_count(batch_size=self.batch_size, max_iter=self.max_iter)
        hidden: list[int] = np.ravel(self.hidden_layer_sizes).tolist()
        for width in hidden:
            check_count(hidden_layer_sizes=width)
        return hidden


class MLPClassifier(MLP, SoftmaxClassifier):
    """One output for each class, trained on cross-entropy."""

    def _encode_targets(self, y: Array) -> tuple[Array, int]:
        return self._encode_labels(y), len(self.classes_)

    def _compute_loss(self, outputs: Array, targets: Array) -> tuple[float, Array]:
        # NumPy reduces short rows faster in column-major order.
        loss, d_outputs = compute_cross_entropy(np.asfortranarray(outputs), targets)
        d_outputs = np.array(d_outputs, np.float32)
        flush_tiny_values(d_outputs, 1e-15)
        return loss, d_outputs

    def get_weights(self) -> dict[str, Array]:
        return super().get_weights() | {"classes": self.classes_}

    def set_weights(self, weights: Mapping[str, Array]) -> None:
        super().set_weights(weights)
        self.classes_ = weights["classes"].reshape(len(self.intercepts_[-1]))


class MLPRegressor(MLP, Regressor):
    """One output, trained on squared error."""

    def _encode_targets(self, y: Array) -> tuple[Array, int]:
        return check_numbers("y", y).astype(np.float32)[:, None], 1

    def _compute_loss(self, outputs: Array, targets: Array) -> tuple[float, Array]:
        return compute_squared_error(outputs, targets)

    def predict(self, X: ArrayLike) -> Array:
        return self.compute_outputs(X)[:, 0]
