"""playgrad endgame"""

import argparse

from ...ui.commands import Subparsers, add_command, add_group, print_lines
from .endings import ENDINGS


def register_commands(commands: Subparsers) -> None:
    parser = add_command(add_group(commands, "endgame", "List positions."), "table", print_table)
    parser.add_argument("ending", choices=ENDINGS, type=str.lower)


def print_table(args: argparse.Namespace) -> None:
    """Every position with Black to move, and its outcome."""
    print_lines(ENDINGS[args.ending].iter_rows(), args.json)
