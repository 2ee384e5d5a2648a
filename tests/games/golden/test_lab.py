"""The match and the tabs that show it, without a browser."""

import re

import numpy as np
import pytest
from scipy import stats

from playgrad.core.discovery import open_lab
from playgrad.core.i18n import translate
from playgrad.games.golden import experiments
from playgrad.games.golden.players.roster import CLASSIC_BOTS
from playgrad.games.golden.recipe import GoldenRun
from playgrad.sitegen.catalogues import use_locale
from playgrad.ui.tasks import run_call

from .helpers import render_html, send_events


def test_an_invalid_bid_plays_no_round_and_a_long_run_plays_a_thousand(lab):
    lab.press_button("bid")
    assert "one or two bids" in lab.errors["first"]
    lab.enter_text("second", "100")
    lab.press_button("bid")
    assert (lab.step_count, list(lab.errors)) == (0, ["second"])
    send_events(lab, "long_run 1000")
    assert (lab.step_count, lab.run.match.totals["You"]) == (1000, 0)


def test_the_sentences_about_the_last_round_are_separated(lab):
    send_events(lab, "first=5", "long_run 30")
    assert re.search(r"nearest nor farthest\.\s+Nearest: ", render_html(lab))


def test_a_field_outlasts_reset_and_has_limits(lab):
    send_events(lab, "remove DQN", "add Q-spoiler", "add Q-spoiler")
    assert np.ptp(lab.run.learners["Q-spoiler 2"].agent.Q) > 1  # shipped weights
    send_events(lab, "reset", "tab dqn")
    assert np.ptp(lab.run.learners["Q-spoiler 2"].agent.Q) < 1
    assert "No DQN is playing" in render_html(lab)
    send_events(lab, *["add Dice"] * 30)
    assert (len(lab.field), lab.error_message) == (40, "A field holds at most 40 bots.")


def test_the_update_displayed_is_the_one_in_the_table(lab):
    agent = lab.run.learners["Q-learning"].agent
    before = agent.Q.copy()
    send_events(lab, "tab qtable", "step")
    (cell,) = zip(*np.nonzero(before != agent.Q), strict=True)
    assert f"<b>{agent.Q[cell]:.4f}</b> = {before[cell]:.4f} + 0.01" in render_html(lab)


def test_the_sweep_tries_64_settings_then_the_best_on_other_seeds(lab):
    send_events(lab, "tab sweep")
    lab.panel.round_count = 150
    send_events(lab, "sweep")
    sweep = lab.panel
    assert (
        len({tuple(job.values()) for job in sweep.results.jobs}) == len(sweep.results.scores) == 64
    )
    assert len(set(sweep.results.scores.values())) > 5
    assert "20 fresh seeds" in render_html(lab)
    send_events(lab, "adopt 63")
    agent = lab.run.learners["Q-learning"].agent
    assert (agent.exploration, agent.learning_rate, agent.discount) == (1, 1, 0.99)


def test_a_cell_that_is_chosen_during_the_sweep_stays_chosen(lab):
    send_events(lab, "tab sweep")
    lab.panel.round_count = 5
    lab.press_button("sweep")
    lab.receive_result(lab.task.serial, 0, run_call(lab.task.calls[0]))
    lab.press_button("adopt", "0")
    settings, run = lab.settings, lab.run
    lab.run_until_idle()
    assert len(lab.find_panel("sweep").results.gains) == experiments.SEED_COUNT
    assert (lab.settings, lab.run, lab.panel) == (settings, run, None)
    assert (settings.exploration, lab.fields["rate"]) == (0, "0.001")


@pytest.mark.parametrize("hidden", ["settings", "rate", "optimism", "seed"])
def test_the_sweep_changes_no_setting_that_a_link_hides(lab, hidden):
    lab.open_link(f"hide={hidden}", "sweep")
    lab.panel.round_count = 5
    lab.press_button("sweep")
    lab.receive_result(lab.task.serial, 0, "[1.25, null]")
    html = render_html(lab)
    assert (">1.25<" in html, 'data-press="adopt"' in html) == (True, hidden == "seed")


