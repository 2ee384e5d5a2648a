"""The files in fixtures/misread, each of which stands for a kind of wrong result."""

from pathlib import Path

import pytest
from table_helpers import create_problem, predict_text

import playgrad
from playgrad import InputError

pytestmark = pytest.mark.pyodide


DIRECTORY = Path(__file__).parents[1] / "fixtures" / "misread"


def fit_file(name, *arguments, **options):
    return playgrad.fit(DIRECTORY / name, *arguments, **options)


def get_notes(model):
    return " ".join(model.notes)


@pytest.mark.parametrize(
    ("name", "options", "note"),
    [
        ("repeated-rows.csv", {"model": "mlp"}, "repeat others (240)"),
        ("patients.csv", {}, "“patient_id” repeats"),
    ],
)
def test_dependent_rows_do_not_inflate_the_score(name, options, note):
    model = fit_file(name, **options)
    assert 0.3 < model.scores["accuracy"] < 0.7
    assert note in get_notes(model)
    assert "no better than the baseline" in get_notes(model)
    assert fit_file(name, split="random", **options).scores["accuracy"] > 0.9


def test_a_random_walk_is_scored_on_its_last_days():
    model = fit_file("random-walk.csv", "price", "svm")
    assert model.scores["r2"] < 0
    assert "no better than the baseline" in get_notes(model)


def test_a_rare_class_has_its_recall_and_auc():
    scores = fit_file("rare-class.csv").scores
    assert (scores["recall"], scores["accuracy"]) == (0, scores["baseline"])
    assert 0.7 < scores["auc"] < 1


@pytest.mark.parametrize(
    ("name", "row_count", "classes"),
    [
        ("labels-versions.csv", 60, ["3.1", "3.10", "3.2"]),
        ("labels-genotypes.csv", 60, ["AA", "Aa", "aa"]),
        ("regions.csv", 90, ["AS", "EU", "NA"]),
        ("orchard.arff", 60, ["apple", "pear"]),
        ("orchard.tab", 60, ["apple", "pear"]),
        ("survey-three-headers.csv", 60, ["No", "Yes"]),
    ],
)
def test_rows_and_classes(name, row_count, classes):
    problem = create_problem(DIRECTORY / name)
    assert (len(problem.rows), problem.classes) == (row_count, classes)
    assert sorted(set(fit_file(name).predict(DIRECTORY / name))) == classes


@pytest.mark.parametrize(
    ("name", "min_score"),
    {
        "lines-of-code.csv": 0.99,
        "missing-code.csv": 0.9,
        "durations.csv": 0.99,
        "dates-compact.csv": 0.99,
        "months-short.csv": 0.99,
        "birth-years.csv": 0.99,
        "multi-select.csv": 0.99,
        "merged-cells.xlsx": 0.95,
    }.items(),
)
def test_amounts_are_learnt(name, min_score):
    assert fit_file(name).scores["r2"] > min_score


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "regions": ["NA"],
        "large-amounts": ["ok", "ok", "review"],
        "near-constant": pytest.approx([15, 15], abs=0.1),
        "dates-iso": pytest.approx([159.5, 191.5], abs=1e-3),
        "discount": pytest.approx([200.5, 300.5], abs=1e-3),
    }.items(),
)
def test_new_rows(name, expected):
    assert (
        predict_text(fit_file(f"{name}.csv"), (DIRECTORY / f"{name}-new.csv").read_bytes())
        == expected
    )


def test_a_nearly_constant_column_does_no_harm_when_it_is_chosen():
    model = fit_file("near-constant.csv", inputs=["x", "total_share"])
    assert predict_text(model, "x,total_share\n5,0.999") == pytest.approx([15], abs=0.1)


def test_a_duration_is_answered_as_one():
    (answer,) = predict_text(fit_file("durations.csv"), "km\n10")
    assert "0:49:30" < answer < "0:50:30"


def test_a_bound_is_its_limit():
    below, limit = predict_text(fit_file("below-limit.csv"), "nitrate\n<0.5\n0.5")
    assert below == limit


def test_an_encoding_is_declared_and_not_detected():
    with pytest.raises(InputError, match="--encoding cp1252"):
        fit_file("cities-cp1252.csv")
    model = fit_file("cities-cp1252.csv", encoding="cp1252")
    assert model.schema.target.classes == ["Köln", "München"]
    assert len(model.predict(DIRECTORY / "cities-cp1252.csv", encoding="cp1252")) == 40


def test_formulas_without_values_are_refused():
    with pytest.raises(InputError, match="“total” have no saved values"):
        fit_file("formulas-never-calculated.xlsx")
    assert fit_file("formulas-never-calculated.xlsx", "price", ignore="total").schema.inputs == [
        "count"
    ]


def test_a_row_of_dashes_below_the_header_gets_no_answer():
    assert (
        len(predict_text(fit_file("units-row.csv"), (DIRECTORY / "units-row.csv").read_bytes()))
        == 30
    )
