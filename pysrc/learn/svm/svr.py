"""Support vector regression, which does not penalise errors below ε.

A positive beta raises f(x) to y - ε, and a negative one lowers it to y + ε. Rows with a smaller
error have beta = 0.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, recycle_memory
from ..checks import check_numbers, check_positive
from ..estimator import Regressor
from .dual import Dual
from .kernels import create_kernel, resolve_gamma
from .prediction import compute_decisions, compute_rbf_sums, is_prediction_edited
from .solver import Solver


@dataclass(eq=False)
class SVR(Regressor):
    """With the RBF kernel, and the attributes of scikit-learn's."""

    C: float = 1.0  # the penalty for each unit of error beyond epsilon
    gamma: float | str = "scale"
    epsilon: float = 0.1
    tol: float = 1e-3

    def steps(self, X: ArrayLike, y: ArrayLike) -> Iterator[float]:
        """Yields the gap. Only the last is below `tol`."""
        check_positive(C=self.C, tol=self.tol)
        if self.epsilon != 0:
            check_positive(epsilon=self.epsilon)
        X, y = self._check_training_set(X, y)
        X, y = np.asarray(X, np.float64), np.asarray(check_numbers("y", y), np.float64)
        self.gamma_, y_mean = resolve_gamma(X, self.gamma), y.mean()
        solver = Solver(create_kernel(X, self.gamma_, self.C, self.tol), self.tol)
        dual = Dual.create(y[None] - y_mean, np.full((1, len(y)), self.C), self.epsilon)
        dual.update_gap()
        recycle_memory()
        # During training, the model holds every row.
        self.support_, self.support_vectors_, self.dual_coef_ = np.arange(len(X)), X, dual.beta
        steps = solver.solve(dual, [[slice(0, len(X))]], self.support_[None])
        for _ in chain([None], steps):
            self.intercept_ = y_mean + dual.bias[0]
            yield max(dual.gap.item(), self.tol)
        self.support_, self.intercept_ = np.flatnonzero(dual.beta), y_mean + dual.bias[0]
        self.support_vectors_, self.dual_coef_ = X[self.support_], dual.beta[:, self.support_]
        yield dual.gap.item()

    def predict(self, X: ArrayLike) -> Array:
        Z = np.asarray(self._check_inputs(X), np.float64)
        beta, vectors = self.dual_coef_, self.support_vectors_
        if not (is_support := beta[0] != 0).all():  # during training
            beta, vectors = beta[:, is_support], vectors[is_support]
        if is_prediction_edited():
            return compute_decisions(beta[0], self.intercept_[0], vectors, Z, self.gamma_)
        return compute_rbf_sums(beta, vectors, Z, self.gamma_)[0] + self.intercept_

    def get_weights(self) -> dict[str, Array]:
        return {
            "support_vectors": self.support_vectors_,
            "dual_coef": self.dual_coef_,
            "intercept": self.intercept_,
            "gamma": np.array(self.gamma_),
        }

    def set_weights(self, weights: Mapping[str, Array]) -> None:
        self.support_vectors_, self.gamma_ = weights["support_vectors"], float(weights["gamma"])
        count, self.n_features_in_ = self.support_vectors_.shape
        self.dual_coef_ = weights["dual_coef"].reshape(1, count)
        self.intercept_ = weights["intercept"].reshape(1)
