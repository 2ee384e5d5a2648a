"""The minibatch loop."""

import tracemalloc

import numpy as np

from playgrad import MLPClassifier


def test_a_step_does_not_copy_a_non_contiguous_training_set():
    X = np.random.default_rng(0).random((50_000, 32), np.float32)[:, 12:]
    steps = MLPClassifier((4,)).steps(X, X[:, 0] > 0.5)
    for _ in range(2):
        next(steps)
    tracemalloc.start()
    try:
        next(steps)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < X.nbytes / 10
