"""What scikit-learn expects as instances of its own classes: tags, an error and a warning.

Playgrad never imports scikit-learn. It uses these classes only if the program has imported them.
"""

import sys
import warnings
from functools import cache
from pathlib import Path
from typing import Any

from ..core.errors import InputError


def create_tags(is_classifier: bool) -> Any:
    utils = sys.modules["sklearn.utils"]
    return utils.Tags(
        "classifier" if is_classifier else "regressor",
        utils.TargetTags(required=True),
        classifier_tags=utils.ClassifierTags() if is_classifier else None,
        regressor_tags=None if is_classifier else utils.RegressorTags(),
        input_tags=utils.InputTags(sparse=True),
    )


def create_not_fitted_error(message: str) -> InputError:
    """An InputError that is also scikit-learn's NotFittedError, if that is loaded."""
    exceptions = sys.modules.get("sklearn.exceptions")
    return (_derive_error_type(exceptions.NotFittedError) if exceptions else InputError)(message)


@cache
def _derive_error_type(base: type) -> type[InputError]:
    # pickle cannot look up this class by name, so an instance is rebuilt by its factory.
    namespace = {"__reduce__": lambda error: (create_not_fitted_error, error.args)}
    return type(base.__name__, (InputError, base), namespace)


def warn_column_vector() -> None:
    if exceptions := sys.modules.get("sklearn.exceptions"):
        warnings.warn(
            "A column-vector y was passed when a 1d array was expected. It is used as y.ravel().",
            exceptions.DataConversionWarning,
            skip_file_prefixes=(str(Path(__file__).parent),),
        )
