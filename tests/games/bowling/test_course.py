"""The claims of the bowling lesson, and the solutions of its exercises."""

from functools import partial

import numpy as np
import pytest
from gradcheck import estimate_gradient
from lab_helpers import run_lesson_step

from playgrad.files.loading import shipped
from playgrad.games.bowling.bowlers import simulate_sheets
from playgrad.games.bowling.features import compute_features, flatten_balls
from playgrad.games.bowling.lab import exercises
from playgrad.games.bowling.recipe import (
    BowlingRun,
    BowlingSettings,
    compute_mse,
    generate_dataset,
    predict_scores,
)

run_step = partial(run_lesson_step, "bowling")


def test_a_gutter_game_gets_the_bias_and_no_training_game_is_so_low():
    lab, choice, figures = run_step("sum")
    assert (choice, figures["prediction"]) == (2, lab.weights_and_bias[1])
    assert generate_dataset(1000, 0, "training").scores.min() > 30


def test_the_first_update_is_the_gradient_of_its_batch():
    _, choice, figures = run_step("downhill")
    rng = np.random.default_rng(0)
    w, b, batch = rng.normal(size=22), rng.normal(), rng.permutation(1000)[:10]
    sheets, scores = generate_dataset(1000, 0, "training")
    X, y = flatten_balls(sheets)[batch], scores[batch]
    assert (choice, (X @ w + b < y).all()) == (0, True)
    assert figures["update"].gradient == pytest.approx(exercises.gradient(w, b, X, y)[0][0])
    assert figures["predictions"][0] < figures["predictions"][1] < figures["game"]["score"]


def test_descent_stalls_above_least_squares():
    lab, choice, figures = run_step("epochs")
    curve = lab.model.curve
    assert (choice, figures["first"] > 2000) == (1, True)
    assert 50 < figures["baseline"] < figures["last"] < 100
    assert curve["held out"][-20] == pytest.approx(figures["last"], rel=0.05)
    assert [figures["first"], figures["last"], figures["baseline"]] == pytest.approx(
        [curve["held out"][0], curve["held out"][-1], curve["least squares"][-1]]
    )


def test_a_high_rate_overshoots_further_at_each_step():
    lab, choice, figures = run_step("rate")
    errors = np.subtract(figures["predictions"], figures["game"]["score"])
    assert (errors[1:] / errors[:-1] < -1).all()
    assert (choice, lab.settings.rate) == (2, 100 * figures["defaults"]["rate"])


def test_few_games_are_overfitted_and_least_squares_overfits_more():
    lab, choice, figures = run_step("few")
    few, many = figures["few"], figures["many"]
    assert (choice, few["training"] < many["training"]) == (1, True)
    assert many["held out"] < few["held out"] < lab.run.baseline_loss
    assert min(lab.model.curve["held out"]) < 0.9 * few["held out"]


def test_a_linear_model_ignores_consecutive_strikes():
    _, choice, figures = run_step("strikes")
    apart, together = figures["apart"], figures["together"]
    assert (choice, apart["score"], together["score"]) == (0, 50, 120)
    assert together["prediction"] == pytest.approx(apart["prediction"], rel=0.1)


def test_each_feature_lowers_the_error_and_all_four_are_exact():
    _, choice, figures = run_step("features")
    assert (choice, (np.diff(figures["errors"]) < -1).all()) == (2, True)
    np.testing.assert_allclose(figures["weights"], 1)


def test_a_network_beats_the_linear_model_but_fails_on_other_bowlers():
    lab, choice, figures = run_step("network")
    assert (choice, figures["random"] < figures["linear"] / 4) == (0, True)
    assert max(lab.panel.feature_fit[1]) < 1e-9
    strikes = generate_dataset(10_000, 0, "training").sheets[:, :10, 0] == 10
    assert not np.lib.stride_tricks.sliding_window_view(strikes, 6, axis=1).all(axis=2).any()
    lab.press_button("lesson", "8")
    assert lab.panel.network_errors is None


def test_a_model_trained_on_professionals_fails_on_random_bowlers():
    models = (
        BowlingRun(BowlingSettings(bowler="professional", epochs=30)).run_to_end(),
        shipped("bowling"),
    )
    ratios = {}
    for bowler in "professional", "random":
        sheets, scores = generate_dataset(2000, 0, "test", bowler)
        trained, default = (compute_mse(predict_scores(model, sheets), scores) for model in models)
        ratios[bowler] = trained / default
    assert (ratios["professional"] < 0.1, ratios["random"] > 2) == (True, True)


def test_the_solutions_agree_with_finite_differences_and_with_the_features():
    rng = np.random.default_rng(0)
    w, b, X, y = exercises.EXERCISES[0].arguments(rng)
    dw, db = exercises.gradient(w, b, X, y)
    parameters = np.append(w, b)
    expected = estimate_gradient(
        lambda: exercises.squared_loss(parameters[:-1], parameters[-1], X, y), parameters
    )
    np.testing.assert_allclose(np.append(dw, db), expected, 1e-5)
    updated = np.hstack(exercises.gradient_descent(w, b, X, y, 0.01, 1))
    np.testing.assert_allclose(updated, parameters - 0.01 * np.append(dw, db))
    sheets = simulate_sheets(50, rng, "league")
    bonuses = [exercises.spare_bonus(sheet[:10]) for sheet in sheets]
    np.testing.assert_allclose(bonuses, compute_features(sheets)[:, 1])
