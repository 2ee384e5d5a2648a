"""What all supervised models have in common. The conventions are scikit-learn's."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..core.errors import InputError
from ..core.i18n import tr
from .arrays import Array
from .checks import check_discrete, check_inputs, check_numbers, check_targets
from .feature_names import check_column_names, get_column_names
from .nn.losses import compute_log_softmax
from .sklearn_compat import create_not_fitted_error, create_tags, warn_column_vector


@dataclass(eq=False)
class Estimator(ABC):
    """Settings are dataclass fields. Fitted attributes end in an underscore, like `coef_`."""

    @abstractmethod
    def steps(self, X: ArrayLike, y: ArrayLike) -> Iterator[float]:
        """Train from scratch, one small step at a time.

        Yields the loss, or another measure of the distance from the optimum:
        first before any update, then after each one.
        The model can predict at every yield.
        """

    @abstractmethod
    def predict(self, X: ArrayLike) -> Array:
        """(rows, columns) -> (rows,)"""

    @abstractmethod
    def get_weights(self) -> dict[str, Array]:
        """All that `predict` needs, as plain arrays."""

    @abstractmethod
    def set_weights(self, weights: Mapping[str, Array]) -> None:
        """The reverse of `get_weights`."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        try:
            for _ in self.steps(X, y):
                pass
        except InputError:
            vars(self).pop("n_features_in_", None)  # a failed fit leaves nothing that predicts
            raise
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params().keys():
            raise InputError(
                tr("{model} has no setting {name!r}.", model=type(self).__name__, name=min(unknown))
            )
        vars(self).update(params)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_features_in_")

    def __sklearn_tags__(self) -> Any:
        """Only scikit-learn calls this, so it has been imported by then."""
        return create_tags(isinstance(self, Classifier))

    @property
    def feature_names_in_(self) -> Array:
        """Defined after a fit on a DataFrame whose column names are all strings."""
        names = vars(self).get("_column_names")
        if not (names and all(isinstance(name, str) for name in names)):
            raise AttributeError("feature_names_in_ needs a fit on columns with string names.")
        return np.array(names, object)

    def _check_training_set(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        inputs = check_inputs(X)
        targets = check_targets(y, len(inputs))
        if np.asarray(y, targets.dtype).ndim == 2:
            warn_column_vector()
        self.n_features_in_: int = inputs.shape[1]
        self._column_names = get_column_names(X)
        return inputs, targets

    def _check_inputs(self, X: ArrayLike) -> Array:
        model_name = type(self).__name__
        if not self.__sklearn_is_fitted__():
            raise create_not_fitted_error(
                tr("This {model} is not fitted yet. Call fit first.", model=model_name)
            )
        check_column_names(get_column_names(X), vars(self).get("_column_names", []))
        return check_inputs(X, self.n_features_in_, model_name)


def compute_r_squared(predicted: Array, y: Array) -> float:
    """1 is perfect, and 0 is no better than always predicting the mean."""
    error, variance = np.mean((predicted - y) ** 2), y.var()
    return float(1 - error / variance if variance else error == 0)


def compute_accuracy(predicted: Array, y: Array) -> float:
    """The fraction of rows whose predicted class is correct."""
    return float(np.mean(predicted == y))


class Regressor(Estimator):
    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        predicted = self.predict(X)
        return compute_r_squared(predicted, check_numbers("y", check_targets(y, len(predicted))))


class Classifier(Estimator):
    classes_: Array

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        predicted = self.predict(X)
        labels = check_targets(y, len(predicted))
        if predicted.dtype.kind != "f" or not (self.classes_ % 1).any():  # a file's may be floats
            check_discrete(labels)
        return compute_accuracy(predicted, labels)

    def _encode_labels(self, y: Array) -> Array:
        """Each label's index among the sorted classes, so that row order changes nothing."""
        try:
            classes, _ = np.unique(y, return_counts=True)  # without, it imports the slow numpy.ma
        except TypeError, ValueError:
            raise InputError(tr("y mixes types of label, such as strings and numbers.")) from None
        check_discrete(classes)
        if len(classes) < 2:
            raise InputError(
                tr(
                    "y has only one class, {label}: there is nothing to tell apart.",
                    label=classes[0],
                )
            )
        self.classes_ = np.array(classes.tolist()) if classes.dtype == object else classes
        return np.searchsorted(classes, y)


class SoftmaxClassifier(Classifier):
    """Its outputs are a logit for each class, which softmax turns into probabilities."""

    @abstractmethod
    def _map_outputs(self, X: ArrayLike, function: Callable[[Array], Array]) -> Array: ...

    def predict_log_proba(self, X: ArrayLike) -> Array:
        # NumPy reduces short rows faster in column-major order.
        return self._map_outputs(X, lambda z: compute_log_softmax(np.asfortranarray(z, np.float64)))

    def predict_proba(self, X: ArrayLike) -> Array:
        """(rows, columns) -> (rows, classes), in the order of `classes_`."""
        log_p = self.predict_log_proba(X)
        return np.exp(log_p, out=log_p)

    def predict(self, X: ArrayLike) -> Array:
        best = self._map_outputs(X, lambda logits: logits.argmax(axis=1))
        return self.classes_[best]
