"""The argument parser, to which each lab's `commands.py` adds its own commands."""

import argparse
from collections.abc import Iterator
from importlib import import_module
from types import ModuleType

from ..core.discovery import WORKBENCH, import_lab_module, list_games


def create_parser(command_name: str) -> argparse.ArgumentParser:
    """A parser that has the command `command_name` or, if there is no such command, all of them."""
    parser = argparse.ArgumentParser("playgrad", description="Learn machine learning by playing.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in filter(None, _import_command_modules(command_name)):
        module.register_commands(commands)
        if command_name in commands.choices:
            break
    return parser


def _import_command_modules(command_name: str) -> Iterator[ModuleType | None]:
    """Imports one at a time, likely owners first, so that a command loads no other game."""
    games = list_games()
    if command_name in games:
        games.remove(command_name)
        yield import_lab_module(command_name, "commands")
    yield import_module(".site", __package__)
    yield import_lab_module(WORKBENCH, "commands")
    yield import_module(".train", __package__)
    yield from (import_lab_module(name, "commands") for name in games)
