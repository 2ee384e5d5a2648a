"""playgrad bowling"""

import argparse

from ...core.errors import InputError
from ...ui.commands import (
    Subparsers,
    add_command,
    add_encoding_option,
    add_group,
    print_lines,
    print_notes,
    read_input,
)
from .game_files import iter_game_lines
from .notation import parse_game


def register_commands(commands: Subparsers) -> None:
    parser = add_command(add_group(commands, "bowling", "Score games."), "score", score_games)
    parser.add_argument("file", metavar="FILE", help="- for standard input")
    add_encoding_option(parser)


def score_games(args: argparse.Namespace) -> None:
    """Read a game from each line, and print each game's score."""
    scores = []
    for number, text in iter_game_lines(read_input(args.file, args.encoding)):
        if text is None:
            print_notes([f"line {number} holds no game and is left out."])
            continue
        try:
            scores.append(parse_game(text).get_final_score())
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    if not scores:
        raise InputError(
            "The input holds no game. Write one a line, like X 7/ 9- X -8 8/ -6 X X X81."
        )
    print_lines(scores, args.json)