def test_each_field_of_a_setting_belongs_to_the_part_settings(lab):
    html = render_html(lab)
    send_events(lab, "tab field")
    labels = re.findall(r'<label class="field" for="(\w+)"(.*?)>', html + render_html(lab))
    parts = {name: attributes for name, attributes in labels if name in lab.settings.get_specs()}
    assert len(parts) == 7
    assert all('data-part="settings' in attributes for attributes in parts.values())


def test_a_lesson_step_resets_the_match_and_its_fields(lab):
    send_events(
        lab, "first=5", "second=x", "add Wild", "chart rank", "seed=x", "rate=1", "lesson 1"
    )
    fresh_lab = open_lab("golden")
    assert (lab.errors, lab.settings) == ({}, fresh_lab.settings)
    for name in "first", "second", "field", "chart", "seed", "rate":
        assert lab.fields[name] == fresh_lab.fields[name]


def test_each_learner_tab_has_its_own_selection(lab):
    send_events(lab, "add DQN", "add Q-spoiler", "tab dqn", "learner=DQN 2")
    send_events(lab, "tab qtable", "learner=Q-spoiler")
    selected = [lab.find_panel(name).get_context()["selected"] for name in ("dqn", "qtable")]
    assert selected == ["DQN 2", "Q-spoiler"]


def test_every_claim_gets_a_verdict(lab):
    send_events(lab, "tab claims")
    lab.panel.round_count = 60
    send_events(lab, "test_claims")
    assert render_html(lab).count('class="badge') == len(experiments.CLAIMS)
    assert lab.panel.get_context()["intervals"]["swing"].get_verdict() == "holds"


def test_both_optimistic_learners_beat_random_choice_among_their_own_actions():
    def measure_score(kind, exploration):
        preset = GoldenRun.presets["optimistic"]
        jobs = [{"seed": seed, "exploration": exploration, **preset} for seed in range(3)]
        return np.mean(
            [experiments.Trial((kind, *CLASSIC_BOTS), j).play_until(4000)[kind] for j in jobs]
        )

    at_random = measure_score("Q-learning", 1.0)
    assert measure_score("Q-learning", 0.1) > 1.05 * at_random
    assert measure_score("DQN", 0.1) > 1.05 * at_random


def test_intervals_are_students():
    samples = np.random.default_rng(0).normal(0.1, 1, 20)
    interval = experiments.compute_interval(samples.tolist())
    assert interval[1:] == pytest.approx(
        stats.ttest_1samp(samples, 0).confidence_interval(), abs=1e-4
    )
    assert [interval.get_verdict(bar) for bar in (-2, interval.mean, 2)] == [
        "holds",
        "unclear",
        "fails",
    ]


def test_a_saved_match_replays_and_a_bad_file_leaves_it_displayed(lab):
    lab.enter_text("bids", "1")
    send_events(lab, *["step"] * 5, "tab history", "save_match")
    lab.upload_file("recording", lab.download[1])
    lab.run_until_idle()
    assert [r.scores for r in lab.panel.upload.rounds] == [r.scores for r in lab.rounds]
    assert np.isnan(lab.panel.replay.rounds[-1].bids[-1][1])  # our player has one bid too
    lab.upload_file("recording", b"2 3\n1 2 3\n")
    lab.run_until_idle()
    assert "promises 2" in lab.errors["recording"]
    assert "After 5 of 5 rounds" in render_html(lab)
    send_events(lab, "show_round 0")
    assert all(row.total == row.score for row in lab.panel.get_context()["standings"])


def test_the_displayed_replay_is_of_the_player_in_the_menu(lab):
    send_events(lab, "step", "tab history", "replay_match", "guest=Dice")
    assert (lab.panel.replay.kind, len(lab.panel.replay.rounds)) == ("Dice", 1)
    send_events(lab, "lesson 1", "tab history")
    assert (lab.panel.kind, lab.panel.replay) == ("Champion", None)


def test_an_error_about_a_limit_is_translated_with_its_line_and_numbers(lab):
    send_events(lab, "tab classroom", "sheet=Ann: 1 2 3")
    with use_locale("zh", "golden"):
        message = translate(lab.errors["sheet"])
    assert "Ann: 1 2 3" in message
    assert "这一行有 3 个报数，而本局只允许 2 个" in message
