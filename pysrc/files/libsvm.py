"""LIBSVM's text model format: a header of named values, a line `SV`, and the support vectors.

A support vector's line has its beta against each other class, then `column:value` pairs that
count from 1 and may leave zeros out. A positive f(x) = Σ beta K - rho means the earlier label.
"""

import math
from collections.abc import Callable, Iterable

import numpy as np

from ..core.errors import InputError
from ..core.i18n import join_phrases, tr
from ..learn.arrays import Array
from ..learn.estimator import Estimator
from ..learn.linear.regression import LinearRegression
from ..learn.scaling import Scaling
from ..learn.svm.svc import SVC
from ..learn.svm.svr import SVR

MAX_VALUES = 25_000_000  # support vectors times columns

Header = dict[str, list[str]]
Lines = list[tuple[int, list[str]]]  # the number and the tokens of each


def write_libsvm(svm: SVC | SVR, indexes: Array | None = None) -> str:
    """`indexes` has LIBSVM's index for each column, by default from 1.

    LIBSVM's labels are whole numbers. Classes of any other kind are numbered from 0.
    """
    vectors, kernel = svm.support_vectors_, getattr(svm, "kernel", "rbf")
    header: dict[str, Iterable[object]] = {
        "svm_type": ["c_svc" if isinstance(svm, SVC) else "epsilon_svr"],
        "kernel_type": [kernel],
        **({"gamma": [svm.gamma_]} if kernel == "rbf" else {}),
        "nr_class": [len(svm.classes_) if isinstance(svm, SVC) else 2],
        "total_sv": [len(vectors)],
    }
    # With two classes, Playgrad's positive class is the second, and LIBSVM's is the first.
    sign = -1 if isinstance(svm, SVC) and len(svm.classes_) == 2 else 1
    header["rho"] = (-sign * svm.intercept_).tolist()
    if isinstance(svm, SVC):
        header |= {"label": get_labels(svm.classes_), "nr_sv": svm.n_support_.tolist()}
    lines = [*(" ".join([name, *map(str, values)]) for name, values in header.items()), "SV"]
    indexes = np.arange(1, vectors.shape[1] + 1) if indexes is None else indexes
    order = indexes.argsort()
    for beta, vector in zip(sign * svm.dual_coef_.T, vectors, strict=True):
        pairs = zip(indexes[order].tolist(), vector[order].tolist(), strict=True)
        lines.append(" ".join([*map(str, beta.tolist()), *(f"{n}:{value}" for n, value in pairs)]))
    return "\n".join(lines) + "\n"


def get_labels(classes: Array) -> list[int]:
    """LIBSVM's label of each class: itself if all are distinct 32-bit integers, else its index."""
    numbers = classes.astype(float).tolist() if classes.dtype.kind in "biuf" else []
    labels = [int(x) for x in numbers if abs(x) < 2**31 and x % 1 == 0]
    return labels if len(set(labels)) == len(classes) else list(range(len(classes)))


def write_range(
    scaling: Scaling, indexes: Array | None = None, unused_indexes: Iterable[int] = ()
) -> str:
    """The file with which `svm-scale -r` repeats a scaling, which a LIBSVM model cannot hold."""
    indexes = np.arange(1, len(scaling.mean) + 1) if indexes is None else indexes
    bounds = np.column_stack([scaling.mean - scaling.scale, scaling.mean + scaling.scale])
    ranges = {index: [0, 0] for index in unused_indexes}  # svm-scale drops a constant column
    ranges |= zip(indexes.tolist(), bounds.tolist(), strict=True)
    return "x\n-1 1\n" + "".join(f"{n} {low} {high}\n" for n, (low, high) in sorted(ranges.items()))


