import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from playgrad.ui.course import live

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


def skip_unless_required(reason):
    """Skip the test, or fail it if PLAYGRAD_REQUIRE_DATA is set, as it is in CI."""
    (pytest.fail if os.environ.get("PLAYGRAD_REQUIRE_DATA") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    """Other people's data, which may not be copied into the project."""
    if not SHARED.is_dir():
        skip_unless_required("the outside data is not in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def libsvm_tools():
    """The paths of LIBSVM's own programs, as the attributes `scale`, `train` and `predict`."""
    paths = {name: shutil.which(f"svm-{name}") for name in ("scale", "train", "predict")}
    if missing := [f"svm-{name}" for name, path in paths.items() if not path]:
        skip_unless_required(f"{', '.join(missing)} not on PATH (Debian: libsvm-tools)")
    return SimpleNamespace(**paths)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs `playgrad` in a temporary directory. Returns the status, output and error text."""
    from playgrad.cli import main  # not part of the package in Pyodide

    monkeypatch.chdir(tmp_path)

    def run_command(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run_command


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.fixture(autouse=True)
def original_code():
    """No test inherits another's edits, or the recursion limit that they set in Pyodide."""
    recursion_limit = sys.getrecursionlimit()
    yield
    live.apply_edits([])
    sys.setrecursionlimit(recursion_limit)
