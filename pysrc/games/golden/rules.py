"""The rules of the golden point game.

bids    a player's two numbers, each strictly between 0 and 100. NaN is an absent bid
G       0.618 times the mean of all bids
"""

import math
import sys
import unicodedata
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from ...core.errors import InputError
from ...core.i18n import tr

RATIO = 0.618
PENALTY = 2
G_TOLERANCE = 1e-14  # bounds the rounding error of G, relative to the largest bid

Bids = tuple[float, float]
ABSENT: Bids = (math.nan, math.nan)


class Round(NamedTuple):
    bids: Sequence[Bids]
    golden: float  # NaN if nobody took part
    scores: list[int]


def score_round(bids: Sequence[Bids]) -> Round:
    """The nearest bid gains as many points as there are players; the farthest loses 2.

    Tied players each get the full amount, once. One invalid bid excludes a player from the round.
    """
    valid_bids = [get_valid_bids(pair) for pair in bids]
    numbers = [bid for own in valid_bids for bid in own]
    golden = RATIO * math.fsum(numbers) / len(numbers) if numbers else math.nan
    scores = [0] * len(bids)
    nearest, farthest = find_extremes(valid_bids, golden)
    for index in nearest:
        scores[index] += len(valid_bids) - valid_bids.count([])
    for index in farthest:
        scores[index] -= PENALTY
    return Round(bids, golden, scores)


def find_extremes(valid_bids: Sequence[list[float]], golden: float) -> tuple[set[int], set[int]]:
    """The indices of the players nearest to G, and of the farthest. A lone player is neither."""
    if len(valid_bids) - valid_bids.count([]) < 2:
        return set(), set()
    bids = sorted(chain.from_iterable(valid_bids))
    split = bisect_left(bids, golden)  # G is never above the largest bid
    below, above, lowest, highest = bids[max(split - 1, 0)], bids[split], bids[0], bids[-1]
    near_midpoint, far_midpoint = (below + above) / 2, (lowest + highest) / 2
    margin = min(abs(golden - x) for x in (below, above, near_midpoint, far_midpoint))
    if margin > G_TOLERANCE * highest + sys.float_info.min:
        nearest = {below if golden < near_midpoint else above}
        farthest = {highest if golden < far_midpoint else lowest}
    else:  # rounding error could change the result of a comparison with G
        nearest, farthest = _find_exact_extremes(bids)
    return (
        {index for bid in nearest for index, own in enumerate(valid_bids) if bid in own},
        {index for bid in farthest for index, own in enumerate(valid_bids) if bid in own},
    )


def _find_exact_extremes(bids: Sequence[float]) -> tuple[set[float], set[float]]:
    """The nearest and farthest of `bids`, each taken as the decimal that `str` gives for it."""
    from decimal import MAX_PREC, Decimal, localcontext  # large, and needed only near a tie

    with localcontext(prec=MAX_PREC):  # sums and products are exact; there is no division
        decimals = [Decimal(str(bid)) for bid in bids]
        scaled_golden = Decimal(str(RATIO)) * sum(decimals)
        gaps = [abs(len(bids) * decimal - scaled_golden) for decimal in decimals]
    min_gap, max_gap = min(gaps), max(gaps)
    return (
        {bid for bid, gap in zip(bids, gaps, strict=True) if gap == min_gap},
        {bid for bid, gap in zip(bids, gaps, strict=True) if gap == max_gap},
    )


def compute_ranks(totals: Mapping[str, float]) -> dict[str, int]:
    """1 for the most points. Tied players share a rank."""
    order = sorted(totals.values(), reverse=True)
    return {name: 1 + order.index(total) for name, total in totals.items()}


def is_invalid(bids: Sequence[float]) -> bool:
    return bids[0] <= 0 or bids[0] >= 100 or bids[-1] <= 0 or bids[-1] >= 100


def get_valid_bids(pair: Bids) -> list[float]:
    first, second = pair
    if 0 < first < 100 and 0 < second < 100:  # the usual case, which a round has many of
        return [first, second]
    return [] if is_invalid(pair) else [bid for bid in pair if not math.isnan(bid)]


def clip_bid(bid: float) -> float:
    """The nearest valid bid. NaN is unchanged."""
    return 1e-9 if bid <= 0 else 100 - 1e-9 if bid >= 100 else float(bid)


def parse_bid(text: str) -> float | None:
    """A bid as a person types it, or None if `text` is blank."""
    # A bid is under 100, so a comma can only be a decimal comma.
    text = unicodedata.normalize("NFKC", text).strip().replace(",", ".").replace("。", ".")
    if not text:
        return None
    try:
        bid = float(text)
    except ValueError:
        raise InputError(tr("A bid is a number, such as 12.5.")) from None
    if not 0 < bid < 100:
        raise InputError(tr("A bid must be above 0 and below 100."))
    return bid
