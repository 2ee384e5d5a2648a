import numpy as np
import pytest

from playgrad.files.loading import shipped
from playgrad.games.bowling.bowlers import BOWLERS
from playgrad.games.bowling.notation import parse_game
from playgrad.games.bowling.recipe import (
    BowlingRun,
    BowlingSettings,
    generate_dataset,
    predict_scores,
)

pytestmark = pytest.mark.pyodide


def test_the_classic_reaches_its_published_error():
    sheets, scores = generate_dataset(10_000, 12345, "never used for anything else")
    assert np.mean((shipped("bowling").predict(sheets.reshape(-1, 22)) - scores) ** 2) <= 82
    assert shipped("bowling").estimator.solver == "sgd"


def test_the_champion_is_exact_on_any_bowler_and_on_real_games(shared):
    champion = shipped("bowling-champion")
    for bowler in BOWLERS:
        sheets, scores = generate_dataset(25_000, 1, "never used for anything else", bowler)
        np.testing.assert_allclose(predict_scores(champion, sheets), scores, atol=1e-9)
    rows = [row.split(",", 5) for row in (shared / "bowling/league.csv").read_text().split()]
    sheets = np.array([parse_game(row[5]).sheet for row in rows if row[0] == "TRUE"])
    recorded = [int(row[1]) for row in rows if row[0] == "TRUE"]
    np.testing.assert_allclose(predict_scores(champion, sheets), recorded, atol=1e-9)


def test_a_short_run_matches_the_reference_losses():
    run = BowlingRun(BowlingSettings(epochs=5))
    assert run.run_to_end().scores["loss"] > 100
    assert run.baseline_loss == pytest.approx(66, abs=3)
