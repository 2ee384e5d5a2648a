"""Model files, exchanged with LIBSVM itself."""

import subprocess

import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file
from svm_problems import load_classic_split

from playgrad import SVC, load
from playgrad.files.libsvm import write_libsvm, write_range
from playgrad.learn.scaling import Scaling


@pytest.fixture
def predict_with_libsvm(libsvm_tools, tmp_path):
    def predict(model_path, X):
        data_path, output_path = tmp_path / "rows.txt", tmp_path / "predictions.txt"
        dump_svmlight_file(X, np.zeros(len(X)), str(data_path), zero_based=False)
        subprocess.check_call([libsvm_tools.predict, "-q", data_path, model_path, output_path])
        return np.loadtxt(output_path)

    return predict


def test_the_classic_model(shared, predict_with_libsvm):
    path, (_, _, Z, is_draw) = shared / "chess/classic.model", load_classic_split(shared)
    predicted = load(path).predict(Z)
    np.testing.assert_array_equal(predicted, predict_with_libsvm(path, Z))
    assert np.sum(predicted == is_draw) == 22_922


@pytest.mark.parametrize(("kernel", "option"), [("rbf", "-t 2 -b 1"), ("linear", "-t 0")])
@pytest.mark.parametrize("labels", [[1, -1], [0, 1], [9, 2, 5, -4]])
def test_playgrad_and_libsvm_read_each_others_models(
    tmp_path, libsvm_tools, predict_with_libsvm, kernel, option, labels
):
    """The labels are noise, so that many votes are tied."""
    rng, path = np.random.default_rng(0), tmp_path / "svm.model"
    X, Z, y = rng.normal(size=(80, 4)), rng.normal(size=(400, 4)), np.resize(labels, 80)
    X[:, 1] = X[:, 3] = 0
    dump_svmlight_file(X, y, data_path := str(tmp_path / "training.txt"), zero_based=False)
    subprocess.check_call([libsvm_tools.train, "-q", *option.split(), data_path, path])
    np.testing.assert_array_equal(load(path).predict(Z), predict_with_libsvm(path, Z))

    svm = SVC(kernel=kernel).fit(X, y)
    path.write_text(write_libsvm(svm))
    np.testing.assert_array_equal(svm.predict(Z), predict_with_libsvm(path, Z))


def test_the_range_file_repeats_the_scaling():
    X = np.random.default_rng(0).normal(3, 2, size=(20, 3))
    scaling = Scaling.fit_standard(X)
    _, bounds, *lines = write_range(scaling).splitlines()
    (lower, upper), (_, low, high) = np.loadtxt([bounds]), np.loadtxt(lines).T
    np.testing.assert_allclose(
        lower + (upper - lower) * (X - low) / (high - low), scaling.transform(X)
    )
