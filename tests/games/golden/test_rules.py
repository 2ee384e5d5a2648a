import math

import numpy as np
import pytest

from playgrad import InputError
from playgrad.games.golden.players.learners import (
    ACTIONS,
    SPOILER_ACTIONS,
    DQNPlayer,
    QPlayer,
    compute_guesses,
    compute_table_state,
)
from playgrad.games.golden.players.match import Match
from playgrad.games.golden.players.roster import CLASSIC_BOTS, ROSTER, create_players
from playgrad.games.golden.rules import ABSENT, parse_bid, score_round

pytestmark = pytest.mark.pyodide


@pytest.mark.parametrize(
    ("bids", "golden", "scores"),
    [
        ([(10, 20), (30, 40), (50, 60)], 0.618 * 35, [3, 0, -2]),
        ([(20, 20), (20, 30), (90, 90)], 0.618 * 45, [0, 3, -2]),
        ([(15, 15), (15, 1), (40, 40)], 0.618 * 21, [3, 3, -2]),  # a tie: each in full, once
        ([(15.4, math.nan), (15.5, math.nan), (44.1, math.nan)], 15.45, [3, 3, -2]),
        ([(25, 99), (30, 10)], 0.618 * 41, [0, 0]),  # both nearest and farthest
        ([(10, 20), ABSENT], 0.618 * 15, [0, 0]),  # a lone player
        ([(10, math.nan), (20, 30), (0, 5), (5, 100)], 0.618 * 20, [2, -2, 0, 0]),
    ],
)
def test_rounds_computed_by_hand(bids, golden, scores):
    outcome = score_round(bids)
    assert outcome.golden == pytest.approx(golden)
    assert outcome.scores == scores


@pytest.mark.parametrize("name", ["FirstData.txt", "ASEFirst.txt"])
def test_every_recorded_g(shared, name):
    for golden, *bids in np.loadtxt(shared / "golden" / name, skiprows=1):
        assert score_round(np.reshape(bids, (-1, 2)).tolist()).golden == pytest.approx(
            golden, abs=1e-9
        )


def test_bids_as_typed():
    assert [parse_bid(text) for text in ("12.5", " 12,5", "１２。５", "1e1")] == [
        12.5,
        12.5,
        12.5,
        10,
    ]
    assert parse_bid(" ") is None
    for text in "0", "100", "-1", "nan", "inf", "ten", "1.2.3":
        with pytest.raises(InputError, match="A bid"):
            parse_bid(text)


def test_there_are_eight_actions_each_of_two_different_bids():
    values = compute_guesses([9, 1, 2, 3, 4, 16], n=20)
    assert len({(values[a], values[b]) for a, b in ACTIONS if values[a] != values[b]}) == 8
    assert (values["mean of 5"], values["geometric mean of 2"]) == (5.2, 8)
    assert len({values[first] for first, _ in ACTIONS}) == 8


def test_a_spoiler_action_bids_the_g_that_its_push_causes():
    values = compute_guesses([10] * 10, n=22)
    others = [(10 * 22 / 0.618 - 20) / 20] * 2  # beside two bids of 10, these make G 10
    own_bids = [values[name] for name in SPOILER_ACTIONS[8]]
    assert own_bids == [99, pytest.approx(score_round([own_bids, *[others] * 10]).golden, abs=0.1)]


def test_the_tables_state_counts_rises_and_falls():
    assert compute_table_state([1, 2, 3, 4, 3, 2, 2, 2, 2, 5]) == 10 * 4 + 2


@pytest.mark.parametrize("kind", [QPlayer, DQNPlayer])
def test_observing_rivals_teaches_the_same_as_a_match(kind):
    match = Match({"learner": kind()} | create_players(CLASSIC_BOTS, np.random.default_rng(0)))
    observer = kind()
    for _ in range(60):
        own_bids, *rivals = match.play_round().bids
        assert observer.bid() == own_bids
        observer.observe(np.array(rivals))
    for name, weights in observer.agent.get_weights().items():
        np.testing.assert_array_equal(weights, match.players["learner"].agent.get_weights()[name])


def test_bids_stay_valid_while_g_converges_to_zero():
    match = Match(create_players(["Thinker", "Trend", "DQN"], np.random.default_rng(0)))
    for _ in range(200):
        assert all(0 < bid < 100 for pair in match.play_round().bids for bid in pair)


def test_scores_agree_with_a_reference_implementation():
    rng = np.random.default_rng(0)
    for _ in range(300):
        bids = rng.choice([np.nan, 0, 5, 10, 20, 40, 99, 100], (5, 2))
        playing = ~((bids <= 0) | (bids >= 100)).any(axis=1) & np.isfinite(bids).any(axis=1)
        expected = np.zeros(5)
        if playing.sum() > 1:
            gaps = np.abs(bids[playing] - 0.618 * np.nanmean(bids[playing]))
            expected[playing] += playing.sum() * (gaps == np.nanmin(gaps)).any(axis=1)
            expected[playing] -= 2 * (gaps == np.nanmax(gaps)).any(axis=1)
        assert score_round(bids.tolist()).scores == expected.tolist()


@pytest.mark.parametrize("bids", [1, 2])
def test_the_whole_roster_makes_the_allowed_number_of_valid_bids(bids):
    match = Match(create_players([*ROSTER, "Dice"], np.random.default_rng(0)), bids)
    assert "Dice 2" in match.players
    for _ in range(20):
        actual = np.array(match.play_round().bids)
        assert ((actual[:, :bids] > 0) & (actual[:, :bids] < 100)).all()
        assert np.isnan(actual[:, bids:]).all()
