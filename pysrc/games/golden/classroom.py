"""A golden point game for a class. Only the bids are stored, and all results derive from them."""

import csv
import io
import math
import re
from collections.abc import Generator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ...core.errors import InputError, check_limit
from ...core.i18n import tr
from ...learn.arrays import Array
from ...train.run import create_rng
from .formats.history import MAX_PLAYERS
from .formats.submissions import Selections, read_submissions
from .players.roster import ROSTER, create_players, format_player_name
from .recipe import GoldenSettings
from .replay import observe_past_round
from .rules import ABSENT, Round, compute_ranks, get_valid_bids, score_round

MAX_ROUNDS = 100
MAX_NAME_LENGTH = 60
BOT_SUFFIX = " (bot)"
# Phones and laptops type different apostrophes, hyphens and dots for the same name.
PUNCTUATION = str.maketrans("’‘ʼ`‐–—•・", "''''---··", " ")

BidsByName = dict[str, list[float]]


@dataclass(frozen=True)
class ClassGame:
    """Its fields are those of the stored JSON. Its lists are never changed in place."""

    seed: int = 0
    bids: int = 2  # the most that each player may make
    bots: list[str] = field(default_factory=list)
    rounds: list[BidsByName] = field(default_factory=list)

    @cached_property
    def names(self) -> list[str]:
        """All players, in the order in which they joined."""
        return list(dict.fromkeys(name for bids in self.rounds for name in bids))

    @cached_property
    def outcomes(self) -> list[Round]:
        """Each has a position for each of `names`."""
        padded = ([[*bids.get(name, ()), *ABSENT] for name in self.names] for bids in self.rounds)
        return [score_round([(own[0], own[1]) for own in row]) for row in padded]

    @cached_property
    def totals(self) -> list[dict[str, int]]:
        """After each round, the points of those who have joined by then."""
        history: list[dict[str, int]] = [{}]
        for bids, outcome in zip(self.rounds, self.outcomes, strict=True):
            scores = zip(history[-1] | bids, outcome.scores, strict=False)
            history.append({name: history[-1].get(name, 0) + score for name, score in scores})
        return history[1:]

    def validate_fields(self) -> None:
        """Raises ValueError, or TypeError, unless this game could have been played."""
        GoldenSettings(seed=self.seed, bids=self.bids)
        entries = [entry for bids in self.rounds for entry in bids.items()]
        if not all(name and all(map(math.isfinite, bids)) for name, bids in entries):
            raise ValueError("a round has an empty name, or a bid that is not finite")
        if unknown := set(self.bots) - ROSTER.keys():
            raise ValueError(f"unknown bots: {unknown}")

    def parse_bids(
        self, text: str, max_bids: int, selections: Selections | None = None
    ) -> BidsByName:
        """The people in `text`, with or without bids. Known names match in any case."""
        known_names = set(self.names)
        spellings = {_normalize_name(name): name for name in self.names}
        people: BidsByName = {}
        line_numbers: dict[str, int] = {}
        for line_number, name, bids in read_submissions(text, max_bids, selections):
            if name not in known_names:
                name = spellings.setdefault(_normalize_name(name), name)
            if bids:
                message = tr("Line {n}: the name has {count} characters, and the limit is {limit}.")
                check_limit(len(name), MAX_NAME_LENGTH, message, n=line_number)
            if name.casefold().endswith(BOT_SUFFIX):
                message = tr("Line {n}: only the bots’ names may end in (bot).", n=line_number)
                raise InputError(message)
            if people.get(name) and bids:
                raise InputError(
                    tr(
                        "{name} is on lines {first} and {second}. Delete one, or tell them apart, "
                        "as in “{name} 2: 12.5”.",
                        name=name,
                        first=line_numbers[name],
                        second=line_number,
                    )
                )
            if not people.get(name):
                people[name] = [min(max(bid, -1e9), 1e9) for bid in bids]  # JSON has no infinity
                line_numbers[name] = line_number
        bot_names = {name for name in known_names if name.endswith(BOT_SUFFIX)}
        count = len({*select_bidders(people), *known_names} - bot_names)
        message = tr("The game would have {count:,} players, and the limit is {limit}.")
        check_limit(count + max(len(self.bots), len(bot_names)), MAX_PLAYERS, message)
        return people

    def compute_bot_bids(self, weights: Mapping[str, Array]) -> Generator[float, None, BidsByName]:
        """The bots' next bids, from past rounds only. Yields the fraction that is done."""
        bots = create_players(
            self.bots, create_rng(self.seed, f"class {len(self.rounds)}"), weights
        )
        bids: BidsByName = {}
        for kind in list(bots):
            bot = bots.pop(kind)  # release each in turn: a champion needs much memory
            name, bot.max_bids = kind + BOT_SUFFIX, self.bids
            position = self.names.index(name) if name in self.names else None
            for index, outcome in enumerate(self.outcomes):
                observe_past_round(bot, outcome, position)
                yield (len(bids) + index / len(self.rounds)) / len(self.bots)
            bids[name] = get_valid_bids(bot.bid())
        return bids

    def get_people(self, index: int) -> BidsByName:
        """The bids of the round `index`, without the bots'."""
        bids = self.rounds[index]
        return {name: own for name, own in bids.items() if not name.endswith(BOT_SUFFIX)}

    def replace_people(self, index: int, people: BidsByName) -> list[BidsByName]:
        """A copy of `rounds`, with `people` in the round `index`. The bots' bids stay."""
        bots = {name: own for name, own in self.rounds[index].items() if name.endswith(BOT_SUFFIX)}
        return [*self.rounds[:index], select_bidders(people) | bots, *self.rounds[index + 1 :]]

    def write_csv(self) -> bytes:
        """A table with a row for each player in each round."""
        writer = csv.writer(text := io.StringIO())
        writer.writerow(["round", "G", "name", "bid 1", "bid 2", "score", "total", "rank"])
        for number, (outcome, totals) in enumerate(zip(self.outcomes, self.totals, strict=True), 1):
            ranks = compute_ranks(totals)
            for name, pair, score in zip(totals, outcome.bids, outcome.scores, strict=False):
                golden, *bids = ("" if math.isnan(n) else n for n in (outcome.golden, *pair))
                # A spreadsheet would evaluate a name that starts like a formula.
                escaped = f"'{name}" if name[0] in "=+-@" else name
                writer.writerow([number, golden, escaped, *bids, score, totals[name], ranks[name]])
        return text.getvalue().encode("utf-8-sig")


def select_bidders(people: BidsByName) -> BidsByName:
    return {name: bids for name, bids in people.items() if bids}


def format_name(name: str) -> str:
    """A bot's name becomes a translatable phrase. A person's is unchanged."""
    if match := re.fullmatch(r"(\S+)(?: (\d+))?" + re.escape(BOT_SUFFIX), name):
        return tr("{name} (bot)", name=format_player_name(match[1], int(match[2] or 1)))
    return name


def _normalize_name(name: str) -> str:
    return "".join(filter(str.isprintable, name.casefold().translate(PUNCTUATION)))
