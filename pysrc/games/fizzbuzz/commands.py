"""playgrad fizzbuzz"""

import argparse
from pathlib import Path

import numpy as np

from ...core.errors import InputError
from ...files.loading import load, shipped
from ...ui.commands import Subparsers, add_command, check_output_path, print_lines
from .recipe import predict_labels
from .rules import create_range, format_answer


def register_commands(commands: Subparsers) -> None:
    parser = add_command(commands, "fizzbuzz", print_answers)
    parser.add_argument("first", type=int, metavar="FIRST")
    parser.add_argument("last", type=int, metavar="LAST")
    parser.add_argument("--model", type=Path, help="a file from `playgrad train fizzbuzz`")


def print_answers(args: argparse.Namespace) -> None:
    """The network's answers, a line each."""
    numbers = create_range(args.first, args.last)
    if args.model:
        check_output_path(None, args.model)
    model = load(args.model) if args.model else shipped("fizzbuzz-champion")
    if model.recipe != "fizzbuzz":
        raise InputError(f"{args.model} is a {model.recipe} model, not a fizzbuzz one.")
    labels = predict_labels(model, np.array(numbers))
    print_lines(map(format_answer, numbers, labels.tolist(), strict=True), args.json)
