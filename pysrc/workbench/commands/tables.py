"""playgrad fit, playgrad predict, playgrad script"""

import argparse
import json
import re
import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ...core.steps import map_steps, run_steps
from ...files.atomic import write_atomically
from ...files.loading import load
from ...files.tables.column import NUMBER
from ...files.tables.options import READ_CHOICES, READ_OPTION_NAMES, create_read_options
from ...files.tables.reader import read_bytes, read_table
from ...files.tables.table import SchemaHints, Table
from ...files.tables.writer import write_csv, write_workbook
from ...ui.commands import (
    Subparsers,
    add_command,
    add_encoding_option,
    check_output_path,
    open_input,
    print_lines,
    print_notes,
)
from ..choices import SPLITS, TASKS, Choices, ColumnReference
from ..columns import profile_table
from ..fit import Fit
from ..predict import convert_to_table_model, predict_table, read_new_rows
from ..problem import Problem
from ..search import Search
from ..settings import MODEL_SETTINGS, FitSettings, create_settings

KIND_FLAGS = {
    "numbers": "number",
    "categories": "category",
    "dates": "date",
    "durations": "duration",
    "lists": "list",
}
UNWRITABLE_SUFFIXES = ".xls", ".xlsb", ".xlsm", ".ods"


def register_commands(commands: Subparsers) -> None:
    parser = add_command(commands, "fit", run_fit)
    parser.add_argument("file", metavar="FILE", help="a table, or - for standard input")
    add_read_options(parser)
    add_option = parser.add_argument
    add_option("--target", metavar="COLUMN", help="a name, or a number from 1 (default: the last)")
    add_option("--model", type=str.lower, choices=MODEL_SETTINGS, help="default: linear")
    add_option("--out", type=Path, metavar="MODEL", help="where to save the model")
    add_option("--task", type=str.lower, choices=TASKS, help="default: inferred")
    descriptions = {"inputs": "learn from these columns alone", "ignore": "leave these columns out"}
    descriptions |= {flag: f"read these columns as {flag}" for flag in KIND_FLAGS}
    for flag, description in descriptions.items():
        add_option(f"--{flag}", metavar="A,B", action="append", default=[], help=description)
    add_option(
        "--missing", metavar="A,B", help="the cells that are missing values, as in --missing=-99"
    )
    add_option(
        "--match-case",
        action=argparse.BooleanOptionalAction,
        help="whether Aa and AA, or 07 and 7, are different categories (default: inferred)",
    )
    add_option(
        "--split", type=str.lower, choices=SPLITS, help="of held-out rows (default: inferred)"
    )
    add_option(
        "--group", metavar="COLUMN", help="keep rows with one value on one side of the split"
    )
    add_option("--search", action="store_true", help="choose settings by cross-validation")
    for name, spec in FitSettings.get_specs().items():
        if name != "model":
            default = spec.default if spec.default or name == "seed" else "automatic"
            add_option(f"--{name}", metavar="X", help=f"{spec.label} (default: {default})")

    parser = add_command(commands, "predict", run_predict)
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("file", metavar="FILE", help="a table, or - for standard input")
    add_read_options(parser)
    parser.add_argument(
        "--out", type=Path, help="write the table with its predictions: CSV, or .xlsx"
    )

    parser = add_command(commands, "script", run_script, has_json_flag=False)
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("--out", type=Path, help="default: standard output")


def add_read_options(parser: argparse.ArgumentParser) -> None:
    add_encoding_option(parser)
    parser.add_argument("--sheet", help="of a workbook: a name, or a number from 1")
    parser.add_argument("--header", action=argparse.BooleanOptionalAction, help="default: inferred")
    for name, (_, choices) in READ_CHOICES.items():
        parser.add_argument(
            f"--{name.replace('_', '-')}", metavar="|".join(choices), help="default: inferred"
        )


def get_read_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in READ_OPTION_NAMES}


def read_input_bytes(name: str) -> bytes:
    with open_input(name) as file:
        return read_bytes(file)


def run_fit(args: argparse.Namespace) -> None:
    """Train a model on a table, and score it on rows that it has not seen."""
    given = {name: text for name in FitSettings.get_specs() if (text := getattr(args, name))}
    settings = create_settings(given)
    check_output_path(args.out, args.file)
    options = create_read_options(get_read_options(args), SchemaHints(Choices(args.target).names))
    table = run_steps(read_table(read_input_bytes(args.file), options))
    problem = Problem(table, run_steps(profile_table(table)), _create_choices(args, table))
    if args.search:
        settings = _run_with_progress("Searching", Search(problem, settings, fixed=given).steps())
    run = Fit(problem, settings)
    model = _run_with_progress("Training", run.steps())
    if args.out:
        model.save(args.out)
    report = _create_report(run)
    if args.json:
        print(json.dumps(report))
        return
    print_notes(note for note in model.notes if note != run.verdict)
    _print_report(report, run.verdict)
    if args.search:
        print("settings:", *(f"--{name} {value}" for name, value in report["settings"].items()))
    print(f"The model is in {args.out}" if args.out else "Add --out MODEL to keep the model.")


