"""What the benchmarks share."""

import os
import shutil
import tempfile
import time
from base64 import b64encode
from contextlib import contextmanager
from pathlib import Path

from browser import launch_chromium, serve_directory

from playgrad.sitegen import bundles, site, tools
from playgrad.sitegen.templates import load_templates

SHARED = Path(__file__).resolve().parents[3] / "shared" / "data"
# Set by `bench --smoke`: every code path runs, on sizes too small for the figures to mean anything.
SMOKE = bool(os.environ.get("PLAYGRAD_BENCH_SMOKE"))
# Set by `bench --brief`: real sizes, with fewer repeats and cases where a benchmark supports it.
IS_BRIEF = bool(os.environ.get("PLAYGRAD_BENCH_BRIEF"))
IS_LONG = bool(os.environ.get("PLAYGRAD_BENCH_LONG"))  # set by `bench --long`

START_PYTHON = """async (kernels) => {
  const { loadPyodide } = await import("./pyodide/pyodide.mjs");
  window.python = await loadPyodide();
  const extractDir = python.runPython("import site; site.getsitepackages()[0]");
  for (const name of ["numpy.zip", "libraries.zip", "playgrad.zip"])
    python.unpackArchive(await (await fetch(name)).arrayBuffer(), "zip", { extractDir });
  const { installSimdLoops } = await import("./simd/install.js");
  installSimdLoops(python, kernels.map((encoded) => Uint8Array.fromBase64(encoded)));
}"""


def select_size(full, smoke):
    return smoke if SMOKE else full


def has_shared_data(part_name):
    """Whether ../shared/data exists. If not, reports that `part_name` is skipped."""
    if not SHARED.is_dir():
        print(f"Skipped {part_name}: the outside data is not in ../shared/data.")
    return SHARED.is_dir()


def measure_best_time(function, repeats=3):
    """The fewest seconds of several calls, and the last one's result."""
    seconds = []
    for _ in range(select_size(repeats, smoke=1)):
        start = time.perf_counter()
        result = function()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


@contextmanager
def open_site_page():
    """A Chromium tab for the real site: `page.goto("bowling.html")`."""
    with tempfile.TemporaryDirectory() as directory:
        site.build_site(Path(directory))
        with serve_directory(directory) as address, launch_chromium() as browser:
            yield browser.new_page(base_url=address, viewport={"width": 1280, "height": 900})


@contextmanager
def open_peer_page(*npm_pins):
    """A blank Chromium tab with the site's Python, and the peers under node_modules/.

    `page.run_python(code)` returns the value of the code's last line, which must be JSON-like.
    """

    def install_peers(directory):
        tools.run_tool(
            "npm", "install", "--ignore-scripts", "--no-audit", "--prefix", directory, *npm_pins
        )

    with tempfile.TemporaryDirectory() as temporary:
        directory = Path(temporary)
        if npm_pins:
            peers = tools.fill_cache_entry("Installing the peers", npm_pins, install_peers)
            (directory / "node_modules").symlink_to(
                peers / "node_modules", target_is_directory=True
            )
        shutil.copytree(tools.install_node_modules() / "pyodide", directory / "pyodide")
        for name, archive in bundles.compile_dependencies().items():
            (directory / f"{name}.zip").write_bytes(archive)
        (directory / "playgrad.zip").write_bytes(bundles.compile_playgrad(load_templates()))
        shutil.copytree(tools.WEB_DIRECTORY / "js/simd", directory / "simd")
        kernels = [b64encode(module).decode() for module in tools.read_simd_kernels().values()]
        (directory / "index.html").write_text("<!doctype html><title>Benchmark</title>")
        with serve_directory(directory) as address, launch_chromium() as browser:
            page = browser.new_page()
            page.goto(address)
            page.evaluate(START_PYTHON, kernels)
            page.run_python = lambda code: page.evaluate("code => python.runPython(code)", code)
            yield page
