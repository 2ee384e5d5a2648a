"""The rock-paper-scissors lesson's claims, its editable code, its exercises and its links."""

import re
from functools import partial

import pytest
from lab_helpers import open_link, run_lesson_step, send_event

from playgrad.core.discovery import find_lab_directories, open_lab
from playgrad.games.rps.habits import compute_lead_limit
from playgrad.games.rps.lab.exercises import EXERCISES, MIN_LEAD, OPPONENT_HINTS, ROUND_COUNT
from playgrad.games.rps.match import play_match
from playgrad.ui.course import AnswerError
from playgrad.ui.course.running import Output

BOT_EXERCISE = EXERCISES[-1]
run_step = partial(run_lesson_step, "rps")


def test_reward_moves_only_the_rate_that_was_played():
    lab, choice, figures = run_step("reward")
    assert (choice, figures["scissors"] < 1 < figures["paper"]) == (1, True)
    for throw in "PSRS":
        lab.press_button("throw", throw)
        new = lab.lesson.step.get_figures()["new"]
        assert new == pytest.approx(lab.rates["RPS".index(lab.last_round.decision.throw)])


def test_the_classic_bot_explores_overreacts_and_misses_a_cycle():
    assert run_step("explore")[1] == 1
    _, choice, figures = run_step("hasty")
    assert (choice, abs(figures["won"] - figures["lost"]) < 5) == (0, True)
    assert run_step("cycle")[1] == 2
    assert 5000 * play_match("classic", "in a cycle", 5000, seed=0) < compute_lead_limit(5000)


def test_markov_needs_each_pair_once_and_has_a_blind_spot():
    _, choice, figures = run_step("counting")
    assert (choice, figures["first"] <= 5) == (0, True)
    assert run_step("blind")[1] == 2


def test_the_useful_experts_take_over():
    lab, choice, _ = run_step("experts")
    scores, weights = lab.bot.hedge.s[-1], lab.bot.hedge.compute_weights()[-1]
    useful = scores > scores.max() / 2
    assert (choice, useful.mean() < 0.5, weights[useful].sum() > 0.99) == (0, True, True)


def test_nobody_beats_random_and_it_beats_nobody():
    lab, choice, figures = run_step("chance")
    assert (choice, abs(figures["won"] - figures["lost"]) < figures["lead_limit"]) == (2, True)
    assert lab.bot.hedge.s[1].max() > 3  # and yet an expert is on a streak
    lab, choice, _ = run_step("tournament")
    context = lab.panel.get_context()
    assert (choice, context["table"]["random"]["always rock"] < context["gain_limit"]) == (1, True)


@pytest.mark.parametrize(
    ("name", "old", "new", "script", "low", "high"),
    [
        ("classic", "eta * g", "eta * (g or -1)", "always rock", 0, 1),
        (
            "markov",
            "self.last = throw",
            "self.last = get_index(mine)",
            "beats the last throw",
            0.9,
            1,
        ),
        ("champion", "softmax(self.sharpness", "softmax(-self.sharpness", "copycat", -1, 0.5),
    ],
)
def test_the_suggested_edits_change_that_bot(name, old, new, script, low, high):
    page = open_link("rps", f"opponent={script}#code")
    lab, before = page.lab, play_match(name, script, 200, seed=0)
    send_event(page, "press", "piece", name)
    send_event(page, "enter", f"code:{name}", lab.panel.selected.source.replace(old, new))
    send_event(page, "press", "run_code", "")
    lab.take_steps(200, at_full_speed=True)
    lab.run_until_idle()
    assert (lab.bot_name, low < -lab.statistics.lead / 200 <= high) == (name, True)
    assert play_match(name, script, 200, seed=0) != before


@pytest.mark.parametrize(
    ("body", "message", "hint"),
    [
        ("return theirs[-1]", "Line 2: IndexError", "empty"),
        ("return 'rock'", "not 'rock'", ""),
        ("return 'R'", "mostly rock", "Most rounds tie"),
        ("return 'PSR'[len(mine) % 3] if len(mine) < 9 else 'P'", "mostly scissors", "favourite"),
    ],
)
def test_a_bot_is_told_why_it_failed(body, message, hint):
    with pytest.raises(AnswerError) as raised:
        list(BOT_EXERCISE.check_answer(f"def my_bot(mine, theirs):\n    {body}", 1, Output()))
    assert message in raised.value.message
    assert hint in raised.value.hint


def test_the_task_states_the_opponents():
    text = (find_lab_directories()["rps"] / "lessons/en/exercises.md").read_text("utf-8")
    assert all(
        words in text for words in [f"{ROUND_COUNT} throws", f"{MIN_LEAD} ahead", *OPPONENT_HINTS]
    )


def test_a_bot_that_passes_enters_the_round_robin():
    page = open_link("rps", "league=100#exercises")
    send_event(page, "press", "exercise", "my_bot")
    send_event(
        page, "enter", "answer:my_bot", BOT_EXERCISE.solution_source + "np.zeros(1), math.pi"
    )
    send_event(page, "press", "check", "")
    page.lab.run_until_idle()
    send_event(page, "press", "tab", "league")
    page.lab.run_until_idle()
    assert page.lab.panel.get_context()["table"]["Your bot"]["copycat"] > 0.8
    assert "Your bot is number 2 of 12" in page.render_html()
    assert "Your bot" not in send_event(page, "press", "original", "")


