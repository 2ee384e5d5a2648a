"""Nearest and farthest are decided exactly, for bids as written."""

import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playgrad.games.golden.classroom import ClassGame
from playgrad.games.golden.formats.history import decode_round, read_history
from playgrad.games.golden.lab.results import find_extreme_names
from playgrad.games.golden.rules import score_round

property_settings = settings(max_examples=200, derandomize=True, deadline=None, database=None)
RATIO = Fraction("0.618")


def compute_exact_scores(players):
    bids = [bid for own in players for bid in own]
    golden = RATIO * sum(bids) / len(bids)
    gaps = [[abs(bid - golden) for bid in own] for own in players]
    min_gap, max_gap = min(map(min, gaps)), max(map(max, gaps))
    return [len(players) * (min_gap in own) - 2 * (max_gap in own) for own in gaps]


def compute_scores(players):
    return score_round([(*map(float, own), math.nan)[:2] for own in players]).scores


def test_a_tie_holds_in_a_match_a_history_and_a_class():
    outcome = score_round([(15.4, math.nan), (15.5, math.nan), (44.1, math.nan)])
    assert outcome.scores == [3, 3, -2]
    assert find_extreme_names("ABC", outcome) == {"nearest": ["A", "B"], "farthest": ["C"]}
    (row,) = read_history("15.45 15.4 0 15.5 0 44.1 0")
    assert decode_round(row).scores == [3, 3, -2]
    game = ClassGame(rounds=[ClassGame().parse_bids("Ann 15.4\nBo 15.5\nCy 44.1", 1)])
    assert game.totals == [{"Ann": 3, "Bo": 3, "Cy": -2}]


@pytest.mark.parametrize(
    ("bid", "expected"), [("44.1000000000001", [0, 3, -2]), ("44.0999999999999", [3, 0, -2])]
)
def test_a_near_tie_is_no_tie(bid, expected):
    assert compute_scores([["15.4"], ["15.5"], [bid]]) == expected


@property_settings
@given(st.integers(3000, 9900), st.integers(1, 99), st.integers(0, 12))
def test_constructed_ties_for_nearest(total_hundredths, offset_hundredths, exponent):
    total, offset = Fraction(total_hundredths, 100), Fraction(offset_hundredths, 100)
    golden = RATIO * total / 3
    bids = golden - offset, golden + offset, total - 2 * golden
    assert compute_scores([[bid / 10**exponent] for bid in bids]) == [3, 3, -2]


@property_settings
@given(st.integers(100, 4000), st.integers(90, 99))
def test_constructed_ties_for_farthest(mean_hundredths, spread_percent):
    """G is below the mean, so it takes many bids near the highest to put G at the midrange."""
    mean, middle_count = Fraction(mean_hundredths, 100), 8
    golden = RATIO * mean
    offset = golden * spread_percent / 100
    middle = ((middle_count + 2) * mean - 2 * golden) / middle_count
    players = [[golden - offset], [golden + offset], *[[middle]] * middle_count]
    assert compute_scores(players) == [-2, -2, *[10] * middle_count]


TENTHS = st.integers(1, 999).map(lambda tenths: tenths / 10)
FLOATS = st.floats(0, 100, exclude_min=True, exclude_max=True)
ADJACENT_FLOATS = st.integers(-2, 2).map(lambda steps: 1e-9 + steps * math.ulp(1e-9))


@property_settings
@given(st.lists(st.lists(TENTHS | FLOATS | ADJACENT_FLOATS, min_size=1, max_size=2), min_size=2))
def test_scores_equal_those_of_rational_arithmetic(players):
    written = [[Fraction(str(bid)) for bid in own] for own in players]
    assert compute_scores(players) == compute_exact_scores(written)
