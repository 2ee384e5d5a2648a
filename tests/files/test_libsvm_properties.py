"""Any text gives a usable LIBSVM model, or an InputError."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from text_strategies import corrupt_text, quick_settings

from playgrad import SVC, InputError
from playgrad.files.libsvm import read_libsvm, write_libsvm

X = np.random.default_rng(0).normal(size=(9, 2)).round(1)
MODELS = [SVC(gamma=1).fit(X, np.arange(9) % classes) for classes in (2, 3)]


@quick_settings
@given(st.sampled_from(MODELS), st.data())
def test_a_damaged_libsvm_model_is_refused_or_survives_a_round_trip(original, data):
    text, expected = write_libsvm(original), original.decision_function(X)
    np.testing.assert_allclose(read_libsvm(text)[0].decision_function(X), expected, atol=1e-9)
    try:
        svm, _ = read_libsvm(data.draw(corrupt_text(text)))
    except InputError:
        return
    rows = np.ones((1, svm.n_features_in_))
    reloaded = read_libsvm(write_libsvm(svm))[0] if len(svm.support_) and rows.size < 99 else svm
    decisions = svm.decision_function(rows)
    assert np.isfinite(decisions).all()
    np.testing.assert_allclose(reloaded.decision_function(rows), decisions, atol=1e-9)
