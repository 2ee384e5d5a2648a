"""Blocks of weights and skipped columns change the speed of training, and not its result."""

import numpy as np
import pytest

from playgrad.learn.nn import packing
from playgrad.learn.nn.layers import Dense, ReLU, create_random_weights
from playgrad.learn.nn.network import Network
from playgrad.learn.nn.optimisers import Adam
from playgrad.learn.nn.sparse import MIN_WIDTH, SparseGradient, SparseNetwork

pytestmark = pytest.mark.pyodide


def train_network(network_type):
    rng = np.random.default_rng(0)
    shapes = (5, MIN_WIDTH), (MIN_WIDTH, MIN_WIDTH + 1), (MIN_WIDTH + 1, 3)
    dense = [Dense(*create_random_weights(*shape, rng)) for shape in shapes]
    dense[1].b[::2] = -100  # inactive units
    network = network_type([dense[0], ReLU(), dense[1], ReLU(), dense[2]])
    optimiser = packing.NetworkOptimiser(network, Adam, first_layer_boost=3)
    for x in rng.normal(size=(3, 8, 5)).astype(np.float32):
        network.backward(network.forward(x) - 1)
        optimiser.step(0.001)
    return np.concatenate([array for layer in dense for array in (layer.W, layer.b)], axis=None)


def test_the_block_size_does_not_change_the_weights(monkeypatch):
    expected = train_network(Network)
    monkeypatch.setattr(packing, "BLOCK_SIZE", 1000)
    np.testing.assert_array_equal(train_network(Network), expected)


def test_a_sparse_network_learns_the_same():
    np.testing.assert_allclose(train_network(SparseNetwork), train_network(Network), atol=1e-5)


@pytest.mark.parametrize("zero_fraction", [0, 0.5, 1])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_sparse_products_match_numpy(zero_fraction, dtype):
    rng = np.random.default_rng(0)
    is_nonzero = rng.random(MIN_WIDTH) >= zero_fraction
    dy = (rng.integers(-9, 9, (7, MIN_WIDTH)) * is_nonzero).astype(np.float32)
    x, W = (rng.integers(-9, 9, (size, MIN_WIDTH + 1)).astype(dtype) for size in dy.shape)
    for multiply in (
        lambda dy: x.T @ dy,
        lambda dy: dy @ W,
        lambda dy: dy.T @ x,
        lambda dy: dy @ W[:, 0],
        lambda dy: dy[0] @ W,
        lambda dy: dy @ dy.T,
    ):
        np.testing.assert_array_equal(multiply(dy.view(SparseGradient)), multiply(dy), strict=True)
    with pytest.raises(ValueError, match="mismatch"):
        dy.view(SparseGradient) @ W.T
