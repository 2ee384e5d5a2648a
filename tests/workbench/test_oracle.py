"""The estimators and the workbench, beside scikit-learn."""

import numpy as np
import pytest
from sklearn import datasets, linear_model, metrics, svm
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, scale
from table_helpers import create_problem
from workbench_peer import TABLES, compute_peer_scores

import playgrad
from playgrad.core.steps import run_steps
from playgrad.workbench.fit import Fit
from playgrad.workbench.settings import FitSettings

IRIS = datasets.load_iris(return_X_y=True)
CANCER = datasets.load_breast_cancer(return_X_y=True)
DIABETES = [scale(array) for array in datasets.load_diabetes(return_X_y=True)]


@pytest.mark.parametrize(
    ("estimator", "grid"),
    [
        (playgrad.LogisticRegression(), {"C": [1e-4, 10]}),
        (playgrad.SVC(), {"gamma": [1000, 0.1]}),
        (playgrad.MLPClassifier(learning_rate_init=0.01), {"max_iter": [1, 40]}),
        (playgrad.LinearRegression("sgd", max_iter=5), {"learning_rate": [1e-6, 0.05]}),
        (playgrad.Ridge(), {"alpha": [1e6, 1]}),
        (playgrad.SVR(), {"C": [1e-3, 1]}),
        (playgrad.MLPRegressor(), {"max_iter": [1, 20]}),
    ],
)
def test_pipeline_clone_and_grid_search(estimator, grid):
    assert is_classifier(estimator) != is_regressor(estimator)
    X, y = IRIS if is_classifier(estimator) else DIABETES
    assert clone(estimator).get_params() == estimator.get_params()
    ((name, values),) = grid.items()
    key = f"{type(estimator).__name__.lower()}__{name}"
    search = GridSearchCV(make_pipeline(StandardScaler(), estimator), {key: values}, cv=3).fit(X, y)
    assert search.best_params_ == {key: values[1]}
    assert search.score(X, y) > (0.9 if is_classifier(estimator) else 0.45)
    with pytest.raises(ValueError, match="not fitted"):
        estimator.predict(X)


def test_sparse_inputs_and_scorers_of_probability():
    X, y = IRIS
    pipeline = make_pipeline(OneHotEncoder(handle_unknown="ignore"), playgrad.LogisticRegression())
    assert cross_val_score(pipeline, X.round(), y == 2, scoring="roc_auc").mean() > 0.9


@pytest.mark.parametrize(("X", "y"), [IRIS, CANCER])
def test_logistic_regression_finds_the_same_weights(X, y):
    ours = playgrad.LogisticRegression(0.5, tol=1e-8).fit(scale(X), y)
    theirs = linear_model.LogisticRegression(alpha=2, tol=1e-10, max_iter=999).fit(scale(X), y)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-4)
    for method in "predict_proba", "decision_function":
        answers = (getattr(model, method)(scale(X)) for model in (ours, theirs))
        np.testing.assert_allclose(*answers, atol=1e-3)


@pytest.mark.parametrize("shape", [(50, 5), (20, 90), (900, 710)])
def test_ridge_finds_the_same_weights(shape):
    X, y = datasets.make_regression(*shape, noise=5, bias=7, random_state=0)
    ours, theirs = playgrad.Ridge(30).fit(X + 3, y), linear_model.Ridge(30).fit(X + 3, y)
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X), atol=0.1)


def test_ridge_chooses_alpha_about_as_leaving_one_out_does():
    X, y = datasets.make_regression(80, 40, noise=200, random_state=0)
    chosen = linear_model.RidgeCV(np.logspace(-7, 5, 37)).fit(X, y).alpha_
    assert 1 / 3 < playgrad.Ridge(None).fit(X, y).alpha_ / chosen < 3


@pytest.mark.parametrize("settings", [{}, {"C": 30, "gamma": 0.01}, {"epsilon": 0}, {"epsilon": 9}])
def test_svr_finds_the_same_function(settings):
    X, y = DIABETES
    ours, theirs = playgrad.SVR(**settings).fit(X, y), svm.SVR(**settings).fit(X, y)
    np.testing.assert_allclose(ours.predict(X + 0.1), theirs.predict(X + 0.1), atol=5e-3)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("model", ["linear", "mlp", "svm"])
@pytest.mark.parametrize("name", [name for name in TABLES if name.startswith("tables/")])
def test_real_tables_score_as_well_as_with_scikit_learn(shared, name, model):
    seeds = range(3 if model == "mlp" else 1)  # one network's score is partly luck
    ours, theirs = np.mean([compute_peer_scores(shared, name, model, n) for n in seeds], axis=0)
    assert ours >= theirs - 0.02


@pytest.mark.parametrize("model", ["linear", "mlp", "svm"])
@pytest.mark.parametrize("class_count", [2, 3])
def test_recall_and_auc_are_those_of_scikit_learn(model, class_count):
    weights = [0.08, *[0.92 / (class_count - 1)] * (class_count - 1)]
    X, y = datasets.make_classification(
        500, 5, n_informative=3, n_classes=class_count, weights=weights, random_state=0
    )
    fit = Fit(create_problem(np.column_stack([X, y])), FitSettings(model=model, epochs=20))
    scores, estimator, data = run_steps(fit.steps()).scores, fit.estimator, fit.data
    if model == "svm":
        decisions = estimator.decision_function(data.X_held_out)
        ranking = decisions[:, 0] if class_count > 2 else -decisions
    else:
        ranking = estimator.predict_proba(data.X_held_out)[:, 0]
    is_rare = data.y_held_out == 0
    assert scores["auc"] == pytest.approx(metrics.roc_auc_score(is_rare, ranking))
    assert scores["recall"] == metrics.recall_score(
        is_rare, estimator.predict(data.X_held_out) == 0
    )
