"""`python build.py bench [OPTION...] [NAME...]`: each in its own process, on one thread."""

import argparse
import os
import platform
import subprocess
import sys
import time
from pathlib import Path

DIRECTORY = Path(__file__).parent
sys.path.append(str(DIRECTORY.parent))

from optional_packages import install_optional_package  # noqa: E402

NAMES = sorted({path.stem for path in DIRECTORY.glob("*.py")} - {"run", "measure"})
# The package that a benchmark imports as its peer, the pip options for it, and what it requires.
PEERS = {
    "endgame": ("libsvm-official", [], "a C++ compiler"),
    "mlp": ("torch", ["--only-binary=torch"], "a download of several GB"),
    "rps": (
        "open_spiel",
        ["--only-binary=open_spiel"],
        "Python 3.14: run `python3.14 build.py bench rps`",
    ),
}


def install_peer(name, smoke):
    """Returns why the benchmark `name` cannot run, or None."""
    if name not in PEERS or (smoke and name == "mlp"):  # its smoke run leaves PyTorch out
        return None
    package, pip_options, requirement = PEERS[name]
    if install_optional_package(package, *pip_options):
        return None
    return f"{package} could not be installed. It needs {requirement}."


def main():
    parser = argparse.ArgumentParser("python build.py bench")
    parser.add_argument("names", nargs="*", choices=NAMES, metavar="NAME", help=", ".join(NAMES))
    parser.add_argument("--smoke", action="store_true", help="only check that they run")
    parser.add_argument("--brief", action="store_true", help="shorten the start-up benchmark")
    parser.add_argument("--long", action="store_true", help="add the cases that take minutes")
    arguments = parser.parse_args()
    threads = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")
    environment = os.environ | threads | {"PYTHONPATH": str(DIRECTORY.parent)}
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    if arguments.long:
        environment["PLAYGRAD_BENCH_LONG"] = "1"
    if arguments.smoke:
        environment["PLAYGRAD_BENCH_SMOKE"] = "1"
        print("Smoke run: the sizes are tiny, so the figures mean nothing.")
    if arguments.brief:
        environment["PLAYGRAD_BENCH_BRIEF"] = "1"
    errors = []
    for name in arguments.names or NAMES:
        print(f"\n== {name}", flush=True)
        start = time.perf_counter()
        if reason := install_peer(name, arguments.smoke):
            errors.append(f"{name} did not run: {reason}")
        elif status := subprocess.call([sys.executable, DIRECTORY / f"{name}.py"], env=environment):
            errors.append(f"{name} failed with exit status {status}.")
        print(f"== {name} took {time.perf_counter() - start:.0f} s", flush=True)
    sys.exit("\n".join(["", *errors]) if errors else 0)


if __name__ == "__main__":
    main()
