"""Correct rewrites of the editable code play the same match, and no result outlasts its code."""

import json
import re
from functools import cache

import pytest

from playgrad.core.discovery import open_lab
from playgrad.games.golden import experiments
from playgrad.games.golden.lab import GoldenLab
from playgrad.games.golden.lab.exercises import BOT
from playgrad.sitegen.templates import load_templates
from playgrad.ui.course import live
from playgrad.ui.page import Page
from playgrad.ui.tasks import run_call

from .helpers import render_html, send_events

CODE = {code.name: code for code in GoldenLab.editable_code}
FIELDS = {"champion": "Champion,Dice,Follower,Drifter,Spoiler"}
LEARNER_FIELD = "Q-spoiler,DQN-spoiler,Dice,Follower,Drifter,Spoiler"
TABLE_STATE_BODY = r"(?s)    rises = falls = 0.*?\+ falls\n"
NETWORK_STATE_BODY = r"    G = np.array\(past\)\n.*\n"
ONLY_RISES = "senses", r"10 \* rises \+ falls", "rises"

# Each is the name of an editable code, a pattern in its source, and the replacement.
CORRECT_REWRITES = [
    ("q_table", r"self.Q\[s, a\] = self.Q\[s, a\] \+", "self.Q[s][a] +="),
    ("q_table", r"( +)alpha, gamma =", r"\1self.Q = self.Q.copy()\n\g<0>"),
    ("choice", r"actions = actions\[.*", "actions = [a for a in actions if Q[a] == max(Q)]"),
    ("choice", r"actions = actions\[.*", "Q -= Q.max(); actions = np.where(Q == 0)[0]"),
    ("dqn", r"\.max\(axis=1\)", ".T.max(axis=0)"),
    ("dqn", r"dQ\[rows, a\] = (\w+)", r"for i in rows: dQ[i, a[i]] += \1[i]"),
    (
        "senses",
        TABLE_STATE_BODY,
        "    d = np.diff(past)\n    return 10 * sum(d > 0) + sum(d < 0)\n",
    ),
    (
        "senses",
        TABLE_STATE_BODY,
        "    d = np.sign(np.diff(past))\n    return (5.5 * d * d + 4.5 * d).sum()\n",
    ),
    ("senses", r"    return 10 \* rises", r"    past.clear()\n\g<0>"),
    ("senses", NETWORK_STATE_BODY, "    return [G / np.mean(past) - 1 for G in past]\n"),
    ("senses", r"return G / G.mean\(\) - 1", "G /= G.mean(); G -= 1; return G"),
    ("senses", r"return G / G.mean\(\) - 1", "past[:] = G / G.mean() - 1; return past"),
    (
        "senses",
        r"    last, before = .*\n",
        "    past += [past.pop()]\n    before, last = past[-2:]\n",
    ),
    ("senses", r"math.sqrt\(", "np.sqrt("),
    ("champion", r"self.points = self.points \+ scores", "self.points += scores; scores[:] = 0"),
    ("champion", r"add_round\(bids, G\)", "add_round(bids, G); bids[:] = 1"),
    ("champion", r"add_round\(bids, G\)", "add_round(bids.tolist(), G)"),
    ("champion", r"w = w / w.sum\(\)", "w = [x / w.sum() for x in w]"),
    ("champion", r"(?s)first, second = pairs.*", "return list(pairs[np.argmax(values)])\n"),
    ("champion", r"self\.points", "self.totals"),
]
WRONG_REWRITES = [
    ("q_table", r"\+ alpha", "- alpha"),
    ("choice", r"Q.max\(\)", "Q.min()"),
    ("dqn", r"y = r \+", "y = -r +"),
    ("dqn", r"dQ\[rows, a\] = ", "dQ[rows, a] = -"),
    ("dqn", r"3, 4, 32", "2, 4, 32"),
    ONLY_RISES,
    ("senses", r"G / G.mean\(\) - 1", "G"),
    ("senses", r"last, before = ", "before, last = "),
    ("champion", r"values.argmax", "values.argmin"),
    ("champion", r"self.points \+ scores", "self.points - scores"),
]


def rewrite_source(name, pattern, replacement):
    source, count = re.subn(pattern, replacement, CODE[name].source)
    assert count
    return source


def run_rewrite(lab, name, pattern, replacement):
    send_events(lab, "tab code", f"piece {name}")
    lab.enter_text(f"code:{name}", rewrite_source(name, pattern, replacement))
    lab.press_button("run_code")
    lab.press_button("pause")


def play_match(name):
    """Each round's bids in a short match, in which the code `name` takes part."""
    lab = open_lab("golden")
    field, round_count = FIELDS.get(name, LEARNER_FIELD), 12 if name in FIELDS else 100
    lab.open_link(f"field={field}&update_interval=1&rate=0.1&step={round_count}", "")
    lab.run_until_idle()
    return [outcome.bids[1:] for outcome in lab.rounds]


play_original_match = cache(play_match)


@pytest.mark.parametrize(
    ("rewrite", "is_correct"),
    [(r, r in CORRECT_REWRITES) for r in CORRECT_REWRITES + WRONG_REWRITES],
    ids=lambda value: value[0] if isinstance(value, tuple) else None,
)
def test_only_a_wrong_rewrite_changes_the_match(rewrite, is_correct):
    expected = play_original_match(name := rewrite[0])
    live.apply_edits([CODE[name].create_edit(rewrite_source(*rewrite))])
    assert (play_match(name) == expected) == is_correct


