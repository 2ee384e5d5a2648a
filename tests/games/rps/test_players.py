from itertools import islice

import numpy as np
import pytest

from playgrad import InputError
from playgrad.games import rps
from playgrad.games.rps import contexts
from playgrad.games.rps.match import compute_standings, play_match, play_rounds
from playgrad.games.rps.rules import THROWS, get_gain, rotate_throw
from playgrad.games.rps.scripts import ReplayPlayer, ScriptPlayer
from playgrad.learn.rl.experts import Hedge, SoftmaxRegression

pytestmark = pytest.mark.pyodide


def test_who_beats_whom():
    assert [get_gain("R", theirs) for theirs in "RPS"] == [0, -1, 1]
    assert [get_gain("P", theirs) for theirs in "RPS"] == [1, 0, -1]
    assert [get_gain("S", theirs) for theirs in "RPS"] == [-1, 1, 0]
    with pytest.raises(InputError):
        get_gain("R", "lizard")


def test_the_update_worked_on_paper():
    bot = rps.Classic()
    for mine in "PPSR":
        bot.observe(mine, "R")
    assert bot.learner.rates == pytest.approx([1, 1.01**2, 0.99])


def test_against_constant_rock_paper_grows_but_stays_finite():
    bot = rps.Classic(learning_rate=0.5)
    for _ in range(3000):
        bot.observe(bot.act(), "R")
    rock, paper, scissors = bot.learner.rates
    assert (rock, paper) == (1, 1e6)
    assert scissors <= 1


def test_a_rate_twice_the_others_is_thrown_two_times_in_three():
    bot = rps.Classic()
    bot.learner.rates[1] = 2
    assert [bot.act() for _ in range(6000)].count("P") / 6000 == pytest.approx(2 / 3, abs=0.02)


def test_markov_plays_the_best_reply_and_not_just_against_the_likeliest():
    bot = rps.Markov()
    for throw in "RR" + "RS" * 3 + "RRR":  # after rock: rock 4 times, scissors 3
        bot.observe("R", throw)
    assert bot.N.tolist() == [[4, 0, 3], [0, 0, 0], [3, 0, 0]]
    assert {bot.act() for _ in range(20)} == {"R"}  # paper would gain 4 - 3, and rock gains 3


@pytest.mark.parametrize(
    ("name", "answers"),
    [
        ("in a cycle", "RPSRP"),
        ("copycat", "SRRPS"),
        ("beats the last throw", "RPPSR"),
        ("always rock", "RRRRR"),
    ],
)
def test_scripts_follow_their_rules(name, answers):
    match = islice(play_rounds(ScriptPlayer(name), ReplayPlayer("RRPS")), 5)
    assert "".join(mine for mine, _ in match) == answers


def test_hedge_worked_on_paper():
    hedge = Hedge(2, decay=(0.5, 1), sharpness=(2, 1))
    for rewards in [1, 0], [0, 1]:
        hedge.update_scores(np.array(rewards))
    assert hedge.compute_weights()[:, 0] == pytest.approx([1 / (1 + np.e), 1 / 2])


def test_softmax_regression_steps_down_the_gradient_of_its_loss():
    rng, regression = np.random.default_rng(0), SoftmaxRegression(5, learning_rate=1, decay=1)
    votes, start = rng.normal(size=(5, 3)), rng.normal(size=5)

    def compute_loss(weights):
        regression.weights = weights
        return -np.log(regression.predict(votes)[2])

    gradient = [
        (compute_loss(start + delta) - compute_loss(start - delta)) / 2e-6
        for delta in 1e-6 * np.eye(5)
    ]
    compute_loss(start)
    regression.update_weights(2)
    assert start - regression.weights == pytest.approx(gradient, abs=1e-6)


