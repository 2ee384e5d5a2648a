"""Matches between any two players."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice

from ...core.i18n import tr
from .champion import Champion
from .custom_bot import my_bot
from .players import Classic, Markov
from .rules import Player, get_gain
from .scripts import SCRIPTS, CallbackPlayer, ScriptPlayer

BOTS: dict[str, Callable[[int], Player]] = {
    "classic": Classic,
    "markov": Markov,
    "champion": Champion,
}
# The other two "mostly" scripts are rotations of "mostly rock".
LEAGUE = (*BOTS, *(name for name in SCRIPTS if name not in ("mostly paper", "mostly scissors")))
CUSTOM_BOT = tr("Your bot")


def create_player(name: str, seed: int) -> Player:
    if name == CUSTOM_BOT:
        return CallbackPlayer(my_bot)
    return BOTS[name](seed) if name in BOTS else ScriptPlayer(name, seed)


def play_rounds(first: Player, second: Player) -> Iterator[tuple[str, str]]:
    """Yields their throws indefinitely. Both act before either observes."""
    while True:
        first_throw, second_throw = first.act(), second.act()
        first.observe(first_throw, second_throw)
        second.observe(second_throw, first_throw)
        yield first_throw, second_throw


def compute_mean_gain(first: Player, second: Player, round_count: int) -> float:
    """The first player's mean gain per round."""
    rounds = islice(play_rounds(first, second), round_count)
    return sum(get_gain(*throws) for throws in rounds) / round_count


def play_match(first: str, second: str, round_count: int, seed: int) -> float:
    """`compute_mean_gain` for two new players of these names."""
    players = create_player(first, 2 * seed), create_player(second, 2 * seed + 1)
    return compute_mean_gain(*players, round_count)


def compute_standings(results: Mapping[tuple[str, str], float]) -> dict[str, dict[str, float]]:
    """Each player's gain against each other player. The best player is first."""
    table: dict[str, dict[str, float]] = {}
    for (first, second), result in results.items():
        table.setdefault(first, {})[second] = result
        table.setdefault(second, {})[first] = 0 - result  # -result would make 0 into -0
    return dict(sorted(table.items(), key=lambda row: -sum(row[1].values())))
