"""Logistic regression: each class gets a weighted sum, and softmax makes them probabilities."""

from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...core.errors import TrainingError
from ...core.i18n import tr
from ..arrays import Array, map_rows
from ..checks import check_count, check_positive
from ..estimator import SoftmaxClassifier
from .lbfgs import LBFGS
from .logistic_loss import (
    BATCH_VALUES,
    MAX_WHITENED_COLUMNS,
    LogisticLoss,
    Preconditioner,
    compute_logits,
)
from .svd import compute_principal_axes

TRIAL_ITERATIONS = 150
NEWTON_START = 200  # the iteration from which Newton's method takes over, if it is affordable
MAX_AXES = 5000
LARGE_PROBLEM = 2_000_000  # logits


@dataclass(eq=False)
class LogisticRegression(SoftmaxClassifier):
    """`coef_` is (classes, columns) or, for two classes, (1, columns) in favour of the second."""

    C: float = 1.0  # the lower, the stronger the penalty on the weights
    max_iter: int = 500
    tol: float = 1e-4

    def steps(self, X: ArrayLike, y: ArrayLike) -> Iterator[float]:
        """Yields the loss on all rows."""
        check_positive(C=self.C, tol=self.tol)
        check_count(max_iter=self.max_iter)
        X, y = self._check_training_set(X, y)
        for _ in self._solve_weights(X, self._encode_labels(y)):
            yield self._loss

    def _solve_weights(self, X: Array, labels: Array) -> Generator[None]:
        self.n_iter_, slope = 0, np.inf
        axes = None
        if X.shape[1] > MAX_WHITENED_COLUMNS and min(X.shape) <= MAX_AXES:
            # Decorrelating so many columns is slow, so it is done only if a trial without fails.
            slope = yield from self._minimize_loss(X, labels, min(TRIAL_ITERATIONS, self.max_iter))
            if not slope < self.tol and self.n_iter_ < self.max_iter:
                axes = yield from compute_principal_axes(X)
        if not slope < self.tol and self.n_iter_ < self.max_iter:
            slope = yield from self._minimize_loss(X, labels, self.max_iter, axes)
        if not slope < self.tol:
            raise TrainingError(
                tr(
                    "LogisticRegression did not converge: after {n_iter} iterations, the gradient "
                    "is {slope:.2g} and tol is {tol:g}. Raise max_iter or tol, or lower C.",
                    n_iter=self.n_iter_,
                    slope=slope,
                    tol=self.tol,
                )
            )

    def _minimize_loss(
        self, X: Array, labels: Array, max_iter: int, axes: Array | None = None
    ) -> Generator[None, None, float]:
        """Run L-BFGS from the initial weights. Returns the largest element of the last gradient."""
        objective = LogisticLoss(X, labels, len(self.classes_), self.C, axes)
        weights, self._loss = objective.create_initial_weights()
        self.coef_, self.intercept_ = objective.unscale_weights(weights)
        yield
        preconditioner = Preconditioner(objective)
        yield from preconditioner.compute_whitening()
        stages = [(objective, self.tol, max_iter)]
        if len(X) * len(weights) > LARGE_PROBLEM and self.tol >= 1e-6:
            objective.exp_dtype = np.float32
            if len(X) > max(200 * len(weights), 10 * weights.size) and max_iter >= 100:
                # A sample of the rows leads most of the way, for a fraction of the cost.
                stages.insert(0, (objective.create_sample(), 100 * self.tol, max_iter // 4))
        solver = LBFGS(preconditioner.apply_inverse, weights)
        update_interval = max(weights.shape[1] // 8, 5)  # an update costs about as many steps
        for stage, tol, stage_max_iter in stages:
            yield from solver.set_objective(stage.compute_loss)
            while True:
                previous_loss = solver.loss
                is_stalled = not (yield from solver.step())
                self.n_iter_, self._loss = self.n_iter_ + 1, solver.loss
                self.coef_, self.intercept_ = objective.unscale_weights(solver.w)
                yield
                slope = float(np.abs(preconditioner.whiten_gradient(solver.gradient)).max())
                # On a nearly separable problem, the loss can still fall far along a small slope.
                is_falling = previous_loss - solver.loss >= tol / 100
                is_converged = slope < tol and (not is_falling or self.n_iter_ > 0.8 * max_iter)
                if is_converged or is_stalled or self.n_iter_ >= stage_max_iter:
                    break
                if (
                    self.n_iter_ >= NEWTON_START
                    and stage is objective
                    and preconditioner.can_be_exact(weights)
                ):
                    # Far outliers change the curvature faster than L-BFGS can learn it.
                    solver.pairs.clear()
                    yield from preconditioner.update_hessian(solver.w, solver.was_step_shortened)
                elif self.n_iter_ % update_interval == 0:
                    yield from preconditioner.update_blocks(stage, solver.w)
        return slope

    def _map_outputs(self, X: ArrayLike, function: Callable[[Array], Array]) -> Array:
        """`function` of the logits, (rows, classes), computed a batch of rows at a time."""
        X = self._check_inputs(X)

        def compute_batch(rows: Array) -> Array:
            sums = self.coef_ @ rows.T + self.intercept_[:, None]
            return function(compute_logits(sums).T)

        return map_rows(compute_batch, X, max(BATCH_VALUES // max(self.coef_.shape), 128))

    def decision_function(self, X: ArrayLike) -> Array:
        """The sums: (rows, classes), or (rows,) for two classes."""
        return self._map_outputs(X, lambda logits: logits[:, 1] if logits.shape[1] == 2 else logits)

    def get_weights(self) -> dict[str, Array]:
        return {"coef": self.coef_, "intercept": self.intercept_, "classes": self.classes_}

    def set_weights(self, weights: Mapping[str, Array]) -> None:
        self.coef_ = weights["coef"]
        sums, self.n_features_in_ = self.coef_.shape
        self.intercept_ = weights["intercept"].reshape(sums)
        self.classes_ = weights["classes"].reshape(max(sums, 2))
