"""A copy of the installed package in which labs can be added and deleted."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
EXAMPLE_LAB = ROOT / "tests/fixtures/labs/centre"


def copy_package(directory):
    """Returns the copy's path. `run_python` imports it in place of the project's."""
    package, ignore = directory / "playgrad", shutil.ignore_patterns("node_modules")
    for source, target in ("pysrc", ""), ("web", "web"), ("models", "models"):
        shutil.copytree(ROOT / source, package / target, ignore=ignore)
    return package


def run_python(package, *arguments):
    """The standard output of a Python that imports `package`, and that must succeed."""
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(package.parent), str(ROOT / "tests")]),
        "PYTHONUTF8": "1",
    }
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, cwd=package.parent, env=environment, encoding="utf-8")
