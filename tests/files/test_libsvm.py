import numpy as np
import pytest

from playgrad import SVC, InputError, load
from playgrad.files.libsvm import read_libsvm, write_libsvm

pytestmark = pytest.mark.pyodide


# f(x) = 2 x1 - 1, which is positive for the label 7
MINIMAL_MODEL = """svm_type c_svc
kernel_type linear
nr_class 2
total_sv 2
rho 1
label 7 -3
nr_sv 1 1
SV
2 1:1
-2
"""


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
def test_a_minimal_model_file(tmp_path, encoding):
    path = tmp_path / "by hand.model"
    path.write_bytes(
        ("\n" + MINIMAL_MODEL.replace(" ", "\t ")).replace("\n", "\r\n").encode(encoding)
    )
    model = load(path)
    assert model.predict([[0.4], [0.6]]).tolist() == [-3, 7]
    assert model.estimator.decision_function([[3]]) == [5]


def test_the_sign_does_not_depend_on_the_order_of_the_labels():
    svm, _ = read_libsvm(MINIMAL_MODEL.replace("7 -3", "-3 7"))
    assert svm.classes_.tolist() == [-3, 7]
    assert svm.decision_function([[3]]) == [-5]


def test_columns_that_no_support_vector_mentions_are_zeros(tmp_path):
    path = tmp_path / "sparse.model"
    path.write_text(MINIMAL_MODEL.replace("linear", "rbf\ngamma 1"))
    assert load(path).predict([[1, 0], [1, 2]]).tolist() == [7, -3]


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("classes", [2, 4])
def test_writing_and_reading_loses_nothing(kernel, classes):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 3)), rng.integers(classes, size=60) * 5
    svm = SVC(kernel=kernel).fit(X, y)
    again, _ = read_libsvm(write_libsvm(svm))
    np.testing.assert_array_equal(again.classes_, svm.classes_)
    np.testing.assert_array_equal(again.decision_function(X), svm.decision_function(X))


def test_named_classes_are_numbered():
    assert "\nlabel 0 1\n" in write_libsvm(SVC().fit([[0], [1]], ["draw", "win"]))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("c_svc", "one_class", "svm_type is one_class"),
        ("linear", "polynomial", "only rbf and linear"),
        ("linear", "rbf", "line gamma"),
        ("rho 1", "rho nan", "line rho"),
        ("7 -3", "7 7", "different labels"),
        ("SV\n", "", "truncated"),
        ("-2\n", "", "1 support vectors do not match"),
        ("1:1", "1:", "line 9"),
        ("1:1", "-1:1", "line 9"),
        ("1:1", "99999999999:1", "limit"),
    ],
)
def test_an_invalid_model_names_its_cause(tmp_path, old, new, cause):
    path = tmp_path / "faulty.model"
    path.write_text(MINIMAL_MODEL.replace(old, new))
    with pytest.raises(InputError, match=cause):
        load(path)
