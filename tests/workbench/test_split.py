"""Held-out rows are independent of training rows, and the report says what a score is worth."""

import numpy as np
import pytest
from table_helpers import create_problem

import playgrad
from playgrad import InputError
from playgrad.core.steps import run_steps
from playgrad.workbench.fit import Fit
from playgrad.workbench.search import Search
from playgrad.workbench.settings import FitSettings

pytestmark = pytest.mark.pyodide


RNG = np.random.default_rng(0)
SUBJECTS = np.arange(40).repeat(6)
NOISE = RNG.normal(size=240).round(3)
DAYS = np.arange("2023-01-01", 240, dtype="datetime64[D]")
WALK = RNG.normal(size=240).cumsum()


def split_table(data, seed=0, **choices):
    fit = Fit(create_problem(data, **choices), FitSettings(seed))
    assert sorted([*fit.training, *fit.held_out]) == fit.problem.rows.tolist()
    return fit


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("name", "cells", "y"),
    [
        ("Subject", SUBJECTS, NOISE),
        ("participantID", [f"S{n:02}" for n in SUBJECTS], NOISE),
        ("case", [f"C-{n}" for n in SUBJECTS], NOISE),
        ("患者编号", SUBJECTS + 1000, SUBJECTS % 2),
        (
            "name",
            [f"Ann {chr(65 + n)}{chr(97 + n % 7)}x" for n in SUBJECTS % 26],
            SUBJECTS % 26 % 2,
        ),
        ("who", [f"u{n}x@example.org" for n in SUBJECTS], SUBJECTS % 2),
        ("unit", SUBJECTS + 1, WALK[SUBJECTS * 37 % 240] + NOISE),
        ("", SUBJECTS + 1000, SUBJECTS % 3),
    ],
)
def test_no_subject_is_on_both_sides(name, cells, y, seed):
    cells = np.array(cells)
    fit = split_table({name: cells, "x": NOISE[::-1], "y": y}, seed)
    assert not set(cells[fit.training]) & set(cells[fit.held_out])
    assert 30 <= len(fit.held_out) <= 66
    search = Search(fit.problem, fit.settings)
    assert len(set(zip(cells[search.rows], search.fold_indexes, strict=True))) == len(
        set(cells[search.rows])
    )


@pytest.mark.parametrize("name", ["store_id", "city", "age"])
def test_a_repeated_input_is_not_a_subject(name):
    cells = (
        [f"{chr(97 + n % 26)}{chr(97 + n // 26)}x" for n in SUBJECTS]
        if name == "city"
        else SUBJECTS
    )
    model = playgrad.fit({name: cells, "x": NOISE, "y": 3.0 * SUBJECTS + NOISE})
    assert (model.schema.inputs, model.scores["r2"] > 0.98) == ([name, "x"], True)


def test_a_price_list_has_no_subjects():
    names = [f"Item {n}" for n in SUBJECTS]
    assert playgrad.fit({"name": names, "y": WALK[SUBJECTS]}).scores["r2"] > 0.95


def test_copies_with_times_of_their_own_are_on_one_side():
    rows = RNG.permutation(SUBJECTS)
    fit = split_table({"sent": DAYS, "a": NOISE[rows], "b": WALK[rows], "y": rows % 2})
    assert not set(rows[fit.training]) & set(rows[fit.held_out])


def test_the_user_chooses_the_groups():
    fit = split_table({"site": SUBJECTS % 5, "x": NOISE, "y": WALK}, group="site")
    assert (len(set(SUBJECTS[fit.held_out] % 5)), list(fit.problem.kinds)) == (1, ["x"])


@pytest.mark.parametrize("seed", range(3))
def test_no_copy_is_on_both_sides(seed):
    rows = RNG.permutation(SUBJECTS)
    data = {"id": np.arange(240)} | {f"x{j}": RNG.integers(0, 4, 40)[rows] for j in range(12)}
    fit = split_table(data | {"y": rows % 2}, seed)
    assert not set(rows[fit.training]) & set(rows[fit.held_out])


def test_rows_that_are_equal_by_chance_are_split_like_any_others():
    a, b = RNG.integers(0, 4, (2, 240))
    model = playgrad.fit({"a": a, "b": b, "y": a + b / 3})
    assert (model.notes, model.scores["r2"] > 0.99) == ([], True)


@pytest.mark.parametrize("order", [np.arange(240), np.arange(240)[::-1], RNG.permutation(240)])
def test_the_latest_rows_of_a_series_are_held_out(order):
    irregular = DAYS[0] + np.sort(RNG.permutation(2000)[:240]).astype("m8[D]")
    for times in DAYS, irregular, DAYS[SUBJECTS]:
        fit = split_table({"when": times[order], "y": WALK[order]})
        assert times[order][fit.training].max() < times[order][fit.held_out].min()
        assert len(fit.held_out) == 48


def test_a_numbered_series_is_one_in_time():
    assert split_table({"day": np.arange(240), "y": WALK}).held_out.min() == 192
    clock = [f"9:{n // 60:02}:{n % 60:02}" for n in range(240)]
    assert split_table({"time": clock, "y": WALK}).held_out.min() == 192
    assert split_table({"day": np.arange(240), "y": WALK}, split="random").held_out.min() < 100


def test_dates_of_birth_and_unordered_dates_are_no_series():
    assert create_problem({"born": DAYS, "y": WALK}).split.method == "random"
    scattered = DAYS[0] + RNG.permutation(4000)[:240].astype("m8[D]")
    assert create_problem({"listed": scattered, "y": NOISE}).split.method == "random"
    assert create_problem({"listed": scattered, "y": NOISE}, split="time").split.method == "time"


def test_a_class_that_comes_only_late_is_still_learnt():
    y = np.where(np.arange(240) >= 220, "c", np.where(NOISE > 0, "a", "b"))
    model = playgrad.fit({"when": DAYS, "x": np.where(y == "c", 9 + NOISE, NOISE), "y": y})
    assert model.predict({"when": DAYS[-1], "x": 9}).tolist() == ["c"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"split": "time"}, "needs a column of dates"),
        ({"split": "group"}, "names the groups"),
        ({"split": "later"}, "must be one of"),
        ({"group": "y"}, "does not divide"),
        ({"group": "x", "split": "time"}, "needs the split by group"),
        ({"kinds": {"x": "date"}}, "chosen kind"),
    ],
)
def test_a_choice_that_the_table_does_not_allow_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        playgrad.fit({"x": NOISE, "y": WALK}, **options)


def test_noise_rarely_beats_the_baseline():
    def has_verdict(seed, strength):
        x, noise = np.random.default_rng(seed).normal(size=(2, 200))
        fit = Fit(create_problem({"x": x, "y": strength * x + noise > 0}), FitSettings())
        return "no better than the baseline" in " ".join(run_steps(fit.steps()).notes)

    assert sum(has_verdict(seed, 0) for seed in range(20)) >= 18
    assert sum(has_verdict(seed, 3) for seed in range(20)) == 0


def test_too_many_rows_times_classes_are_refused_before_training():
    rows = np.arange(400_000)
    with pytest.raises(InputError, match="is 200,000,000; the limit is 50,000,000"):
        playgrad.fit({"x": np.sin(rows), "class": rows % 500})
