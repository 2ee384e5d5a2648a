"""`playgrad libsvm` and `playgrad predict`, against LIBSVM's own programs."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from sklearn import datasets

from playgrad.cli import main
from playgrad.workbench.lab.samples import create_sample_csv

DIGITS, LABELS = (array[:400] for array in datasets.load_digits(return_X_y=True))
LABELS = LABELS * 3 - 6  # so that no label is its own index
PATIENTS, PROGRESS = datasets.load_diabetes(return_X_y=True, scaled=False)
PATIENTS = np.insert(PATIENTS, 3, 7, axis=1)  # a constant column, which training drops
PROBLEMS = {"classes": (DIGITS, LABELS), "amounts": (PATIENTS, PROGRESS)}


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, expected_status=0):
        status, (output, errors) = main(line.split()), capsys.readouterr()
        assert status == expected_status, errors
        return errors if status else output

    return run


@pytest.fixture
def predict_with_libsvm(libsvm_tools):
    def predict(model, data, range_file=None):
        if range_file:
            scaled = subprocess.check_output([libsvm_tools.scale, "-r", range_file, data])
            (data := Path("scaled")).write_bytes(scaled)
        subprocess.check_call([libsvm_tools.predict, "-q", data, model, "answers"])
        return np.loadtxt("answers")

    return predict


def save_csv(name, columns, header=""):
    np.savetxt(name, np.column_stack(columns), "%.10g", ",", header=header, comments="")


def assert_same(output, expected):
    np.testing.assert_allclose(np.array(output.split(), float), expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("source", ["one-based", "zero-based", "target first", "target last"])
@pytest.mark.parametrize("problem", PROBLEMS)
def test_libsvm_repeats_a_workbench_model(run, predict_with_libsvm, problem, source):
    X, y = PROBLEMS[problem]
    X = np.column_stack([X[:, 2] * (np.arange(len(X)) % 2), X])  # index 0 is absent in some rows
    datasets.dump_svmlight_file(X, y, "rows", zero_based=source == "zero-based")
    table, target = "rows", 1
    if source.startswith("target"):
        table, target = "table.csv", 1 if source == "target first" else X.shape[1] + 1
        save_csv(table, [y, X] if target == 1 else [X, y])
    run(f"fit {table} --target {target} --model svm --out m.npz")
    run("libsvm m.npz --out svm")
    expected = predict_with_libsvm("svm", "rows", "svm.range")
    assert_same(run(f"predict m.npz {table}"), expected)
    assert_same(run("predict m.npz rows"), expected)
    assert np.corrcoef(expected, y)[0, 1] > 0.7


@pytest.mark.parametrize(
    ("sample", "labels"), [("rents", ()), ("fruit", ("apple", "lemon", "pear"))]
)
def test_categories_need_their_rows_written(run, predict_with_libsvm, sample, labels):
    Path("table.csv").write_text(create_sample_csv(sample))
    run("fit table.csv --model svm --out m.npz")
    assert "--data" in run("libsvm m.npz --out svm", expected_status=2)
    assert not Path("svm").exists()
    run("libsvm m.npz --out svm --data table.csv")
    expected, output = (
        predict_with_libsvm("svm", "svm.data", "svm.range"),
        run("predict m.npz table.csv"),
    )
    if labels:
        assert output.split() == [labels[int(index)] for index in expected]
    else:
        assert_same(output, expected)


@pytest.mark.parametrize("zero_based", [False, True])
@pytest.mark.parametrize(
    ("problem", "options"),
    [
        ("classes", "-g 0.001"),
        ("classes", "-t 0"),
        ("amounts", "-s 3 -g 0.001 -c 100"),
        ("amounts", "-s 4 -t 0 -c 0.001"),
    ],
)
def test_playgrad_repeats_a_libsvm_model(
    run, libsvm_tools, predict_with_libsvm, problem, options, zero_based
):
    X, y = PROBLEMS[problem]
    datasets.dump_svmlight_file(X, y, "rows", zero_based=zero_based)
    subprocess.check_call([libsvm_tools.train, "-q", *options.split(), "rows", "svm"])
    expected = predict_with_libsvm("svm", "rows")
    assert_same(run("predict svm rows"), expected)
    names = ",".join(f"x{n}" for n in range(X.shape[1]))
    cases = [([X], ""), ([X, y], f"{names},label"), ([y, X], f"Target,{names}")]
    for columns, header in cases + [([X, y], ""), ([y, X], "")] * (options != "-s 4 -t 0 -c 0.001"):
        save_csv("table.csv", columns, header)
        assert_same(run("predict svm table.csv"), expected)

    wider = np.column_stack([X + 1, np.full(len(X), 9)])  # with indexes that the model lacks
    datasets.dump_svmlight_file(wider, y, "wider", zero_based=zero_based)
    assert_same(run("predict svm wider"), predict_with_libsvm("svm", "wider"))


def test_a_target_column_that_cannot_be_located_is_refused(run, libsvm_tools):
    X = np.random.default_rng(0).random((80, 4))
    datasets.dump_svmlight_file(X[:, :3], X[:, 3], "rows", zero_based=False)
    subprocess.check_call([libsvm_tools.train, "-q", "-s", "3", "rows", "svm"])
    save_csv("table.csv", [X])
    assert "either the first or the last column" in run("predict svm table.csv", expected_status=2)
