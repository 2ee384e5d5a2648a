"""Shortcuts to the table reader and the workbench."""

import contextlib
import io
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np

import playgrad
from playgrad.core.steps import run_steps
from playgrad.files.table_model.script import write_script
from playgrad.files.tables.objects import convert_to_table
from playgrad.files.tables.options import create_read_options
from playgrad.files.tables.reader import read_table
from playgrad.files.tables.table import SchemaHints
from playgrad.learn.scaling import Scaling
from playgrad.workbench.choices import Choices
from playgrad.workbench.columns import profile_table
from playgrad.workbench.predict import convert_to_table_model, predict_table, read_new_rows
from playgrad.workbench.problem import Problem


def read(data, **options):
    return run_steps(read_table(data, create_read_options(options, SchemaHints())))


def create_problem(data, **choices):
    table = read(data) if isinstance(data, str | bytes) else convert_to_table(data)
    return Problem(table, run_steps(profile_table(table)), Choices(**choices))


def format_csv(**columns):
    """The text of a CSV file. Cells that contain a comma are quoted."""
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(
        ",".join(f'"{x}"' if "," in str(x) else str(x) for x in row) + "\n" for row in rows
    )


def fit_text(text, *arguments, **options):
    return playgrad.fit(io.StringIO(text), *arguments, **options)


def run_script(model, data, *arguments):
    """The lines that the model's exported script prints for a file with this content."""
    source = write_script(convert_to_table_model(model))
    with tempfile.TemporaryDirectory() as directory:
        (path := Path(directory, "rows")).write_bytes(
            data.encode() if isinstance(data, str) else data
        )
        with (
            patch.object(sys, "argv", ["predict.py", str(path), *arguments]),
            contextlib.redirect_stdout(output := io.StringIO()),
        ):
            exec(source, {"__name__": "__main__"})
    return output.getvalue().splitlines()


def predict_text(model, text, notes=None):
    """The answers of `playgrad predict`, after checking that the script gives the same."""
    table = run_steps(read_new_rows(model, text, {}))
    answers = run_steps(predict_table(model, table, [] if notes is None else notes))
    target, lines = convert_to_table_model(model).schema.target, run_script(model, text)
    if answers.dtype.kind == "f" and target.kind == "number":
        np.testing.assert_allclose(np.array(lines, float), answers, rtol=1e-4, atol=1e-6)
        return answers.tolist()
    assert lines == target.format_answers(answers)
    return lines


def create_player_model():
    """A model that has a game player's weights, and no estimator."""
    players = {"w": np.ones(3)}
    return playgrad.Model("player", {}, {}, {}, Scaling.create_identity(3), players=players)


def assert_same(answers, expected):
    if expected.dtype.kind == "f":
        np.testing.assert_allclose(np.array(answers, float), expected, rtol=1e-4)
    else:
        assert list(answers) == list(expected)


def predict_rows(model, text):
    return run_steps(predict_table(model, read(text), [])).tolist()


def check_numeric_rows(model):
    """For rows of a lab model's own inputs, `predict` and the script agree with the library."""
    rows = np.random.default_rng(0).integers(1, 3, (20, len(model.scaling.mean)))
    text, expected = "\n".join(",".join(map(str, row)) for row in rows), model.predict(rows)
    expected = expected if expected.dtype.kind == "f" else expected.astype(str)
    assert_same(predict_rows(model, text), expected)
    assert_same(run_script(model, text), expected)
