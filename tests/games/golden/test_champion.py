import numpy as np
import pytest

from playgrad import InputError
from playgrad.games.golden import Champion
from playgrad.games.golden.players.forecast import Forecast
from playgrad.games.golden.players.match import Match
from playgrad.games.golden.players.roster import CLASSIC_BOTS, create_players
from playgrad.games.golden.players.scenarios import Scenarios
from playgrad.games.golden.replay import Replay
from playgrad.games.golden.rules import compute_ranks, score_round

pytestmark = pytest.mark.pyodide


def sample_scenarios(rng):
    bids = rng.uniform(1, 60, (30, 8))
    bids[:, 2:][rng.random((30, 6)) < 0.3] = np.nan
    return bids


@pytest.mark.parametrize("second", [7.0, 90.0, np.nan])
def test_a_pairs_value_is_its_mean_score_by_the_rules(second):
    bids = sample_scenarios(np.random.default_rng(0))
    pairs = np.column_stack([np.linspace(1, 99, 25), np.full(25, second)])
    scores = [[score_round([p, *f.reshape(-1, 2)]).scores[0] for f in bids] for p in pairs]
    np.testing.assert_allclose(
        Scenarios(bids).compute_values(pairs, np.zeros(4)), np.mean(scores, axis=1)
    )


def test_an_interval_is_exactly_where_a_bid_is_nearest():
    bids = sample_scenarios(np.random.default_rng(1))
    (lows,), (highs,) = Scenarios(bids).compute_intervals(np.array([np.nan]))
    for scenario, low, high in zip(bids, lows, highs, strict=True):
        for bid in low - 1e-4, low + 1e-4, high - 1e-4, high + 1e-4:
            is_nearest = score_round([(bid, np.nan), *scenario.reshape(-1, 2)]).scores[0] > 0
            assert is_nearest == (low < bid < high)


def test_the_forecast_finds_each_rivals_formula():
    rng, forecast, past = np.random.default_rng(0), Forecast(2), [30.0] * 10

    def compute_bids():
        return np.array([0.77 * past[-1], 12, past[-2] + 1.5, np.mean(past[-5:])])

    for golden in rng.uniform(5, 15, 60):
        forecast.add_round(compute_bids().reshape(2, 2), golden)
        past.append(golden)
    np.testing.assert_allclose(np.median(forecast.sample_bids(rng), axis=0), compute_bids())


@pytest.mark.parametrize("bids", [1, 2])
def test_the_champion_beats_the_classic_bots(bids):
    match = Match(create_players(["Champion", *CLASSIC_BOTS], np.random.default_rng(0)), bids)
    for _ in range(100):
        match.play_round()
    assert compute_ranks(match.totals)["Champion"] == 1


def test_its_bids_are_valid_for_any_rival_bids():
    rng, champion = np.random.default_rng(0), Champion()
    edge_cases = [np.nan, np.nan, 0, -5, 100, np.inf, 1e-300, 50, 99.999]
    for rivals in [0, 1, 1, 1, *[2] * 40, 5, 0, 5]:
        assert all(0 < bid < 100 for bid in champion.bid())
        champion.observe(rng.choice(edge_cases, (rivals, 2)))
    for invalid in [1, 2, 3], [[1, 2, 3]], [["a", "b"]]:
        with pytest.raises(InputError, match="rivals' bids"):
            champion.observe(invalid)


def test_a_replay_equals_calls_of_bid_and_observe():
    rounds = np.random.default_rng(0).uniform(1, 40, (15, 3, 2))
    replay = Replay([score_round(bids.tolist()) for bids in rounds], "Champion", seed=0)
    replay.player = Champion(seed=3)
    list(replay.steps())
    champion = Champion(seed=3)
    for outcome, rivals in zip(replay.rounds, rounds, strict=True):
        assert champion.bid() == outcome.bids[-1]
        champion.observe(rivals)
