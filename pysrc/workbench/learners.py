"""The three kinds of model, for classes and for amounts, each with defaults that work."""

from collections.abc import Callable, Generator
from dataclasses import replace
from functools import partial

import numpy as np

from ..core.errors import InputError
from ..core.i18n import tr
from ..core.steps import scale_progress
from ..files.table_model.model import get_batch_size
from ..learn.arrays import Array, iter_slices
from ..learn.cross_validation import cross_validate
from ..learn.estimator import Estimator
from ..learn.linear.logistic import LogisticRegression
from ..learn.linear.ridge import Ridge
from ..learn.nn.mlp import MLP, MLPClassifier, MLPRegressor
from ..learn.svm.svc import SVC
from ..learn.svm.svr import SVR
from .metrics import compute_score
from .network import train_network
from .problem import Problem
from .settings import FitSettings

MAX_OUTPUTS = 50_000_000  # rows times classes
SVM_MAX_ROWS, SVM_MAX_CLASSES = 50_000, 100  # its time grows with the square of both
TRIAL_ROW_COUNTS = 400, 2000  # the fewest and the most rows on which an SVM's C is chosen


def check_limits(problem: Problem, model: str) -> None:
    row_count, class_count = len(problem.rows), len(problem.classes)
    if model == "svm" and (row_count > SVM_MAX_ROWS or class_count > SVM_MAX_CLASSES):
        message = tr(
            "A support vector machine takes at most {max_rows:,} rows and {max_classes} classes; "
            "the table has {rows:,} and {classes}. Choose the linear model or the neural network.",
            max_rows=SVM_MAX_ROWS,
            max_classes=SVM_MAX_CLASSES,
            rows=row_count,
            classes=class_count,
        )
        raise InputError(message)
    if row_count * class_count > MAX_OUTPUTS:
        message = tr(
            "The table is too large: {rows:,} rows times {classes} classes is {size:,}; "
            "the limit is {limit:,}. Use fewer rows, or merge some classes.",
            rows=row_count,
            classes=class_count,
            size=row_count * class_count,
            limit=MAX_OUTPUTS,
        )
        raise InputError(message)


def create_estimator(settings: FitSettings, is_classifier: bool) -> Estimator:
    C = settings.C
    if settings.model == "linear":
        return LogisticRegression(C or 1.0) if is_classifier else Ridge(1 / C if C else None)
    if settings.model == "mlp":
        return MLPClassifier() if is_classifier else MLPRegressor()
    return (SVC if is_classifier else SVR)(C or 1.0, settings.gamma or "scale")


def train_estimator(
    estimator: Estimator, X: Array, y: Array, groups: Array | None, settings: FitSettings
) -> Generator[float]:
    """Yields an estimate of the fraction that is done."""
    if isinstance(estimator, MLP):
        yield from train_network(estimator, X, y, groups, settings)
        return
    if settings.model == "svm" and not settings.C:
        estimator.set_params(
            C=(yield from scale_progress(_choose_C(X, y, groups, settings), 0, 0.1))
        )
    for step, _ in enumerate(estimator.steps(X, y)):
        yield 0.1 + 0.9 * step / (step + 20 + len(X) // 4 * (settings.model == "svm"))


def predict_in_batches(
    estimator: Estimator, X: Array, predict: Callable[[Array], Array] | None = None
) -> Generator[float, None, Array]:
    """`predict` is the estimator's own by default. Yields the fraction that is done."""
    outputs = []
    for rows in iter_slices(len(X), get_batch_size(estimator)):
        outputs.append((predict or estimator.predict)(X[rows]))
        yield rows.start / len(X)
    return np.concatenate(outputs)


def train_and_predict(
    settings: FitSettings, X: Array, y: Array, groups: Array | None, X_validation: Array
) -> Generator[float, None, Array]:
    """Train a model only for its outputs on `X_validation`."""
    is_classifier = y.dtype.kind != "f"
    if is_classifier and np.ptp(y) == 0:
        return np.full(len(X_validation), y[0])
    estimator = create_estimator(settings, is_classifier)
    yield from scale_progress(train_estimator(estimator, X, y, groups, settings), 0, 0.9)
    return (yield from scale_progress(predict_in_batches(estimator, X_validation), 0.9, 1))


def _choose_C(
    X: Array, y: Array, groups: Array | None, settings: FitSettings
) -> Generator[float, None, float]:
    """1, unless 10 is clearly better in a three-fold cross-validation."""
    min_count, max_count = TRIAL_ROW_COUNTS
    X, y, scores = X[:max_count], y[:max_count], {}
    ids = (
        np.arange(len(y))
        if groups is None
        else np.unique(groups[:max_count], return_inverse=True)[1]
    )
    if len(X) < min_count or ids.max() < 2:
        return 1.0
    folds = ids % 3

    def predict_fold(C: float, fold: int) -> Generator[float, None, Array]:
        rows = folds == fold
        return train_and_predict(replace(settings, C=C), X[~rows], y[~rows], None, X[rows])

    for C in 1.0, 10.0:
        score = yield from cross_validate(partial(predict_fold, C), folds, y, compute_score)
        scores[C] = -np.inf if score is None else score
    return 10.0 if scores[10.0] > scores[1.0] + 0.01 else 1.0
