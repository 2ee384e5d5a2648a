"""Finds or installs Chromium, and serves a directory the way a plain static host would."""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"]
AXE = Path(__file__).parents[1] / "web/node_modules/axe-core/axe.min.js"
DISABLED_FEATURES = [
    # Chromium preloads the address bar's popups for each context, which costs two CPU seconds.
    *(
        "WebUIOmniboxPopup",
        "WebUIOmniboxAimPopup",
        "WebUIOmniboxFullPopup",
        "PreloadTopChromeWebUI",
    ),
    # The flag replaces Playwright's own, which disables these.
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "HttpsUpgrades"),
    *("HttpsFirstBalancedModeAutoEnable", "LensOverlay", "MediaRouter", "PaintHolding"),
    *("ThirdPartyStoragePartitioning", "OptimizationHints", "NetworkTimeServiceQuerying"),
    "AvoidCorsURLLoaderRestartOnRedirect",
]
CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
CHROMIUM_FLAGS += [f"--disable-features={','.join(DISABLED_FEATURES)}"]


def find_on_path():
    return next(filter(None, map(shutil.which, NAMES)), None)


def find_chromium():
    if chosen := os.environ.get("PLAYGRAD_CHROMIUM"):
        return shutil.which(chosen) or sys.exit(f"PLAYGRAD_CHROMIUM: {chosen} is not a program.")
    if found := find_on_path():
        return found
    with sync_playwright() as playwright:
        own = playwright.chromium.executable_path
    install = [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]
    if Path(own).exists() or subprocess.call(install) == 0:
        return own
    if hasattr(os, "geteuid") and os.geteuid() == 0 and shutil.which("apt-get"):
        quiet = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        subprocess.call(["apt-get", "update", "-qq"])
        subprocess.call(["apt-get", "install", "-y", "-qq", "chromium"], env=quiet)
    return find_on_path() or sys.exit("Install Chromium, or set PLAYGRAD_CHROMIUM to its path.")


@contextmanager
def launch_chromium():
    path = find_chromium()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)


def click_button(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def run_in_editor(page, code):
    """Adds code to the end of what a lab's Code tab shows, and runs it. `page` may be a frame."""
    page.click("#tabs [value=code]")
    editor = page.locator(".cm-content")
    editor.click()
    editor.press("ControlOrMeta+End")
    editor.page.keyboard.insert_text(f"\n{code}")
    page.click("#run-code")


def find_axe_violations(page):
    """What axe-core finds against WCAG 2.2 AA: a line for each element."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text("utf-8"))
    tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
    found = page.evaluate("runOnly => axe.run({runOnly, resultTypes: ['violations']})", tags)
    return [
        f"{rule['id']}: {node['html'][:120]} {node['failureSummary']}"
        for rule in found["violations"]
        for node in rule["nodes"]
    ]


def expect_html(page, **states):
    """Waits for each data attribute of <html>."""
    for name, value in states.items():
        expect(page.locator("html")).to_have_attribute(f"data-{name}", value)


class PlainHandler(SimpleHTTPRequestHandler):
    def end_headers(self):
        for name, value in getattr(self.server, "response_headers", {}).items():
            self.send_header(name, value)
        super().end_headers()

    def log_message(self, *args):
        pass


@contextmanager
def serve_directory(directory, headers=None):
    """Yields the address. Each response has the current contents of the dictionary `headers`."""
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(PlainHandler, directory=directory)
    ) as server:
        server.response_headers = {} if headers is None else headers
        server.handle_error = lambda *args: None  # a closed page drops its connections
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
