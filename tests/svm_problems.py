"""The real tables on which the tests and the benchmark compare SVMs."""

import csv

import numpy as np
from sklearn.datasets import load_svmlight_file
from sklearn.metrics.pairwise import rbf_kernel

from playgrad.learn.scaling import Scaling


def standardise_columns(X):
    return Scaling.fit_standard(X).transform(X)


def read_rows(path, delimiter=","):
    return [row for row in csv.reader(path.read_text().splitlines(), delimiter=delimiter) if row]


def load_chess(path):
    rows = read_rows(path)
    X = [
        [ord(cell) - ord("a") + 1 if cell.isalpha() else int(cell) for cell in r[:6]] for r in rows
    ]
    return np.array(X, float), np.array([row[6] == "draw" for row in rows])


def load_classic_split(shared):
    """The training rows and labels, then the test rows and labels, scaled by the training rows."""
    X, y = load_chess(shared / "chess/classic_train.data")
    X_test, y_test = load_chess(shared / "chess/classic_test.data")
    scaling = Scaling.fit_standard(X)
    return scaling.transform(X), y, scaling.transform(X_test), y_test


def load_heart(shared):
    X, y = load_svmlight_file(shared / "tables/heart_scale")
    return X.toarray(), y


def load_wine(shared):
    table = np.array(read_rows(shared / "tables/winequality-red.csv", ";")[1:], float)
    return standardise_columns(table[:, :-1]), table[:, -1].astype(int)


def load_penguins(shared):
    table = np.array([r for r in read_rows(shared / "tables/penguins.csv")[1:] if "NA" not in r])
    return standardise_columns(table[:, 2:6].astype(float)), table[:, 0]


TABLE_LOADERS = {"heart": load_heart, "wine": load_wine, "penguins": load_penguins}


def compute_objective(support_vectors, beta, gamma):
    """The dual objective of a binary classifier with the RBF kernel."""
    beta = beta.ravel()
    return beta @ rbf_kernel(support_vectors, gamma=gamma) @ beta / 2 - np.abs(beta).sum()
