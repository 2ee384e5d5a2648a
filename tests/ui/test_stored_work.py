"""Links and saved work of each released format open completely.

The fixtures were recorded in Chromium. In course1-*, each edit is the original code and a print
call, and the last editable code of each lab has a draft that differs from its running edit.
"""

import gzip
import json
import re
from html import unescape
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from lab_helpers import open_link

from playgrad.core.discovery import open_lab
from playgrad.sitegen.templates import load_templates
from playgrad.ui.course import EditableCode, live
from playgrad.ui.course.running import Output
from playgrad.ui.page import Page

FIXTURES = Path(__file__).parents[1] / "fixtures"
LINKS = list(map(json.loads, (FIXTURES / "links1-shown.jsonl").read_bytes().splitlines()))
STORAGE = {
    key.removeprefix("playgrad:2 / "): text
    for key, text in json.loads(
        gzip.decompress((FIXTURES / "course1-storage.json.gz").read_bytes())
    ).items()
}
EXPORTS = {
    "course1": json.loads(gzip.decompress((FIXTURES / "course1-export.json.gz").read_bytes()))[
        "work"
    ],
    "format1": json.loads((FIXTURES / "format1-work.json").read_bytes())["work"],
}
LAB_NAMES = [key.removesuffix("/code") for key in STORAGE if key.endswith("/code")]


def get_url_params(address):
    return dict(parse_qsl(urlsplit(address).query, keep_blank_values=True))


def send_events(page, storage, *events):
    """Send `events`, and write to `storage` as the browser does. Return the unescaped HTML."""
    reply = json.loads(page.handle_message(json.dumps(events)))
    storage |= {f"{page.lab.name}/{panel}": text for panel, text in reply["store"].items()}
    return unescape(reply["view"]["html"])


def load_page(name, storage, attempt="first"):
    live.apply_edits([])
    page = Page(open_lab(name), load_templates())
    events = [
        ("restore", key.removeprefix(f"{name}/"), text)
        for key, text in storage.items()
        if key.startswith(f"{name}/")
    ]
    send_events(page, storage, *events, ("start", attempt, ""), ("link", "", ""))
    assert page.lab.error_message == ""
    return page


def render_code_tabs(page, storage):
    send_events(page, storage, ("press", "tab", "code"))
    names = [code.name for code in page.lab.editable_code]
    return "".join(send_events(page, storage, ("press", "piece", name)) for name in names)


@pytest.mark.parametrize(
    "link", (FIXTURES / "format1-links.txt").read_text().split(), ids=lambda link: link[:7]
)
def test_a_link_of_format_1_keeps_its_parameters(link):
    lab = open_link(*link.split(".html")).lab
    assert lab.error_message == ""
    assert get_url_params(lab.get_address()).items() >= get_url_params(link).items()


@pytest.mark.parametrize(
    "expected", [row for row in LINKS if "address" in row], ids=lambda row: row["link"][:60]
)
def test_a_link_of_format_1_shows_what_it_showed(expected):
    name, suffix = expected["link"].split(".html")
    page = open_link(name, suffix)
    page.lab.run_until_idle()
    assert page.lab.error_message == ""
    address, html = page.lab.get_address(), page.render_html()
    expected_params = get_url_params(expected["address"])
    if expected_params.get("step") != get_url_params(suffix).get("step"):
        del expected_params["step"]  # the solver finished earlier, after a number of its own steps
    assert get_url_params(address).items() >= expected_params.items()
    assert urlsplit(address).fragment == urlsplit(expected["address"]).fragment
    assert not expected["lesson"] or f'id="step-{expected["lesson"]}"' in html
    counters = dict(re.findall(r'<dd id="([\w-]+)">(.*?)</dd>', html))
    if "rate=0.001&step=50" not in suffix:  # that release wrongly showed the counters of step 0
        assert counters.items() >= expected["counters"].items()


def test_a_link_to_a_finished_fit_of_the_first_solver_shows_the_finished_fit():
    (expected,) = (row for row in LINKS if "C=32.0&gamma=0.5" in row["link"])
    page = open_link("endgame", expected["address"])
    page.lab.run_until_idle()
    assert page.lab.steps is None
    assert f">{expected['counters']['score']}<" in page.render_html()


@pytest.mark.parametrize(
    "row", [row for row in LINKS if "anchors" in row], ids=lambda row: row["link"]
)
def test_each_anchor_of_format_1_names_a_tab(row):
    lab = open_lab(row["link"].removesuffix(".html"))
    assert {tab.name for tab in lab.tabs} >= set(row["anchors"])


@pytest.mark.parametrize("name", LAB_NAMES)
def test_progress_and_answers_of_format_1_are_restored_and_still_pass(name):
    page = load_page(name, storage := dict(STORAGE))
    lesson, exercises = (json.loads(STORAGE[f"{name}/{key}"]) for key in ("lesson", "exercises"))
    assert page.lab.lesson.done == lesson["done"]
    assert set(lesson["done"]) <= set(page.lab.lesson.names)
    assert f'id="step-{lesson["bookmark"]}"' in send_events(page, storage, ("press", "lesson", ""))
    send_events(page, storage, ("press", "close_lesson", ""), ("press", "tab", "exercises"))
    for exercise_name, answer in exercises["drafts"].items():
        html = send_events(page, storage, ("press", "exercise", exercise_name))
        assert answer in html
        assert re.search(rf'value="{exercise_name}"[^>]*>✓', html)
        exercise = page.lab.panel.exercise
        list(exercise.check_answer(answer, 1, Output()))  # raises AnswerError if it is incorrect
        assert not exercise.replaces or page.lab.edits.running[exercise.replaces.name] == answer


