"""Options, input and output that all commands share."""

import argparse
import json
import os
import stat
import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO, TextIO

from ..core.errors import InputError
from ..files.text import lookup_encoding, read_text

type Subparsers = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_command(
    commands: Subparsers,
    name: str,
    handler: Callable[[argparse.Namespace], None],
    has_json_flag: bool = True,
) -> argparse.ArgumentParser:
    """`handler`'s docstring is the command's help."""
    parser = commands.add_parser(name, help=handler.__doc__, description=handler.__doc__)
    parser.set_defaults(command=handler)
    if has_json_flag:
        parser.add_argument("--json", action="store_true", help="print the result as JSON")
    return parser


def add_group(commands: Subparsers, name: str, help_text: str) -> Subparsers:
    return commands.add_parser(name, help=help_text).add_subparsers(
        required=True, metavar="COMMAND"
    )


def add_encoding_option(parser: argparse.ArgumentParser) -> None:
    """Add --encoding. `args.encoding` is None or a name that `decode_text` accepts."""

    def validate_encoding(name: str) -> str:
        try:
            lookup_encoding(name)
        except InputError as error:
            raise argparse.ArgumentTypeError(str(error)) from None
        return name

    parser.add_argument(
        "--encoding",
        type=validate_encoding,
        metavar="NAME",
        help="the input's encoding, such as gbk or cp1252 (default: UTF-8; a BOM overrides it)",
    )


def read_input(name: str, encoding: str | None = None) -> str:
    """The text of a file, or of standard input for -."""
    with open_input(name) as file:
        return read_text(file, encoding)


def open_input(name: str) -> AbstractContextManager[BinaryIO]:
    check_output_path(None, name)
    if name != "-":
        return Path(name).open("rb")
    if sys.stdin is None:
        raise InputError("Standard input is closed. Name a file instead of -.")
    return nullcontext(sys.stdin.buffer)


def check_output_path(out: Path | None, *sources: str | Path) -> None:
    """Before the work, refuse an output that cannot be written or that is one of `sources`.

    Standard output is checked even if `out` is None. The source "-" is standard input.
    """
    for source in sources:
        file, name = (sys.stdin, "standard input") if source == "-" else (Path(source), source)
        if _is_same_file(file, out):
            raise InputError(f"--out would overwrite the input, {name}. Give another name.")
        if _is_same_file(file, sys.stdout):
            raise InputError(
                f"Standard output is redirected to the input, {name}. Redirect it to another file. "
                "With >, the shell has already emptied this one."
            )
    if not out:
        return
    if _is_same_file(out, sys.stdout) and not out.is_symlink():  # /dev/stdout is a link
        raise InputError(f"--out and standard output are both {out}. Give another name.")
    if out.exists() and not os.access(out, os.W_OK):
        raise InputError(f"{out} is read-only. Give another name.")
    if out.is_dir() or not (out.exists() or os.access(out.parent, os.W_OK)):
        raise InputError(f"{out} cannot be written. Name a file in a directory that exists.")


def _is_same_file(first: Path | TextIO | None, second: Path | TextIO | None) -> bool:
    """Whether both are one regular file. A terminal or a pipe can be both input and output."""
    if first is None or second is None:
        return False
    try:
        first_status, second_status = (
            os.stat(file if isinstance(file, Path) else file.fileno())  # noqa: PTH116
            for file in (first, second)
        )
    except AttributeError, OSError:  # a missing file, or a stream without a descriptor
        return False
    return stat.S_ISREG(first_status.st_mode) and os.path.samestat(first_status, second_status)


def print_notes(notes: Iterable[str]) -> None:
    """Print each note to standard error. `cli` guards that stream, so a closed pipe is harmless."""
    for note in notes:
        print(f"playgrad: {note}", file=sys.stderr)


def print_lines(items: Iterable[object], as_json: bool) -> None:
    print(json.dumps(list(items)) if as_json else "\n".join(map(str, items)))
