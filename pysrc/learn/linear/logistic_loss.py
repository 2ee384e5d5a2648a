"""The loss that logistic regression minimises: cross-entropy + |W|² / (2 C rows).

It is computed a batch of rows at a time, so no array has the shape (rows, classes). The columns
are standardised first, and the penalty is rescaled to match, which leaves the optimum unchanged.
"""

from collections.abc import Generator
from copy import copy
from typing import Self

import numpy as np

from ...core.errors import InputError
from ...core.i18n import tr
from ..arrays import Array, compute_gram, iter_slices
from ..scaling import center_columns

BATCH_VALUES = 1 << 16  # logits or inputs in one batch: few enough to stay in the CPU's cache
MAX_WHITENED_COLUMNS = 1200  # decorrelating more takes longer than it saves
MAX_HESSIAN_VALUES = 1 << 23  # in the Hessians of all classes together
SAMPLE_FRACTION, MIN_SAMPLE_PER_CLASS = 0.1, 40
MAX_EXACT_SIZE, MAX_EXACT_PRODUCTS = 1800, 1e10  # weights, and multiplications for their Hessian
# The least curvature assumed: where a class is separable, there is almost none.
DAMPING = 1e-6


class LogisticLoss:
    """Weights are (classes, 1 + columns), with the bias first. Two classes need only one row."""

    exp_dtype: type[np.floating] = np.float64  # float32 is three times as fast

    def __init__(
        self, X: Array, labels: Array, class_count: int, C: float, axes: Array | None
    ) -> None:
        """`axes` are orthonormal columns that span the rows of X, onto which to rotate them."""
        self.axes = axes
        if axes is not None:
            X = X @ axes
        self.labels, self.sum_count = labels, class_count if class_count > 2 else 1
        self.X = np.ones((len(X), 1 + X.shape[1]))
        inputs, self.mean = center_columns(X, out=self.X[:, 1:])
        variance = np.einsum("ij,ij->j", inputs, inputs) / len(X)
        if not variance.max() < 1e300:
            raise InputError(tr("X is too large to compute with. Scale the inputs."))
        penalty = min(max(1 / C / len(X), 1e-300), 1e300)
        self.scale = np.sqrt(variance + penalty)
        inputs /= self.scale
        self.penalty = np.append(0, penalty / self.scale**2)
        self.batch_size = max(BATCH_VALUES // max(class_count, X.shape[1]), 128)

    def create_initial_weights(self) -> tuple[Array, float]:
        """The best weights that ignore the inputs, and their loss: p is each class's frequency."""
        log_p = np.log(np.bincount(self.labels) / len(self.labels))
        bias = np.diff(log_p) if self.sum_count == 1 else log_p - log_p.mean()
        weights = np.column_stack([bias, np.zeros((len(bias), len(self.mean)))])
        return weights, -float(np.exp(log_p) @ log_p)

    def create_sample(self) -> Self:
        """The same loss on a random fraction of the rows, which leaves no class with too few."""
        fractions = np.maximum(SAMPLE_FRACTION, MIN_SAMPLE_PER_CLASS / np.bincount(self.labels))
        is_kept = np.random.default_rng(0).random(len(self.X)) < fractions[self.labels]
        sample = copy(self)
        sample.X, sample.labels = self.X[is_kept], self.labels[is_kept]
        return sample

    def unscale_weights(self, weights: Array) -> tuple[Array, Array]:
        """The coefficients and intercepts for the original columns."""
        coef = weights[:, 1:] / self.scale
        intercept = weights[:, 0] - coef @ self.mean
        return coef if self.axes is None else (coef @ self.axes.T), intercept

    def compute_loss(self, weights: Array) -> Generator[None, None, tuple[float, Array]]:
        """The loss, and its gradient (p - onehot) X / rows + penalty W."""
        loss, gradient = 0.0, np.zeros_like(weights)
        for index, rows in enumerate(iter_slices(len(self.X), self.batch_size), 1):
            X, labels = self.X[rows], self.labels[rows]
            p, log_likelihood = _compute_probabilities(weights, X, labels, self.exp_dtype)
            p[labels, np.arange(len(X))] -= 1
            loss -= log_likelihood
            gradient += p[-len(weights) :] @ X
            if index % 8 == 0:
                yield
        decay = self.penalty * weights
        loss = loss / len(self.X) + float(np.vdot(decay, weights)) / 2
        return loss, gradient / len(self.X) + decay


class Preconditioner:
    """An approximation of the Hessian of a LogisticLoss, whose inverse is quick to apply.

    At first it is the covariance of the columns, so that their correlation does not slow L-BFGS.
    `update_blocks` replaces it by each class's block of the Hessian, if those fit in memory, and
    `update_hessian` by the whole Hessian.
    """

    def __init__(self, objective: LogisticLoss) -> None:
        self.objective = objective
        frequencies = np.bincount(objective.labels) / len(objective.X)
        self.class_variances = (frequencies * (1 - frequencies))[-objective.sum_count :, None]
        self.whitening: Array | None = None
        self.inverse_hessians: Array | None = None
        self.hessian: Array | None = None
        self.damping = DAMPING

    def compute_whitening(self) -> Generator[None]:
        X = self.objective.X
        if len(self.objective.mean) <= MAX_WHITENED_COLUMNS:
            self.covariance = (yield from compute_gram(X)) / len(X)
            ridge = self.objective.penalty / self.class_variances.mean() + 1e-12
            self.whitening = np.linalg.inv(np.linalg.cholesky(self.covariance + np.diag(ridge)))

    def update_blocks(self, objective: LogisticLoss, weights: Array) -> Generator[None]:
        """Compute Xᵀ diag(p (1 - p)) X / rows + penalty for each class."""
        size = weights.shape[1]
        if self.whitening is None or weights.size * size > MAX_HESSIAN_VALUES:
            return
        hessians = np.zeros((len(weights), size, size))
        for rows in iter_slices(len(objective.X), max(objective.batch_size, 2048)):
            X = objective.X[rows]
            p, _ = _compute_probabilities(weights, X, objective.labels[rows], objective.exp_dtype)
            for hessian, variances in zip(hessians, (p * (1 - p))[-len(weights) :], strict=True):
                # Most rows are far from a class's boundary, and add next to nothing.
                (near,) = (variances > variances.sum() / len(X) / 100).nonzero()
                hessian += yield from compute_gram(X[near] * np.sqrt(variances[near, None]))
        floor = DAMPING * self.covariance + np.diag(objective.penalty)
        for hessian in hessians:
            hessian[:] = hessian / len(objective.X) + floor
            hessian[:] = np.linalg.inv(hessian + np.diag(1e-12 * hessian.diagonal() + 1e-18))
            yield
        self.inverse_hessians = hessians

    def can_be_exact(self, weights: Array) -> bool:
        products = len(self.objective.X) * weights.size**2
        is_small = weights.size <= MAX_EXACT_SIZE and products <= MAX_EXACT_PRODUCTS
        return is_small and self.whitening is not None

    def update_hessian(self, weights: Array, was_step_shortened: bool) -> Generator[None]:
        """Compute the whole Hessian, Σ (diag(p) - p pᵀ) ⊗ x xᵀ / rows + penalty.

        Its damping follows the success of the last step, as in Levenberg and Marquardt's method.
        """
        self.damping = min(max(self.damping * (3 if was_step_shortened else 1 / 3), 1e-12), 1)
        objective, (sum_count, size) = self.objective, weights.shape
        hessian, blocks = np.zeros((weights.size,) * 2), np.zeros((sum_count, size, size))
        for rows in iter_slices(len(objective.X), 512):
            X = objective.X[rows]
            p = _compute_probabilities(weights, X, objective.labels[rows], np.float64)[0]
            p = p[-sum_count:]
            outer_products = (p.T[:, :, None] * X[:, None]).reshape(len(X), -1)
            hessian -= yield from compute_gram(outer_products)
            for block, variances in zip(blocks, p * (1 - p), strict=True):
                block += (X.T * variances) @ X
        floor = self.damping * self.covariance + np.diag(objective.penalty)
        for index, block in enumerate(blocks):
            span = slice(index * size, (index + 1) * size)
            hessian[span, span] = block + len(objective.X) * floor
        hessian /= len(objective.X)
        hessian[np.diag_indices(weights.size)] *= 1 + 1e-12
        self.hessian = hessian

    def apply_inverse(self, gradient: Array) -> Array:
        """About H⁻¹ g."""
        if self.hessian is not None:
            step = np.linalg.solve(self.hessian, gradient.ravel()).reshape(gradient.shape)
        elif self.inverse_hessians is not None:
            step = (self.inverse_hessians @ gradient[..., None])[..., 0]
        elif self.whitening is not None:
            step = self.whiten_gradient(gradient) @ self.whitening / self.class_variances
        else:
            step = gradient / self.class_variances
        # The same change in every class leaves the softmax as it is, and only adds to the penalty.
        return step - step.mean(axis=0) if len(step) > 1 else step

    def whiten_gradient(self, gradient: Array) -> Array:
        """The gradient with respect to the weights of uncorrelated columns of variance 1."""
        return gradient if self.whitening is None else (gradient @ self.whitening.T)


def compute_logits(sums: Array) -> Array:
    """(classes, rows). Two classes need only one weighted sum: the first class's is always 0."""
    return np.vstack([np.zeros_like(sums), sums]) if len(sums) == 1 else sums


def _compute_probabilities(
    weights: Array, X: Array, labels: Array, exp_dtype: type[np.floating]
) -> tuple[Array, float]:
    """The softmax, (classes, rows), and Σ log p[label], with one `exp` and no temporaries."""
    z = compute_logits(weights @ X.T)
    z -= z.max(axis=0)
    label_logits = z[labels, np.arange(len(X))]
    np.maximum(z, -80, out=z)  # arithmetic on subnormal numbers is slow
    np.exp(z, out=z, dtype=exp_dtype)
    totals = z.sum(axis=0)
    z *= 1 / totals
    return z, float((label_logits - np.log(totals)).sum())
