"""The workbench's commands."""

from ...ui.commands import Subparsers
from . import libsvm, tables


def register_commands(commands: Subparsers) -> None:
    tables.register_commands(commands)
    libsvm.register_commands(commands)
