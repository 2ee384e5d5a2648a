"""Agreement with scikit-learn."""

import numpy as np
import pytest
from sklearn import linear_model, neural_network

from playgrad import LinearRegression, MLPClassifier


def test_least_squares_on_wine(shared):
    table = np.loadtxt(shared / "tables/winequality-red.csv", delimiter=";", skiprows=1)
    X, y = table[:, :-1], table[:, -1]
    ours, theirs = LinearRegression().fit(X, y), linear_model.LinearRegression().fit(X, y)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, rtol=1e-6)
    assert ours.score(X, y) == pytest.approx(theirs.score(X, y))


@pytest.mark.parametrize("solver", ["sgd", "adam"])
@pytest.mark.parametrize(("hidden", "activation"), [((7, 6), "tanh"), ((80, 64), "relu")])
def test_mlp_steps_from_the_same_weights(solver, hidden, activation):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40, 5)), rng.integers(3, size=40)
    shared = {
        "solver": solver,
        "activation": activation,
        "learning_rate_init": 0.01,
        "batch_size": 40,
    }
    ours = MLPClassifier(hidden, max_iter=10, **shared)
    steps = ours.steps(X, y)
    next(steps)
    # scikit-learn adds epsilon before Adam's bias correction, which makes it about 20 times larger.
    theirs = neural_network.MLPClassifier(hidden, alpha=0, momentum=0, epsilon=5e-10, **shared)
    theirs.partial_fit(X, y, classes=[0, 1, 2])
    del theirs._optimizer
    theirs.coefs_ = [W.astype(float) for W in ours.coefs_]
    theirs.intercepts_ = [b.astype(float) for b in ours.intercepts_]
    for loss in steps:
        assert loss == pytest.approx(theirs.partial_fit(X, y).loss_, rel=1e-4)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-3)
