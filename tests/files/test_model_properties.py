"""Whatever is wrong inside a model file, it opens as a model that answers, or says why not."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from playgrad import InputError, load
from playgrad.files.libsvm import write_libsvm

quick_settings = settings(max_examples=40, deadline=None, derandomize=True, database=None)
FIXTURES = Path(__file__).parents[1] / "fixtures"
VALUES = st.sampled_from([None, True, -1, 0, 2, 0.5, "", "relu", "SVC", [], [3], {}, {"a": 1}])
SHAPES = arrays.array_shapes(min_dims=0, min_side=0) | st.sampled_from([6, 20, 22, (22, 1)])
ARRAYS = st.builds(np.full, SHAPES, st.sampled_from([0, -1, 0.5, np.nan, True, "a"]))


def assert_predicts_or_is_refused(path):
    """Only `load` may refuse: a model that opens must predict."""
    try:
        model = load(path)
    except InputError:
        return
    if model.estimator:
        predictions = model.predict(np.ones((3, len(model.scaling.mean))))
        assert predictions.shape == (3,)
        assert predictions.dtype.kind != "f" or np.isfinite(predictions).all()


def assert_predicts_like(path, expected_model, column_count):
    rows = np.random.default_rng(0).normal(size=(20, column_count))
    np.testing.assert_array_equal(load(path).predict(rows), expected_model.predict(rows))


@pytest.mark.parametrize("name", ["bowling", "fizzbuzz", "endgame"])
@quick_settings
@given(data=st.data())
def test_a_changed_entry(name, tmp_path_factory, data):
    with np.load(FIXTURES / f"format1-{name}.npz") as file:
        members = dict(file)
    card = json.loads(members.pop("card").item())
    path = tmp_path_factory.getbasetemp() / "changed.npz"
    np.savez(path, card=json.dumps(card).encode(), **members)
    original = load(FIXTURES / f"format1-{name}.npz")
    assert_predicts_like(path, original, len(original.scaling.mean))

    part, values = data.draw(
        st.sampled_from([(members, ARRAYS), (card, VALUES), (card["params"], VALUES)])
    )
    key = data.draw(st.sampled_from(sorted(part)))
    del part[key]
    part |= data.draw(st.dictionaries(st.just(key), values))
    np.savez(path, card=json.dumps(card).encode(), **members)
    assert_predicts_or_is_refused(path)


@quick_settings
@given(st.integers(0, 40), st.sampled_from(["", "0", "-1", "3", "nan", "1:", "9:2", "SV", "\n"]))
def test_a_changed_word_of_a_libsvm_model(tmp_path_factory, index, word):
    svm = load(FIXTURES / "format1-endgame.npz").estimator
    words = write_libsvm(svm).replace("\n", " \n ").split(" ")
    path = tmp_path_factory.getbasetemp() / "changed.model"
    path.write_text(" ".join(words))
    assert_predicts_like(path, svm, svm.n_features_in_)

    words[index] = word
    path.write_text(" ".join(words))
    assert_predicts_or_is_refused(path)
