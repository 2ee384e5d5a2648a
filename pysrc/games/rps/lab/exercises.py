"""The exercises, with their common errors. Their text is in lessons/LANGUAGE/exercises.md."""

from collections.abc import Iterator

import numpy as np

from ....core.errors import InputError
from ....core.i18n import join_phrases, tr
from ....learn.arrays import Array
from ....ui.course import AnswerError, EditableCode, Exercise
from ....ui.course.checking import Function
from ....ui.course.running import Output
from .. import custom_bot
from ..habits import MatchStatistics
from ..match import play_rounds
from ..rules import GAINS
from ..scripts import CallbackPlayer, ScriptPlayer

Rng = np.random.Generator

CUSTOM_BOT_CODE = EditableCode("my_bot", "", custom_bot.my_bot)
ROUND_COUNT, MIN_LEAD = 300, 45  # the lead is over three standard deviations of random play
FAVOURITE_HINT = tr(
    "This script has a favourite. Count its throws, and play what beats the commonest."
)
OPPONENT_HINTS = {  # the scripts to beat, each with the hint for a bot that does not
    "mostly rock": FAVOURITE_HINT,
    "mostly scissors": FAVOURITE_HINT,
    "in a cycle": tr("This script has no favourite. Count what it threw after its last throw."),
    "beats the last throw": tr(
        "This script reacts to you. Count what it threw after rounds like the last, on both sides."
    ),
}


def new_rates(rates: Array, played: int, gain: int, eta: float) -> Array:
    r = rates[played]
    rates = rates.copy()
    rates[played] = r + eta * gain * r
    return rates


def count_pairs(throws: list[int]) -> Array:
    counts = np.zeros((3, 3))
    for t in range(1, len(throws)):
        counts[throws[t - 1], throws[t]] += 1
    return counts


def best_reply(counts: Array) -> int:
    rock, paper, scissors = counts
    payoffs = [scissors - paper, rock - scissors, paper - rock]  # wins minus losses
    return int(np.argmax(payoffs))


def my_bot(mine: str, theirs: str) -> str:
    # What did they throw after recent rounds that went like the last?
    counts = {"R": 0, "P": 0, "S": 0}
    for t in range(max(1, len(theirs) - 150), len(theirs)):
        if mine[t - 1] == mine[-1] and theirs[t - 1] == theirs[-1]:
            counts[theirs[t]] += 1
    expected = max(counts, key=lambda throw: counts[throw])
    return {"R": "P", "P": "S", "S": "R"}[expected]


class MatchExercise(Exercise):
    """A bot is judged by how it plays."""

    @property
    def starter(self) -> str:
        return (
            "def my_bot(mine, theirs):\n"
            '    if theirs == "":\n        return "R"\n    return theirs[-1]\n'
        )

    def judge_answer(self, answer: Function, rng: Rng, output: Output) -> Iterator[float | str]:
        leads = []
        for index, (name, hint) in enumerate(OPPONENT_HINTS.items()):
            bot, statistics = CallbackPlayer(answer), MatchStatistics()
            match = play_rounds(bot, ScriptPlayer(name, int(rng.integers(2**31))))
            while statistics.round_count < ROUND_COUNT:
                with output.capture_streams():
                    statistics.add_round(*self._play_round(match, bot))
                yield (index + statistics.round_count / ROUND_COUNT) / len(OPPONENT_HINTS)
            leads.append(tr("{lead:+} against “{script}”", lead=statistics.lead, script=tr(name)))
            if statistics.lead < MIN_LEAD:
                if statistics.gains[0] > max(ROUND_COUNT / 2, 2 * statistics.gains[1]):
                    hint = tr("Most rounds tie. Throw what beats their throw, not the same.")
                message = tr(
                    "Your leads: {leads}. Each must reach +{lead}.",
                    leads=join_phrases(leads),
                    lead=MIN_LEAD,
                )
                inputs = self._format_inputs((bot.mine[:30], bot.theirs[:30]))
                raise AnswerError(message, hint, inputs)
        yield tr(
            "Your leads: {leads}. Your bot is now in the Round robin tab.",
            leads=join_phrases(leads),
        )

    def _play_round(self, match: Iterator[tuple[str, str]], bot: CallbackPlayer) -> tuple[str, str]:
        history = bot.mine, bot.theirs
        try:
            return next(match)
        except InputError as error:
            raise AnswerError(str(error), given=self._format_inputs(history)) from None
        except Exception as error:
            answer_error = self._describe_exception(error, history)
            if isinstance(error, IndexError | ValueError) and len(bot.mine) < 3:
                answer_error.hint = tr(
                    "In the first rounds, the two strings are empty or very short."
                )
            raise answer_error from None


