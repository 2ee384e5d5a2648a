"""The classic and optimistic presets, and the links and model files that predate their settings."""

import numpy as np
import pytest

from playgrad import load, shipped
from playgrad.cli import main
from playgrad.core.discovery import open_lab
from playgrad.games.golden.recipe import GoldenRun, GoldenSettings


def open_link(query):
    lab = open_lab("golden")
    lab.open_link(query, "")
    lab.run_until_idle()
    assert lab.error_message == ""
    return lab


@pytest.mark.parametrize(
    ("preset", "initial_q", "update_count"), [("classic", 0, 9), ("optimistic", 12, 3)]
)
def test_presets(preset, initial_q, update_count):
    settings = GoldenSettings(**GoldenRun.presets[preset])
    assert GoldenRun.get_settings(shipped(GoldenRun.get_weights_name(preset))) == settings
    run = GoldenRun(settings)
    np.testing.assert_allclose(run.learners["Q-learning"].agent.Q, initial_q)
    for _ in range(40):  # updates start at round 32
        run.play_round()
    assert run.learners["DQN"].agent.update_count == update_count


@pytest.mark.parametrize(
    ("query", "expected_totals"),
    [
        (
            "v=1&weights=scratch&seed=5&rate=0.01&exploration=0.1&discount=0.9&bids=2&step=100",
            [0, 70, 100, 84, -114, 110, 170, 60, 0, 90, 270],
        ),
        ("step=100", [0, 160, 140, 96, -108, 150, 150, 120, 0, 50, 252]),
    ],
)
def test_a_link_without_the_two_settings_gives_its_released_totals(query, expected_totals):
    lab = open_link(query)
    assert list(lab.run.match.totals.values()) == expected_totals
    assert "optimism=1.2&update_interval=4" in lab.get_address()


@pytest.mark.parametrize("weights", ["trained", "scratch"])
def test_a_link_holds_the_two_settings(weights):
    lab = open_link(f"weights={weights}")
    lab.enter_text("optimism", "0.0")
    lab.enter_text("update_interval", "1")
    table = lab.run.learners["Q-learning"].agent.Q
    assert (table == 0).mean() > 0.5  # states that were never visited
    assert (table.max() > 5) == (weights == "trained")
    lab.take_steps(40)
    lab.run_until_idle()
    other = open_link(lab.get_address()[1:])
    assert (other.settings, other.run.learners["DQN"].agent.update_interval) == (lab.settings, 1)
    np.testing.assert_equal(list(other.rounds), list(lab.rounds))


def test_the_claims_use_the_classic_preset_unless_another_is_chosen():
    lab = open_lab("golden")
    lab.press_button("tab", "claims")
    lab.panel.round_count = 10
    lab.press_button("test_claims")
    assert all('"optimism": 1.2' not in call for call in lab.task.calls)
    lab.enter_text("claim_preset", "optimistic")
    lab.press_button("test_claims")
    assert all('"optimism": 1.2, "update_interval": 4' in call for call in lab.task.calls)


def test_train_has_flags_for_the_two_settings(tmp_path):
    flags = "--preset classic --rounds 5 --optimism 2 --update-interval 3"
    assert main(["train", "golden", *flags.split(), "--out", str(tmp_path)]) == 0
    model = load(tmp_path / "golden-classic.npz")
    assert (model.settings["optimism"], model.settings["update_interval"]) == (2, 3)
    assert np.median(model.players["q_table"]) == pytest.approx(20)
