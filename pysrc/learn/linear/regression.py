"""Linear regression: the prediction is a weighted sum of the inputs, plus a bias."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..checks import check_choice, check_count, check_numbers, check_positive
from ..descent import iter_minibatches, run_descent
from ..estimator import Regressor
from ..nn.losses import compute_squared_error
from ..scaling import center_columns


def compute_loss_and_gradient(w: Array, b: float, X: Array, y: Array) -> tuple[float, Array, float]:
    """The loss L of the predictions ŷ = X w + b, and its gradients dw and db."""
    y_hat = X @ w + b
    L, dy_hat = compute_squared_error(y_hat, y)
    dw = X.T @ dy_hat
    db = dy_hat.sum()
    return L, dw, db


class LinearDescent:
    """For each batch, the training loop calls compute_gradients and then step."""

    def __init__(self, input_count: int, rng: np.random.Generator) -> None:
        self.w = rng.normal(size=input_count)
        self.b = rng.normal()

    def compute_gradients(self, X: Array, y: Array) -> float:
        L, self.dw, self.db = compute_loss_and_gradient(self.w, self.b, X, y)
        return L

    def step(self, rate: float) -> None:
        self.w = self.w - rate * self.dw
        self.b = self.b - rate * self.db


def solve_least_squares(X: Array, y: Array) -> tuple[Array, float]:
    """The w and b of the lowest possible loss, found without iteration."""
    (X, x_mean), y_mean = center_columns(X), y.mean()
    scale = _compute_column_scales(X)
    X /= scale
    w = np.linalg.lstsq(X, y - y_mean)[0] / scale
    return w, float(y_mean - x_mean @ w)


def _compute_column_scales(X: Array) -> Array:
    """Divisors that bring each column within a factor of 100 of the median column's range.

    `lstsq` ignores whatever is negligible beside the largest column. Ordinary columns get the
    divisor 1, so that among equally good solutions it still finds the one of least |w|.
    """
    ranges = np.ptp(X, axis=0)
    if not ranges.any():
        return np.ones(len(ranges))
    median = np.sort(ranges[ranges > 0])[np.count_nonzero(ranges) // 2]
    return np.where(ranges > 0, ranges / ranges.clip(median / 100, median * 100), 1)


class LinearModel(Regressor):
    """ŷ = X coef_ + intercept_"""

    coef_: Array
    intercept_: float

    def predict(self, X: ArrayLike) -> Array:
        return self._check_inputs(X) @ self.coef_ + self.intercept_

    def get_weights(self) -> dict[str, Array]:
        return {"coef": self.coef_, "intercept": np.array(self.intercept_)}

    def set_weights(self, weights: Mapping[str, Array]) -> None:
        self.coef_, self.intercept_ = weights["coef"], float(weights["intercept"])
        (self.n_features_in_,) = self.coef_.shape


@dataclass(eq=False)
class LinearRegression(LinearModel):
    """It is fitted by least squares ("lstsq") or minibatch descent ("sgd")."""

    solver: str = "lstsq"
    learning_rate: float = 0.01
    batch_size: int = 10
    max_iter: int = 100  # epochs
    random_state: int | None = 0

    def steps(self, X: ArrayLike, y: ArrayLike) -> Iterator[float]:
        """Yields the loss on each minibatch."""
        check_choice("solver", self.solver, "lstsq", "sgd")
        check_positive(learning_rate=self.learning_rate)
        check_count(batch_size=self.batch_size, max_iter=self.max_iter)
        X, y = self._check_training_set(X, y)
        X, y = np.asarray(X, np.float64), np.asarray(check_numbers("y", y), np.float64)
        self.n_iter_ = 1 if self.solver == "lstsq" else self.max_iter
        if self.solver == "lstsq":
            self.coef_, self.intercept_ = solve_least_squares(X, y)
            yield float(np.mean((self.predict(X) - y) ** 2))
            return

        rng = np.random.default_rng(self.random_state)
        descent = LinearDescent(X.shape[1], rng)
        batches = iter_minibatches(len(X), self.batch_size, self.max_iter, rng)
        for loss in run_descent(
            lambda X, y: descent.compute_gradients(X, y),  # an edit may replace the method
            lambda _: descent.step(self.learning_rate),
            X,
            y,
            batches,
            checked_row_count=len(X),
            max_loss_growth=100,
        ):
            self.coef_, self.intercept_ = descent.w, float(descent.b)
            yield loss
