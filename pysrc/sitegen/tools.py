"""The pinned tools and runtime, fetched once into the user's cache directory."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from base64 import b64decode
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from pathlib import Path

from platformdirs import user_cache_path
from rich.console import Console

from ..core.errors import InputError

COMPILER_PINS = [
    *("pyodide-build==0.39.2", "click==8.5.1", "markdown-it-py==4.4.0", "mdurl==0.1.2"),
    *("packaging==26.4", "platformdirs==4.16.0", "pygments==2.21.1", "rich==15.0.0"),
]
PYODIDE_PIP_OPTIONS = ["--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14"]
SIMD_MODULES = "matmul_float", "add", "sub", "mul", "divide", "max", "sqrt", "square", "all_finite"

console = Console(stderr=True, highlight=False)
_cache_locks: dict[Path, threading.Lock] = {}  # so that two threads never fill the same entry


class BuildError(InputError):
    """The site could not be built."""


def get_package_directory(package: str) -> Path:
    return Path(import_module(package).__path__[0])


WEB_DIRECTORY = get_package_directory("playgrad.web")


def get_cache_directory() -> Path:
    return Path(os.environ.get("PLAYGRAD_CACHE") or user_cache_path("playgrad")).absolute()


def compute_digest(parts: Iterable[bytes | str]) -> str:
    total = hashlib.sha256()
    for part in parts:
        total.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return total.hexdigest()[:12]


def fill_cache_entry(
    description: str, key: Iterable[bytes | str], fill: Callable[[Path], object]
) -> Path:
    """Return the directory for `key`, after `fill` has written it once. It appears atomically."""
    directory = get_cache_directory() / compute_digest([description, *key])
    with _cache_locks.setdefault(directory, threading.Lock()):
        if not directory.exists():
            get_cache_directory().mkdir(parents=True, exist_ok=True)
            console.print(f"{description} ...")
            with tempfile.TemporaryDirectory(dir=get_cache_directory()) as temporary:
                (draft := Path(temporary, "draft")).mkdir()
                fill(draft)
                if not directory.exists():  # another process may have finished it meanwhile
                    draft.rename(directory)
    return directory


def run_tool(*command: str | Path, cwd: Path | None = None, env: Mapping[str, str] = {}) -> None:
    """Run a tool, and show its output only if it fails."""
    if not (program := shutil.which(command[0])):
        raise BuildError(f"{command[0]} was not found. Building the site needs Node 26 or newer.")
    result = subprocess.run(
        [program, *command[1:]],
        cwd=cwd,
        env={**os.environ, **env},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    if result.returncode:
        raise BuildError(f"{' '.join(map(str, command))} failed:\n{result.stdout[-3000:]}")


def install_node_modules() -> Path:
    manifests = [WEB_DIRECTORY / "package.json", WEB_DIRECTORY / "package-lock.json"]

    def install_packages(directory: Path) -> None:
        for manifest in manifests:
            shutil.copy(manifest, directory)
        run_tool(
            "npm", "ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund", cwd=directory
        )

    key = [manifest.read_bytes() for manifest in manifests]
    return (
        fill_cache_entry(
            "Installing Pyodide, PyScript and the page's libraries", key, install_packages
        )
        / "node_modules"
    )


def get_pyodide_version() -> str:
    return json.loads((WEB_DIRECTORY / "package.json").read_bytes())["dependencies"]["pyodide"]


def read_simd_kernels() -> dict[str, bytes]:
    """The WebAssembly modules of numpy-ts that web/js/simd calls, by file name.

    These are the builds without relaxed SIMD, whose last digits would depend on the processor.
    """
    modules = {}
    for name in SIMD_MODULES:
        wrapper = install_node_modules() / f"numpy-ts/dist/esm/common/wasm/bins/{name}.wasm.js"
        [encoded] = re.findall(r'"(AGFzbQ[^"]+)"', wrapper.read_text("utf-8"))  # "\0asm" in base64
        modules[f"{name}.simd.wasm"] = b64decode(encoded)
    return modules


def bundle_script(entry: Path) -> bytes:
    """A JavaScript module, with all that it imports."""
    modules = install_node_modules()
    with tempfile.TemporaryDirectory() as temporary:
        output = Path(temporary, "script.js")
        command = modules / "esbuild/bin/esbuild", entry, "--bundle", "--minify", "--format=esm"
        run_tool("node", *command, f"--outfile={output}", env={"NODE_PATH": str(modules)})
        return output.read_bytes()


def download_wheels(description: str, pins: list[str]) -> list[Path]:
    """Return the cached wheels of `pins`, built to run inside Pyodide."""

    def run_pip(directory: Path) -> None:
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
        run_tool(*pip, *PYODIDE_PIP_OPTIONS, "--dest", directory, *pins)

    return sorted(
        fill_cache_entry(f"Downloading {description}", pins + PYODIDE_PIP_OPTIONS, run_pip).glob(
            "*.whl"
        )
    )


def download_numpy_wheel() -> Path:
    return download_wheels("NumPy for the browser", ["numpy==2.6.0"])[0]