def test_context_counts_agree_with_a_search_of_the_history(monkeypatch):
    monkeypatch.setattr(contexts, "SLOT_COUNT", 20_011)  # large enough for no collision
    rng = np.random.default_rng(0)
    mine, theirs = np.tile(rng.integers(3, size=(2, 20)), 6)  # long contexts recur
    theirs[rng.integers(60, size=6)] = 0
    table = contexts.ContextCounts()
    for pair in zip(mine.tolist(), theirs.tolist(), strict=True):
        table.add_round(*pair)
    outcomes, moves = (theirs - mine) % 3, np.diff(theirs, prepend=0) % 3
    features = theirs, mine, 3 * theirs + mine, outcomes, moves, 3 * outcomes + moves
    origins = [np.r_[0, last] for last in (0 * mine, theirs, mine, theirs + mine)]
    for counts, (feature, length, origin) in zip(
        table.get_counts(), contexts.CONTEXTS, strict=True
    ):
        expected, history = np.zeros((2, 2, 3)), features[feature].tolist()
        for t in range(length, 120):
            if history[t - length : t] == history[120 - length :]:
                expected[:, 1] /= 2
                for side, throws in enumerate([theirs, mine]):
                    expected[
                        side, :, (throws[t] - origins[origin][t] + origins[origin][-1]) % 3
                    ] += 1
        assert expected.any()
        np.testing.assert_allclose(counts, expected, atol=1e-5)


def test_a_context_never_reads_the_counts_of_another_in_its_slot(monkeypatch):
    monkeypatch.setattr(contexts, "SLOT_COUNT", 1)
    table, after_their_last = (
        contexts.ContextCounts(),
        contexts.CONTEXTS.index((contexts.THEIRS, 1, 0)),
    )
    for theirs, seen in (0, 0), (0, 1), (0, 2), (1, 0):
        table.add_round(0, theirs)
        assert table.get_counts()[after_their_last, 0, 0].sum() == seen


@pytest.mark.parametrize(
    ("opponent", "min_gain"),
    [
        ("always rock", 0.97),
        ("copycat", 0.95),
        ("beats the last throw", 0.95),
        ("never repeats", 0.35),
        ("win-stay, lose-shift", 0.3),
        ("markov", 0.25),
        ("mostly paper", 0.2),
    ],
)
def test_the_champion_exploits(opponent, min_gain):
    assert play_match("champion", opponent, 400, seed=1) >= min_gain


def test_the_champion_learns_a_long_loop_and_then_another():
    bot, rng = rps.Champion(), np.random.default_rng(0)
    for _ in range(2):
        match = play_rounds(bot, ReplayPlayer("".join(rng.choice(THROWS, 40))))
        assert sum(get_gain(*pair) for pair in islice(match, 150, 200)) >= 45


def test_the_champion_randomises_against_an_opponent_who_knows_its_plan():
    bot, total = rps.Champion(), 0
    for _ in range(600):
        mine, theirs = bot.act(), rotate_throw(THROWS[bot.best_index], 1)
        bot.observe(mine, theirs)
        total += get_gain(mine, theirs)
    assert total > -60


def test_the_champion_follows_its_seed_and_an_invalid_throw_changes_nothing():
    def play_throws(seed, has_invalid_throw):
        bot = rps.Champion(seed=seed)
        if has_invalid_throw:
            with pytest.raises(InputError):
                bot.observe("R", "lizard")
        return list(islice(play_rounds(bot, ScriptPlayer("random")), 60))

    assert (
        play_throws(0, has_invalid_throw=False)
        == play_throws(0, has_invalid_throw=True)
        != play_throws(1, has_invalid_throw=False)
    )


def test_the_champions_best_expert_agrees_with_its_counts():
    bot = rps.Champion()
    assert bot.find_best_expert("R") is None
    for _ in islice(play_rounds(bot, ScriptPlayer("win-stay, lose-shift")), 100):
        expert = bot.find_best_expert(throw := bot.act())
        counts = bot.counts.get_counts()[contexts.CONTEXTS.index(expert.context)]
        counts = counts[int(expert.counts_mine), int(expert.has_decay)]
        assert counts[THROWS.index(expert.mode)] == counts.max() > 0
        assert get_gain(throw, rotate_throw(expert.mode, expert.rotation)) == 1


def test_standings_give_both_sides_and_put_the_best_first():
    table = compute_standings({("a", "b"): -0.5, ("a", "c"): 0.25})
    assert list(table.items()) == [
        ("b", {"a": 0.5}),
        ("a", {"b": -0.5, "c": 0.25}),
        ("c", {"a": -0.25}),
    ]
