"""Every kind of player. A field is a sequence of the names of kinds, which may repeat."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ....core.errors import InputError
from ....core.i18n import join_phrases, tr
from ....learn.arrays import Array
from . import bots
from .champion import Champion
from .custom import my_bids
from .learners import SPOILER_ACTIONS, DQNPlayer, Learner, QPlayer
from .match import Player

Q_LEARNING, DQN, CHAMPION, YOURS = tr("Q-learning"), tr("DQN"), tr("Champion"), tr("Yours")


class Kind(NamedTuple):
    create_player: Callable[[int], Player]  # from a seed
    description: str


def _define_bot(strategy: bots.Strategy, description: str) -> Kind:
    return Kind(partial(bots.Bot, strategy), description)


FAMILIES = {
    tr("Constant and random"): {
        tr("Constant"): _define_bot(bots.bid_constants, tr("Always bids 5 and 15.")),
        tr("Dice"): _define_bot(bots.bid_random_low, tr("Bids at random, up to 50.")),
        tr("Wild"): _define_bot(bots.bid_random, tr("Bids at random, over the whole range.")),
    },
    tr("Followers"): {
        tr("Follower"): _define_bot(bots.bid_last, tr("Bids the last G, and 0.618 times it.")),
        tr("Drifter"): _define_bot(bots.bid_near_last, tr("Bids somewhere near the last G.")),
        tr("Echo"): _define_bot(bots.bid_lagged, tr("Bids the G of two and of three rounds ago.")),
        tr("Averager"): _define_bot(
            bots.bid_averages, tr("Bids the mean and the middle of the last ten values of G.")
        ),
        tr("Hedger"): _define_bot(
            bots.bid_quartiles, tr("Bids near a low and a high one of the last ten values of G.")
        ),
    },
    tr("Thinking ahead"): {
        tr("Stepper"): _define_bot(
            bots.bid_level_1, tr("Level 1: thinks one step ahead of a follower, and half a step.")
        ),
        tr("Thinker"): _define_bot(
            bots.bid_level_2, tr("Level 2: thinks two and three steps ahead of a follower.")
        ),
        tr("Ponderer"): _define_bot(
            bots.bid_level_k, tr("Level k: thinks from zero to four steps ahead, at random.")
        ),
        tr("Trend"): _define_bot(
            bots.bid_trend, tr("Expects G’s last move to go on, or to come half way back.")
        ),
    },
    tr("Spoilers"): {
        tr("Spoiler"): _define_bot(
            bots.bid_occasional_push,
            tr("Sometimes bids 99 to push G up, with a second bid waiting there."),
        ),
        tr("Jammer"): _define_bot(
            bots.bid_random_push,
            tr("Pushes G by a random amount every round, and bids where that should move it."),
        ),
    },
    tr("Learners"): {
        Q_LEARNING: Kind(QPlayer, tr("Keeps a table of what each of eight actions pays.")),
        DQN: Kind(DQNPlayer, tr("Has a network estimate what each action pays.")),
        tr("Q-spoiler"): Kind(
            partial(QPlayer, actions=SPOILER_ACTIONS),
            tr("Q-learning with two more actions: bid 99 once, or twice."),
        ),
        tr("DQN-spoiler"): Kind(
            partial(DQNPlayer, actions=SPOILER_ACTIONS),
            tr("DQN with the same two spoiler actions."),
        ),
        CHAMPION: Kind(Champion, tr("Predicts every rival’s bids, then makes the best reply.")),
    },
    tr("Your own"): {
        YOURS: _define_bot(
            my_bids, tr("Bids near the last G, until you teach it better in the last exercise.")
        )
    },
}
ROSTER = {name: kind for family in FAMILIES.values() for name, kind in family.items()}
CLASSIC_BOTS = (
    *("Constant", "Dice", "Follower", "Drifter"),
    *("Averager", "Thinker", "Trend", "Spoiler"),
)
CLASSIC_FIELD = (Q_LEARNING, DQN, *CLASSIC_BOTS)


def parse_kind(text: str) -> str:
    """The name in ROSTER that equals `text`, in any case."""
    for kind in ROSTER:
        if kind.casefold() == text.strip().casefold():
            return kind
    raise InputError(
        tr(
            "There is no player {name!r}. Choose from {kinds}.",
            name=text[:30],
            kinds=join_phrases(ROSTER),
        )
    )


def sample_field(rng: np.random.Generator, size: int = 10) -> list[str]:
    """Sample from every kind but Yours, with replacement."""
    kinds = [kind for kind in ROSTER if kind != YOURS]
    return [kinds[index] for index in sorted(rng.integers(len(kinds), size=size))]


def create_players(
    field: Sequence[str], rng: np.random.Generator, weights: Mapping[str, Array] | None = None
) -> dict[str, Player]:
    """Players by name: Dice, Dice 2, ... A learner that `weights` do not fit is untrained."""
    players, counts = {}, Counter[str]()
    for kind in field:
        player = ROSTER[kind].create_player(int(rng.integers(2**31)))
        if weights and isinstance(player, Learner) and player.can_use_weights(weights):
            player.set_weights(weights)
        counts[kind] += 1
        players[format_player_name(kind, counts[kind])] = player
    return players


def format_player_name(kind: str, ordinal: int) -> str:
    return tr(kind) if ordinal == 1 else tr("{kind} {n}", kind=tr(kind), n=ordinal)
