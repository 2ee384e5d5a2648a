"""scikit-learn's own checks of an estimator, and what they leave out about DataFrames."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets, linear_model
from sklearn.exceptions import NotFittedError
from sklearn.metrics import log_loss
from sklearn.utils import estimator_checks

import playgrad

ESTIMATOR_TYPES = [
    playgrad.LinearRegression,
    playgrad.Ridge,
    playgrad.LogisticRegression,
    playgrad.MLPClassifier,
    playgrad.MLPRegressor,
    playgrad.SVC,
    playgrad.SVR,
]
FLATS = pd.DataFrame({"area": [91, 90, 117, 108], "floor": [4, 5, 3, 1]})
RENTS = [930, 925, 1185, 1085]


@pytest.mark.filterwarnings("ignore:Estimator .* does not inherit")
@pytest.mark.parametrize("estimator_type", ESTIMATOR_TYPES)
def test_check_estimator(estimator_type):
    results = estimator_checks.check_estimator(estimator_type(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 50


@pytest.mark.parametrize("estimator_type", ESTIMATOR_TYPES)
def test_dataframe_column_names(estimator_type):
    name = estimator_type.__name__
    estimator_checks.check_dataframe_column_names_consistency(name, estimator_type())


def test_an_array_is_taken_by_position_and_a_refit_drops_the_names():
    model = playgrad.LinearRegression().fit(FLATS, RENTS)
    np.testing.assert_allclose(model.predict(FLATS.to_numpy()), RENTS)
    with pytest.raises(playgrad.InputError, match="same order"):
        model.predict(FLATS[["floor", "area"]])
    model.fit(FLATS.to_numpy(), RENTS)
    assert not hasattr(model, "feature_names_in_")
    np.testing.assert_allclose(model.predict(FLATS.add_prefix("new_")), RENTS)


@pytest.mark.parametrize("names", [[1, 2], ["area", 2], [("a", "x"), ("a", "y")]])
def test_reordered_columns_are_refused_whatever_their_names(names):
    table = FLATS.set_axis(names, axis=1)
    model = playgrad.LinearRegression().fit(table, RENTS)
    np.testing.assert_allclose(model.predict(pd.DataFrame(table.to_numpy())), RENTS)
    with pytest.raises(playgrad.InputError, match="same order"):
        model.predict(table.iloc[:, ::-1])


@pytest.mark.parametrize("dtype", ["str", "string", "category", "Int64", "boolean", object])
def test_missing_labels_in_a_series_are_refused(dtype):
    with pytest.raises(playgrad.InputError, match="NaN"):
        playgrad.SVC().fit(FLATS, pd.Series([0, 1, None, 1], dtype=dtype))


def test_not_fitted_error_belongs_to_both_libraries_and_can_be_pickled():
    with pytest.raises(playgrad.InputError) as caught:
        playgrad.Ridge().predict(FLATS)
    error = pickle.loads(pickle.dumps(caught.value))  # as when it leaves a joblib worker
    assert isinstance(error, NotFittedError)
    assert str(error) == str(caught.value)


def test_estimators_do_not_import_scikit_learn():
    code = """
import sys, playgrad
try:
    playgrad.Ridge().predict([[1]])
except playgrad.InputError:
    playgrad.Ridge().fit([[1], [2]], [[1], [2]])
    print("sklearn" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
@pytest.mark.parametrize("C", [1, 1e3])
def test_logistic_regression_reaches_the_optimum_on_unscaled_data(name, C):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)

    def compute_objective(model):
        model.fit(X, y)
        return log_loss(y, model.predict_proba(X)) + (model.coef_**2).sum() / (2 * C * len(X))

    reference = linear_model.LogisticRegression(alpha=1 / C, solver="newton-cholesky", tol=1e-8)
    assert compute_objective(playgrad.LogisticRegression(C)) < compute_objective(reference) + 1e-4
