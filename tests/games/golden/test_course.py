"""The golden point lesson's statements, its exercises' hints, and its links."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from lab_helpers import open_link, send_event

from playgrad.core.discovery import find_lab_directories, open_lab
from playgrad.games.golden import Champion
from playgrad.games.golden.lab import bot_exercise
from playgrad.games.golden.lab.exercises import BOT, CHOICE, TARGETS
from playgrad.games.golden.players.learners import ACTIONS, compute_guesses
from playgrad.games.golden.players.scenarios import Scenarios
from playgrad.games.golden.recipe import GoldenRun
from playgrad.ui.course import AnswerError
from playgrad.ui.course.running import Output

from .helpers import send_events


def attempt_step(lab, name):
    send_events(lab, f"lesson {lab.lesson.names.index(name) + 1}", "predict 0", "attempt")
    return lab.lesson.result.choice, lab.lesson.get_context()


def test_followers_halve_g_whatever_the_learner_did_before(lab):
    send_events(lab, "first=90", "bids=1", "add Wild", "seed=5", "bid")
    choice, figures = attempt_step(lab, "sink")
    assert choice == 2
    assert figures["golden"] == pytest.approx(
        figures["initial_g"] * (0.618 * 0.809) ** figures["rounds"]
    )


def test_the_spoiler_wins_and_two_bots_hold_g_up_against_the_thinker(lab):
    choice, figures = attempt_step(lab, "crowd")
    assert choice == 0
    assert figures["totals"]["Thinker"] < figures["totals"]["Averager"] / 20
    pushes = [outcome for outcome in lab.rounds if outcome.bids[-1][0] == 99]
    assert len(pushes) / lab.step_count == pytest.approx(1 / 5, abs=0.04)
    assert (
        np.mean([outcome.scores[-1] for outcome in pushes]) > figures["totals"]["Averager"] / 1000
    )
    send_events(lab, "remove Constant", "remove Dice", "long_run 1000")
    assert np.mean([outcome.golden for outcome in lab.rounds]) < figures["mean_g"] / 2


def test_the_worked_update_adds_up(lab):
    choice, figures = attempt_step(lab, "update")
    update = figures["update"]
    assert (choice, update.reward, update.before) == (1, 0, pytest.approx(figures["initial_q"]))
    assert update.after == update.before + figures["rate"] * (figures["target"] - update.before)


def test_practice_finds_the_best_action(lab):
    choice, figures = attempt_step(lab, "practice")
    best = lab.run.learners["Q-learning"].agent.Q.argmax(axis=1)
    assert (choice, figures["action"]) == (2, 1)
    assert np.ptp(lab.run.learners["Q-learning"].agent.Q[:, 0]) > 1
    assert best[lab.run.learners["Q-learning"].state] == 0


def test_optimism_explores_on_several_seeds(lab):
    choice, figures = attempt_step(lab, "explore")
    assert (choice, figures["tried"]) == (0, len(ACTIONS))

    def measure_points(seed, exploration, optimism=lab.settings.optimism):
        settings = replace(lab.settings, seed=seed, exploration=exploration, optimism=optimism)
        match = GoldenRun(settings, field=lab.field).match
        return sum(match.play_round().scores[1] for _ in range(1000))  # 1 is Q-learning's index

    greedy, exploring, pessimistic = (
        np.mean([measure_points(seed, *arguments) for seed in range(1, 7)])
        for arguments in [(0,), (0.1,), (0, 0.0)]
    )
    assert greedy > max(exploring, pessimistic)


def test_dqn_plays_well_with_a_loss_that_reward_variance_keeps_high(lab):
    choice, figures = attempt_step(lab, "deep")
    assert choice == 2
    assert figures["won"] > 1.5 / figures["players"]
    buffer = lab.run.learners["DQN"].agent.buffer
    is_most_frequent = (
        buffer.actions[: len(buffer)] == np.bincount(buffer.actions[: len(buffer)]).argmax()
    )
    assert buffer.rewards[: len(buffer)][is_most_frequent].var() > figures["loss"] / 2
    losses = np.array(lab.run.learners["DQN"].agent.losses)[:300].reshape(3, 100)
    assert losses[1:, :10].mean() > 1.2 * losses[:-1, -10:].mean()  # at each copy


def test_no_action_reaches_where_the_spoiler_wins(lab):
    choice, figures = attempt_step(lab, "limits")
    assert (choice, figures["winner"]) == (1, "Spoiler")
    assert figures["totals"]["Spoiler"] > 1.2 * max(figures["totals"][n] for n in lab.run.learners)
    for past in np.random.default_rng(0).uniform(1, 9, (100, 10)):
        assert (
            max(compute_guesses(past, 22)[name] for pair in ACTIONS for name in pair) <= past.max()
        )


def test_the_champion_pushes_on_purpose(lab, monkeypatch):
    """A rounding difference between BLAS builds changes the rest of a match as a new seed does.

    So every seed must give the lesson's answer, and the margins are asserted on their totals.
    """
    initialize, totals = Champion.__init__, Counter()
    for seed in range(5):
        monkeypatch.setattr(Champion, "__init__", lambda self, _, seed=seed: initialize(self, seed))
        choice, figures = attempt_step(lab, "champion")
        assert (choice, figures["rank"]) == (2, 1)
        assert max(outcome.golden for outcome in list(lab.rounds)[5:]) < figures["high"] / 2
        totals.update({name: figures[name] for name in ("won", "pushes", "points", "rival")})
    assert totals["won"] > totals["pushes"] / 2
    assert totals["points"] > 1.5 * totals["rival"]  # its target in tests/bench/golden.py


def test_tied_rival_bids_are_ordered_by_rival_on_every_cpu():
    bids = np.random.default_rng(0).integers(1, 4, (50, 22)).astype(float)
    owners = Scenarios(bids).owners.reshape(50, 24)[:, 1:-1]  # without the two sentinels
    expected = [[index // 2 for index in sorted(range(22), key=row.__getitem__)] for row in bids]
    assert owners.tolist() == expected


def test_a_bid_in_mid_experiment_interrupts_it():
    page = open_link("golden", "lesson=2")
    for event in ("press", "predict", "0"), ("press", "attempt", ""), ("enter", "first", "5"):
        send_event(page, *event)
    page.lab.run_until_idle()
    assert (page.lab.lesson.result, page.lab.lesson.was_interrupted) == (None, True)


@pytest.mark.parametrize(
    ("exercise", "returned", "hint"),
    [
        (BOT, "past[-1], 0.9 * past[-1]", "crowded"),
        (BOT, "5, 5", "the same"),
        (BOT, "30, 40", "seldom near"),
        (BOT, "99, past[-1]", "Push less"),
        (BOT, "99 if rng.random() < 0.2 else past[-2], past[-1] / 2", "seldom win"),
        (BOT, "100, 5", "below 100"),
        (BOT, "np.nan, 5", "below 100"),
        (BOT, "'45'", "two numbers"),
        (CHOICE, "q.max()", "not a value"),
        (CHOICE, "rng.integers(4) if rng.random() < epsilon else q.argmax()", "first of a tie"),
        (TARGETS, "rewards + discount * goes_on * q_next.max(axis=1)", "column (n, 1)"),
        (TARGETS, "rewards + discount * (goes_on * q_next.max(1))[:, None]", "length 1"),
    ],
)
def test_a_wrong_answer_gets_its_hint(exercise, returned, hint):
    source = exercise.starter.splitlines()[0] + f"\n    return {returned}"
    with pytest.raises(AnswerError) as raised:
        list(exercise.check_answer(source, 1, Output()))
    assert hint in raised.value.message + raised.value.hint


def test_the_bot_exercise_states_what_is_judged():
    for path in find_lab_directories()["golden"].glob("lessons/*/exercises.md"):
        assert all(
            f" {n:,} " in path.read_text("utf-8")
            for n in (bot_exercise.ROUND_COUNT, bot_exercise.MIN_SCORE)
        )


def test_a_bot_that_passes_joins_the_field(lab):
    send_events(lab, "tab exercises", "exercise my_bids")
    lab.enter_text("answer:my_bids", BOT.solution_source.replace("99,", "np.float64(98),"))
    send_events(lab, "check", "add Yours", *["step"] * 20)
    assert 98 in [outcome.bids[-1][0] for outcome in lab.rounds]


@pytest.mark.parametrize(
    "events",
    [
        ["random_field", "seed=7", "exploration=0.3", "step", "step"],
        ["reset", "rate=1", "add Yours", "first=3,5", "bid", "bid", "step"],
        ["first=5", "bid", "first=9", "rate=1", "first=5", "rate=0.01", "bid"],
        ["first=x", "step", "step"],
        ["lesson 2", "close_lesson", "seed=3", "step"],
        ["second=4", "bids=1", "discount=0", "first=6", "remove DQN", "bid"],
    ],
)
def test_a_link_reproduces_the_match(lab, events):
    send_events(lab, *events)
    other = open_lab("golden")
    other.open_link(lab.get_address()[1:], "")
    other.run_until_idle()
    assert (other.error_message, other.is_pretrained, other.get_address()) == (
        "",
        lab.is_pretrained,
        lab.get_address(),
    )
    np.testing.assert_equal(list(other.rounds), list(lab.rounds))


@pytest.mark.parametrize(
    "events",
    [
        ["first=5", "bid", "first=6"],
        ["first=5", "bid", "first=6", "bid", "first=5"],
        ["first=5", "first=x", "step", "first=5"],
        ["first=5", "second=x", "step"],
        ["step", "rate=1"],
        ["lesson 2", "step", "close_lesson"],
    ],
)
def test_a_link_promises_no_rounds_that_it_cannot_replay(lab, events):
    send_events(lab, *events)
    assert (lab.step_count > 0, lab.is_replayable) == (True, False)
    assert "step" not in lab.get_address()


def test_a_link_with_an_invalid_field_opens_the_default_field(lab):
    for field in "Zed", "", "Dice," * 41:
        lab.open_link(f"field={field}", "")
        assert ("field" in lab.error_message, len(lab.field)) == (True, 10)
