"""Sets up Playgrad's tools in .venv, then builds, serves, tests or benchmarks it.

python build.py                    build the site into dist/
python build.py serve [--port N]   build it and serve it on localhost
python build.py test               lint, types, unit, Pyodide and browser tests
python build.py bench [NAME]       side-by-side benchmarks; --smoke only checks that they run
"""

# This file uses only syntax that older Pythons can parse, so that it can tell them to upgrade.

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))

MIN_PYTHON_VERSION = (3, 14)
MIN_NODE_VERSION = 26

# Each command's extra dependencies, and the Python arguments that run it.
COMMANDS = {
    "build": ("", ["-m", "playgrad", "build", str(ROOT / "dist")]),
    "serve": ("", ["-m", "playgrad", "serve", "--dir", str(ROOT / "dist")]),
    "test": ("[test]", [str(ROOT / "tests" / "run.py")]),
    "bench": ("[test]", [str(ROOT / "tests" / "bench" / "run.py")]),
}


def exit_with_error(message: str) -> None:
    print(message, file=sys.stderr)
    sys.exit(2)


def check_requirements() -> None:
    if sys.version_info < MIN_PYTHON_VERSION:
        required = ".".join(map(str, MIN_PYTHON_VERSION))
        exit_with_error(
            f"Playgrad needs Python {required} or newer, and this is {sys.version.split()[0]}."
        )
    requirement = f"Playgrad needs Node {MIN_NODE_VERSION} or newer"
    if not (shutil.which("node") and shutil.which("npm")):
        exit_with_error(f"{requirement}, with npm. Install it from https://nodejs.org.")
    version = subprocess.check_output([str(shutil.which("node")), "--version"], text=True).strip()
    if int(version.lstrip("v").split(".")[0]) < MIN_NODE_VERSION:
        exit_with_error(f"{requirement}, and this is {version}.")


def is_venv_usable() -> bool:
    """Whether .venv has pip, and runs the same major.minor version as this interpreter."""
    if not (Path(PYTHON).exists() and any(VENV.glob("[Ll]ib/**/site-packages/pip"))):
        return False
    command = [PYTHON, "-Sc", "import sys; print(sys.version_info[:2])"]
    output = subprocess.run(command, capture_output=True, text=True).stdout
    return output.strip() == str(sys.version_info[:2])


def install_packages(extras: str) -> None:
    """Install the project with `extras` into .venv, unless the same was installed there before."""
    if not is_venv_usable():
        print(f"Making a Python {sys.version.split()[0]} environment in .venv ...", flush=True)
        if subprocess.call([sys.executable, "-m", "venv", "--clear", str(VENV)]):
            exit_with_error(
                "Python could not make an environment. On Debian, install python3-venv."
            )
    constraints = ROOT / "constraints.txt"
    inputs = (ROOT / "pyproject.toml").read_bytes() + constraints.read_bytes() + os.fsencode(ROOT)
    stamp, key = VENV / f"installed{extras}", hashlib.sha256(inputs).hexdigest()
    if stamp.exists() and stamp.read_text() == key:
        return
    print("Installing Python packages ...", flush=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "-c", constraints.name, "-e", "." + extras], cwd=ROOT):
        exit_with_error("The packages could not be installed. The first run needs a network.")
    for installed_extras in "", extras:
        (VENV / f"installed{installed_extras}").write_text(key)


def main(arguments: "list[str]") -> int:  # noqa: UP037
    name, *rest = arguments or ["build"]
    if name not in COMMANDS:
        print(__doc__)
        return 0 if name in ("-h", "--help") else 2
    check_requirements()
    extras, command = COMMANDS[name]
    install_packages(extras)
    if os.name != "nt":  # become the command, so that stopping this process stops the server
        os.execv(PYTHON, [PYTHON, *command, *rest])
    return subprocess.call([PYTHON, *command, *rest])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
