"""scikit-learn's usual pipeline on the shared tables: read without Playgrad, but on its split."""

import csv
import shlex

import numpy as np
from sklearn import datasets, linear_model, neural_network, svm
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from table_helpers import create_problem

from playgrad.core.steps import run_steps
from playgrad.workbench.fit import Fit
from playgrad.workbench.settings import FitSettings

TABLES = {  # the target's column, from 1
    "tables/auto-mpg.data": 1,
    "tables/heart_scale": 1,
    "tables/penguins.csv": 1,
    "tables/winequality-red.csv": 12,
    "chess/krkopt.data": 7,
}
PEERS = {  # for classes, and for numbers
    "linear": (linear_model.LogisticRegression(max_iter=1000), linear_model.LinearRegression()),
    "mlp": (
        neural_network.MLPClassifier(random_state=0),
        neural_network.MLPRegressor(random_state=0),
    ),
    "svm": (svm.SVC(), svm.SVR()),
}


def read_cells(path):
    if path.name == "heart_scale":
        X, y = datasets.load_svmlight_file(str(path))
        return np.column_stack([y, X.toarray()]).astype(str)
    lines = path.read_text().splitlines()
    if path.name == "auto-mpg.data":
        return np.array([shlex.split(line)[:-1] for line in lines])
    rows = csv.reader(lines, delimiter=";" if ";" in lines[0] else ",")
    return np.array(list(rows)[path.suffix == ".csv" :])


def compute_peer_scores(shared, name, model, seed=0):
    """Playgrad's held-out score, and scikit-learn's."""
    problem = create_problem(shared / name, target=TABLES[name])
    fit = Fit(problem, FitSettings(seed, model))
    score = run_steps(fit.steps()).scores[problem.metric]

    cells = read_cells(shared / name)
    X, y = np.delete(cells, TABLES[name] - 1, axis=1).astype(object), cells[:, TABLES[name] - 1]
    is_text = np.array([cell[0].isalpha() for cell in X[0]])
    X[:, ~is_text] = np.where(np.isin(X[:, ~is_text], ["NA", "?"]), "nan", X[:, ~is_text]).astype(
        float
    )
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    categories = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = ColumnTransformer([("n", numbers, ~is_text), ("c", categories, is_text)])
    classifier, regressor = PEERS[model]
    if not problem.classes:
        y, classifier = (
            y.astype(float),
            TransformedTargetRegressor(regressor, transformer=StandardScaler()),
        )
    peer = make_pipeline(columns, classifier).fit(X[fit.training], y[fit.training])
    return score, peer.score(X[fit.held_out], y[fit.held_out])
