"""Playgrad: machine learning in NumPy, with every gradient written out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = [
    "SVC",
    "SVR",
    "InputError",
    "LinearRegression",
    "LogisticRegression",
    "MLPClassifier",
    "MLPRegressor",
    "Model",
    "Ridge",
    "fit",
    "load",
    "shipped",
]

if TYPE_CHECKING:
    from .core.errors import InputError
    from .files.loading import load, shipped
    from .files.models import Model
    from .learn.linear.logistic import LogisticRegression
    from .learn.linear.regression import LinearRegression
    from .learn.linear.ridge import Ridge
    from .learn.nn.mlp import MLPClassifier, MLPRegressor
    from .learn.svm.svc import SVC
    from .learn.svm.svr import SVR
    from .workbench.fit import fit
else:
    # Imported on first use: no lab should wait for the table readers, and the command
    # must be ready for Ctrl-C before NumPy loads.
    _MODULES = {
        "SVC": ".learn.svm.svc",
        "SVR": ".learn.svm.svr",
        "InputError": ".core.errors",
        "LinearRegression": ".learn.linear.regression",
        "LogisticRegression": ".learn.linear.logistic",
        "MLPClassifier": ".learn.nn.mlp",
        "MLPRegressor": ".learn.nn.mlp",
        "Model": ".files.models",
        "Ridge": ".learn.linear.ridge",
        "fit": ".workbench.fit",
        "load": ".files.loading",
        "shipped": ".files.loading",
    }

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name], __name__), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