def read_libsvm(text: str) -> tuple[Estimator, int]:
    """The estimator, and the index of its first column: 0 if the file has that one, or else 1."""
    lines = [(n, tokens) for n, line in enumerate(text.splitlines(), 1) if (tokens := line.split())]
    end = next((index for index, (_, tokens) in enumerate(lines) if tokens == ["SV"]), None)
    if end is None:
        raise InputError(tr("it has no line SV, so it is truncated."))
    header, vector_lines = {tokens[0]: tokens[1:] for _, tokens in lines[:end]}, lines[end + 1 :]
    svm_type = _parse_choice(header, "svm_type", "c_svc", "nu_svc", "epsilon_svr", "nu_svr")
    kernel = _parse_choice(header, "kernel_type", "rbf", "linear")
    (gamma,) = _parse_values(header, "gamma", _parse_finite, 1) if kernel == "rbf" else [1.0]
    (class_count,) = _parse_values(header, "nr_class", int, 1)
    (total,) = _parse_values(header, "total_sv", int, 1)
    labels, counts = [0, 1], [total]
    if svm_type.endswith("svc"):
        labels, counts = (_parse_values(header, x, int, class_count) for x in ("label", "nr_sv"))
    if len(set(labels)) != max(class_count, 2) or gamma <= 0:
        raise InputError(tr("it needs two or more different labels, and a gamma above 0."))
    rho = np.array(_parse_values(header, "rho", _parse_finite, math.comb(class_count, 2)))
    if not (0 < total == sum(counts) == len(vector_lines) and min(counts) >= 0):
        raise InputError(
            tr("its {count} support vectors do not match its header.", count=len(vector_lines))
        )
    beta, vectors, first_index = _parse_support_vectors(vector_lines, class_count)

    weights = {
        "support_vectors": vectors,
        "dual_coef": beta,
        "intercept": -rho,
        "gamma": np.array(gamma),
    }
    estimator: Estimator
    if svm_type.endswith("svc"):
        # Two classes are sorted. More keep the file's order, by which LIBSVM breaks tied votes.
        if class_count == 2 and labels[0] < labels[1]:
            weights |= {"dual_coef": -beta, "intercept": rho}
        elif class_count == 2:
            weights |= {"dual_coef": beta[:, ::-1], "support_vectors": vectors[::-1]}
            labels, counts = labels[::-1], counts[::-1]
        weights |= {
            "classes": np.array(labels),
            "kernel": np.array(kernel),
            "n_support": np.array(counts),
        }
        estimator = SVC(gamma=gamma)
    elif kernel == "rbf":
        estimator = SVR(gamma=gamma)
    else:
        estimator = LinearRegression()
        weights = {"coef": beta[0] @ vectors, "intercept": -rho.reshape(())}
    estimator.set_weights(weights)
    return estimator, first_index


def get_support_vectors(estimator: Estimator) -> Array:
    """The support vectors. A linear regression has none."""
    return getattr(estimator, "support_vectors_", np.empty((0, estimator.n_features_in_)))


def pad_columns(estimator: Estimator, before: int, after: int) -> Estimator:
    """The same model for rows with more columns, which are 0 in its support vectors."""
    weights = estimator.get_weights()
    _check_size(len(get_support_vectors(estimator)), before + estimator.n_features_in_ + after)
    if "support_vectors" in weights:
        weights["support_vectors"] = np.pad(weights["support_vectors"], [(0, 0), (before, after)])
    else:
        weights["coef"] = np.pad(weights["coef"], (before, after))
    padded = type(estimator)(**estimator.get_params())
    padded.set_weights(weights)
    return padded


def _parse_choice(header: Header, name: str, *choices: str) -> str:
    (value,) = _parse_values(header, name, str, 1)
    if value not in choices:
        raise InputError(
            tr(
                "its {name} is {value}, and Playgrad reads only {known}.",
                name=name,
                value=value,
                known=join_phrases(choices, tr(" and ")),
            )
        )
    return value


def _parse_values[T](header: Header, name: str, parse: Callable[[str], T], count: int) -> list[T]:
    if len(header.get(name, ())) != count:
        raise InputError(
            tr("its header needs a line {name} with {count} value(s).", name=name, count=count)
        )
    try:
        return [parse(token) for token in header.get(name, ())]
    except ValueError:
        raise InputError(
            tr("its line {name} holds something that is not a valid number.", name=name)
        ) from None


def _parse_finite(token: str) -> float:
    if not abs(number := float(token)) < np.inf:
        raise ValueError(token)
    return number


def _parse_support_vectors(lines: Lines, class_count: int) -> tuple[Array, Array, int]:
    """beta, (classes - 1, vectors), the vectors, (vectors, columns), and the first index."""
    betas, rows = [], []
    for number, tokens in lines:
        try:
            betas.append([_parse_finite(token) for token in tokens[: class_count - 1]])
            pairs = (token.split(":") for token in tokens[class_count - 1 :])
            rows.append({int(column): _parse_finite(value) for column, value in pairs})
            if len(tokens) < class_count - 1 or min(rows[-1], default=0) < 0:
                raise ValueError(tokens)
        except ValueError:
            raise InputError(
                tr("line {number} is not a support vector, like 0.5 1:2 2:-1.", number=number)
            ) from None
    first = 0 if any(0 in row for row in rows) else 1  # some programs count from 0
    columns = max(max(row, default=first) for row in rows) + 1 - first
    _check_size(len(rows), columns)
    vectors = np.zeros((len(rows), columns))
    for vector, row in zip(vectors, rows, strict=True):
        vector[[column - first for column in row]] = list(row.values())
    return np.array(betas).T, vectors, first


def _check_size(vectors: int, columns: int) -> None:
    if vectors * columns > MAX_VALUES:
        raise InputError(
            tr(
                "{vectors:,} support vectors of {columns:,} columns exceed the limit of "
                "{limit:,} values.",
                vectors=vectors,
                columns=columns,
                limit=MAX_VALUES,
            )
        )
