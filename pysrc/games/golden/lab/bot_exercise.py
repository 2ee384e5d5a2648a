"""The exercise whose answer is a bot, which is judged by its score in a match."""

from collections.abc import Iterator, Sequence
from functools import partial
from random import Random

import numpy as np

from ....core.i18n import tr
from ....files.loading import shipped
from ....ui.course import AnswerError, Exercise
from ....ui.course.checking import Function
from ....ui.course.running import Output
from ..players.bots import Bot
from ..players.match import Match
from ..players.roster import CLASSIC_FIELD, YOURS, create_players
from ..rules import Bids, Round, compute_ranks

FIELD = [kind for kind in CLASSIC_FIELD if kind != "Spoiler"]
ROUND_COUNT = 2000
MIN_SCORE = 2.4  # points a round


class BotExercise(Exercise):
    def judge_answer(
        self, answer: Function, rng: np.random.Generator, output: Output
    ) -> Iterator[float | str]:
        bot = Bot(partial(_get_checked_bids, answer), int(rng.integers(2**31)))
        match = Match({YOURS: bot} | create_players(FIELD, rng, shipped("golden").players))
        rounds: list[Round] = []
        while len(rounds) < ROUND_COUNT:
            with output.capture_streams():
                rounds.append(match.play_round())
            yield len(rounds) / ROUND_COUNT
        points = match.totals[YOURS] / ROUND_COUNT
        report = tr(
            "It made {points:.2f} points a round, for rank {rank} of {players}.",
            points=points,
            rank=compute_ranks(match.totals)[YOURS],
            players=len(match.totals),
        )
        if points < MIN_SCORE:
            raise AnswerError(
                tr("{report} It needs {minimum}.", report=report, minimum=MIN_SCORE),
                _suggest_hint(rounds),
            )
        yield tr(
            "{report} On the Field tab, add the bot called Yours to watch it play.", report=report
        )


def _get_checked_bids(answer: Function, past: Sequence[float], rng: Random) -> Bids:
    bids, given = answer(list(past), rng), f"past = {[round(g, 2) for g in past]}"
    try:
        first, second = (float(bid + 0) for bid in bids)
    except TypeError, ValueError:
        raise AnswerError(
            tr("The function must return two numbers, as in: return 4, 5.5"), "", given
        ) from None
    if not (0 < first < 100 and 0 < second < 100):
        message = tr("It bid {first:g} and {second:g}.", first=first, second=second)
        raise AnswerError(message, tr("A bid must be above 0 and below 100."), given)
    return first, second


def _suggest_hint(rounds: Sequence[Round]) -> str:
    pairs = [(*sorted(outcome.bids[0]), outcome.golden) for outcome in rounds]
    pushes = [outcome for outcome in rounds if max(outcome.bids[0]) > 50]
    if all(low == high for low, high, _ in pairs):
        return tr("Its two bids are the same, which wastes one. Spread them.")
    if (
        np.median([low / g for low, _, g in pairs]) > 1.3
        or np.median([high / g for _, high, g in pairs]) < 0.7
    ):
        median_g = float(np.median([g for _, _, g in pairs]))
        return tr(
            "Its bids are seldom near G, which was about {median:.1f}. Build on past.",
            median=median_g,
        )
    if not pushes:
        return tr(
            "Everyone bids near the last G, so it is crowded there. Now and then, use one bid to "
            "move G somewhere empty, and the other to wait there."
        )
    if len(pushes) > 0.4 * len(rounds):
        return tr(
            "It pushes so often that the others follow G up, and each push costs 2. Push less."
        )
    if sum(outcome.scores[0] > 0 for outcome in pushes) < len(pushes) / 3:
        return tr(
            "Its pushes seldom win. With 20 bids in all, raising one by x raises G by "
            "0.618 x / 20: put the other bid there."
        )
    return tr("Its pushes work. In the other rounds, try two bids a little under the mean of past.")
