"""The claims of the endgame lesson, and the exercises' solutions."""

from functools import partial

import numpy as np
import pytest
from lab_helpers import run_lesson_step

from playgrad.games.endgame import rules
from playgrad.games.endgame.endings import ENDINGS
from playgrad.games.endgame.features import distances
from playgrad.games.endgame.lab import exercises
from playgrad.games.endgame.tablebase import DRAW, WHITE, compute_depths
from playgrad.learn.svm import formulas

run_step = partial(run_lesson_step, "endgame")


def test_a_low_C_gives_the_baseline_and_a_high_gamma_overfits():
    lab, choice, figures = run_step("baseline")
    assert (choice, figures["found"], lab.scores["false draws"]) == (2, 0, 0)
    assert round(figures["accuracy"], 2) == round(figures["baseline"], 2)
    _, choice, figures = run_step("memory")
    assert (choice, figures["training"], figures["support_count"] > 0.9 * figures["rows"]) == (
        2,
        1,
        True,
    )


def test_the_sandbox_steps():
    assert [run_step(name)[1] for name in ("margin", "price", "kernel")] == [0, 1, 2]
    lab, choice, figures = run_step("update")
    assert (choice, lab.panel.model.is_optimal) == (0, True)
    assert figures["size"] == pytest.approx(figures["ideal"])


def test_the_search_score_is_optimistic_and_distances_beat_every_cell():
    _, choice, figures = run_step("search")
    _, champion_choice, champion = run_step("features")
    assert (choice, figures["error_count"]) == (1, champion["classic"])
    assert (champion_choice, champion["error_count"] < champion["classic"] / 10) == (1, True)
    assert champion["accuracy"] > figures["best"]
    positions = ENDINGS["krk"].positions
    movable = positions[(positions % 8 < 7).all(axis=1)]
    assert np.mean(ENDINGS["krk"].is_draw(movable) != ENDINGS["krk"].is_draw(movable + 1)) < 0.01


def test_black_draws_only_by_taking_the_rook_or_by_stalemate():
    lab, choice, _ = run_step("rule")
    assert (choice, rules.get_game_result([lab.position])) == (2, "Draw by stalemate.")
    D = distances(positions := lab.ending.positions)
    is_capture = (D[:, 4:].max(axis=1) == 1) & (D[:, :2].max(axis=1) > 1)
    for squares in positions[is_capture != lab.ending.is_draw(positions)]:
        assert rules.get_game_result([lab.ending.create_position(squares)]) == "Draw by stalemate."
    assert not (compute_depths("R")[WHITE] == DRAW).any()


def test_the_exercises_match_the_code_that_runs():
    X, Z = np.random.default_rng(0).normal(size=(2, 5, 3))
    np.testing.assert_allclose(exercises.rbf(X, Z, 0.3), formulas.kernel(X, Z, 0.3))
    assert exercises.distances(np.array([[3, 2, 5, 5, 6, 6]])).tolist() == [[2, 3, 3, 4, 1, 1]]
    assert distances(np.array([[10, 36, 45]])).tolist() == [[2, 3, 3, 4, 1, 1]]
