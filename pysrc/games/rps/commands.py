"""playgrad rps"""

import argparse
import json
from itertools import combinations, islice

from ...core.errors import InputError
from ...ui.commands import (
    Subparsers,
    add_command,
    add_encoding_option,
    add_group,
    print_notes,
    read_input,
)
from .habits import MatchStatistics
from .match import BOTS, LEAGUE, compute_standings, play_match, play_rounds
from .notation import parse_throws
from .players import Classic
from .recipe import RpsSettings
from .rules import NAMES, Player
from .scripts import SCRIPTS, ReplayPlayer, ScriptPlayer

HABIT_KEYS = "name", "times", "out_of", "by_chance", "luck"  # in JSON


def register_commands(commands: Subparsers) -> None:
    group = add_group(commands, "rps", "Play rock-paper-scissors.")
    play, league = add_command(group, "play", run_match), add_command(group, "league", run_league)
    source = play.add_mutually_exclusive_group(required=True)
    source.add_argument("file", nargs="?", metavar="FILE", help="throws; - for standard input")
    scripts = "; ".join(SCRIPTS)
    source.add_argument("--script", choices=SCRIPTS, type=str.lower, metavar="NAME", help=scripts)
    play.add_argument("--column", default="", help="the heading of the throws, in a table")
    play.add_argument("--bot", choices=BOTS, type=str.lower, default="champion")
    play.add_argument("--rate", help="the classic bot's learning rate (default: 0.01)")
    add_encoding_option(play)
    for parser in play, league:
        parser.add_argument("--throws", help="in a match (default: the file once, or 1000)")
        parser.add_argument("--seed")


def parse_settings(args: argparse.Namespace, default_throw_count: int = 1000) -> RpsSettings:
    settings = RpsSettings(throws=default_throw_count)
    for name in "rate", "throws", "seed":
        if (text := getattr(args, name, None)) is not None:
            settings = settings.replace_from_text(name, text)
    return settings


def run_match(args: argparse.Namespace) -> None:
    """Play your throws, or a script's, against a bot. Test the score and habits against luck."""
    if args.rate is not None and args.bot != "classic":
        raise InputError("--rate is for --bot classic.")
    user: Player
    if args.script:
        settings = parse_settings(args)
        user = ScriptPlayer(args.script, settings.seed)
    else:
        throws, heading_lines = parse_throws(read_input(args.file, args.encoding), args.column)
        print_notes(f"line {number} is taken for a heading." for number in heading_lines)
        settings, user = parse_settings(args, len(throws)), ReplayPlayer(throws)
    bot, statistics = BOTS[args.bot](settings.seed), MatchStatistics()
    if isinstance(bot, Classic):
        bot.learner.learning_rate = settings.rate
    for pair in islice(play_rounds(user, bot), settings.throws):
        statistics.add_round(*pair)

    won, tied, lost = (statistics.gains[gain] for gain in (1, 0, -1))
    lead, habits, rates = statistics.test_lead(), statistics.test_habits(), {}
    if isinstance(bot, Classic):
        rates = dict(zip(NAMES.values(), bot.learner.rates.tolist(), strict=True))
    if args.json:
        rows = [dict(zip(HABIT_KEYS, (*test[:4], test.p_value), strict=True)) for test in habits]
        report = {"won": won, "tied": tied, "lost": lost, "luck": lead.p_value, "habits": rows}
        print(json.dumps(report | {"rates": rates, "transitions": statistics.transitions.tolist()}))
        return
    verdict = "more than luck" if lead.is_significant else "could be luck"
    print(f"You won {won}, tied {tied} and lost {lost}: {verdict} (p = {lead.p_value:.2g}).")
    for test in habits:
        print(f"{test.name}: {test.success_count} of {test.trial_count} (p = {test.p_value:.2g})")
    for name, rate in rates.items():
        print(f"the bot's rate for {name}: {rate:.4g}")


def run_league(args: argparse.Namespace) -> None:
    """A round robin of the bots and scripts: each row's gain per 100 throws against each column."""
    settings, pairs = parse_settings(args), combinations(LEAGUE, 2)
    results = {pair: play_match(*pair, settings.throws, settings.seed) for pair in pairs}
    table = compute_standings(results)
    if args.json:
        print(json.dumps(table))
        return
    print(" " * 24 + "".join(f"{rank:5}" for rank in range(1, len(table) + 1)) + " mean")
    for rank, (name, row) in enumerate(table.items(), 1):
        cells = (round(100 * row[other]) if other in row else "" for other in table)
        mean = round(100 * sum(row.values()) / len(row))
        print(f"{rank:2} {name:21}" + "".join(f"{cell:>5}" for cell in [*cells, mean]))
