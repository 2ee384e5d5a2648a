"""`python build.py test [STAGE...]`: every check."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from browser import find_chromium
from conftest import SHARED
from optional_packages import install_optional_package

from playgrad.sitegen import bundles, site, tools
from playgrad.sitegen.templates import load_templates

ROOT = Path(__file__).resolve().parents[1]
MODULES = ROOT / "web" / "node_modules"
XDIST_OPTIONS = "--numprocesses=2", "--dist=worksteal"
PYTEST = [
    "pytest==9.2.0",
    "iniconfig==2.3.1",
    "pluggy==1.7.0",
    "packaging==26.4",
    "pygments==2.21.1",
]


def run_command(*command):
    return subprocess.call([shutil.which(command[0]), *command[1:]], cwd=ROOT) == 0


def run_module(*arguments):
    return run_command(sys.executable, "-m", *arguments)


def run_npm_tool(path, *arguments):
    stamp, lock = MODULES / "installed", (ROOT / "web" / "package-lock.json").read_bytes()
    if not (stamp.exists() and stamp.read_bytes() == lock):
        tools.run_tool(
            "npm", "ci", "--include=dev", "--ignore-scripts", "--no-audit", cwd=ROOT / "web"
        )
        stamp.write_bytes(lock)
    return run_command("node", MODULES / path, *arguments)


def run_lint():
    return all(
        [
            run_module("ruff", "check"),
            run_module("ruff", "format", "--check"),
            run_npm_tool("@biomejs/biome/bin/biome", "ci", "--error-on-warnings"),
        ]
    )


def run_types():
    return all([run_module("mypy"), run_npm_tool("typescript/bin/tsc", "--project", "web")])


def run_native():
    return run_module("pytest", "-q", *XDIST_OPTIONS, "--ignore=tests/e2e", "tests")


def run_pyodide():
    """The files that have the `pyodide` mark again, on the bytecode that the site ships."""
    paths = [
        path for path in ROOT.glob("tests/**/test_*.py") if b"mark.pyodide" in path.read_bytes()
    ]
    mounts = {"/project/tests": ROOT / "tests"} | (
        {"/shared/data": SHARED} if SHARED.exists() else {}
    )
    options = ["-q", "-ra", "--import-mode=importlib", "--capture=sys", "-Werror::RuntimeWarning"]
    options += [
        "--confcutdir=/project",
        "-opythonpath=/project/tests",
        "-pno:cacheprovider",
        "-pno:faulthandler",
        "-omarkers=pyodide",
        *(f"/project/{path.relative_to(ROOT).as_posix()}" for path in sorted(paths)),
    ]
    code = f"import sys, pytest; sys.dont_write_bytecode = True; int(pytest.main({options}))"
    with tempfile.TemporaryDirectory() as temporary_directory:
        wheels = [
            tools.download_numpy_wheel(),
            *tools.download_wheels("pytest for Pyodide", PYTEST),
        ]
        libraries = bundles.compile_dependencies()["libraries"]
        for archive in bundles.compile_playgrad(load_templates()), libraries:
            wheels.append(Path(temporary_directory, f"{len(wheels)}.zip"))
            wheels[-1].write_bytes(archive)
        return run_command(
            *bundles.create_pyodide_command(
                Path(temporary_directory, "job.json"), wheels, mounts, code
            )
        )


def run_e2e():
    os.environ["PLAYGRAD_CHROMIUM"] = find_chromium()
    with tempfile.TemporaryDirectory() as host:
        site.build_site(directory := Path(host, "school", "playgrad"))
        os.environ["PLAYGRAD_TEST_SITE"] = str(directory)
        return run_module("pytest", "-q", *XDIST_OPTIONS, "--durations=10", "tests/e2e")


def run_browsers():
    """Only when asked for by name."""

    return install_optional_package("selenium") and run_module(
        "pytest", "-q", "tests/other_browsers.py"
    )


def main(names):
    functions = run_lint, run_types, run_native, run_pyodide, run_e2e, run_browsers
    stages = {function.__name__.removeprefix("run_"): function for function in functions}
    if not set(names) <= stages.keys():
        sys.exit(f"The stages are {', '.join(stages)}.")
    # The models' matrices are small, and the tests quicker, on one thread.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # many tests start a process
    names, failed = names or list(stages)[:-1], []
    # Each of these two uses one core, so the types are checked while Pyodide runs.
    for name in names:
        if name == "types" and "pyodide" in names:
            continue
        type_check = None
        if name == "pyodide" and "types" in names:
            command = [sys.executable, __file__, "types"]
            options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
            type_check = subprocess.Popen(command, **options)
        print(f"\n== {name}", flush=True)
        start = time.perf_counter()
        failed += [] if stages[name]() else [name]
        print(f"== {name} took {time.perf_counter() - start:.0f} s", flush=True)
        if type_check:
            print(type_check.communicate()[0], end="", flush=True)
            failed += ["types"] if type_check.returncode else []
    sys.exit(f"\nFailed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main(sys.argv[1:])
