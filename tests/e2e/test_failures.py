"""What a person sees when loading is slow, or something breaks."""

import pytest
from browser import serve_directory
from playwright.sync_api import expect


def expect_state(page, state):
    expect(page.locator("html")).to_have_attribute("data-state", state)


def test_input_given_while_loading_is_kept(page):
    held_routes = []
    page.route("**/python.pack", lambda route: held_routes.append(route))
    page.goto("bowling.html")
    expect(page.locator("line-chart canvas")).to_be_visible()
    expect(page.locator("#status-text")).to_contain_text("%")
    page.fill("#game", "X" * 12)
    expect_state(page, "loading")
    held_routes[0].continue_()
    expect(page.locator("#exact")).to_have_text("300")


@pytest.mark.parametrize(
    ("file", "response", "message"),
    [
        ("numpy.pack", {"status": 404}, "numpy.pack could not be loaded: the server answered 404"),
        ("worker.py", {"body": "<html>Not found</html>"}, "worker.py could not be loaded"),
        ("host.js", {"status": 404}, "script could not be loaded"),
    ],
)
def test_a_missing_asset_is_named_and_retry_recovers(page, file, response, message):
    page.route(f"**/{file}", lambda route: route.fulfill(**response))
    page.goto("bowling.html")
    expect_state(page, "error")
    expect(page.locator(".failure")).to_contain_text(message)
    page.unroute_all()
    page.click("#retry")
    expect_state(page, "ready")


@pytest.mark.parametrize(
    "crash",
    [
        lambda page: page.workers[0].evaluate("setTimeout(close)"),
        lambda page: page.workers[0].evaluate("setTimeout(() => { throw Error('boom') })"),
        lambda page: page.eval_on_selector("#play", "b => { b.dataset.press = 'boom'; b.click() }"),
    ],
    ids=["ended", "javascript", "python"],
)
def test_a_crashed_worker_is_reported_and_retry_keeps_the_input(page, crash):
    page.goto("bowling.html")
    page.fill("#game", "X" * 12)
    expect(page.locator("#exact")).to_have_text("300")
    crash(page)
    expect_state(page, "error")
    expect(page.locator("#failure-text")).to_contain_text("Python")
    page.click("#retry")
    expect_state(page, "ready")
    expect(page.locator("#game")).to_have_value("X" * 12)
    page.click("[data-press=step]")
    expect(page.locator("#epoch")).to_have_text("1")


def test_a_page_opened_from_disk_says_what_to_do(page, dist):
    page.goto((dist / "rps.html").as_uri())
    expect_state(page, "error")
    expect(page.locator(".failure .from-disk")).to_be_visible()
    page.goto((dist / "zh" / "index.html").as_uri())
    expect(page.locator(".from-disk")).to_contain_text("python build.py serve")
    page.click(".from-disk a")
    expect(page.locator("#lab")).to_be_visible()


def test_the_policy_allows_no_other_host_and_no_added_script(page, dist):
    with serve_directory(dist) as other:
        page.goto("index.html")
        try_fetch = "url => fetch(url, {mode: 'no-cors'}).then(() => 'fetched', () => 'refused')"
        assert page.evaluate(try_fetch, f"{other}index.html") == "refused"
        assert page.evaluate(try_fetch, "index.html") == "fetched"
    page.evaluate("document.body.insertAdjacentHTML('beforeend', '<p id=x onclick=remove()>x')")
    page.click("#x")
    expect(page.locator("#x")).to_be_attached()


def test_a_server_that_knows_no_new_file_types(page, visit):
    def serve_as_plain_text(route):
        route.fulfill(response=route.fetch(), content_type="text/plain")

    page.route("**/*.{mjs,wasm,py,pack,json}", serve_as_plain_text)
    expect(visit("rps").locator("#status-text")).to_contain_text("running")
