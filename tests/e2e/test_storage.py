"""Saved work: separate for each deployment on an origin, and migrated from key layout 1."""

import gzip
import json
import re
import shutil
from pathlib import Path

import pytest
from browser import click_button, expect_html, find_axe_violations, run_in_editor
from playwright.sync_api import expect

FIXTURES = Path(__file__).parents[1] / "fixtures"
# The localStorage of a browser that had used the last release with key layout 1.
LEGACY_STORAGE = json.loads((FIXTURES / "layout1-storage.json").read_text("utf-8"))
LEGACY_WORK = {
    key.removeprefix("playgrad/"): value
    for key, value in LEGACY_STORAGE.items()
    if not key.endswith("/.edits")  # never exported
}
FILL_STORAGE = """freeCharacters => {
  let padding = "";
  for (let size = 2 ** 23; size >= 1; size /= 2) {
    try {
      localStorage.padding = padding + "x".repeat(size);
      padding = localStorage.padding;
    } catch {}
  }
  localStorage.padding = padding.slice(freeCharacters);
}"""


@pytest.fixture(autouse=True)
def disable_service_worker(context):
    context.add_init_script("delete Navigator.prototype.serviceWorker")


def open_page(context, url):
    page = context.new_page()
    page.goto(url)
    return page


def write_storage(page, entries):
    page.evaluate("entries => { Object.assign(localStorage, entries) }", entries)


def download_work(page, button="#export-work"):
    with page.expect_download() as download:
        page.click(button)
    return json.loads(download.value.path().read_bytes())["work"]


def choose_work_file(page, work):
    content = json.dumps({"playgrad": "work", "format": 1, "work": work}).encode()
    page.set_input_files("#import-work", {"name": "work.json", "mimeType": "", "buffer": content})


def import_work(page, work):
    choose_work_file(page, work)
    expect(page.locator("#work-status")).to_have_text("Your work was imported.")


def create_lesson(*done):
    return json.dumps({"format": 1, "done": done, "bookmark": ""})


def encode_entries(entries):
    return {name: json.dumps({"format": 1} | entry) for name, entry in entries.items()}


def download_entries(page, button="#export-work"):
    return {name: json.loads(text) for name, text in download_work(page, button).items()}


def test_an_older_export_is_merged_and_removes_nothing(context, address):
    page = open_page(context, address)
    draft = {"source": "same", "fingerprint": "0"}
    local = {
        "bowling/lesson": {"done": ["sum", "epochs"], "bookmark": "epochs"},
        "bowling/exercises": {"done": ["gradient"], "drafts": {"gradient": ""}},
        "bowling/code": {"format": 2, "drafts": {"loss": draft, "descent@0f": draft}},
        "endgame/sandbox": {"points": [[1, 2, True]]},
    }
    older = {
        "bowling/lesson": {"done": ["downhill", "sum"], "bookmark": "sum"},
        "bowling/exercises": {"done": ["squared_loss"], "drafts": {"__proto__": "old"}},
        "bowling/code": {"drafts": {"loss": "same", "descent": "same", "gradient": "old"}},
        "bowling/unknown_panel": {"format": 7, "value": [1]},
        "unknown-lab/lesson": {"done": ["first"]},
    }
    for entries in local, older, older:
        import_work(page, encode_entries(entries))
    expect(page.locator("[data-work='bowling/lesson'] b span")).to_have_text("3")
    merged = {
        "bowling/lesson": {"done": ["sum", "epochs", "downhill"], "bookmark": "epochs"},
        "bowling/exercises": {
            "done": ["gradient", "squared_loss"],
            "drafts": {"gradient": "", "__proto__": "old"},
        },
        "bowling/code": {
            "format": 2,
            "drafts": {"loss": draft, "descent@0f": draft, "gradient": "old"},
        },
    }
    page.reload()
    expected = {name: {"format": 1} | entry for name, entry in (local | older | merged).items()}
    assert download_entries(page) == expected


