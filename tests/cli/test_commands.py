import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from command_helpers import (
    check_error,
    check_output_with_closed_pipe,
    check_redirection_error,
    check_safe_output,
    requires_posix,
    run_process,
)

import playgrad
from playgrad import load
from playgrad.learn.scaling import Scaling


def test_bad_input_names_its_cause(run):
    check_error(run, "train chess", "no lab 'chess'")
    check_error(run, "serve --port 99999", "Port 99999")


@pytest.mark.parametrize("command", ["libsvm svm.npz", "script svm.npz"])
def test_out_preserves_the_input_and_survives_ctrl_c(run, monkeypatch, command):
    X = np.arange(8.0).reshape(4, 2)
    svm = playgrad.SVC().fit(X, [0, 0, 1, 1])
    playgrad.Model("test", {}, {}, {}, Scaling.create_identity(2), svm).save("svm.npz")
    check_safe_output(run, monkeypatch, command, "svm.npz")


@pytest.mark.skipif(os.name == "nt", reason="needs links and named pipes")
def test_out_writes_through_a_link_and_into_a_pipe(run):
    Path("table.csv").write_text("x,y\n" + "".join(f"{n * n},{n / 7}\n" for n in range(20)))
    Path("private").touch(0o600)
    Path("link").symlink_to("private")
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        for out in "link", "pipe":
            assert run("fit", "table.csv", "--out", out)[0] == 0
        assert pipe.read() == Path("private").read_bytes() != b""
    assert Path("link").is_symlink()
    assert Path("private").stat().st_mode & 0o777 == 0o600


@pytest.fixture
def table_and_model(run):
    """in.csv has a gap, so fit and predict print a note to standard error."""
    Path("in.csv").write_text("x,y\n,3\n" + "".join(f"{n * n},{n / 7}\n" for n in range(40)))
    assert run("fit", "in.csv", "--out", "m.npz")[0] == 0
    Path("other.txt").write_text("old")


@pytest.mark.usefixtures("table_and_model")
@pytest.mark.parametrize(
    ("command", "name", "stream"),
    [
        ("fit - --out in.csv", "in.csv", "stdin"),
        ("predict m.npz - --out ./in.csv", "in.csv", "stdin"),
        ("predict m.npz in.csv", "in.csv", "stdout"),
        ("script m.npz", "m.npz", "stdout"),
        ("predict m.npz in.csv --json --out other.txt", "other.txt", "stdout"),
    ],
)
def test_redirection_onto_the_same_file_is_refused(command, name, stream):
    check_redirection_error(command, name, stream)


@pytest.mark.usefixtures("table_and_model")
def test_standard_input_from_another_file_is_accepted():
    Path("old.npz").write_text("old")
    with Path("in.csv").open() as file:
        assert run_process("fit - --out old.npz", stdin=file).returncode == 0
    assert load("old.npz").scores == load("m.npz").scores


@requires_posix
@pytest.mark.usefixtures("table_and_model")
@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("predict m.npz in.csv --out p.csv", "p.csv"),
        ("fit in.csv --out new.npz", "new.npz"),
    ],
)
def test_closed_pipe_does_not_stop_out_from_being_written(run, closed_pipe, command, name):
    check_output_with_closed_pipe(run, closed_pipe, command, name)


@requires_posix
@pytest.mark.usefixtures("table_and_model")
def test_closed_streams_hide_no_failure_and_change_no_output(run, closed_pipe):
    _, expected, notes = run("predict", "m.npz", "in.csv")
    assert notes
    for options in {"stderr": closed_pipe}, {"preexec_fn": lambda: os.close(2)}:
        assert run_process("fit missing.csv", **options).returncode == 2
        result = run_process("predict m.npz in.csv", **options)
        assert (result.returncode, result.stdout) == (0, expected)
    result = run_process("fit in.csv --json", stdout=closed_pipe)
    assert (result.returncode, "Traceback" in result.stderr, "pipe" in result.stderr) == (
        141,
        False,
        False,
    )
    assert run_process("fit in.csv --json", preexec_fn=lambda: os.close(1)).returncode == 2
    assert run_process("fit -", preexec_fn=lambda: os.close(0)).returncode == 2


@requires_posix
@pytest.mark.usefixtures("table_and_model")
@pytest.mark.parametrize(
    ("command", "unbuffered"),
    [
        ("predict m.npz in.csv --out p.csv", False),
        ("predict m.npz in.csv", False),
        ("script m.npz", True),
    ],
)
def test_full_disk_is_a_failure(command, unbuffered):
    import resource

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    Path("p.csv").write_text("old")
    with Path("stdout.txt").open("wb") as file:
        result = run_process(command, unbuffered, stdout=file, preexec_fn=limit_file_size)
    assert (result.returncode, "File too large" in result.stderr) == (2, True)
    assert (Path("p.csv").read_text(), list(Path().glob("*.part"))) == ("old", [])


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_ctrl_c_while_numpy_loads_shows_no_traceback():
    code = """
import runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt(event, details):
    if event == "import" and details[0] == "numpy":
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(interrupt)
runpy.run_module("playgrad", run_name="__main__")
"""
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True)
    assert (ended.returncode, ended.stderr) == (-signal.SIGINT, b"")


def test_every_public_name_can_be_imported():
    for name in playgrad.__all__:
        assert getattr(playgrad, name).__name__ == name
        assert name in dir(playgrad)
