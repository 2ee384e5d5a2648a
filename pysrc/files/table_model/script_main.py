"""The command line of an exported script."""

import argparse
import codecs
import sys
from collections.abc import Callable
from pathlib import Path

from ...core.errors import InputError
from ...core.steps import run_steps
from ...learn.arrays import Array, iter_slices
from ..tables.options import READ_CHOICES, create_read_options
from ..tables.text_table import read_lines, split_lines
from .schema import Schema


def run_script(schema: Schema, predict: Callable[[Array], Array]) -> None:
    """Print an answer for each row of the file that the command line names."""
    parser = argparse.ArgumentParser(description="Print a prediction for each row of a text table.")
    parser.add_argument("file", nargs="?", default="-", help="default: standard input")
    parser.add_argument("file_encoding", nargs="?", metavar="encoding", help="as --encoding")
    parser.add_argument("--encoding", help="such as gbk or cp1252 (default: UTF-8)")
    parser.add_argument("--header", action=argparse.BooleanOptionalAction)
    for name, (_, choices) in READ_CHOICES.items():
        parser.add_argument(f"--{name.replace('_', '-')}", help=", ".join(choices))
    given = vars(parser.parse_args())
    path, encoding = given.pop("file"), given.pop("file_encoding") or given["encoding"] or "utf-8"
    try:
        data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
        lines = split_lines(_decode_table(data, encoding))
        table = run_steps(read_lines(lines, create_read_options(given, schema.hints)))
        values = run_steps(schema.read_columns(table, table.notes))
    except (InputError, OSError, UnicodeError) as error:
        parser.exit(2, f"{error}\n")
    for note in table.notes:
        print(note, file=sys.stderr)
    for rows in iter_slices(len(table), 1000):
        answers = schema.target.decode_outputs(predict(schema.encode_rows(values, rows)))
        print("\n".join(schema.target.format_answers(answers)))


def _decode_table(data: bytes, encoding: str) -> str:
    """Like `decode_text`, whose library a script cannot depend on."""
    if data.startswith((b"PK\x03", b"\x1f\x8b", b"\xd0\xcf\x11")):
        raise UnicodeError(
            "This script reads text, not workbooks or archives. Save the table as CSV."
        )
    boms = {
        codecs.BOM_UTF8[:2]: "utf-8",
        codecs.BOM_UTF16_LE: "utf-16",
        codecs.BOM_UTF16_BE: "utf-16",
    }
    try:
        return data.decode(boms.get(data[:2], encoding))
    except (UnicodeError, LookupError) as error:
        message = f"The file cannot be read as {encoding} ({error}). Name its encoding, such as "
        raise UnicodeError(message + "--encoding gbk or --encoding cp1252.") from None
