"""With no network: the site after one visit, a new release of it, and the one file."""

import shutil

import pytest
from browser import click_button, expect_html, find_axe_violations, run_in_editor, serve_directory
from playwright.sync_api import expect

from playgrad.sitegen import assets, site

LAZY_IMPORT = "import wave; print(wave.__name__, 6 * 7)"


def get_release(page):
    return page.get_attribute("meta[name=release]", "content")


def visit_every_page(page):
    """Follows the site's own links to every page, changing language on each."""
    for index in range(page.locator("#masthead nav a").count()):
        link = page.locator("#masthead nav a").nth(index)
        name = link.get_attribute("href").removesuffix(".html")
        if not link.get_attribute("aria-current"):
            link.click()
        expect(page.locator("#lab")).to_have_attribute("data-lab", name)
        expect_html(page, state="ready")
        is_switching_to_chinese = page.get_attribute("html", "data-language") == "en"
        page.click("#language")
        expect(page.locator("#status-text")).to_contain_text(
            "运行" if is_switching_to_chinese else "running"
        )


def test_the_whole_site_works_offline_after_one_visit(context, dist):
    page = context.new_page()
    session = context.new_cdp_session(page)
    with serve_directory(dist.parents[1]) as host:
        page.goto(f"{host}school/playgrad/bowling.html")
        expect(page.get_by_text("Ready to work offline.")).to_be_visible()
        errors = session.send("Page.getInstallabilityErrors")["installabilityErrors"]
        assert {error["errorId"] for error in errors} <= {"in-incognito"}
    session.send("Network.clearBrowserCache")

    run_in_editor(page, LAZY_IMPORT)  # in the Python that started before there was a service worker
    expect(page.locator("#printed")).to_contain_text("wave 42")
    page.goto(f"{host}school/playgrad/?from=a-link")
    expect_html(page, offline="ready")
    visit_every_page(page)


def test_an_interrupted_save_is_reported_and_can_resume(context, dist, tmp_path):
    directory = shutil.copytree(dist, tmp_path / "site")
    pack = next(directory.glob("assets/*/modules-1.pack"))
    pack.write_text("<html>Not found</html>")
    with serve_directory(directory) as host:
        page = context.new_page()
        page.goto(host)
        expect_html(page, offline="interrupted")
        shutil.copy(dist / pack.relative_to(directory), pack)
        click_button(page, "Try again")
        expect_html(page, offline="ready")


def test_a_new_release_activates_atomically_and_saved_work_survives(
    context, dist, tmp_path, monkeypatch
):
    directory = shutil.copytree(dist, tmp_path / "site")
    with serve_directory(directory) as host:
        page = context.new_page()
        page.goto(f"{host}bowling.html")
        expect_html(page, offline="ready")
        old = get_release(page)
        run_in_editor(page, "print('my work')")

        add_group = assets.Assets.add_group  # every asset gets another address
        monkeypatch.setattr(
            assets.Assets,
            "add_group",
            lambda self, group: add_group(self, {**group, "new.txt": b""}),
        )
        site.build_site(directory)

        # An upload that is half done: one page is still the old one.
        late_page = directory / "zh" / "rps.html"
        new_content = late_page.read_bytes()
        shutil.copy(dist / "zh" / "rps.html", late_page)
        home = context.new_page()
        home.goto(host)
        assert home.evaluate("""async () => {
          const { installing } = await (await navigator.serviceWorker.ready).update();
          while (installing.state === "installing") {
            await new Promise((resolve) => setTimeout(resolve, 50));
          }
          return installing.state;
        }""") == "redundant"  # fmt: skip
        late_page.write_bytes(new_content)
        home.reload()
        assert get_release(home) == old
        expect(page.get_by_text("A new version is ready.")).to_be_visible()

    # The open page continues with its own release, which the server no longer has.
    run_in_editor(page, LAZY_IMPORT)
    expect(page.locator("#printed")).to_contain_text("wave 42")
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    with page.expect_navigation():
        page.click("#language")  # in place, it would mix the two
    expect_html(page, state="ready", offline="ready", language="zh")
    expect(page.locator("#printed")).to_contain_text("my work")
    assert get_release(page) != old
    paths = {url.removeprefix(host) for url in fetched if "/assets/" in url}
    assert paths
    assert all((directory / path).exists() and not (dist / path).exists() for path in paths)


def test_the_one_file_has_everything(context, dist, tmp_path):
    assert 'href="playgrad-offline.html"' in (dist / "index.html").read_text("utf-8")
    file = shutil.copy(dist / "playgrad-offline.html", tmp_path / "课 程 #1.html")
    assert file.stat().st_size <= 25_000_000
    context.set_offline(True)
    page, messages = context.new_page(), []
    page.on("console", lambda message: messages.append(message.text))
    page.goto(file.as_uri())
    expect_html(page, state="ready")

    click_button(page, "Play")
    expect(page.locator("#epoch")).not_to_have_text("0")
    click_button(page, "Pause")
    run_in_editor(page, LAZY_IMPORT)
    expect(page.locator("#printed")).to_contain_text("wave 42")
    run_in_editor(page, "while True: pass")
    page.click("#halt")
    expect_html(page, state="ready")
    page.reload()
    expect(page.locator(".cm-content")).to_contain_text("while True")

    page.click(".brand")
    expect(page.locator("#continue-lesson")).to_be_visible()
    expect(page.locator("#one-file")).to_be_hidden()
    assert find_axe_violations(page) == []
    with page.expect_download() as download:
        page.get_by_text("Third-party licences").click()
    assert download.value.path().read_bytes() == (dist / "licences.txt").read_bytes()
    page.click("#continue-lesson")
    expect(page.locator("#lesson-go")).to_be_visible()
    visit_every_page(page)
    assert messages == []


@pytest.mark.parametrize("has_navigation_api", [True, False])
def test_links_in_the_one_file_work_after_stay(context, dist, has_navigation_api):
    if not has_navigation_api:
        context.add_init_script("Object.defineProperty(window, 'navigation', {value: undefined})")
    page = context.new_page()
    page.goto(f"{(dist / 'playgrad-offline.html').as_uri()}#index.html")
    page.click(".card[href='workbench.html']")
    expect(page.locator("#lab")).to_be_visible()
    expect_html(page, state="ready")
    # As a model that has not been saved does, but not removed by the next render.
    page.evaluate("addEventListener('beforeunload', event => event.preventDefault())")
    url = page.url

    def answer_prompt(action, leave):
        with page.expect_event("dialog") as prompt:
            page.once("dialog", lambda dialog: dialog.accept() if leave else dialog.dismiss())
            action()
        assert prompt.value.type == "beforeunload"

    def go_back():
        page.evaluate("history.back()")

    def click_link():
        page.click(".brand", no_wait_after=True)

    # Without the API, a cancelled link leaves a duplicate history entry, which Back goes to first.
    last_action = go_back if has_navigation_api else click_link
    for action in click_link, last_action:
        answer_prompt(action, leave=False)
        if not has_navigation_api:
            page.keyboard.press("Shift")
        expect(page).to_have_url(url)
        expect(page.locator("#lab")).to_be_visible()
    answer_prompt(last_action, leave=True)
    expect(page.locator("#continue-lesson")).to_be_visible()
