"""Checks that the tests of every command share. `run` is the fixture in conftest.py."""

import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

requires_posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX pipes and limits")


def run_process(command, unbuffered=False, **options):
    """Run `command` in a subprocess. `options` go to subprocess.run."""
    arguments = [sys.executable, "-B", "-m", "playgrad", *command.split()]
    environment = os.environ | {"PYTHONUNBUFFERED": "1" if unbuffered else ""}
    defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.run(arguments, env=environment, timeout=120, **defaults | options)


def check_error(run, command, cause):
    """`command` fails, names `cause`, and writes nothing."""
    status, output, error = run(*command.split())
    assert (status, output) == (2, "")
    assert cause in error
    assert not list(Path().rglob("*.npz"))


def check_safe_output(run, monkeypatch, command, input_name):
    """--out refuses to overwrite the input, and Ctrl-C during the write keeps the old file."""

    def interrupt_write(path, *_, **__):
        path.open("w").close()
        raise KeyboardInterrupt

    assert "would overwrite" in run(*command.split(), "--out", input_name)[2]
    Path("existing").write_text("old")
    for method in "write_bytes", "write_text":
        monkeypatch.setattr(Path, method, interrupt_write)
    assert run(*command.split(), "--out", "existing")[0] == 130
    assert Path("existing").read_text() == "old"


def check_redirection_error(command, name, stream):
    """With `stream` redirected to the file `name`, `command` fails and keeps that file."""
    original = Path(name).read_bytes()
    with Path(name).open("rb" if stream == "stdin" else "ab") as file:
        result = run_process(command, **{stream: file})
    assert (result.returncode, Path(name).read_bytes()) == (2, original)
    assert "another" in result.stderr


def check_output_with_closed_pipe(run, closed_pipe, command, name):
    assert run(*command.split())[0] == 0
    expected = Path(name).read_bytes()
    Path(name).write_text("old")
    result = run_process(command, stdout=closed_pipe, stderr=closed_pipe)
    assert (result.returncode, Path(name).read_bytes()) == (0, expected)


def check_encoding_option(run, monkeypatch, command, text):
    """`command` reads `text` from standard input as GBK, but only with --encoding."""

    def run_with_input(data, *options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return run(*command.split(), *options)

    expected = run_with_input(text.encode())
    assert expected[0] == 0
    assert run_with_input(text.encode("gbk"), "--encoding", "gbk") == expected
    status, output, error = run_with_input(text.encode("gbk"))
    assert (status, output, "--encoding gbk" in error) == (2, "", True)
