"""From a table to a model, a file and a script."""

import ast
import csv
import io
import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from table_helpers import assert_same, check_numeric_rows, create_problem, read, run_script

import playgrad
from playgrad import InputError, load
from playgrad.core.steps import run_steps
from playgrad.files.loading import read_model
from playgrad.files.table_model.script import write_script
from playgrad.files.tables.objects import convert_to_table
from playgrad.files.tables.writer import write_csv
from playgrad.workbench.columns import infer_kind, profile_column
from playgrad.workbench.fit import Fit
from playgrad.workbench.importance import compute_importances
from playgrad.workbench.lab.samples import create_sample_csv
from playgrad.workbench.predict import predict_table
from playgrad.workbench.search import Search
from playgrad.workbench.settings import FitSettings
from playgrad.workbench.targets import has_classes

pytestmark = pytest.mark.pyodide


FIXTURES = Path(__file__).parents[1] / "fixtures"
RNG = np.random.default_rng(0)
X = RNG.normal(size=60)


@pytest.mark.parametrize("kind", ["linear", "mlp", "svm"])
@pytest.mark.parametrize(
    ("sample", "min_score"), [("rents", 0.9), ("fruit", 0.75), ("spirals", 0.3)]
)
def test_a_model_its_file_and_its_script_agree(sample, min_score, kind):
    table = read(text := create_sample_csv(sample))
    model = playgrad.fit(table, model=kind, **{"epochs": 10} if kind == "mlp" else {})
    assert next(iter(model.scores.values())) > min_score
    loaded = read_model(io.BytesIO(model.to_bytes()), "file")
    np.testing.assert_array_equal(loaded.predict(table), model.predict(table))
    assert_same(run_script(loaded, text), model.predict(table))


def test_a_network_with_early_stopping_learns_a_nonlinear_boundary():
    assert playgrad.fit(read(create_sample_csv("spirals")), model="mlp").scores["accuracy"] > 0.93


@pytest.mark.parametrize("kind", ["linear", "mlp", "svm"])
def test_held_out_rows_change_nothing_that_is_learnt(kind):
    def train_and_search(data):
        fit = Fit(create_problem(data), FitSettings(model=kind, layers="4"))
        search = Search(fit.problem, FitSettings())
        run_steps(search.steps())
        return fit.held_out, run_steps(fit.steps()), search.scores

    data = {"x": np.where(X > 1, np.nan, X), "kind": np.where(X > 0, "a", "b"), "y": X**2}
    held_out, model, search_scores = train_and_search(data)
    data["x"][held_out], data["kind"][held_out], data["y"][held_out] = 500 + X[held_out], "c", 9.5
    _, again, search_scores_again = train_and_search(data)
    assert (again.schema, search_scores_again) == (model.schema, search_scores)
    np.testing.assert_array_equal(again.predict(data), model.predict(data))


def test_a_line_is_fitted_exactly_and_extrapolated():
    model = playgrad.fit({"x": range(1, 13), "y": range(5, 29, 2)}, "y")
    assert model.predict([[1000], [-1]]) == pytest.approx([2003, 1], rel=1e-5)


def test_without_a_header_columns_match_by_position_even_if_the_last_is_empty():
    model = playgrad.fit(np.column_stack([X + X**2, X, X**2]), target=1)
    fill = model.schema.features[1].fill
    for text, answer in {"9,1,2": 3, "1,2": 3, "9,1,2,": 3, "9,1,": 1 + fill}.items():
        assert model.predict(read(text)) == pytest.approx([answer], abs=1e-4)
    with pytest.raises(InputError, match="no header"):
        model.predict(read("1,2,3,4"))


def test_columns_match_by_name_and_every_row_is_predicted():
    model = playgrad.fit(read(create_sample_csv("rents")))
    notes = []
    table = read("Door,extra, LIFT,floor,area,district\nred,1,yes,3,50,river\nblue,1,YES ,,50,moon")
    first, second = run_steps(model.predict_table(table, notes))
    row = {"district": "river", "area": 50, "floor": 3, "lift": "yes", "door": "red"}
    assert model.predict([row]) == model.predict([list(row.values())]) == pytest.approx(first)
    assert first != second
    assert [note.split("”")[0] for note in notes] == ["“district", "“floor", "“door"]
    with pytest.raises(InputError, match="lacks: floor"):
        model.predict(read("district,area,lift,door\nriver,50,yes,red"))
    with pytest.raises(InputError, match="should hold numbers"):
        model.predict([row | {"area": "large"}])
    with pytest.raises(InputError, match="infinity"):
        model.predict([row | {"area": np.inf}])


