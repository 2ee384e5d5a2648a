"""Support vector classification."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain, starmap

import numpy as np
from numpy.typing import ArrayLike

from ...core.errors import InputError
from ...core.i18n import tr
from ..arrays import Array, find_unique_rows
from ..checks import check_choice, check_positive
from ..estimator import Classifier
from .dual import Dual
from .kernels import Kernel, create_kernel, resolve_gamma
from .multiclass import (
    ClassWeight,
    arrange_problems,
    compute_class_scores,
    compute_class_weights,
    count_votes,
    list_class_pairs,
)
from .prediction import compute_decisions, compute_rbf_sums, estimate_rbf_sums, is_prediction_edited
from .solver import Solver


@dataclass(eq=False)
class SVC(Classifier):
    """A support vector classifier, with the attributes and signs of scikit-learn's.

    With two classes, a positive decision means `classes_[1]`. With more, a pair's positive
    decision means its first class, and the beta of class i against class j is in row j of
    `dual_coef_` if j < i, and in row j - 1 otherwise.
    """

    C: float = 1.0  # the penalty for a row on the wrong side of the margin
    gamma: float | str = "scale"  # how fast the RBF kernel decays with distance
    tol: float = 1e-3
    kernel: str = "rbf"
    class_weight: ClassWeight = None

    def steps(self, X: ArrayLike, y: ArrayLike) -> Iterator[float]:
        """Yields the largest gap of any pair of classes. Only the last is below `tol`."""
        check_positive(C=self.C, tol=self.tol)
        check_choice("kernel", self.kernel, "rbf", "linear")
        X, y = self._check_training_set(X, y)
        X, labels = np.asarray(X, np.float64), self._encode_labels(y)
        self.gamma_ = resolve_gamma(X, self.gamma)
        C = self.C * compute_class_weights(self.class_weight, self.classes_, labels)

        # During training, the model holds every row, sorted by class. Equal rows of one class
        # train as a single row, whose C is the sum of theirs.
        rows, inverse = find_unique_rows(np.column_stack([X, labels]))
        order = np.lexsort([rows, labels[rows]])
        self._rows, copy_counts = rows[order], np.bincount(inverse)[order]
        self._X, self._labels = X[self._rows], labels[self._rows]
        self._beta: Array
        last_gap = 2.0  # at beta = 0, g is y = ±1
        for gap in self._train_pairs(C[self._labels], copy_counts):
            last_gap = gap if gap >= self.tol else last_gap
            yield last_gap

        # The copies share their beta. Rounding must not move it off its bound.
        beta, bound = (self._beta / copy_counts)[:, order.argsort()[inverse]], C[labels]
        beta = np.where(np.abs(beta) > bound * (1 - 1e-15), np.copysign(bound, beta), beta)
        support = np.flatnonzero(beta.any(axis=0))
        self._rows = rows = support[labels[support].argsort(kind="stable")]
        self._X, self._labels, self._beta = X[rows], labels[rows], beta[:, rows]
        yield gap

    def _train_pairs(self, C: Array, copy_counts: Array) -> Iterator[float]:
        """Update `_beta` and `intercept_`, given each row's `C`. Yields the largest gap."""
        pairs, counts = np.array(list_class_pairs(len(self.classes_))), np.bincount(self._labels)
        beta = np.zeros((len(counts) - 1) * len(C) + 1)  # the last element receives the padding
        self._beta, self.intercept_ = beta[:-1].reshape(-1, len(C)), np.zeros(len(pairs))
        row_counts = counts[pairs].sum(axis=1).tolist()
        kernel, bias_offsets = self._create_kernel(C.max(), max(row_counts))
        solver, gaps = Solver(kernel, self.tol), np.full(len(pairs), gap := 2.0)
        yield gap
        for batch in map(np.array, solver.iter_batches(row_counts)):
            spans, rows, y, beta_indexes = arrange_problems(pairs[batch], counts)
            dual = Dual.create(y, C[rows] * copy_counts[rows] * (beta_indexes >= 0))
            for is_last in chain(solver.solve(dual, spans, rows), [True]):
                (changed,) = ((dual.gap[:, 0] != gaps[batch]) | bool(is_last)).nonzero()
                if len(changed):
                    beta[beta_indexes[changed]] = new_beta = dual.beta[changed]
                    offsets = np.vecdot(new_beta, bias_offsets[rows[changed]])
                    self.intercept_[batch[changed]] = dual.bias[changed, 0] - offsets
                    gaps[batch] = dual.gap[:, 0]
                    gap = float(gaps.max())
                yield gap

    def _create_kernel(self, max_C: float, max_row_count: int) -> tuple[Kernel, Array]:
        """Also returns what each unit of beta adds to the bias, if the rows are centred."""
        if self.kernel == "rbf":
            kernel = create_kernel(self._X, self.gamma_, max_C, self.tol, max_row_count)
            return kernel, np.zeros(len(self._X))
        with np.errstate(over="ignore", invalid="ignore"):
            centre = self._X.mean(axis=0)  # far from 0, x·z has large rounding errors
            kernel = Kernel(self._X - centre, gamma=None)
            if not kernel.max_value < 1e150:
                raise InputError(tr("X is too large to compute with. Scale the inputs."))
        return kernel, kernel.X @ centre

    @property
    def _is_support(self) -> Array:
        return np.asarray(self._beta.any(axis=0))

    @property
    def support_(self) -> Array:
        """The support vectors' indexes in the training set, class by class."""
        return self._rows[self._is_support]

    @property
    def support_vectors_(self) -> Array:
        return self._X[self._is_support]

    @property
    def dual_coef_(self) -> Array:
        """beta: (classes - 1, support vectors)"""
        return self._beta[:, self._is_support]

    @property
    def n_support_(self) -> Array:
        """The number of support vectors in each class."""
        return np.bincount(self._labels[self._is_support], minlength=len(self.classes_))

    @property
    def coef_(self) -> Array:
        """The linear kernel's w = Σ beta[i] x[i], for which f(x) = w·x + bias: (pairs, columns)."""
        if self.kernel != "linear":
            raise AttributeError("Only the linear kernel has coef_.")
        centre = self.support_vectors_[:1].sum(axis=0)  # Σ beta = 0, so w does not depend on it
        return self._sum_by_pair(lambda beta, vectors: beta @ (vectors - centre))

    def _split_by_class(self) -> list[tuple[Array, Array]]:
        """Each class's columns of `dual_coef_`, and its support vectors."""
        ends = self.n_support_.cumsum()[:-1]
        betas = np.split(self.dual_coef_, ends, axis=1)
        return list(zip(betas, np.split(self.support_vectors_, ends), strict=True))

    def _sum_by_pair(self, compute_sums: Callable[[Array, Array], Array]) -> Array:
        """`compute_sums(beta, vectors)` over the support vectors of each pair: (pairs, ...)."""
        if len(self.classes_) == 2:
            return compute_sums(self.dual_coef_, self.support_vectors_)
        # A class's support vectors are shared by all its pairs, so their kernel is computed once.
        sums = list(starmap(compute_sums, self._split_by_class()))
        return np.array([sums[i][j - 1] + sums[j][i] for i, j in list_class_pairs(len(sums))])

    def _compute_decisions(self, Z: Array) -> Array:
        """f(x) for each pair of classes: (pairs, rows)."""
        if is_prediction_edited():
            gamma, f = self.gamma_ if self.kernel == "rbf" else None, []
            betas, vectors = zip(*self._split_by_class(), strict=True)
            for (i, j), bias in zip(list_class_pairs(len(betas)), self.intercept_, strict=True):
                beta, X = np.r_[betas[i][j - 1], betas[j][i]], np.r_[vectors[i], vectors[j]]
                f.append(compute_decisions(beta, bias, X, Z, gamma))
            return np.array(f)
        if self.kernel == "linear":
            sums = self.coef_ @ Z.T
        else:
            sums = self._sum_by_pair(partial(compute_rbf_sums, Z=Z, gamma=self.gamma_))
        sums += self.intercept_[:, None]
        return sums

    def _estimate_decisions(self, Z: Array) -> Array:
        """Values with the signs of `_compute_decisions`. Only those near 0 need float64."""
        if self.kernel == "linear" or is_prediction_edited():
            return self._compute_decisions(Z)
        estimates = self._sum_by_pair(partial(estimate_rbf_sums, Z=Z, gamma=self.gamma_))
        f, errors = estimates[:, 0] + self.intercept_[:, None], estimates[:, 1]
        if (is_uncertain := (np.abs(f) < errors).any(axis=0)).any():
            f[:, is_uncertain] = self._compute_decisions(Z[is_uncertain])
        return f

    def decision_function(self, X: ArrayLike) -> Array:
        """f(x) for each row: 0 on the boundary, and ±1 on the edges of the margin.

        With more than two classes, a score for each class instead: (rows, classes).
        """
        f = self._compute_decisions(np.asarray(self._check_inputs(X), np.float64))
        return f[0] if len(f) == 1 else compute_class_scores(f, len(self.classes_))

    def predict(self, X: ArrayLike) -> Array:
        """The class with the most votes. A tie goes to the first."""
        f = self._estimate_decisions(np.asarray(self._check_inputs(X), np.float64))
        if len(f) == 1:
            return self.classes_[(f[0] >= 0).astype(np.intp)]
        return self.classes_[count_votes(f, len(self.classes_)).argmax(axis=0)]

    def get_weights(self) -> dict[str, Array]:
        return {
            "support_vectors": self.support_vectors_,
            "dual_coef": self.dual_coef_,
            "intercept": self.intercept_.copy(),
            "gamma": np.array(self.gamma_),
            "classes": self.classes_,
            "kernel": np.array(self.kernel),
            "n_support": self.n_support_,
            "support": self.support_,
        }

    def set_weights(self, weights: Mapping[str, Array]) -> None:
        """A two-class RBF model needs only the first five arrays of `get_weights`."""
        self.kernel, self.gamma_ = str(weights.get("kernel", "rbf")), float(weights["gamma"])
        check_choice("kernel", self.kernel, "rbf", "linear")
        self.classes_, self._X = weights["classes"], weights["support_vectors"]
        (class_count,), (count, column_count) = self.classes_.shape, self._X.shape
        self._beta = weights["dual_coef"].reshape(class_count - 1, count)
        self.intercept_ = weights["intercept"].reshape(class_count * (class_count - 1) // 2)
        self._rows = weights.get("support", np.arange(count)).reshape(count)
        if class_count == 2:
            self._labels = (self._beta[0] > 0).astype(np.intp)
        elif weights["n_support"].sum() == count:
            self._labels = np.arange(class_count).repeat(weights["n_support"].tolist())
        else:
            raise InputError(tr("n_support does not add up to the number of support vectors."))
        self.n_features_in_ = column_count
