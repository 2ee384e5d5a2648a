"""A model as a Python script that needs only NumPy.

Users' names and cells enter it through `repr` alone, so they stay text.
"""

import numpy as np

from ...learn.arrays import Array
from ...learn.estimator import Estimator
from ...learn.nn.mlp import MLP
from ...learn.svm.svc import SVC
from ...learn.svm.svr import SVR
from . import script_main
from .linker import link_source
from .model import TableModel

ACTIVATIONS = {"relu": "np.maximum({}, 0)", "tanh": "np.tanh({})", "sine": "np.sin({})"}
TEMPLATE = '''"""A model trained with Playgrad. `python THIS_FILE rows.csv` prints its predictions.

`predict` is the model. Below it is Playgrad's table reader, and at the end are the weights.
"""

{imports}


def predict(X):
    """X has a row of inputs for each row of the table. Returns {result}."""
    X = (X - MEAN) / SCALE
{formula}
    return outputs


{reader}


# ---- What was fitted on the training rows.

SCHEMA = Schema(
    features=[
{features}
    ],
    target={schema.target!r},
    columns={schema.columns!r},
    has_header={schema.has_header!r},
    is_sparse={schema.is_sparse!r},
    decimal_comma={schema.decimal_comma!r},
)
{weights}

if __name__ == "__main__":
    run_script(SCHEMA, predict)
'''
VOTE = """\
# Each pair of classes has a machine, and the class with the most votes wins.
classes = np.arange(len(BETA) + 1)
is_own, (i, j), winners = OWNERS[:, None] == classes, np.triu_indices(len(classes), 1), []
for k in kernels:
    sums = BETA * k @ is_own
    winners.append(np.bincount(np.where(sums[j - 1, i] + sums[i, j] + B > 0, i, j)).argmax())
outputs = np.array(winners)"""


def write_script(model: TableModel) -> str:
    formula, weights = _create_formula(model.estimator)
    weights = {"MEAN": model.scaling.mean, "SCALE": model.scaling.scale} | weights
    imports, reader = link_source(script_main.__name__, "run_script")
    return TEMPLATE.format(
        imports="\n".join(sorted(imports, key=lambda line: (line.startswith("from"), line))),
        result="class indexes" if model.schema.target.classes else "standardised amounts",
        formula="\n".join(f"    {line}" for line in formula),
        reader=reader,
        features="\n".join(f"        {feature!r}," for feature in model.schema.features),
        schema=model.schema,
        weights="\n".join(f"{name} = {_format_array(array)}" for name, array in weights.items()),
    )


def _create_formula(estimator: Estimator) -> tuple[list[str], dict[str, Array]]:
    """The lines from X to `outputs`, and the arrays that they use."""
    weights, is_classifier = estimator.get_weights(), hasattr(estimator, "classes_")
    if isinstance(estimator, MLP):
        last, activation = len(estimator.coefs_) - 1, ACTIVATIONS[estimator.activation]
        lines = ["X = " + activation.format(f"X @ W{n} + B{n}") for n in range(last)]
        reduction = ".argmax(axis=1)" if is_classifier else "[:, 0]"
        lines.append(f"outputs = (X @ W{last} + B{last}){reduction}")
        return lines, {name.upper(): array for name, array in weights.items() if name != "classes"}
    if isinstance(estimator, SVC | SVR):
        return _create_svm_formula(estimator)
    arrays = {"W": weights["coef"], "B": weights["intercept"]}
    if not is_classifier:
        return ["outputs = X @ W + B"], arrays
    if len(weights["coef"]) == 1:
        return ["outputs = ((X @ W.T + B)[:, 0] > 0).astype(int)"], arrays
    return ["outputs = (X @ W.T + B).argmax(axis=1)"], arrays


def _create_svm_formula(svm: SVC | SVR) -> tuple[list[str], dict[str, Array]]:
    arrays = {"VECTORS": svm.support_vectors_, "BETA": svm.dual_coef_, "B": svm.intercept_}
    kernel = f"np.exp(-{svm.gamma_!r} * ((VECTORS - x) ** 2).sum(axis=1))"
    if isinstance(svm, SVC) and svm.kernel == "linear":
        kernel = "VECTORS @ x"
    lines = [f"kernels = ({kernel} for x in X)"]
    sums = "np.array([BETA[0] @ k + B[0] for k in kernels])"
    if isinstance(svm, SVR):
        return [*lines, f"outputs = {sums}"], arrays
    if len(svm.classes_) == 2:
        return [*lines, f"outputs = ({sums} >= 0).astype(int)"], arrays
    owners = np.arange(len(svm.classes_)).repeat(svm.n_support_)
    return [*lines, *VOTE.splitlines()], arrays | {"OWNERS": owners}


def _format_array(array: Array) -> str:
    """As a string, which Python splits far faster than it compiles a list."""
    values = array.ravel() if array.dtype == np.float32 else array.ravel().tolist()
    return f'np.array("{" ".join(map(str, values))}".split(), float).reshape({array.shape})'