def test_the_user_resolves_each_conflict_of_an_import(context, address):
    page = open_page(context, address)
    page.set_viewport_size({"width": 360, "height": 740})
    local = {
        "rps/exercises": {"done": ["a"], "drafts": {"a": "local a", "b": "local b"}},
        "endgame/sandbox": {"points": [[1, 2, True]]},
        "rps/lesson": {"done": ["reward"]},
    }
    imported = {
        "rps/exercises": {"done": ["b"], "drafts": {"a": "<b>file a</b>", "b": "file b"}},
        "endgame/sandbox": {"points": []},
        "rps/lesson": {"format": 99, "done": ["explore"]},  # merging would make both unreadable
    }
    import_work(page, encode_entries(local))
    before = download_entries(page)

    choose_work_file(page, encode_entries(imported))
    conflicts = page.locator("#import-dialog fieldset")
    expect(conflicts).to_have_count(4)
    expect(conflicts.first.locator("pre")).to_have_text(["local a", "<b>file a</b>"])
    assert find_axe_violations(page) == []
    assert download_entries(page, "#export-first") == before
    conflicts.first.get_by_label("Use the file’s").check()
    page.keyboard.press("Escape")
    expect(page.locator("#work-status")).to_have_text("Nothing was imported.")
    assert download_entries(page) == before

    choose_work_file(page, encode_entries(imported))
    for index in 1, 2:
        conflicts.nth(index).get_by_label("Use the file’s").check()
    click_button(page, "Import")
    expect(page.locator("#work-status")).to_have_text("Your work was imported.")
    assert download_entries(page) == before | {
        "rps/exercises": {
            "format": 1,
            "done": ["a", "b"],
            "drafts": {"a": "local a", "b": "file b"},
        },
        "endgame/sandbox": {"format": 1, "points": []},
    }


def test_work_of_course_format_1_opens_and_its_outdated_edits_do_not_run(context, origin):
    storage = json.loads(gzip.decompress((FIXTURES / "course1-storage.json.gz").read_bytes()))
    page = open_page(context, f"{origin}a/")
    write_storage(page, {key.replace(" / ", " /a/ "): text for key, text in storage.items()})
    page.reload()
    expect(page.locator("[data-work$='/exercises'] b")).to_have_text([re.compile(r"(\d)/\1")] * 5)
    export = json.loads(gzip.decompress((FIXTURES / "course1-export.json.gz").read_bytes()))["work"]
    assert download_work(page) == export

    page.goto(f"{origin}a/golden.html#classroom")
    expect(page.locator("#class-g")).to_have_text("9.587")
    expect(page.locator("#yours")).to_be_visible()  # the answer to the last exercise
    links = map(json.loads, (FIXTURES / "links1-shown.jsonl").read_bytes().splitlines())
    link = next(row for row in links if row["link"].startswith("fizzbuzz"))
    page.goto(f"{origin}a/{link['link']}")
    for element_id, text in link["counters"].items():
        expect(page.locator(f"#{element_id}")).to_have_text(text)
    expect(page.locator(f"#panel-{link['tab']}")).to_be_visible()
    click_button(page, "Open the Code tab")
    page.click("[data-press=piece][value=dense]")
    expect(page.locator("#outdated")).to_be_visible()
    expect(page.locator("pre[id^=outdated-dense]")).to_contain_text('print("my dense")')
    expect(page.locator(".cm-content")).to_contain_text("class Dense")
    expect(page.locator(".cm-content")).not_to_contain_text("out=")
    assert "my dense" not in "".join(page.locator("#printed").all_inner_texts())
    assert find_axe_violations(page) == []

    run_in_editor(page, "print('up', 'to date')")
    expect(page.locator("#printed")).to_contain_text("up to date")
    import_work(page, export)  # without a conflict
    page.reload()
    expect(page.locator("#printed")).to_contain_text("up to date")
    expect(page.locator("pre[id^=outdated-dense]")).to_contain_text('print("my dense")')


def test_deployments_share_no_work_or_code_but_their_languages_do(context, origin):
    other = open_page(context, f"{origin}a/nested/bowling.html#code")
    expect_html(other, state="ready")
    page = open_page(context, f"{origin}a/bowling.html")
    run_in_editor(page, "print('only in', 'a')")
    expect(page.locator("#printed")).to_contain_text("only in a")
    page.goto(f"{origin}a/zh/bowling.html#code")
    expect(page.locator("#printed")).to_contain_text("only in a")
    work = download_work(page)
    assert "only in" in work["bowling/code"]

    run_in_editor(other, "print('only in', 'nested')")
    expect(other.locator("#printed")).to_have_text("only in nested")
    assert "'a'" not in download_work(other)["bowling/code"]
    for path, expected in ("b/", {}), ("a/", work), ("%61//index.html", work):
        page.goto(origin + path)
        assert download_work(page) == expected, path


def test_each_deployment_inherits_legacy_work_and_leaves_it_unchanged(context, origin):
    page = open_page(context, origin)
    write_storage(page, LEGACY_STORAGE)
    page.goto(f"{origin}a/bowling.html#code")
    expect(page.locator("pre[id^=outdated-gradient]")).to_contain_text("print('layout'")
    run_in_editor(page, "print('changed', 'later')")
    expect(page.locator("#printed")).to_contain_text("changed later")

    for path in "b/", "a/nested/zh/":
        page.goto(origin + path)
        assert download_work(page) == LEGACY_WORK
    page.goto(f"{origin}a/")
    assert "'changed'" in download_work(page)["bowling/code"]
    expect(page.locator("#legacy-work")).to_be_hidden()
    assert page.evaluate("({...localStorage})").items() >= LEGACY_STORAGE.items()


