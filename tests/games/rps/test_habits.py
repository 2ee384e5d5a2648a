from fractions import Fraction
from itertools import islice
from math import comb

import pytest

from playgrad.games.rps import Markov
from playgrad.games.rps.habits import MatchStatistics, compute_binomial_tail
from playgrad.games.rps.match import play_rounds
from playgrad.games.rps.scripts import ScriptPlayer

pytestmark = pytest.mark.pyodide


def collect_statistics(pairs):
    statistics = MatchStatistics()
    for pair in pairs:
        statistics.add_round(*pair)
    return statistics


@pytest.mark.parametrize("n", [0, 1, 7, 60])
@pytest.mark.parametrize("p", [Fraction(1, 3), Fraction(1, 2), Fraction(2, 3)])
def test_the_binomial_tail_is_exact(n, p):
    terms = [comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)]
    for k in range(n + 2):
        assert compute_binomial_tail(k, n, float(p)) == pytest.approx(sum(terms[k:]), 1e-9, 0)


def test_the_tail_of_a_very_long_match():
    assert compute_binomial_tail(500_980, 1_000_000, 0.5) == pytest.approx(0.025, abs=1e-4)
    assert (compute_binomial_tail(10**6, 10**6, 0.5), compute_binomial_tail(1, 10**6, 0.5)) == (
        0,
        1,
    )


def test_statistics_worked_on_paper():
    statistics = collect_statistics(
        zip("RRRPRS", "SSPPSR", strict=True)
    )  # won, won, lost, tied, won, lost
    assert (statistics.round_count, statistics.lead) == (6, 1)
    assert statistics.transitions.tolist() == [[2, 1, 1], [1, 0, 0], [0, 0, 0]]
    assert [habit[:3] for habit in statistics.test_habits()[:3]] == [
        ("favours rock", 4, 6),
        ("stays after a win", 2, 3),
        ("shifts after a loss", 1, 1),
    ]
    assert collect_statistics(["RS"] * 9 + ["RP", "RR"]).test_lead().p_value == pytest.approx(
        22 / 1024
    )


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("mostly paper", {"favours paper"}),
        ("win-stay, lose-shift", {"stays after a win", "shifts after a loss"}),
    ],
)
def test_a_scripts_habits_are_found(script, expected):
    statistics = collect_statistics(
        islice(play_rounds(ScriptPlayer(script), ScriptPlayer("random")), 200)
    )
    assert {
        habit.name for habit in statistics.test_habits()[:3] if habit.is_significant
    } == expected


def test_a_random_player_seldom_tests_significant():
    matches = (play_rounds(ScriptPlayer("random", seed), Markov(seed)) for seed in range(150))
    all_statistics = [collect_statistics(islice(match, 60)) for match in matches]
    verdicts = [
        [test.is_significant for test in (r.test_lead(), *r.test_habits())] for r in all_statistics
    ]
    assert all(sum(column) <= 12 for column in zip(*verdicts, strict=True))
