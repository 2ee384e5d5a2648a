"""Ridge, least squares and logistic regression, on columns of any scale."""

from decimal import Decimal, localcontext

import numpy as np
import pytest
from gradcheck import estimate_gradient

from playgrad import InputError, LinearRegression, LogisticRegression, Ridge
from playgrad.core.steps import run_steps
from playgrad.learn.linear import logistic, logistic_loss, ridge

pytestmark = pytest.mark.pyodide


def predict_exact_ridge(X, y, alpha, Z):
    """The normal equations, solved by elimination with 120 digits."""
    with localcontext(prec=120):
        X, y, Z = map(np.vectorize(Decimal, otypes=[object]), (X, y, Z))
        x_mean, y_mean = X.sum(axis=0) / len(X), y.sum() / len(y)
        system = (X - x_mean).T @ np.c_[X - x_mean, y - y_mean]
        system[np.diag_indices(len(system))] += Decimal(alpha)
        for index in range(len(system)):
            pivot_row = system[index] / system[index, index]
            system -= np.outer(system[:, index], pivot_row)
            system[index] = pivot_row
        return ((Z - x_mean) @ system[:, -1] + y_mean).astype(float)


def create_timestamp_table(unit=1.0):
    rng = np.random.default_rng(0)
    seconds, fraction = 1.7e9 + rng.uniform(0, 3e7, 200), rng.random(200)
    y = 5 * fraction + (seconds - 1.7e9) / 3e7 + 0.01 * rng.normal(size=200)
    return np.c_[seconds * unit, fraction], y


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("alpha", [1e-6, 1.0, None])
def test_ridge_matches_exact_arithmetic(seed, alpha):
    rng = np.random.default_rng(seed)
    row_count, column_count = rng.integers(4, 25), rng.integers(1, 16)
    Z = rng.normal(size=(row_count + 5, column_count))
    y = (Z @ rng.normal(size=column_count) + 0.1 * rng.normal(size=len(Z)))[:row_count]
    Z = (Z + rng.choice([0, 200], column_count)) * 10 ** rng.uniform(-8, 12, column_count)
    duplicate, constant = Z[:, Z[0].argmax()], np.full(len(Z), 1.7e12 + 0.1)
    Z = np.column_stack([Z, *[duplicate, constant][: seed % 3]])
    model = Ridge(alpha).fit(Z[:row_count], y)
    expected = predict_exact_ridge(Z[:row_count], y, model.alpha_, Z)
    np.testing.assert_allclose(model.predict(Z), expected, atol=1e-5 * np.abs(expected).max())


@pytest.mark.parametrize("unit", [1, 1e3, 1e9])
@pytest.mark.parametrize("model", [Ridge(0.01), Ridge(None), LinearRegression()])
def test_timestamps_do_not_hide_another_column(model, unit):
    X, y = create_timestamp_table(unit)
    X = np.c_[X, X[:, 0], np.full(len(X), 0.1)]
    expected = [1 / 6e7 / unit, 5, 1 / 6e7 / unit, 0]
    np.testing.assert_allclose(model.fit(X, y).coef_, expected, rtol=0.01, atol=1e-30)


@pytest.mark.parametrize("model", [Ridge(), Ridge(None), LinearRegression()])
def test_a_difference_of_two_timestamps_is_found(model):
    X, y = create_timestamp_table()
    X[:, 1] = X[:, 0] + 10 * X[:, 1]
    assert model.fit(X, y).score(X, y) > 0.999


@pytest.mark.parametrize("scale", [1e-12, 1e12])
def test_ridge_selects_alpha_at_any_scale(scale):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 30))
    y = X @ rng.normal(size=30) + 4 * rng.normal(size=60)
    alpha = Ridge(None).fit(X * scale, y).alpha_ / scale**2
    assert alpha == pytest.approx(Ridge(None).fit(X, y).alpha_)


@pytest.mark.parametrize("shape", [(30, 12), (12, 20)])
@pytest.mark.parametrize("scale", [1, 1e4, 1e15])
def test_iterative_ridge_matches_exact_arithmetic(monkeypatch, shape, scale):
    monkeypatch.setattr(ridge, "MAX_DIRECT_SIZE", 5)
    rng = np.random.default_rng(0)
    (X, Z), y = rng.normal(size=(2, *shape)), rng.normal(size=shape[0])
    X[:, 0] *= scale
    expected = predict_exact_ridge(X, y, 1.0, Z)
    np.testing.assert_allclose(Ridge().fit(X, y).predict(Z), expected, atol=1e-3)


@pytest.mark.parametrize("model", [Ridge(), Ridge(None), LinearRegression()])
def test_constant_inputs_predict_the_mean(model):
    assert model.fit([[0.3], [0.1 * 3], [0.3]], [1, 2, 6]).predict([[9]]) == pytest.approx([3])