@pytest.mark.parametrize("bot", ["classic", "markov", "champion"])
@pytest.mark.parametrize("entry", [("opponent", "copycat"), ("pasted", "石头 布 布")])
def test_a_link_holds_the_bot_the_script_and_a_long_run(bot, entry):
    page = open_link("rps", f"bot={bot}&seed=5#runs")
    send_event(page, "enter", *entry)
    send_event(page, "press", "run", "70")
    page.lab.run_until_idle()
    other = open_link("rps", page.lab.get_address())
    other.lab.run_until_idle()
    assert (other.lab.bot_name, other.lab.script_name) == (bot, page.lab.script_name)
    assert (other.lab.step_count, other.lab.leads.columns) == (70, page.lab.leads.columns)
    send_event(other, "enter", "opponent", "random")
    assert "step=" not in other.lab.get_address()


def test_a_link_promises_no_run_of_more_throws_than_it_can_hold():
    page = open_link("rps", "#runs")
    send_event(page, "enter", "pasted", "RPS" * 9000)
    send_event(page, "press", "run", "10")
    page.lab.run_until_idle()
    assert (page.lab.is_replayable, len(page.lab.get_address()) < 200) == (False, True)


def test_the_trained_weights_and_each_step_come_with_their_own_settings():
    page = open_link("rps", "seed=7&rate=0.2&opponent=copycat&bot=markov")
    send_event(page, "press", "restore", "")
    other = open_link("rps", page.lab.get_address()).lab
    assert (other.is_pretrained, other.settings) == (True, page.lab.settings)
    send_event(page, "press", "lesson", "9")
    assert page.lab.settings == open_lab("rps").settings


def test_a_bot_that_fails_in_the_round_robin_is_told_where():
    page = open_link("rps", "league=100")
    page.lab.edits.apply_sources({"my_bot": "def my_bot(mine, theirs):\n    return 'R'[len(mine)]"})
    send_event(page, "press", "tab", "league")
    with page.lab.catch_user_errors():
        page.lab.run_until_idle()
    assert "Line 2: IndexError" in page.lab.error_message


def test_the_round_robin_lets_a_long_run_finish():
    page = open_link("rps", "league=100#runs")
    send_event(page, "press", "run", "50")
    send_event(page, "press", "tab", "league")
    while page.lab.is_busy:
        page.handle_message("[]")
    assert (page.lab.step_count, page.lab.task.label) == (50, "Playing the round robin")


# For each bot's code: a wrong rewrite, then correct ones. Each maps old text to new.
REWRITES = {
    "classic": [
        {"r + eta": "r - eta"},
        {"r = r + eta * g * r": "r *= 1 + eta * g"},
        {"r = r + eta * g * r": "r += eta * g * r; self.rates = self.rates.copy()"},
        {"np.ones(action_count)": "[1] * action_count", "np.zeros(action_count)": "[0, 0, 0]"},
    ],
    "markov": [
        {"[self.last, throw]": "[throw, self.last]"},
        {
            "self.N[self.last, throw] += 1": "self.N = self.N + np.outer(*I[[self.last, throw]])",
            "class ": "I = np.eye(3)\nclass ",
        },
        {"np.zeros((3, 3))": "[[0] * 3 for _ in range(3)]", "last, throw]": "last][throw]"},
        {"GAINS @ counts": "GAINS @ counts / max(counts.sum(), 1)"},
        {"GAINS @ counts": "np.roll(counts, 1) - np.roll(counts, -1)"},
    ],
    "champion": [
        {"self.s + g": "self.s - g"},
        {"self.s = self.decay * self.s + g": "self.s *= self.decay; self.s += g"},
        {"self.s = self.decay * self.s + g": "self.s[:] = g + self.s * self.decay"},
        {"self.s = ": "self.scores = ", "* self.s)": "* self.scores)", "self.s +": "self.scores +"},
    ],
}


@pytest.mark.parametrize("name", REWRITES)
def test_only_a_wrong_rewrite_changes_the_match(name):
    page = open_link("rps", f"bot={name}&sequence=RRPSRPPRSRS&rate=0.2&step=60#code")
    lab = page.lab

    def play_to_end():
        lab.take_steps(60, at_full_speed=True)
        lab.run_until_idle()
        assert lab.error_message == ""
        html = send_event(page, "press", "tab", "").partition('id="bench"')[2]
        return re.sub('data-chart=".*?"', "", html)  # the chart's data is not rounded

    expected, matches = play_to_end(), []
    for replacements in REWRITES[name]:
        send_event(page, "press", "tab", "code")
        send_event(page, "press", "piece", name)
        source = lab.panel.selected.source
        for old, new in replacements.items():
            assert old in source
            source = source.replace(old, new)
        send_event(page, "enter", f"code:{name}", source)
        send_event(page, "press", "run_code", "")
        matches.append(play_to_end() == expected)
    assert matches == [False] + [True] * (len(matches) - 1)
