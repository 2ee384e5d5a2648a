"""Every explicit gradient, against finite differences on random shapes."""

import numpy as np
import pytest
from gradcheck import estimate_gradient

from playgrad.learn.linear.regression import compute_loss_and_gradient
from playgrad.learn.nn.layers import (
    Conv1D,
    Dense,
    ReLU,
    Sine,
    Tanh,
    create_random_weights,
)
from playgrad.learn.nn.losses import compute_cross_entropy, compute_squared_error
from playgrad.learn.nn.network import Network
from playgrad.learn.rl.dqn import compute_q_loss, create_q_network

pytestmark = pytest.mark.pyodide


class Float64Network(Network):
    dtype = np.float64


@pytest.fixture(params=range(4))
def rng(request):
    return np.random.default_rng(request.param)


def assert_gradient(gradient, loss, weights):
    assert np.abs(gradient).max() > 0
    np.testing.assert_allclose(gradient, estimate_gradient(loss, weights), rtol=1e-5, atol=1e-7)


def test_the_estimate_matches_a_known_derivative():
    w = np.array([1.0, -2.0])
    np.testing.assert_allclose(estimate_gradient(lambda: (w**3).sum(), w), [3, 12])
    assert w.tolist() == [1, -2]


def test_linear_regression(rng):
    rows, columns = rng.integers(1, 9, 2)
    X, y = rng.normal(size=(rows, columns)), rng.normal(size=rows)
    w, b = rng.normal(size=columns), rng.normal(size=1)
    _, dw, db = compute_loss_and_gradient(w, b[0], X, y)
    assert_gradient(dw, lambda: compute_loss_and_gradient(w, b[0], X, y)[0], w)
    assert_gradient([db], lambda: compute_loss_and_gradient(w, b[0], X, y)[0], b)


@pytest.mark.parametrize("layer_type", [Dense, Conv1D, ReLU, Tanh, Sine])
def test_a_layers_input_gradient(layer_type, rng):
    x = rng.normal(size=(rng.integers(1, 5), 7))
    layer = (
        layer_type(*create_random_weights(7 if layer_type is Dense else 3, 4, rng))
        if issubclass(layer_type, Dense)
        else layer_type()
    )
    dy = rng.normal(size=layer.forward(x.copy()).shape)
    assert_gradient(layer.backward(dy.copy()), lambda: (layer.forward(x.copy()) * dy).sum(), x)


def test_convolution_is_numpys_correlation(rng):
    (W, b), x = create_random_weights(3, 2, rng), rng.normal(size=(1, 8))
    expected = np.transpose([np.correlate(x[0], W[:, f]) + b[f] for f in range(2)])
    np.testing.assert_allclose(Conv1D(W, b).forward(x).reshape(6, 2), expected)


@pytest.mark.parametrize("loss", [compute_cross_entropy, compute_squared_error])
def test_backpropagation(loss, rng):
    rows, a, b, c, d = rng.integers(3, 8, 5)
    dense = [Dense(*create_random_weights(m, n, rng)) for m, n in [(a, b), (b, c), (c, d)]]
    network = Float64Network([dense[0], ReLU(), dense[1], ReLU(), dense[2]])
    x = rng.normal(size=(rows, a))
    y = rng.integers(d, size=rows) if loss is compute_cross_entropy else rng.normal(size=(rows, d))
    network.backward(loss(network.forward(x), y)[1])
    assert_gradient(
        network.pack_gradients(), lambda: loss(network.forward(x), y)[0], network.weights
    )


def test_dqn_loss_through_its_network(rng):
    network = Float64Network(create_q_network(6, 3, rng).layers)
    s, a, targets = rng.normal(size=(5, 6)), rng.integers(3, size=5), rng.normal(size=5)
    network.backward(compute_q_loss(network.forward(s), a, targets)[1])
    assert_gradient(
        network.pack_gradients(),
        lambda: compute_q_loss(network.forward(s), a, targets)[0],
        network.weights,
    )


def test_cross_entropy_of_huge_logits_is_exact():
    loss, gradient = compute_cross_entropy(np.array([[1000, 0]], np.float32), np.array([1]))
    assert loss == 1000
    np.testing.assert_allclose(gradient, [[1, -1]])
