"""SVR against scikit-learn's, natively, with the same settings and tolerance."""

import time

import numpy as np
from measure import IS_LONG, select_size
from sklearn import svm

from playgrad import SVR
from playgrad.learn.scaling import Scaling

TEST_ROW_COUNT = 500
# Rows, columns, the noise's deviation relative to the signal's, and C.
CASES = [
    *[
        (1000, column_count, noise, C)
        for column_count in (2, 8, 50)
        for noise in (0.02, 0.5)
        for C in (0.1, 1, 100)
    ],
    (8000, 2, 0.5, 10),
    (8000, 8, 0.02, 10),
    (8000, 8, 0.5, 0.1),
    (8000, 8, 0.5, 10),
]
LONG_CASES = [
    (4000, 8, 0.5, 100),
    (5000, 300, 0.5, 1),
    (8000, 20, 0.5, 10),
    (8000, 50, 0.5, 100),
    (20_000, 8, 0.5, 1),
    (50_000, 8, 0.02, 1),
]


def create_problem(row_count, column_count, noise):
    """Friedman's first function, standardised. With under 5 columns, some serve twice."""
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(row_count + TEST_ROW_COUNT, column_count))
    a, b, c, d, e = X[:, np.arange(5) % column_count].T
    signal = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e
    y = (signal / signal.std() + noise * rng.normal(size=len(X)))[:row_count]
    X = Scaling.fit_standard(X[:row_count]).transform(X)
    return X[:row_count], (y - y.mean()) / y.std(), X[row_count:]


def measure_fit_seconds(model, X, y):
    """The least CPU time of as many fits as start within half a second."""
    seconds = []
    while sum(seconds) < select_size(0.5, smoke=1e-9):
        start = time.process_time()
        model.fit(X, y)
        seconds.append(time.process_time() - start)
    return min(seconds)


def compare_cases():
    print("  rows columns noise     C  Playgrad  scikit-learn  speed-up  largest difference")
    cases = select_size(CASES + LONG_CASES if IS_LONG else CASES, smoke=[(300, 8, 0.5, 10)])
    for row_count, column_count, noise, C in cases:
        X, y, X_test = create_problem(row_count, column_count, noise)
        model, reference = SVR(C=C), svm.SVR(C=C)
        seconds, reference_seconds = (measure_fit_seconds(m, X, y) for m in (model, reference))
        difference = np.abs(model.predict(X_test) - reference.predict(X_test)).max()
        print(
            f"{row_count:6} {column_count:7} {noise:5} {C:5} {seconds:7.3f} s "
            f"{reference_seconds:11.3f} s {reference_seconds / seconds:8.1f}x {difference:19.0e}",
            flush=True,
        )
        assert difference < 0.02, "The predictions differ from scikit-learn's."


if __name__ == "__main__":
    compare_cases()
