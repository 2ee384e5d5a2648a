"""playgrad libsvm"""

import argparse
import json
from pathlib import Path

from ...core.steps import run_steps
from ...files.atomic import write_atomically
from ...files.loading import load
from ...ui.commands import Subparsers, add_command, check_output_path, print_notes
from ..libsvm_export import create_export
from ..predict import read_new_rows
from .tables import add_read_options, get_read_options, read_input_bytes


def register_commands(commands: Subparsers) -> None:
    parser = add_command(commands, "libsvm", run_libsvm)
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("--out", type=Path, required=True, help="its scaling goes to OUT.range")
    parser.add_argument("--data", metavar="FILE", help="a table, whose rows go to OUT.data")
    add_read_options(parser)


def run_libsvm(args: argparse.Namespace) -> None:
    """Write a support vector machine in LIBSVM's text format."""
    paths = {"file": args.out, "range": Path(f"{args.out}.range")}
    if args.data:
        paths["data"] = Path(f"{args.out}.data")
    for path in paths.values():
        check_output_path(path, args.model, *[args.data] * bool(args.data))
    model = load(args.model)
    export = create_export(model, has_rows=bool(args.data))
    texts = {"file": export.write_model(), "range": export.write_range()}
    if args.data:
        table = run_steps(read_new_rows(model, read_input_bytes(args.data), get_read_options(args)))
        texts["data"] = export.write_rows(table, table.notes)
        print_notes(table.notes)
    for name, text in texts.items():
        write_atomically(paths[name], text.encode("ascii"))
    if args.json:
        print(json.dumps(paths | {"labels": export.labels}, default=str))
        return
    labels = ", ".join(f"{label} for {name}" for label, name in export.labels.items())
    print(f"{args.out}: labels {labels}" if labels else f"{args.out}: a regression")
    print(f"Scale its inputs first: svm-scale -r {paths['range']} {paths.get('data', 'DATA')}")
