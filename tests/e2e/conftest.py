import os
import shutil
from pathlib import Path

import pytest
from browser import launch_chromium, serve_directory
from playwright.sync_api import expect

from playgrad.sitegen import site

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def dist(tmp_path_factory):
    """The site, two directories deep. tests/run.py builds one for all its processes."""
    if built := os.environ.get("PLAYGRAD_TEST_SITE"):
        return Path(built)
    directory = tmp_path_factory.mktemp("host") / "school" / "playgrad"
    site.build_site(directory)
    return directory


@pytest.fixture(scope="session")
def address(dist):
    with serve_directory(dist.parents[1]) as host:
        yield f"{host}school/playgrad/"


@pytest.fixture(scope="session")
def browser():
    with launch_chromium() as browser:
        yield browser


@pytest.fixture
def context(browser):
    """It may have a service worker. The test fails on any uncaught error."""
    errors = []
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.on("weberror", lambda error: errors.append(error.error))
        yield context
    assert errors == []


@pytest.fixture
def origin_directory(dist, tmp_path):
    """The deployments /a/, /b/ and /a/nested/, and another app's page at the root."""
    root = tmp_path / "origin"
    for path in "a", "b", "a/nested":
        shutil.copytree(dist, root / path, ignore=shutil.ignore_patterns("playgrad-offline.html"))
    (root / "index.html").write_text("<title>Another app</title>")
    return root


@pytest.fixture
def origin(origin_directory):
    with serve_directory(origin_directory) as host:
        yield host


@pytest.fixture
def page(browser, address):
    """A tab that may ask for nothing outside the site. `page.errors` has its console's errors."""
    context = browser.new_context(base_url=address, viewport={"width": 1280, "height": 900})
    context.add_init_script("delete Navigator.prototype.serviceWorker")  # see test_offline.py
    requests = []
    context.on("request", lambda request: requests.append(request.url))
    page = context.new_page()
    page.errors = []
    page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    yield page
    context.close()
    assert [
        url for url in requests if not url.startswith((address, "blob:", "data:", "file:"))
    ] == []


@pytest.fixture
def visit(page):
    """Opens a lab and waits for Python. The test fails on any error in the console."""

    def visit(name):
        page.goto(f"{name}.html")
        page.wait_for_selector("html:not([data-state=loading])", timeout=90_000)
        assert page.get_attribute("html", "data-state") == "ready", page.text_content(".failure")
        return page

    yield visit
    assert page.errors == []
