"""Messy spreadsheets, from training to predictions."""

import io

import numpy as np
import pytest
from table_helpers import predict_text, run_script

import playgrad

pytestmark = pytest.mark.pyodide


X = np.random.default_rng(0).integers(300, 5000, 40)
ROWS = [f"P{n},{x},{3 * x}" for n, x in enumerate(X)]


def fit_lines(*lines, **options):
    return playgrad.fit(io.StringIO("\n".join(lines)), **options)


def predict_approx(model, text):
    return pytest.approx(predict_text(model, text), rel=1e-4)


def format_summary(label, x):
    return f"{label},{x:.1f},{3 * x:.1f}"


@pytest.mark.parametrize(
    "rows",
    [
        [*ROWS, format_summary("Average", X.mean()), format_summary("Std Dev", X.std(ddof=1))],
        [format_summary("合计", X.sum()), *ROWS],
        [*ROWS, format_summary("Total", X.sum()), "Count,40,40"],
        [
            *ROWS[:9],
            format_summary("A total", X[:9].sum()),
            *ROWS[9:],
            format_summary("B total", X[9:].sum()),
        ],
        [*ROWS[:-1], ROWS[-1].replace("P39", "Max")],
    ],
)
def test_summary_rows_change_nothing(rows):
    assert fit_lines("name,x,y", *rows).scores == fit_lines("name,x,y", *ROWS).scores


def test_average_may_be_a_grade():
    assert fit_lines("grade,y", *["Good,1.5", "Poor,2", "Average,3.5"] * 40).notes == []


def test_classes_stay_classes_above_their_average_and_among_errors():
    rows = [f"P{n},{x},{int(x > 2500)}" for n, x in enumerate(X)]
    average = f"Average,{X.mean()},{(X > 2500).mean()}"
    model = fit_lines("name,x,y", *rows, "Q,,#DIV/0!", "R,,-", average)
    assert model.schema.target.classes == ["0", "1"]


def test_new_rows_have_the_decimal_mark_of_the_training_file():
    model = fit_lines("x;y", *(f"{x:,};{3 * x:,}".replace(",", ".") for x in X))
    assert predict_approx(model, "x;n\n1.200;1") == [3600]
    assert predict_approx(model, "x\tn\n1.200\t1") == [3600]
    assert predict_approx(model, "x,n\n1.200,1") == [3.6]


@pytest.mark.parametrize(
    "text",
    ["x\n1,200\n1,300", "1200\n1300", "Ann,1200,0\nBo,1300,0", "name,x\nA\u2028B,1200\nC,1300"],
)
def test_predict_and_the_script_answer_the_same_rows(text):
    assert predict_approx(fit_lines("name,x,y", *ROWS), text) == [3600, 3900]


def test_an_underscore_in_a_name_is_a_space():
    assert predict_approx(fit_lines("name,top_speed,y", *ROWS), "Top Speed\n5") == [15]


def test_a_model_from_a_table_without_a_header():
    model = fit_lines(*(f"{x} {3 * x}" for x in X))
    assert predict_approx(model, "1 0\n2 0") == [3, 6]
    assert predict_approx(model, "a,b\n1,0\n2,0") == [3, 6]


@pytest.mark.parametrize("header", ["", "a,b,c"])
def test_a_first_row_of_known_categories_is_no_header(header):
    model = fit_lines(header, *["x,u,1", "y,v,5"] * 20, task="regression")
    assert predict_approx(model, "x,u") == [1]
    assert predict_approx(model, "y,v\nx,u") == [5, 1]
    assert len(predict_approx(model, "x,new\ny,v").expected) == 2


@pytest.mark.parametrize("text", ["x\nlarge", 'x,n\n1,"a\n2,b', "name,X2\n1,2"])
def test_the_script_refuses_invalid_rows(text):
    with pytest.raises(SystemExit, match="2"):
        run_script(fit_lines("name,x,y", *ROWS), text)


def test_a_note_names_numbers_in_another_unit():
    model = fit_lines("name,x,y", *ROWS)
    for cell, has_note in ("4500", False), ("4500000", True):
        predict_text(model, f"x\n{cell}", notes := [])
        assert any("Check its unit" in note for note in notes) == has_note


def test_the_default_target_is_no_date_and_no_remark():
    rows = (f"{row},2024-03-{n % 28 + 1},{'late' * (n < 3)}" for n, row in enumerate(ROWS))
    assert fit_lines("name,x,y,day,remark", *rows).schema.target.name == "y"


def test_collinear_columns_get_no_huge_weights():
    for seed in range(8):
        x, wobble, noise = np.random.default_rng(seed).normal(size=(3, 300))
        model = playgrad.fit({"a": x, "b": x + wobble / 1000, "y": x + noise / 3 + wobble / 60})
        assert model.predict({"a": 0, "b": 1}) == pytest.approx([0.5], abs=0.1)


def test_tables_from_python_objects():
    model = playgrad.fit([["x", "big"], *([x, x > 2500] for x in X)], "big", inputs="x")
    assert model.predict({"x": 9000}).tolist() == [True]
    assert model.predict({"x": x} for x in (0, 9000)).tolist() == [False, True]
