import tracemalloc

import numpy as np
import pytest

from playgrad import (
    SVC,
    InputError,
    LinearRegression,
    LogisticRegression,
    MLPClassifier,
    MLPRegressor,
)
from playgrad.core.errors import TrainingError
from playgrad.learn.nn.optimisers import SGD, Adam
from playgrad.learn.scaling import Scaling

pytestmark = pytest.mark.pyodide


rng = np.random.default_rng(0)
X = rng.normal(size=(200, 3))
LINE = X @ [2, -1, 0.5] + 3
XOR = np.where(X[:, 0] * X[:, 1] > 0, "same", "different")
MODELS = [
    (lambda: LinearRegression("sgd", max_iter=3), LINE),
    (lambda: MLPRegressor((5,), max_iter=3), LINE),
    (lambda: MLPClassifier((5,), max_iter=3), XOR),
]


def test_sgd_step_matches_a_manual_calculation():
    sgd = SGD(np.array([1.0, 2.0]))
    sgd.step(np.array([10.0, -10.0]), 0.1)
    assert sgd.w.tolist() == [0, 3]


def test_adam_follows_the_papers_formulas():
    w, expected, m, v = np.ones(4), np.ones(4), 0, 0
    adam = Adam(w)
    for t, g in enumerate(rng.normal(size=(250, 4)) * [1, 1e-3, 1e-8, 100], 1):
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
        expected -= 0.01 * (m / (1 - 0.9**t)) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
        adam.step(g, 0.01)
    np.testing.assert_allclose(adam.w, expected, rtol=1e-9)


@pytest.mark.parametrize("solver", ["lstsq", "sgd"])
def test_linear_regression_finds_the_line(solver):
    model = LinearRegression(solver, max_iter=50).fit(X, LINE)
    np.testing.assert_allclose([*model.coef_, model.intercept_], [2, -1, 0.5, 3], atol=1e-4)


def test_least_squares_handles_repeated_and_constant_columns():
    degenerate = np.c_[X, X[:, 0], np.ones(len(X))]
    np.testing.assert_allclose(LinearRegression().fit(degenerate, LINE).predict(degenerate), LINE)


@pytest.mark.parametrize(("solver", "rate"), [("adam", 0.02), ("sgd", 0.3)])
def test_mlp_learns_xor(solver, rate):
    model = MLPClassifier((16,), solver, rate, batch_size=32, max_iter=80).fit(X[:150], XOR[:150])
    assert model.score(X[150:], XOR[150:]) >= 0.9
    np.testing.assert_allclose(model.predict_proba(X).sum(axis=1), 1)


def test_mlp_regressor_learns_a_curve():
    y = np.abs(X[:, 0])
    model = MLPRegressor((16,), learning_rate_init=0.02, max_iter=100).fit(X[:150], y[:150, None])
    assert model.score(X[150:], y[150:]) > 0.95


@pytest.mark.parametrize(("create_model", "y"), MODELS)
def test_stepping_equals_fitting_even_with_predictions_in_between(create_model, y):
    stepped, fitted = create_model(), create_model().fit(X, y)
    for _ in stepped.steps(X, y):
        stepped.predict(X[:2])
    for name, weights in fitted.get_weights().items():
        np.testing.assert_array_equal(stepped.get_weights()[name], weights)


@pytest.mark.parametrize(
    "model",
    [
        LinearRegression("sgd", 5),
        LinearRegression("sgd", 50, 200, 1),
        MLPRegressor((5,), "sgd", 1e3, 200, 1),
        MLPRegressor(solver="sgd", learning_rate_init=1e6),
    ],
)
def test_divergence_is_an_error_and_leaves_no_model(model):
    with pytest.raises(TrainingError, match="Lower the learning rate"):
        model.fit(X, LINE)
    with pytest.raises(InputError, match="not fitted"):
        model.predict(X)