@pytest.mark.parametrize("class_count", [2, 4])
def test_logistic_gradient_matches_finite_differences(class_count):
    rng = np.random.default_rng(0)
    X, labels = rng.normal(size=(40, 3)) * [1, 1e6, 1e-3], np.arange(40) % class_count
    objective = logistic_loss.LogisticLoss(X, labels, class_count, 0.5, None)
    objective.batch_size = 7
    weights = rng.normal(size=(objective.sum_count, 4))
    expected = estimate_gradient(lambda: run_steps(objective.compute_loss(weights))[0], weights)
    np.testing.assert_allclose(run_steps(objective.compute_loss(weights))[1], expected, atol=1e-7)


@pytest.mark.parametrize("unit", [1, 1e3, 1e9])
def test_logistic_regression_converges_with_timestamps(unit):
    X, y = create_timestamp_table(unit)
    labels = np.digitize(y, [2, 4])
    assert LogisticRegression(100).fit(X, labels).score(X, labels) > 0.97


@pytest.mark.parametrize("C", [1, 1e6, 1e300])
@pytest.mark.parametrize("class_count", [2, 8])
def test_logistic_regression_converges_on_separable_classes(C, class_count):
    x = np.arange(200.0)
    labels = x // (200 / class_count)
    assert LogisticRegression(C).fit(x[:, None], labels).score(x[:, None], labels) == 1


def test_logistic_regression_finds_the_same_weights_on_principal_axes(monkeypatch):
    rng = np.random.default_rng(0)
    X, labels = rng.normal(size=(40, 90)).cumsum(axis=1).cumsum(axis=1), np.arange(40) % 3
    expected = LogisticRegression(tol=1e-7).fit(X, labels)
    for module in logistic, logistic_loss:
        monkeypatch.setattr(module, "MAX_WHITENED_COLUMNS", 50)
    model = LogisticRegression(tol=1e-7).fit(X, labels)
    assert model.n_iter_ > logistic.TRIAL_ITERATIONS
    np.testing.assert_allclose(model.coef_, expected.coef_, atol=1e-3)


@pytest.mark.parametrize("settings", [{"max_iter": 2}, {"tol": 1e-30}])
def test_logistic_non_convergence_is_an_error_and_leaves_no_model(settings):
    X, y = create_timestamp_table()
    model = LogisticRegression(**settings)
    with pytest.raises(InputError, match=r"did not converge.*max_iter"):
        model.fit(X, y > 3)
    with pytest.raises(InputError, match="not fitted"):
        model.predict(X)


def test_logistic_regression_on_constant_inputs_predicts_the_frequencies():
    model = LogisticRegression().fit(np.ones((4, 2)), ["a", "b", "b", "b"])
    np.testing.assert_allclose(model.predict_proba([[5, 5]]), [[0.25, 0.75]])


@pytest.mark.parametrize("model", [Ridge(), LogisticRegression()])
def test_inputs_that_would_overflow_are_refused(model):
    with pytest.raises(InputError, match="too large"):
        model.fit([[1e200], [-1e200]], [0, 1])


def test_logistic_regression_started_on_a_sample_reaches_the_same_optimum(monkeypatch):
    rng = np.random.default_rng(0)
    labels = np.r_[3, np.arange(2999) % 3]  # one class has a single row
    X = rng.normal(size=(3000, 2)) + labels[:, None]
    direct_model, sampled_model = LogisticRegression(), LogisticRegression()
    direct_losses = list(direct_model.steps(X, labels))
    monkeypatch.setattr(logistic, "LARGE_PROBLEM", 0)
    sampled_losses = list(sampled_model.steps(X, labels))
    assert sampled_losses != direct_losses
    assert sampled_losses[-1] == pytest.approx(direct_losses[-1], abs=1e-5)
    expected = direct_model.predict_proba(X)
    np.testing.assert_allclose(sampled_model.predict_proba(X), expected, atol=0.01)


def test_logistic_regression_converges_on_columns_with_far_outliers():
    rng = np.random.default_rng(0)
    exponents = rng.normal(size=(400, 10))
    labels = (exponents @ rng.normal(size=(10, 12))).argmax(axis=1)
    X = 1e4 * np.exp(4 * exponents)
    model = LogisticRegression().fit(X, labels)
    assert model.n_iter_ > logistic.NEWTON_START
    # At the optimum, the intercepts make each class's mean probability equal to its frequency.
    frequencies = (labels[:, None] == model.classes_).mean(axis=0)
    np.testing.assert_allclose(model.predict_proba(X).mean(axis=0), frequencies, atol=1e-4)
