import numpy as np
import pytest

from playgrad import InputError
from playgrad.core.discovery import import_lab_module, list_games
from playgrad.files.loading import shipped
from playgrad.games.bowling.recipe import BowlingSettings
from playgrad.games.fizzbuzz import recipe as fizzbuzz
from playgrad.train.curve import MAX_POINTS, Curve

pytestmark = pytest.mark.pyodide

RECIPES = {
    name: module.RECIPE for name in list_games() if (module := import_lab_module(name, "recipe"))
}


@pytest.mark.parametrize(
    ("name", "preset"), [(name, preset) for name in RECIPES for preset in RECIPES[name].presets]
)
def test_the_shipped_weights_earn_their_recorded_scores(name, preset):
    model = shipped(RECIPES[name].get_weights_name(preset))
    assert model.recipe == name
    assert model.scores
    assert RECIPES[name].compute_scores(model) == pytest.approx(model.scores, rel=2e-5)


def test_the_shipped_weights_reach_the_published_figures():
    assert shipped("fizzbuzz").scores["accuracy"] >= 0.9995
    assert shipped("endgame").scores["accuracy"] >= 0.993


def test_the_fizzbuzz_champion_makes_no_error_shipped_or_from_a_new_seed():
    numbers = np.arange(1, 2**20)
    truth = (numbers % 3 == 0) + 2 * (numbers % 5 == 0)
    np.testing.assert_array_equal(
        fizzbuzz.predict_labels(shipped("fizzbuzz-champion"), numbers), truth
    )
    run = fizzbuzz.FizzBuzzRun(fizzbuzz.FizzBuzzSettings(seed=99, **fizzbuzz.CHAMPION))
    assert run.run_to_end().scores == {"accuracy": 1}


def test_held_out_rows_are_apart_from_training_and_scaling():
    training, held_out = fizzbuzz.split_numbers(0)
    np.testing.assert_array_equal(np.sort(np.r_[training, held_out]), np.arange(1, 2**20))
    assert len(held_out) == 209_715


@pytest.mark.parametrize(
    ("name", "text"),
    [("rate", "nan"), ("rate", "2"), ("batch", "1.5"), ("seed", "-1"), ("seed", "")],
)
def test_settings_refuse_what_is_out_of_range(name, text):
    with pytest.raises(InputError, match="must be"):
        BowlingSettings().replace_from_text(name, text)


def test_a_curve_stays_short_evenly_spaced_and_up_to_date():
    curve = Curve()
    for step in range(10_003):
        curve.add_row(step, {"double": 2 * step})
    steps = curve.columns["step"]
    assert MAX_POINTS // 2 <= len(steps) <= MAX_POINTS
    assert (steps[0], steps[-1]) == (0, 10_002)
    assert set(np.diff(steps[:-1])) == {curve.stride}
    assert curve.columns["double"] == [2 * step for step in steps]