@pytest.mark.parametrize(("create_model", "y"), MODELS)
def test_invalid_data_raises_an_error_that_names_the_cause(create_model, y):
    for bad_X, bad_y, cause in [
        (X[:, 0], y, "rows and columns"),
        (X[:0], y[:0], "rows and columns"),
        (X, y[1:], "one value for each"),
        (X * [1, np.nan, 1], y, "NaN"),
        ([["a"]] * len(y), y, "must hold numbers"),
    ]:
        with pytest.raises(InputError, match=cause):
            create_model().fit(bad_X, bad_y)
    with pytest.raises(InputError, match="fitted on 3"):
        create_model().fit(X, y).predict(X[:, :2])
    with pytest.raises(InputError, match="batch_size"):
        create_model().set_params(batch_size=0).fit(X, y)


def test_one_class_is_refused():
    with pytest.raises(InputError, match="only one class"):
        MLPClassifier().fit(X, np.zeros(len(X)))


def test_new_rows_are_scaled_by_the_training_rows():
    scaling = Scaling.fit_standard(np.array([[0, 0.1], [2, 0.1], [1, 0.1]]))
    np.testing.assert_allclose(
        scaling.transform(np.array([[11, 0.1]])), [[10 / (2 / 3) ** 0.5, 0]], atol=1e-12
    )


def test_the_first_layer_is_boosted_and_the_rate_fades():
    def measure_updates(**settings):
        """How far each step moves the first and the last bias."""
        model = MLPRegressor((2,), "sgd", 1e-3, len(X), 4, activation="tanh", **settings)
        biases = [[b[0] for b in model.intercepts_] for _ in model.steps(X, LINE)]
        return np.diff(biases, axis=0)

    expected = np.outer([1, 1, 1, 0.5], [10, 1])
    np.testing.assert_allclose(
        measure_updates(first_layer_boost=10, fade=0.5) / measure_updates(), expected, rtol=0.1
    )


@pytest.mark.parametrize("estimator_type", [LogisticRegression, MLPClassifier, SVC])
@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([0.5, 1.0, 2.0, 1.0], "continuous"),
        (np.array([0, 1, 2.5, 1], object), "continuous"),
        ([0, 1, np.nan, 1], "NaN"),
        ([0, 1, None, 1], "missing value .* index 2"),
        (["a", "b", np.nan, "b"], "missing value .* index 2"),
        (["a", "b", None, "b"], "missing value .* index 2"),
        (np.array([0, 1, np.nan, 1], object), "missing value"),
        (np.array([0, 1, np.inf, 1], object), "infinity"),
        (np.array(["2020", "2021", "NaT", "2021"], "datetime64[Y]"), "NaN"),
    ],
)
def test_classifiers_refuse_continuous_and_missing_labels(estimator_type, labels, message):
    with pytest.raises(InputError, match=message):
        estimator_type().fit(X[:4], labels)
    with pytest.raises(InputError, match=message):
        estimator_type().fit(X[:4], [0, 1, 2, 1]).score(X[:4], labels)


@pytest.mark.parametrize("labels", [[-1.0, 1.0], ["nan", "None"], [False, True], ["0.5", "1.5"]])
def test_whole_floats_and_any_strings_are_labels(labels):
    assert LogisticRegression().fit([[0], [1]], labels).predict([[0], [1]]).tolist() == labels


@pytest.mark.parametrize(
    "model", [LogisticRegression(tol=0.1), MLPClassifier((8,), batch_size=256, max_iter=1)]
)
def test_classifier_memory_does_not_grow_as_rows_times_classes(model):
    row_count, class_count = 20_000, 200
    labels = np.arange(row_count) % class_count
    inputs = np.random.default_rng(0).normal(size=(row_count, 2))
    tracemalloc.start()
    try:
        model.fit(inputs, labels).score(inputs, labels)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < 2 * row_count * class_count


def test_a_column_that_is_constant_but_for_rounding_is_not_scaled_up():
    scaling = Scaling.fit_standard(np.array([[1 - 1e-16, 1.7e12], [1 + 2e-16, 1.7e12 + 2]]))
    np.testing.assert_allclose(scaling.transform(np.array([0.999, 1.7e12])), [-0.001, -1])


@pytest.mark.parametrize("fade", [-0.1, 1.1, float("nan"), None, "0.5"])
def test_an_invalid_fade_is_refused(fade):
    with pytest.raises(InputError, match="fade must be from 0 to 1"):
        MLPClassifier(fade=fade).fit([[0], [1]], [0, 1])
