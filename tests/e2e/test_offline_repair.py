"""The offline cache on an origin that other apps and other deployments use too."""

from browser import click_button, expect_html, serve_directory
from playwright.sync_api import expect

LIST_CACHES = """async () => {
  const contents = {};
  for (const name of await caches.keys()) {
    contents[name] = (await (await caches.open(name)).keys()).map(({ url }) => url).sort();
  }
  return contents;
}"""
DELETE_CACHES = "async () => { for (const name of await caches.keys()) await caches.delete(name) }"
DELETE_ONE_FILE = """async () => {
  const cache = await caches.open((await caches.keys())[0]);
  await cache.delete((await cache.keys()).find(({ url }) => url.endsWith("/rps.pack")));
}"""
UNREGISTER = """async () => {
  for (const found of await navigator.serviceWorker.getRegistrations()) await found.unregister();
}"""
RECORD_STATES = """
window.states = [];
new MutationObserver(() => {
  const state = document.documentElement.dataset.offline;
  if (state !== states.at(-1)) states.push(state);
}).observe(document, { subtree: true, attributeFilter: ["data-offline"] });
"""


def wait_for_states(page, expected):
    """Waits until the page has shown as many states as `expected` has, then compares them."""
    page.wait_for_function("count => states.length >= count", arg=len(expected))
    assert page.evaluate("states.splice(0, states.length, states.at(-1))") == expected


def test_an_open_page_repairs_what_another_app_removes(context, origin_directory):
    context.add_init_script(RECORD_STATES)
    page, other_app = context.new_page(), context.new_page()
    with serve_directory(origin_directory) as origin:
        other_app.goto(origin)
        page.goto(f"{origin}a/")
        wait_for_states(page, ["saving", "ready"])
        expected = page.evaluate(LIST_CACHES)
        for script in DELETE_ONE_FILE, UNREGISTER, DELETE_CACHES:
            other_app.evaluate(script)
            wait_for_states(page, ["ready", "saving", "ready"])
            assert page.evaluate(LIST_CACHES) == expected
    context.new_cdp_session(page).send("Network.clearBrowserCache")
    page.goto(f"{origin}a/zh/rps.html")
    expect_html(page, state="ready", offline="ready")


def test_a_failed_repair_is_never_shown_as_ready(context, origin, origin_directory):
    context.add_init_script(RECORD_STATES)
    page = context.new_page()
    page.goto(f"{origin}b/")
    expect_html(page, offline="ready")
    page.goto(origin)
    page.evaluate(DELETE_CACHES)
    moved = (origin_directory / "b/zh").rename(origin_directory / "moved")
    page.goto(f"{origin}b/")
    expect_html(page, offline="interrupted")
    assert "ready" not in page.evaluate("states")
    moved.rename(origin_directory / "b/zh")
    click_button(page, "Try again")
    expect(page.get_by_text("Ready to work offline.")).to_be_visible()


def test_deployments_and_other_apps_keep_their_own_caches(context, origin_directory):
    context.add_init_script(RECORD_STATES)
    page = context.new_page()
    with serve_directory(origin_directory) as origin:
        page.goto(origin)
        # Another app has cached an error page under the URL of one of our assets.
        pack = next(origin_directory.glob("a/assets/*/rps.pack")).relative_to(origin_directory)
        page.evaluate(
            "async url => (await caches.open('playgrad')).put(url, new Response('Not found'))",
            pack.as_posix(),
        )
        previous = {}
        for path in "a/", "a/nested/", "b/":
            page.goto(origin + path)
            wait_for_states(page, ["saving", "ready"])  # not the status of the worker for /a/
            current = page.evaluate(LIST_CACHES)
            assert current.items() >= previous.items()
            previous = current
        assert len(current) == 4
    context.new_cdp_session(page).send("Network.clearBrowserCache")
    for path in "a/", "a/nested/":
        page.goto(f"{origin}{path}rps.html")
        expect_html(page, state="ready", offline="ready")