@pytest.mark.parametrize("name", LAB_NAMES)
def test_each_edit_of_format_1_either_learns_the_same_or_is_kept_and_does_not_run(name):
    def train_one_step(lab):
        for button in "reset", "step":
            lab.press_button(button)
        lab.run_until_idle()
        return lab.model.curve

    expected_curve = train_one_step(open_lab(name))
    drafts = json.loads(STORAGE[f"{name}/code"])["drafts"]
    sources = json.loads(STORAGE[f"{name}/.edits"])["sources"]
    storage = dict(STORAGE)
    for _visit in range(2):  # the second reads what the first has written
        page = load_page(name, storage)
        running, printed = page.lab.edits.running, page.lab.edits.output.text
        assert running.items() <= sources.items()
        assert set(re.findall(r"my (\w+)", printed)) == running.keys() & drafts.keys()
        html = render_code_tabs(page, storage)
        outdated = re.findall(r'<pre id="outdated-[^>]*>(.*?)</pre>', html, re.S)
        for key, draft in drafts.items():
            assert draft in html
            assert (key in running) != (sources[key] in outdated)
    curve = train_one_step(page.lab)
    for tab in page.lab.tabs:
        send_events(page, storage, ("press", "tab", tab.name))
    assert page.lab.edits.running == running  # a failure would have removed them
    assert curve.keys() == expected_curve.keys()
    for key, values in curve.items():
        assert values == pytest.approx(expected_curve[key], rel=1e-3, nan_ok=True)


@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.parametrize("name", LAB_NAMES)
def test_an_export_of_format_1_shows_each_draft_and_runs_none(name, export):
    page = load_page(name, storage := dict(EXPORTS[export]))
    html = render_code_tabs(page, storage)
    for draft in json.loads(EXPORTS[export][f"{name}/code"])["drafts"].values():
        assert draft in html
    assert page.lab.edits.running == {}


def test_a_class_of_format_1_is_restored():
    page = load_page("golden", storage := dict(STORAGE))
    html = send_events(page, storage, ("press", "tab", "classroom"))
    assert re.search(r'id="class-g"[^>]*>9\.587<', html)
    assert all(text in html for text in ("小明", "Champion (bot)", "Ann 7</textarea>"))
    expected = json.loads(STORAGE["golden/classroom"])
    assert json.loads(page.lab.panel.serialize_state()).items() >= expected.items()


def test_sandbox_points_of_format_1_are_restored():
    page = load_page("endgame", storage := dict(STORAGE))
    assert "of 4 points" in send_events(page, storage, ("press", "tab", "sandbox"))
    link = send_events(page, storage, ("press", "tab", "share"))
    assert ",b1.5_2.0,b2.0_4.25,o7.0_3.0,o8.125_9.0&" in link


@pytest.fixture
def edited_lab():
    """A lab name, two of its EditableCode, and a storage in which both have running edits."""
    name, storage = LAB_NAMES[0], {}
    page = load_page(name, storage)
    first, second, *_ = page.lab.editable_code
    for code in first, second:
        source = f"{code.source}print('my <{code.name}>')"
        events = ("press", "piece", code.name), ("enter", f"code:{code.name}", source)
        send_events(page, storage, *events, ("press", "run_code", ""))
    assert list(load_page(name, storage).lab.edits.running) == [first.name, second.name]
    live.apply_edits([])
    return name, first, second, storage


@pytest.mark.parametrize("attempt", ["first", "again"])
def test_an_outdated_edit_is_marked_and_kept_until_it_is_deleted(edited_lab, monkeypatch, attempt):
    name, first, second, storage = edited_lab
    old_source = f"{first.source}print('my <{first.name}>')"
    monkeypatch.setattr(first, "interface", "changed")
    page = load_page(name, storage, attempt)
    assert list(page.lab.edits.running) == ([second.name] if attempt == "first" else [])
    assert 'id="outdated-edits"' in page.render_html()
    html = send_events(page, storage, ("press", "tab", "code"), ("press", "piece", first.name))
    assert 'id="outdated"' in html
    assert f"{first.source}</textarea>" in html
    assert f"my <{first.name}>" not in page.render_html()  # it is escaped
    (key,) = page.lab.panel.outdated

    send_events(page, storage, ("press", "reset_code", ""), ("press", "edit_outdated", key))
    send_events(page, storage, ("press", "run_code", ""))
    page = load_page(name, storage)
    assert page.lab.edits.running[first.name] == old_source
    assert f"{old_source}</pre>" in send_events(page, storage, ("press", "tab", "code"))
    send_events(page, storage, ("press", "delete_outdated", key))
    assert 'id="outdated' not in render_code_tabs(load_page(name, storage), storage)


def test_an_edit_of_removed_code_is_kept_for_a_site_that_has_the_code(edited_lab, monkeypatch):
    name, first, second, storage = edited_lab
    with monkeypatch.context() as patch:
        patch.setattr(type(open_lab(name)), "editable_code", [second])
        page = load_page(name, storage)
        assert list(page.lab.edits.running) == [second.name]
        html = send_events(page, storage, ("press", "tab", "code"), ("press", "reset_code", ""))
        assert 'id="removed"' in html
        assert f"my <{first.name}>" in html
    assert f"my <{first.name}>" in load_page(name, storage).lab.panels["code"].drafts[first.name]


def test_a_new_revision_makes_edits_outdated():
    old, new = (EditableCode("name", "", json.dumps, revision=revision) for revision in (0, 1))
    assert old.interface != new.interface
