"""Installs a package that only one test stage or benchmark imports, at its pinned version."""

import subprocess
import sys
import tomllib
from importlib import metadata
from itertools import chain
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def install_optional_package(name, *pip_options):
    """Returns whether the version that pyproject.toml pins for `name` is now installed."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    version = dict(pin.split("==") for pin in chain(*project["optional-dependencies"].values()))[
        name
    ]
    if any(found.version == version for found in metadata.distributions(name=name)):
        return True
    print(f"Installing {name} {version} ...", flush=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    arguments = [*pip_options, "-c", "constraints.txt", f"{name}=={version}"]
    return subprocess.call([*pip, *arguments], cwd=ROOT) == 0