@pytest.mark.parametrize(
    ("name", "values", "kind", "is_used"),
    [
        ("PassengerId", RNG.permutation(60), "number", False),
        ("entry", range(1, 61), "number", False),
        ("entry", np.delete(range(1, 65), [5, 30, 31, 50]), "number", False),
        ("", RNG.permutation(60), "number", False),
        ("Sample Number", np.arange(60) % 20 + 1, "number", False),
        ("hr", np.arange(60) % 24, "number", True),
        ("price index", RNG.permutation(900)[:60], "number", True),
        ("number sold", RNG.permutation(900)[:60], "number", True),
        ("year", range(1960, 2020), "number", True),
        ("number of rooms", RNG.permutation(60), "number", True),
        ("store_id", np.arange(60) % 5, "category", True),
        ("name", [f"Ann {n % 50}" for n in range(60)], "category", False),
        ("constant", ["A", "a "] * 30, "category", False),
        ("blank", [None] * 60, "category", False),
        ("price", [f"${n},000" if n % 3 else "not known" for n in range(60)], "number", True),
        ("when", [f"2024-03-{n % 28 + 1:02}" for n in range(60)], "date", True),
    ],
)
def test_inferred_kind_and_exclusion(name, values, kind, is_used):
    profile = profile_column(convert_to_table({name: values}).columns[0])
    assert (profile.kind, not profile.exclusion) == (kind, is_used)


@pytest.mark.parametrize(
    ("values", "classes"),
    [
        (np.arange(60) % 2 - 0.5, True),
        (np.arange(600) % 26, True),
        (RNG.poisson(20, 600), False),
        (np.arange(8), False),
        (X, False),
        (["$5", "$7.5", "$9"] * 5, False),
        (["None", "-", "+"], True),
    ],
)
def test_inferred_task(values, classes):
    (column,) = convert_to_table({"y": values}).columns
    assert has_classes(column, infer_kind(column)) == classes


def test_labels_keep_their_spelling_and_the_split_is_stratified():
    labels = ["Yes"] * 30 + [" yes", "YES"] * 5 + ["no"] * 15 + ["rare", "NA", "", "?", None]
    fit = Fit(problem := create_problem({"x": X, "y": labels}), FitSettings())
    assert (problem.classes, len(problem.rows)) == (["no", "rare", "Yes"], 56)
    assert np.bincount(problem.y[fit.held_out]).tolist() == [3, 0, 8]
    assert not set(fit.training) & set(fit.held_out)
    numbered = playgrad.fit({"x": X, "y": np.where(X > 0, 10, 2)})
    assert numbered.predict([[5], [-5]]).tolist() == [10, 2]


def test_an_outlier_is_clipped_and_a_total_row_is_excluded():
    x, y = np.abs(X) + 1, 3 * np.abs(X)
    assert len(create_problem({"x": [*x, x.sum()], "y": [*y, y.sum()]}).rows) == 60
    x[Fit(create_problem({"x": x, "y": y}), FitSettings()).training[0]] = 99999
    assert playgrad.fit({"x": x, "y": y}).scores["r2"] > 0.1


def test_dates_encode_a_trend_and_a_weekly_period():
    days = np.arange("2023-01-01", "2023-06-01", dtype="datetime64[D]")
    sales = np.arange(len(days)) / 50 + np.sin(days.astype(int) * 2 * np.pi / 7)
    model = playgrad.fit({"day": days, "sales": sales})
    assert model.scores["r2"] > 0.999
    text = "Day,x\n25/05/2023,1\n01/02/2023,1\n,1"
    assert model.predict(read(text))[:2] == pytest.approx(sales[[144, 31]], abs=1e-3)
    assert_same(run_script(model, text), model.predict(read(text)))


def test_a_unit_is_converted_or_else_not_mixed_with_another():
    model = playgrad.fit({"weight": [f"{x + 9:.2f} kg" for x in X], "y": 2 * (X + 9).round(2)})
    text, fill = "weight,n\n5KG,1\n5,1\n500 g,1\n5 cm,1", 2 * model.schema.features[0].fill
    assert model.predict(read(text)) == pytest.approx([10, 10, 1, fill], rel=1e-5)
    assert_same(run_script(model, text), model.predict(read(text)))
    assert profile_column(
        convert_to_table({"w": [f"{n} {'kg' if n % 2 else 'cm'}" for n in range(40)]}).columns[0]
    ).exclusion


