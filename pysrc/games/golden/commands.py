"""playgrad golden"""

import argparse
import json
from pathlib import Path

import numpy as np

from ...core.errors import InputError
from ...core.steps import run_steps
from ...files.atomic import write_atomically
from ...ui.commands import (
    Subparsers,
    add_command,
    add_encoding_option,
    add_group,
    check_output_path,
    print_notes,
    read_input,
)
from .formats.history import decode_round, read_history, write_history
from .players.forecast import WINDOW
from .players.roster import CHAMPION, ROSTER, parse_kind
from .recipe import GoldenSettings
from .replay import Replay, create_trained_player, observe_past_round, read_recording
from .rules import compute_ranks

DEFAULT_PLAYERS = (CHAMPION, "Q-learning", "DQN", "Follower")


def register_commands(commands: Subparsers) -> None:
    group = add_group(commands, "golden", "Play the golden point game.")
    kinds = ", ".join(ROSTER)

    bot_parser = add_command(group, "bot", run_bot, has_json_flag=False)
    bot_parser.add_argument("--seat", type=int, help="which player of the history it is, from 1")
    bot_parser.add_argument("--player", default=CHAMPION, help=f"{kinds} (default: {CHAMPION})")

    replay_parser = add_command(group, "replay", run_replay)
    replay_parser.add_argument("file", metavar="FILE", help="a history, or - for standard input")
    replay_parser.add_argument(
        "--player",
        action="append",
        help=f"{kinds}; may be repeated (default: {', '.join(DEFAULT_PLAYERS)})",
    )
    replay_parser.add_argument(
        "--out", type=Path, help="write the first player's replay as a history"
    )
    for parser in bot_parser, replay_parser:
        parser.add_argument("--seed", default="0")
        add_encoding_option(parser)


def run_bot(args: argparse.Namespace) -> None:
    """Read a history on standard input, and print two bids."""
    kind, seed = parse_kind(args.player), _parse_seed(args)
    if args.seat is not None and args.seat < 1:
        raise InputError(f"--seat is {args.seat}, but it counts from 1.")
    rows = list(read_history(read_input("-", args.encoding)))
    if rows and args.seat and args.seat > (count := len(rows[0]) // 2):
        raise InputError(f"--seat is {args.seat}, but the history has {count} players.")
    player = create_trained_player(kind, seed, f"round {len(rows)}")
    for row in rows[-WINDOW:]:
        observe_past_round(player, decode_round(row), args.seat and args.seat - 1)
    print(*(np.format_float_positional(bid, trim="0") for bid in player.bid()), sep="\t")


def run_replay(args: argparse.Namespace) -> None:
    """Add each of our players in turn to a recorded tournament."""
    from rich.console import Console
    from rich.progress import track

    kinds, seed = [parse_kind(text) for text in args.player or DEFAULT_PLAYERS], _parse_seed(args)
    check_output_path(args.out, args.file)
    recording = run_steps(read_recording(read_input(args.file, args.encoding)))
    if recording.warning:
        print_notes([recording.warning])

    report: dict[str, object] = {}
    console = Console(stderr=True)
    for kind in dict.fromkeys(kinds):
        match, quiet = Replay(recording.rounds, kind, seed), not console.is_terminal
        total = len(recording.rounds)
        for _ in track(match.steps(), kind, total, console=console, transient=True, disable=quiet):
            pass
        if args.out and not report:
            write_atomically(args.out, run_steps(write_history(match.rounds)))
        rivals = [match.totals[name] for name in match.rivals]
        points, rank = match.totals[kind], compute_ranks(match.totals)[kind]
        report[kind] = {"points": points, "rank": rank, "best_rival": max(rivals), "rivals": rivals}
        if not args.json:
            ranking = f"rank {rank} of {len(match.totals)}"
            print(f"{kind}: {points} points, {ranking}; best rival {max(rivals)}", flush=True)
    if args.json:
        print(json.dumps({"rounds": len(recording.rounds), "players": report}))


def _parse_seed(args: argparse.Namespace) -> int:
    return GoldenSettings().replace_from_text("seed", args.seed).seed
