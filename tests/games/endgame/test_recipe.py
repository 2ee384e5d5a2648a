import numpy as np
import pytest

from playgrad import InputError
from playgrad.files.loading import shipped
from playgrad.games.endgame.recipe import (
    PRESETS,
    EndgameRun,
    EndgameSettings,
    Split,
    summarise_outcomes,
)
from playgrad.learn.svm.search import Cell, select_best_cell
from playgrad.train.grid import CELL_COUNT, iter_grids

pytestmark = pytest.mark.pyodide


@pytest.mark.parametrize("preset", PRESETS)
def test_shipped_weights_come_from_their_grid_and_their_training_rows_alone(preset):
    model = shipped(EndgameRun.get_weights_name(preset))
    settings, svm = EndgameRun.get_settings(model), model.estimator
    assert (settings.preset, settings.rows, len(model.grid)) == (preset, 5000, CELL_COUNT)
    assert select_best_cell(model.grid)[:2] == (svm.C, svm.gamma)
    split = Split(*settings.split_args)
    keys = np.r_[split.training, split.held_out] @ [4096, 64, 1]
    assert len(np.unique(keys)) == len(keys) == len(split.ending.positions)
    np.testing.assert_allclose(model.scaling.mean, split.X.mean(axis=0))
    np.testing.assert_allclose(svm.support_vectors_, model.scaling.transform(split.X[svm.support_]))


def test_the_champion_reaches_its_figure():
    assert shipped("endgame-champion").scores["accuracy"] >= 0.999


def test_the_fine_grid_waits_for_the_coarse_one_and_surrounds_its_best_cell():
    (coarse,) = iter_grids([])
    assert (len(coarse.Cs), len(coarse.gammas)) == (21, 19)
    cells = [
        Cell(C, g, 0.9 + 0.01 * ((C, g) == (8, 0.5))) for C in coarse.Cs for g in coarse.gammas
    ]
    _, fine = iter_grids(cells)
    np.testing.assert_allclose(np.log2(fine), np.linspace([2.5, -1.5], [3.5, -0.5], 10).T)


def test_a_run_searches_only_for_what_is_not_given():
    model = EndgameRun(EndgameSettings(features="distances", rows=200, C=32.0)).run_to_end()
    assert len(model.grid) == 19 + 10
    assert {cell.C for cell in model.grid} == {32}
    assert model.settings["gamma"] == model.estimator.gamma == select_best_cell(model.grid).gamma
    assert model.scores["accuracy"] > model.scores["majority baseline"]


def test_a_typed_zero_does_not_start_a_search():
    with pytest.raises(InputError, match="C must be"):
        EndgameSettings().replace_from_text("C", "0")


def test_scores_of_known_outcomes():
    scores = summarise_outcomes(np.repeat([0, 1, 2, 3], [5, 1, 1, 3]))
    assert list(scores.values()) == [0.8, 0.75, 0.6, 5, 1, 1, 3]