def test_a_state_outside_the_table_is_an_error(lab):
    with lab.catch_user_errors():
        run_rewrite(lab, "senses", r"10 \* rises \+ falls", "-1")
    assert "expected an integer from 0 to 99" in lab.edits.failure.message


def test_the_table_labels_an_edited_state_by_its_number(lab):
    def get_labels():
        send_events(lab, "long_run 200", "tab qtable")
        return re.findall(r'<th scope="row">▸?(.*?)</th>', render_html(lab))

    run_rewrite(lab, *ONLY_RISES)
    assert {"4", "5"} < set(get_labels()) <= set("0123456789")
    send_events(lab, "original")
    assert "4↑5↓" in get_labels()
    run_rewrite(lab, *CORRECT_REWRITES[6])
    assert "4↑5↓" in get_labels()


def test_the_dqn_tab_shows_a_network_without_the_convolution(lab):
    run_rewrite(lab, "dqn", r"Conv1D\(.*", "Dense(*create_random_weights(length, 32, rng)),")
    send_events(lab, "long_run 30", "tab dqn")
    html = render_html(lab)
    assert ('id="estimates"' in html, 'id="filters"' in html) == (True, False)


def test_a_network_of_another_size_starts_untrained_among_trained_learners(lab):
    run_rewrite(lab, "dqn", "3, 4, 32", "3, 4, 16")
    send_events(lab, "restore")
    assert "do not fit your network" in lab.notice
    assert lab.run.learners["Q-learning"].agent.Q.std() > 0.1
    send_events(lab, "lesson 1", "tab classroom", "class_bot=DQN", "add_bot", "sheet=A 1", "reveal")
    assert (list(lab.edits.running), len(lab.panel.game.rounds)) == (["dqn"], 1)


def test_an_edit_reaches_the_jobs_of_a_sweep(lab):
    run_rewrite(lab, *WRONG_REWRITES[1])
    lab.find_panel("sweep").round_count = 100
    lab.press_button("sweep")
    call, job = lab.task.calls[5], lab.find_panel("sweep").results.jobs[5]
    send_events(lab, "original")
    original_score = experiments.measure_score(job)
    score, failure = json.loads(run_call(call))
    assert (score != original_score, failure) == (True, None)


@pytest.mark.parametrize("next_event", ["original", "reset_code", "run_code"])
def test_no_result_outlasts_the_code_that_computed_it(lab, next_event):
    def render_tabs(lab):
        for tab in "qtable", "dqn", "sweep", "claims", "history":
            lab.press_button("tab", tab)
            yield re.search(r'(?s)id="panel-.*?</section>', render_html(lab))[0]

    run_rewrite(lab, *ONLY_RISES)
    send_events(lab, "long_run 20", "replay_match")
    for tab, button in ("sweep", "sweep"), ("claims", "test_claims"):
        lab.find_panel(tab).round_count = 10
        lab.press_button(button)
        lab.receive_result(lab.task.serial, 0, run_call(lab.task.calls[0]))
        lab.find_panel(tab).reset_state()
    edited = list(render_tabs(lab))

    lab.enter_text("code:senses", CODE["senses"].source + "# unchanged\n")
    lab.press_button(next_event)
    lab.press_button("pause")
    actual = list(render_tabs(lab))
    send_events(fresh_lab := open_lab("golden"), "reset")
    assert (lab.task, actual) == (None, list(render_tabs(fresh_lab)))
    assert set(actual).isdisjoint(edited)


def test_a_lesson_result_does_not_outlast_the_code_that_computed_it(lab):
    run_rewrite(lab, *WRONG_REWRITES[0])
    send_events(lab, "lesson 3", "predict 0", "attempt")
    assert lab.lesson.result.choice == 0  # with the wrong sign, the cell does not fall
    send_events(lab, "original")
    assert lab.lesson.result is None
    send_events(lab, "attempt")
    assert lab.lesson.result.choice == 1


def test_an_uploaded_history_outlasts_an_edit_and_its_replay_does_not(lab):
    send_events(lab, "tab history")
    lab.upload_file("recording", b"15.45 10 20 30 40\n")
    lab.run_until_idle()
    send_events(lab, "original")
    assert 'data-press="replay"' in render_html(lab)
    assert "After 1 of 1" not in render_html(lab)
    send_events(lab, "replay")
    assert "After 1 of 1" in render_html(lab)


def test_a_new_answer_restarts_a_match_that_its_bot_is_in(lab):
    send_events(lab, "add Yours", "step", "tab exercises", "exercise my_bids")
    lab.edits.apply_sources({"yours": BOT.solution_source})
    lab.run_until_idle()
    assert (lab.step_count, list(lab.rounds)) == (0, [])
    send_events(lab, "step")
    assert lab.step_count == 1


def test_a_saved_edit_creates_the_learners_of_the_first_match(lab):
    run_rewrite(lab, "dqn", "3, 4, 32", "3, 4, 8")
    expected_size = lab.run.learners["DQN"].agent.network.weights.size
    saved = lab.edits.serialize_state()
    live.apply_edits([])
    page = Page(open_lab("golden"), load_templates())
    events = ("restore", "classroom", "{"), ("restore", ".edits", saved), ("start", "", "")
    page.handle_message(json.dumps([*events, ("link", "", "")]))
    assert page.lab.run.learners["DQN"].agent.network.weights.size == expected_size
    assert "class game is damaged" in page.lab.error_message