def run_predict(args: argparse.Namespace) -> None:
    """Print a prediction for each row of a table, one per line."""
    check_output_path(args.out, args.model, args.file)
    if (suffix := args.out.suffix.lower() if args.out else "") in UNWRITABLE_SUFFIXES:
        raise InputError(f"--out cannot write {suffix} files. Name an .xlsx or a .csv file.")
    model = load(args.model)
    target = convert_to_table_model(model).schema.target
    table = run_steps(read_new_rows(model, read_input_bytes(args.file), get_read_options(args)))
    answers = run_steps(predict_table(model, table, table.notes))
    texts = target.format_answers(answers)
    if args.out:
        write = write_workbook if suffix == ".xlsx" else write_csv
        write_atomically(args.out, run_steps(write(table, f"predicted {target.name}", texts)))
    print_notes(table.notes)
    if args.json or not args.out:
        print_lines(answers.tolist() if args.json and target.kind == NUMBER else texts, args.json)


def run_script(args: argparse.Namespace) -> None:
    """Write a Python script that predicts as a model does, and needs only NumPy."""
    from ...files.table_model.script import write_script

    check_output_path(args.out, args.model)
    source = write_script(convert_to_table_model(load(args.model))).encode()
    if args.out:
        write_atomically(args.out, source)
    else:
        sys.stdout.buffer.write(source)


def _create_choices(args: argparse.Namespace, table: Table) -> Choices:
    def split_names(texts: list[str]) -> list[str]:
        """Commas separate names, unless the whole text is one."""
        lists = ([text] if table.find_column(text) else re.split("[,，]", text) for text in texts)
        return [name for names in lists for name in names if name.strip()]

    kinds: dict[ColumnReference, str] = {}
    for flag, kind in KIND_FLAGS.items():
        kinds |= dict.fromkeys(split_names(getattr(args, flag)), kind)
    return Choices(
        args.target,
        split_names(args.inputs) or None,
        split_names(args.ignore),
        kinds,
        args.task,
        args.split,
        args.group,
        None if args.missing is None else args.missing.split(","),
        args.match_case,
    )


def _create_report(run: Fit) -> dict[str, Any]:
    problem, model = run.problem, run.model
    setting_names = "seed", *MODEL_SETTINGS[run.settings.model]
    return {
        "task": problem.task,
        "rows": len(problem.rows),
        "rare_class": run.rare_class,
        "recall": model.scores.get("recall"),
        "auc": model.scores.get("auc"),
        "metric": problem.metric,
        "score": model.scores[problem.metric],
        "baseline": model.scores["baseline"],
        "beats_baseline": not run.verdict,
        "model": run.settings.model,
        "target": problem.target.name,
        "inputs": model.schema.inputs,
        "kinds": problem.kinds,
        "classes": problem.classes,
        "split": problem.split.method,
        "split_column": problem.split.column.name if problem.split.column else None,
        "held_out": len(run.held_out),
        "settings": {name: model.settings[name] for name in setting_names},
        "notes": model.notes,
    }


def _print_report(report: dict[str, Any], verdict: str) -> None:
    print("{task} of {target} by the {model} model, on {rows:,} rows".format(**report))
    if report["rare_class"] is not None:
        print("recall {recall:.4f} of the rare class {rare_class}, AUC {auc:.4f}".format(**report))
    summary = "{metric} {score:.4f} on {held_out:,} held-out rows (baseline {baseline:.4f})"
    print(summary.format(**report))
    if verdict:
        print(verdict)
    for flag, kind in KIND_FLAGS.items():
        if names := [name for name, own_kind in report["kinds"].items() if own_kind == kind]:
            suffix = f" and {len(names) - 12:,} more" if len(names) > 12 else ""
            print(f"inputs as {flag}: {', '.join(names[:12])}{suffix}")


def _run_with_progress[T](label: str, steps: Generator[float, None, T]) -> T:
    """Run `steps` and, in a terminal, show a progress bar."""
    if not sys.stderr.isatty():
        return run_steps(steps)
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task(label, total=1)
        return run_steps(
            map_steps(steps, lambda fraction: progress.update(task, completed=fraction))
        )