def _sample_update(rng: Rng) -> tuple[Array, int, int, float]:
    played, gain = int(rng.integers(3)), int(rng.integers(-1, 2))
    return rng.uniform(0.2, 3, 3).round(2), played, gain, round(rng.uniform(0.05, 0.9), 2)


def _sample_throws(rng: Rng) -> tuple[list[int]]:
    return (rng.integers(3, size=rng.integers(6, 14)).tolist(),)


def _sample_counts(rng: Rng) -> tuple[Array]:
    """Counts whose best reply is unique."""
    while len(set(GAINS @ (counts := rng.permutation(12)[:3]))) < 3:
        pass
    return (counts,)


def _counter_most_common(mine: str, theirs: str) -> str:
    return "PSR"[int(np.argmax([theirs.count(throw) for throw in "RPS"]))]


EXERCISES = (
    Exercise(
        new_rates,
        _sample_update,
        returns=("rates",),
        common_errors={
            lambda rates, played, gain, eta: rates + eta * gain * rates: tr(
                "All three rates moved. Only the throw that was played has earned the gain."
            ),
            lambda rates, played, gain, eta: rates + eta * gain * np.eye(3)[played]: tr(
                "The change is in proportion to the rate itself."
            ),
            lambda rates, played, gain, eta: new_rates(rates, played, -gain, eta): tr(
                "The sign is wrong: a win should raise the rate."
            ),
            lambda rates, played, gain, eta: new_rates(rates, played, gain, 1): tr(
                "The learning rate, eta, is missing."
            ),
            lambda rates, played, gain, eta: new_rates(rates, played, gain, eta)[played]: tr(
                "Return all three rates, not just the one that changed."
            ),
        },
    ),
    Exercise(
        count_pairs,
        _sample_throws,
        returns=("counts",),
        common_errors={
            lambda throws: count_pairs(throws).T: tr(
                "It is transposed: the row is the earlier throw, and the column the next."
            ),
            lambda throws: count_pairs([throws[-1], *throws]): tr(
                "Nothing comes before the first throw. In Python, throws[-1] is the last one."
            ),
            lambda throws: count_pairs(throws[:-1]): tr("The last pair is left out."),
            lambda throws: count_pairs(throws).clip(0, 1): tr(
                "No count passes 1. Use += in a loop: with arrays as indices, repeats count once."
            ),
        },
    ),
    Exercise(
        best_reply,
        _sample_counts,
        returns=("throw",),
        common_errors={
            lambda counts: counts.argmax(): tr("That is their commonest throw, which only ties."),
            lambda counts: (counts.argmax() + 1) % 3: tr(
                "That wins most often, but it may lose often too. Subtract the losses."
            ),
            lambda counts: best_reply(-counts): tr(
                "That is the worst reply. Check who beats whom."
            ),
        },
    ),
    MatchExercise(
        my_bot,
        arguments=lambda rng: (),
        returns=("throw",),
        common_errors={
            lambda mine, theirs: "P": FAVOURITE_HINT,
            _counter_most_common: OPPONENT_HINTS["in a cycle"],
        },
        replaces=CUSTOM_BOT_CODE,
    ),
)
