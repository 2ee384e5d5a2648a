"""How soon Python is ready in a lab, against a stock PyScript page that only imports NumPy.

Both come from one server, which compresses and allows caching, as GitHub Pages does.
With --brief, it takes fewer repeats and omits the slow network.
"""

import gzip
import json
import os
import shutil
import signal
import tempfile
import threading
import time
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from http.server import ThreadingHTTPServer
from pathlib import Path
from statistics import median

from browser import CHROMIUM_FLAGS, PlainHandler, find_chromium
from measure import IS_BRIEF, select_size
from playwright.sync_api import sync_playwright

from playgrad.core.discovery import list_labs
from playgrad.sitegen import site, tools

SLOW_BYTES_PER_SECOND, SLOW_LATENCY, CPU_SLOWDOWN = select_size(
    (10e6 / 8, 0.04, 4), smoke=(1e8, 0, 1)
)
REPEATS, SLOW_REPEATS = select_size((3 if IS_BRIEF else 5, 3), smoke=(1, 1))
STOCK_PAGE = """<!doctype html><title>Stock</title>
<script type="module" src="pyscript/core.js"></script>
<script type="py" config='{config}'>
import numpy, js
js.document.documentElement.dataset.state = "ready"
</script>"""
RECORD_READY_TIME = """new MutationObserver(() => {
  if (document.documentElement.dataset.state === "ready") window.readyAt ??= performance.now();
}).observe(document, {subtree: true, attributeFilter: ["data-state"]})"""


def add_stock_page(directory):
    shutil.copytree(tools.install_node_modules() / "pyodide", directory / "pyodide")
    shutil.copytree(tools.install_node_modules() / "@pyscript/core/dist", directory / "pyscript")
    shutil.copy(tools.download_numpy_wheel(), directory / "numpy.zip")
    files = {"./numpy.zip": "/lib/python3.14/site-packages/*"}
    config = json.dumps({"interpreter": "./pyodide/pyodide.mjs", "files": files})
    (directory / "stock.html").write_text(STOCK_PAGE.format(config=config), encoding="utf-8")


@cache
def compress_file(path):
    return gzip.compress(path.read_bytes(), 6)


class Handler(PlainHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        server = self.server
        path = server.directory / self.path.partition("?")[0].lstrip("/")
        if not path.is_file():
            return self.send_error(404)
        body = compress_file(path)
        server.requests.append((time.time(), path, len(body)))
        time.sleep(SLOW_LATENCY * server.is_throttled)
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(path))
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", len(body))
        self.send_header("Cache-Control", "max-age=600")
        self.end_headers()
        for start in range(0, len(body), 16_000):
            if server.is_throttled:
                server.wait_for_bandwidth(len(body[start : start + 16_000]))
            self.wfile.write(body[start : start + 16_000])
        return None


class Server(ThreadingHTTPServer):
    def __init__(self, directory):
        super().__init__(("127.0.0.1", 0), Handler)
        self.directory, self.requests, self.is_throttled = directory, [], False
        self.lock, self.free_at = threading.Lock(), 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def wait_for_bandwidth(self, size):
        """All connections share the bandwidth."""
        with self.lock:
            start = max(self.free_at, time.time() - 0.005)  # sleep wakes a little late
            self.free_at = end = start + size / SLOW_BYTES_PER_SECOND
        time.sleep(max(end - time.time(), 0))

    def handle_error(self, *args):
        pass


