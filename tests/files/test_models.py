import io
import json
from pathlib import Path

import numpy as np
import pytest

from playgrad import SVC, InputError, LinearRegression, MLPClassifier, MLPRegressor, Model, load
from playgrad.learn.scaling import Scaling

pytestmark = pytest.mark.pyodide


X = np.random.default_rng(0).normal(5, 3, (60, 2))
LABELS = np.where(X[:, 0] > X[:, 1], "yes", "no")


def save_model(estimator, y, directory):
    scaling = Scaling.fit_standard(X)
    model = Model(
        "test", {"seed": 1}, {"a": 0.5}, {}, scaling, estimator.fit(scaling.transform(X), y)
    )
    model.save(directory / "model.npz")
    return model, directory / "model.npz"


@pytest.mark.parametrize(
    ("estimator", "y"),
    [
        (LinearRegression(), X[:, 0]),
        (MLPRegressor((3,), max_iter=2), X[:, 0]),
        (MLPClassifier((3, 2), max_iter=2), LABELS.astype(object)),
        (SVC(C=np.float32(2)), LABELS),
    ],
)
def test_a_saved_model_predicts_the_same(estimator, y, tmp_path):
    model, path = save_model(estimator, y, tmp_path)
    loaded = load(path)
    np.testing.assert_array_equal(loaded.predict(X), model.predict(X))
    assert (loaded.recipe, loaded.settings, loaded.scores) == ("test", {"seed": 1}, {"a": 0.5})
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"card": json.dumps({"format": 99}).encode()}, "newer Playgrad"),
        ({"card": b"[]"}, "damaged"),
        ({"weights.coef": np.array([1, np.nan])}, "not a number"),
        ({"weights.coef": np.ones(5)}, "damaged"),
        ({"weights.coef": np.array([print], object)}, "damaged"),  # a pickle
    ],
)
def test_a_corrupt_file_names_its_cause(change, cause, tmp_path):
    _, path = save_model(LinearRegression(), X[:, 0], tmp_path)
    np.savez(path, **dict(np.load(io.BytesIO(path.read_bytes()))) | change)
    with pytest.raises(InputError, match=cause):
        load(path)


def test_data_is_not_taken_for_a_model(tmp_path):
    (tmp_path / "table.csv").write_text("a,b\n1,2\n")
    np.savez(tmp_path / "arrays.npz", X=X)
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="not a Playgrad model"):
            load(path)


def test_truncation_or_a_flipped_byte_gives_the_same_model_or_an_input_error(tmp_path):
    model, path = save_model(LinearRegression(), X[:, 0], tmp_path)
    original, error_count = path.read_bytes(), 0
    for i in range(0, len(original), 7):
        for data in original[:i], original[:i] + bytes([original[i] ^ 0x55]) + original[i + 1 :]:
            path.write_bytes(data)
            try:
                np.testing.assert_array_equal(load(path).predict(X), model.predict(X))
            except InputError:
                error_count += 1
    assert error_count > len(original) // 7


def test_files_of_format_1_still_open():
    fixtures = Path(__file__).parents[1] / "fixtures"
    bowling, endgame = (load(fixtures / f"format1-{name}.npz") for name in ("bowling", "endgame"))
    assert bowling.predict([[4] * 20 + [0, 0]]) == pytest.approx([90.935], abs=1e-3)
    assert endgame.predict([[3, 2, 5, 5, 6, 6], [3, 2, 5, 5, 8, 8]]).tolist() == [True, False]
    bits = [list(map(int, f"{number:020b}")) for number in (7, 9, 10, 15)]
    assert load(fixtures / "format1-fizzbuzz.npz").predict(bits).tolist() == [0, 1, 2, 3]