def test_later_work_in_a_legacy_tab_is_migrated_or_offered(context, origin):
    legacy_tab = open_page(context, f"{origin}a/licences.txt")
    write_storage(legacy_tab, LEGACY_STORAGE)
    page = open_page(context, f"{origin}a/")
    import_work(page, {"rps/lesson": create_lesson("new tab")})
    merged = {"rps/lesson": download_work(page)["rps/lesson"]}
    assert "new tab" in merged["rps/lesson"]
    page.goto("about:blank")

    later = {"bowling/lesson": create_lesson("old tab"), "rps/lesson": create_lesson("old tab")}
    write_storage(legacy_tab, {f"playgrad/{name}": value for name, value in later.items()})
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{origin}a/")
    expect(page.locator("#legacy-work")).to_be_visible()
    assert find_axe_violations(page) == []
    assert download_work(page) == LEGACY_WORK | later | merged
    assert download_work(page, "#export-legacy-work") == {"rps/lesson": later["rps/lesson"]}
    page.reload()
    assert download_work(page)["rps/lesson"] == merged["rps/lesson"]
    expect(page.locator("#legacy-work")).to_be_hidden()


def test_a_legacy_write_reaches_only_the_deployment_that_made_it(context, origin):
    outer, nested = (open_page(context, origin + path) for path in ("a/", "a/nested/"))
    lesson = LEGACY_STORAGE["playgrad/bowling/lesson"]
    legacy_tab = open_page(context, f"{origin}a/nested/licences.txt")
    write_storage(legacy_tab, {"playgrad/bowling/lesson": lesson})
    expect(nested.locator("[data-work='bowling/lesson'] b span")).to_have_text("1")
    outer.reload()
    assert download_work(outer) == {}
    expect(outer.locator("#legacy-work")).to_be_hidden()


def test_a_legacy_write_of_unknown_source_is_only_offered(context, origin):
    page = open_page(context, f"{origin}a/")
    assert download_work(page) == {}
    page.goto(origin)
    page.evaluate("name => caches.open(name)", f"playgrad {origin}b/ 0123456789ab")
    write_storage(page, LEGACY_STORAGE)
    page.goto(f"{origin}a/")
    assert download_work(page, "#export-legacy-work") == LEGACY_WORK
    assert download_work(page) == {}


@pytest.mark.parametrize("free_characters", [0, 1000])
def test_migration_with_full_storage_loses_nothing(context, origin, free_characters):
    page = open_page(context, origin)
    write_storage(page, LEGACY_STORAGE)
    page.evaluate(FILL_STORAGE, free_characters)
    for _ in range(2):
        page.goto(f"{origin}a/")
        expect(page.locator("#work-status")).to_contain_text("not saving")
        assert download_work(page) == LEGACY_WORK

    page.evaluate("delete localStorage.padding")
    page.reload()
    expect(page.locator("#legacy-work")).to_be_hidden()
    page.evaluate("keys => keys.forEach(key => delete localStorage[key])", list(LEGACY_STORAGE))
    page.reload()
    assert download_work(page) == LEGACY_WORK


def test_the_one_file_keeps_its_work_when_moved_and_renamed(context, dist, tmp_path):
    (directory := tmp_path / "Downloads").mkdir()
    (directory / "legacy.html").touch()
    page = open_page(context, (directory / "legacy.html").as_uri())
    write_storage(page, LEGACY_STORAGE)
    file = shutil.copy(dist / "playgrad-offline.html", directory / "playgrad-offline.html")
    page.goto(f"{file.as_uri()}#index.html")
    work = {"other/lesson": create_lesson("moved")}
    import_work(page, work)
    page.goto(f"{file.rename(tmp_path / 'course.html').as_uri()}#index.html")
    assert download_work(page) == LEGACY_WORK | work


def test_a_hosted_one_file_is_a_deployment_of_its_own(context, dist, origin, origin_directory):
    shutil.copy(dist / "playgrad-offline.html", origin_directory / "a")
    page = open_page(context, f"{origin}a/playgrad-offline.html#index.html")
    import_work(page, work := {"rps/lesson": create_lesson("one file")})
    page.reload()
    assert download_work(page) == work
    page.goto(f"{origin}a/")
    assert download_work(page) == {}
