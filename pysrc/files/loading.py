"""Opening model files: Playgrad's own formats, and LIBSVM's."""

import json
import os
import zipfile
from dataclasses import replace
from importlib import resources
from pathlib import Path
from typing import IO, Any

import numpy as np

from ..core.errors import InputError
from ..core.i18n import tr
from ..learn.arrays import Array
from ..learn.linear.logistic import LogisticRegression
from ..learn.linear.regression import LinearRegression
from ..learn.linear.ridge import Ridge
from ..learn.nn.mlp import MLPClassifier, MLPRegressor
from ..learn.scaling import Scaling
from ..learn.svm.search import Cell
from ..learn.svm.svc import SVC
from ..learn.svm.svr import SVR
from .libsvm import read_libsvm
from .models import CARD_FIELDS, FORMAT_VERSION, INCONSISTENT_ARRAYS, Model
from .text import read_text

MAX_BYTES = 500_000_000  # uncompressed
ESTIMATORS = {
    cls.__name__: cls
    for cls in (LinearRegression, Ridge, LogisticRegression, MLPClassifier, MLPRegressor, SVC, SVR)
}


def load(path: str | os.PathLike[str]) -> Model:
    """Open a model file: Playgrad's own, or one in LIBSVM's text format."""
    with Path(path).open("rb") as file:
        return read_model(file, os.fspath(path))


def shipped(recipe: str) -> Model:
    """The weights that come with Playgrad for one lab."""
    with (resources.files("playgrad.models") / f"{recipe}.npz").open("rb") as file:
        return read_model(file, recipe)


def read_model(file: IO[bytes], name: str) -> Model:
    """`name` identifies the file in error messages."""
    if file.read(2) != b"PK":
        return _read_libsvm_model(file, name)
    try:
        if (size := sum(x.file_size for x in zipfile.ZipFile(file).infolist())) > MAX_BYTES:
            sizes = {"size": -(-size // 10**6), "limit": MAX_BYTES // 10**6}
            raise InputError(
                tr(
                    "{name} has {size:,} MB uncompressed; the limit is {limit} MB.",
                    name=name,
                    **sizes,
                )
            )
        with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            if "card" not in archive:
                raise InputError(tr("{name} is not a Playgrad model: it has no card.", name=name))
            card = json.loads(archive["card"].item())
            if card["format"] > FORMAT_VERSION:
                raise InputError(
                    tr("{name} was written by a newer Playgrad. Upgrade to open it.", name=name)
                )
            return _restore_model(card, dict(archive))
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib, json and NumPy each have their own exception types
        raise InputError(
            tr("{name} is damaged or truncated ({error}).", name=name, error=error)
        ) from None


def _read_libsvm_model(file: IO[bytes], name: str) -> Model:
    file.seek(0)
    if b"svm_type" not in file.read(400).replace(b"\0", b""):  # UTF-16 pads with zeros
        raise InputError(tr("{name} is not a Playgrad model (.npz) or a LIBSVM one.", name=name))
    file.seek(0)
    try:
        estimator, first_index = read_libsvm(read_text(file))
    except InputError as error:
        raise InputError(
            tr("The LIBSVM model {name} cannot be used: {error}", name=name, error=error)
        ) from None
    scaling = Scaling.create_identity(estimator.n_features_in_)
    return Model("libsvm", {"first_index": first_index}, {}, {}, scaling, estimator)


def _restore_model(card: dict[str, Any], arrays: dict[str, Array]) -> Model:
    if not all(np.isfinite(a).all() for a in arrays.values() if a.dtype.kind == "f"):
        raise ValueError(tr("a weight is not a number"))
    scaling = Scaling(arrays["scaling.mean"], arrays["scaling.scale"])
    if not scaling.mean.shape == scaling.scale.shape == (scaling.mean.size,) or 0 in scaling.scale:
        raise ValueError(INCONSISTENT_ARRAYS)
    model = Model(**{name: card[name] for name in CARD_FIELDS}, scaling=scaling)
    model.grid = [Cell(*cell) for cell in card.get("grid", ())]
    weights = {x.removeprefix("weights."): a for x, a in arrays.items() if x.startswith("weights.")}
    if "estimator" not in card:
        return replace(model, players=weights)
    model.estimator = ESTIMATORS[card["estimator"]](**card["params"])
    model.estimator.set_weights(weights)
    if "table" in card:
        from .table_model.card import restore_schema  # imported here, as no game needs them
        from .table_model.model import TableModel

        model = TableModel(**vars(model), schema=restore_schema(card["table"], card["format"]))
    try:
        model.validate_shapes()
    except InputError:
        raise ValueError(INCONSISTENT_ARRAYS) from None
    return model