def test_importances_are_sorted():
    run_steps((fit := Fit(create_problem(read(create_sample_csv("rents"))), FitSettings())).steps())
    losses = run_steps(compute_importances(fit))
    assert list(losses)[:2] == ["area", "district"]
    assert abs(losses["door"]) < 0.01


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        ({"x": X, "y": ["a", "A"] * 30}, {"target": "y"}, "only one class"),
        ({"x": X, "y": X}, {"target": "z"}, "no column “z”"),
        ({"x": X, "y": X}, {"target": 3}, "no column “3”"),
        ({"x": [*X, np.inf], "y": [*X, 1]}, {}, "“x” holds infinity.*row 61"),
        ({"x": [*X, 1], "y": [*X, -np.inf]}, {}, "“y” holds infinity"),
        ({"x": X[:3], "y": X[:3]}, {}, "Too few rows"),
        ({"x": X, "y": X}, {"target": X}, "give its name"),
        (None, {}, "one or more rows"),
        ({"x": [*range(58), np.inf, np.inf], "y": X}, {}, "“x” holds infinity"),
        ({"y": X}, {}, "only one column"),
        ({"x": [1] * 60, "y": X}, {}, "No column is left"),
        ({"x": X, "y": X}, {"task": "classification"}, "too many for classes"),
        ({"x": X, "y": ["a", "b"] * 30}, {"task": "regression"}, "holds text"),
        ({"x": X, "y": X}, {"inputs": ["y"]}, "cannot be an input"),
        ({"x": X, "y": X}, {"model": "tree"}, "must be one of"),
        ({"x": X, "y": X}, {"gamma": 1}, "no setting “gamma”"),
        ({"x": X, "y": X}, {"model": "mlp", "rate": 100}, "diverged"),
        ({"x": np.tile(X, 900), "y": np.tile(X, 900)}, {"model": "svm"}, "at most 50,000 rows"),
        ({"x": X, "y": X[1:]}, {}, "all of one length"),
    ],
)
def test_an_invalid_problem_is_refused_with_its_cause(data, options, cause):
    with pytest.raises(InputError, match=cause):
        playgrad.fit(data, **options)


def test_the_script_distinguishes_similar_column_names():
    text = "x,x,X,,y\n" + "".join(f"{x},{x**2},{x**3},{x**4},{x + 2 * x**2 - x**3}\n" for x in X)
    assert_same(run_script(model := playgrad.fit(read(text)), text), model.predict(read(text)))


def test_names_and_cells_stay_text():
    name, label = '=A1"""+exit()#{x}\\', "@SUM('x')"
    csv.writer(text := io.StringIO()).writerows(
        [[name, "x", "y"], *([label if x > 0 else "-1", x, label if x > 0 else "+b"] for x in X)]
    )
    model = playgrad.fit(table := read(text.getvalue()))
    assert_same(run_script(model, text.getvalue()), answers := model.predict(table))
    saved = run_steps(write_csv(table, "predicted y", answers.tolist())).decode("utf-8-sig")
    header, *rows = csv.reader(io.StringIO(saved))
    assert header == [f"'{name}", "x", "y", "predicted y"]
    assert {(row[0], row[3]) for row in rows} == {(f"'{label}", f"'{label}"), ("-1", "'+b")}


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("format1-*.npz")), ids=lambda path: path.stem)
def test_a_model_of_a_deleted_lab_takes_rows_of_its_inputs(path):
    model = load(path)
    model.recipe = "deleted"
    check_numeric_rows(model)
    with pytest.raises(InputError, match=f"needs these {len(model.scaling.mean)}: feature 1"):
        run_steps(predict_table(model, read("7\n9"), []))


@pytest.mark.parametrize("name", ["linear", "mlp", "svm"])
def test_files_of_format_2_still_open_and_predict_as_they_did(name):
    recorded = json.loads((FIXTURES / "format2-answers.json").read_bytes())
    answers = load(FIXTURES / f"format2-{name}.npz").predict(recorded["rows"])
    assert_same(answers, np.array(recorded[name]))


@pytest.mark.parametrize("version", [2, 3])
def test_a_stored_model_reads_each_kind_of_column_as_it_did(version):
    recorded = json.loads((FIXTURES / f"format{version}-kinds.json").read_bytes())
    model = load(FIXTURES / f"format{version}-kinds.npz")
    for loaded in model, read_model(io.BytesIO(model.to_bytes()), "file"):
        assert_same(loaded.predict(read(recorded["rows"])), np.array(recorded["answers"]))
    assert_same(run_script(model, recorded["rows"]), np.array(recorded["answers"]))


def test_every_model_is_written_in_the_current_format():
    assert load(FIXTURES / "format2-linear.npz").create_card()["format"] == 3


def test_the_script_needs_only_numpy_and_defines_each_name_once():
    tree = ast.parse(write_script(load(FIXTURES / "format3-kinds.npz")), feature_version=(3, 12))
    nodes = list(ast.walk(tree))
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [node.names[0].name for node in nodes if isinstance(node, ast.Import)]
    assert {name.split(".")[0] for name in modules} - sys.stdlib_module_names == {"numpy"}
    names = [node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    targets = [x for node in tree.body if isinstance(node, ast.Assign) for x in node.targets]
    names += [x.id for target in targets for x in ast.walk(target) if isinstance(x, ast.Name)]
    assert [name for name, count in Counter(names).items() if count > 1] == []