@contextmanager
def throttle_cpu(context):
    """Pauses the renderer processes for most of the time. DevTools' throttle omits workers."""
    process_info = context.browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")
    pids = [
        process["id"] for process in process_info["processInfo"] if process["type"] == "renderer"
    ]
    done = threading.Event()

    def pause_and_resume():
        while not done.is_set():
            for signal_number, share in (signal.SIGSTOP, CPU_SLOWDOWN - 1), (signal.SIGCONT, 1):
                for pid in pids:
                    with suppress(ProcessLookupError):
                        os.kill(pid, signal_number)
                time.sleep(0.004 * share)

    (thread := threading.Thread(target=pause_and_resume)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def measure_visit(context, server, name):
    """Seconds until ready, and the size of each file requested until then."""
    base = f"http://127.0.0.1:{server.server_port}/"
    with context.new_page() as page:
        page.goto(f"{base}blank.html")  # so that the page's process exists
        server.requests.clear()
        with throttle_cpu(context) if server.is_throttled else nullcontext():
            page.goto(f"{base}{name}.html", wait_until="commit")
            page.wait_for_function("() => window.readyAt", polling=100, timeout=120_000)
        start, ready = page.evaluate("[performance.timeOrigin / 1000, readyAt / 1000]")
        files = {path: size for at, path, size in server.requests if at < start + ready}
        if name != "stock":
            page.wait_for_selector("html[data-offline=ready]", timeout=60_000)
    return ready, files


def measure_visits(playwright, server, *names):
    """Visits the pages in order, in a new profile."""
    launch = playwright.chromium.launch_persistent_context
    with (
        tempfile.TemporaryDirectory() as profile,
        launch(profile, executable_path=server.chromium, args=CHROMIUM_FLAGS) as context,
    ):
        context.add_init_script(RECORD_READY_TIME)
        return [measure_visit(context, server, name) for name in names]


def compare_pages(playwright, server, names, repeats):
    runs = {name: [] for name in ("stock", *names)}
    for _ in range(repeats):
        for name, results in runs.items():
            results.append(measure_visits(playwright, server, name, name))
    print(f"{'page':10} {'cold':>16} {'cached':>16} {'before ready':>13} {'to draw':>9}")
    times = {n: [median(run[i][0] for run in r) for i in (0, 1)] for n, r in runs.items()}
    for name, results in runs.items():
        files = results[0][0][1]
        pairs = zip(times[name], times["stock"], strict=True)
        cells = [f"{seconds:7.2f} s {stock / seconds:5.1f}x" for seconds, stock in pairs]
        cells.append(f"{sum(files.values()) / 1e6:10.2f} MB")
        if name != "stock":  # the page with its styles, font and script
            html = (server.directory / f"{name}.html").read_text("utf-8")
            runtime = html.partition('id="runtime"')[2].partition("</script>")[0]
            page_bytes = sum(size for path, size in files.items() if f"/{path.name}" not in runtime)
            cells.append(f"{page_bytes / 1e3:6.0f} KB")
        print(f"{name:10}", *cells, flush=True)


def main():
    chromium = find_chromium()
    with tempfile.TemporaryDirectory() as temporary, sync_playwright() as playwright:
        site.build_site(directory := Path(temporary))
        add_stock_page(directory)
        (directory / "blank.html").write_text("<title>Blank</title>")
        for path in filter(Path.is_file, directory.rglob("*")):
            compress_file(path)
        server = Server(directory)
        server.chromium = chromium

        print(f"On this machine; medians of {REPEATS}")
        compare_pages(playwright, server, select_size(list_labs(), smoke=list_labs()[:1]), REPEATS)
        _, (seconds, files) = measure_visits(playwright, server, *list_labs()[:2])
        print(f"From one lab to the next: {seconds:.2f} s, {sum(files.values()):,} bytes")
        print(f"The one file: {(directory / 'playgrad-offline.html').stat().st_size / 1e6:.1f} MB")
        if not IS_BRIEF and hasattr(signal, "SIGSTOP"):
            network = f"{8 * SLOW_BYTES_PER_SECOND / 1e6:g} Mbit/s and {1000 * SLOW_LATENCY:g} ms"
            print(f"\nAt {network}, with a {CPU_SLOWDOWN}x slower CPU; medians of {SLOW_REPEATS}")
            server.is_throttled = True
            compare_pages(playwright, server, ["fizzbuzz"], SLOW_REPEATS)


if __name__ == "__main__":
    main()
