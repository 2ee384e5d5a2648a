"""How Python starts, and what it can import afterwards."""

import gzip
import json

import pytest
from browser import CHROMIUM_FLAGS, find_chromium, run_in_editor, serve_directory
from playwright.sync_api import Error, expect

from playgrad.core.discovery import list_games

EAGER_PACKS = "python.pack", "memory.pack", "numpy.pack", "playgrad.pack"
IMPORTS = """
import numpy as np
import random, sqlite3, xml.etree.ElementTree as xml
np.testing.assert_allclose(np.linalg.inv([[2.0]]), 0.5)
print(
    np.fft.fft([1, 1]).real, np.polynomial.Polynomial([1, 2])(3),
    np.ma.masked_less([1, 5], 2).sum(),
    sqlite3.connect(":memory:").execute("select 6 * 7").fetchone()[0],
    xml.fromstring("<a>b</a>").text, "é".encode("cp1252")[0],
    random.random(), np.random.rand(), np.random.default_rng().random(),
)
"""


def test_each_lab_starts_within_its_budget_and_fetches_nothing_else(page, visit, dist, address):
    fetched, warnings = [], []
    page.on("request", lambda request: fetched.append(request.url))
    page.on("console", lambda message: warnings.append(message.text))
    for name in list_games():
        fetched.clear()
        visit(name)
        paths = {dist / url.removeprefix(address) for url in fetched if url.startswith(address)}
        assert {path.name for path in paths if path.suffix == ".pack"} == {
            *EAGER_PACKS,
            f"{name}.pack",
        }
        assert sum(len(gzip.compress(path.read_bytes(), 1)) for path in paths) < 8_500_000
    assert warnings == []


def test_other_modules_are_fetched_on_first_import_and_a_failure_is_not_final(page):
    page.goto("bowling.html")
    responses = iter([lambda route: route.fulfill(body="<html>"), lambda route: route.abort()])
    page.route("**/modules-*", lambda route: next(responses, lambda r: r.continue_())(route))
    run_in_editor(page, "import difflib")
    expect(page.locator("#code-error")).to_contain_text("Network unreachable")
    page.click("#reset-code")
    expect(page.locator("#code-error")).to_be_hidden()
    run_in_editor(page, "import difflib")
    expect(page.locator("#code-error")).to_contain_text("Network unreachable")
    run_in_editor(page, IMPORTS)
    expect(page.locator("#printed")).to_contain_text("[2. 0.] 7.0 5 42 b 233")

    # Each worker starts from the same memory, and still draws numbers of its own.
    random_numbers = page.inner_text("#printed").split()[-3:]
    page.reload()
    expect(page.locator("#printed")).to_contain_text("233")
    assert not set(random_numbers) & set(page.inner_text("#printed").split())


def remove_jspi(route):
    """Changes the worker's copy only: the page checks the size of its own."""
    deletions = "delete WebAssembly.Suspending; delete WebAssembly.promising;"
    prefix = deletions if route.request.resource_type == "script" else ""
    route.fulfill(body=prefix + route.fetch().text(), content_type="text/javascript")


def test_a_lab_starts_in_another_sites_frame_without_storage_or_jspi(browser, address, tmp_path):
    (tmp_path / "Default").mkdir()
    blocked = {"profile": {"default_content_setting_values": {"cookies": 2}}}
    (tmp_path / "Default" / "Preferences").write_text(json.dumps(blocked))
    (tmp_path / "index.html").write_text(f'<iframe src="{address}bowling.html" width=1200>')
    launch = browser.browser_type.launch_persistent_context
    with (
        serve_directory(tmp_path) as course,
        launch(tmp_path, executable_path=find_chromium(), args=CHROMIUM_FLAGS) as context,
    ):
        page = context.new_page()
        page.route("**/interpreter.js", remove_jspi)
        page.goto(course.replace("127.0.0.1", "localhost"))
        lab = page.frame_locator("iframe")
        lab.locator("#game").fill("X" * 12)
        expect(lab.locator("#exact")).to_have_text("300")
        assert not page.workers[0].evaluate("'Suspending' in WebAssembly")
        expect(lab.get_by_text("cannot keep the site")).to_be_visible()
        with pytest.raises(Error, match="Access is denied"):
            page.frames[1].evaluate("localStorage")
