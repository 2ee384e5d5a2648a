"""Standings and charts, for any match."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ....core.i18n import tr
from ....ui.chart import Chart, Line
from ..rules import Round, compute_ranks, find_extremes, get_valid_bids

Columns = Mapping[str, Sequence[float]]  # a Curve's: "step", and each player's points


class Standing(NamedTuple):
    rank: int
    name: str
    bids: list[float]
    score: int
    total: int


def compute_standings(totals: Mapping[str, int], outcome: Round) -> list[Standing]:
    """`outcome` may have further positions, for players who join later."""
    ranks = compute_ranks(totals)
    rows = [
        Standing(ranks[name], name, get_valid_bids(pair), score, totals[name])
        for name, pair, score in zip(totals, outcome.bids, outcome.scores, strict=False)
    ]
    return sorted(rows, key=lambda row: row.rank)


def find_extreme_names(names: Sequence[str], outcome: Round) -> dict[str, list[str]]:
    extremes = find_extremes([get_valid_bids(pair) for pair in outcome.bids], outcome.golden)
    nearest, farthest = ([names[index] for index in sorted(indices)] for indices in extremes)
    return {"nearest": nearest, "farthest": farthest}


def create_points_chart(curve: Columns, names: Sequence[str], colours: Mapping[str, str]) -> Chart:
    """The players in `colours`, and the best of the other `names`."""
    lines = [Line(tr(name), curve[name], colour) for name, colour in colours.items()]
    if others := [curve[name] for name in names if name not in colours]:
        lines.append(Line(tr("best other"), np.max(others, axis=0).tolist(), "grey"))
    return Chart(tr("Points"), tr("round"), tr("points"), curve["step"], lines, digits=0)


def create_rank_chart(curve: Columns, names: Sequence[str], colours: Mapping[str, str]) -> Chart:
    points = np.array([curve[name] for name in names])
    lines = [
        Line(tr(name), (1 + (points > curve[name]).sum(axis=0)).tolist(), colour)
        for name, colour in colours.items()
    ]
    y_range = 0.5, len(names) + 0.5
    return Chart(
        tr("Rank"), tr("round"), tr("rank (1 is best)"), curve["step"], lines, 0, y_range=y_range
    )


def create_g_chart(title: str, rounds: Sequence[float], goldens: Sequence[float]) -> Chart:
    """A round in which nobody bid has no G."""
    line = Line("G", [None if np.isnan(g) else round(g, 3) for g in goldens], "gold")
    return Chart(title, tr("round"), "G", list(rounds), [line], digits=2)
