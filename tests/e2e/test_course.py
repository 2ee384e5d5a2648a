"""The course, as a learner goes through it."""

import json
import re

import pytest
from browser import click_button, find_axe_violations
from lab_helpers import find_english
from playwright.sync_api import expect

from playgrad.core.discovery import list_games, open_lab

CHINESE = re.compile("[一-鿿]")
INFINITE_LOOP = "def compute_loss_and_gradient(w, b, X, y):\n    while True:\n        pass"
ZERO_GRADIENT = (
    "def compute_loss_and_gradient(w, b, X, y):\n    print('mine')\n    return 1.0, 0 * w, 0.0"
)


def write_code(page, source):
    page.locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(source)


def switch_language(page):
    chinese = "/zh/" not in page.url
    page.click("#language")
    expect(page.locator("#tabs [value=share]")).to_have_text("分享" if chinese else "Share")
    assert ("/zh/" in page.url) == chinese
    return chinese


def open_gradient(page):
    page.click("#tabs [value=code]")
    page.get_by_role("button", name="compute_loss_and_gradient").click()
    expect(page.locator(".cm-content")).to_contain_text("def compute_loss_and_gradient")


@pytest.mark.parametrize("name", list_games())
def test_a_lesson_in_both_languages_then_an_exercise(visit, name):
    """Each step is read in both languages, and tried in each by turns."""
    page, lab = visit(name), open_lab(name)
    page.click("#open-lesson")
    for step in lab.lesson_steps:
        text = page.locator(f"#step-{step.name}")
        expect(text).to_be_visible()
        if step(lab).has_question:
            page.locator(".choice").first.click()
            page.click("#lesson-go")
            expect(page.locator(".choice.true")).to_be_visible(timeout=120_000)
        before = text.inner_text()
        chinese = switch_language(page)
        assert bool(CHINESE.search(text.inner_text())) == chinese != bool(CHINESE.search(before))
        page.click("#lesson-go")

    exercise = lab.exercises[0]
    write_code(
        page, f"def {exercise.name}(*_):\n    return {', '.join('7' * len(exercise.returns))}"
    )
    page.click("#check")
    expect(page.locator("#judged .red")).to_be_visible()
    write_code(page, exercise.solution_source)
    page.keyboard.press("ControlOrMeta+Enter")
    expect(page.locator("#judged .green")).to_be_visible()

    page.click(".brand")
    steps = len(lab.lesson_steps)
    expect(page.locator(f"[data-work='{name}/lesson'] b")).to_have_text(f"{steps}/{steps}")
    expect(page.locator(f"[data-work='{name}/exercises'] b span")).to_have_text("1")


def test_no_chinese_page_opens_with_english_on_it(dist):
    pages = list((dist / "zh").glob("*.html"))
    assert len(pages) > len(list_games())
    for path in pages:
        html = re.sub(r"<(py|mpy)-config.*|>English<", "><", path.read_text("utf-8"))
        assert find_english(html, "index") == [], path.name


def test_edits_run_outlast_a_reload_and_an_endless_loop_and_travel_in_a_file(visit, tmp_path):
    page = visit("bowling")
    open_gradient(page)
    write_code(page, ZERO_GRADIENT)
    page.click("#run-code")
    expect(page.locator("#printed")).to_contain_text("mine")
    page.reload()
    expect(page.locator("#yours")).to_be_visible()
    expect(page.locator(".cm-content")).to_contain_text("print('mine')")
    with page.expect_download() as download:
        page.click("#export-work")
    download.value.save_as(file := tmp_path / "work.json")

    write_code(page, INFINITE_LOOP)
    page.click("#run-code")
    page.click("#halt")
    expect(page.locator("html")).to_have_attribute("data-state", "ready")
    expect(page.locator(".cm-content")).to_contain_text("while True")
    expect(page.locator("#yours")).to_be_hidden()
    click_button(page, "Step")
    expect(page.locator("#epoch")).to_have_text("1")
    page.click("#reset-code")
    expect(page.locator(".cm-content")).to_contain_text("compute_squared_error")

    # An imported file brings the text back, and runs none of it even when told to.
    work = json.loads(file.read_text("utf-8"))
    assert "bowling/.edits" not in work["work"]
    work["work"]["bowling/.edits"] = json.dumps(
        {"format": 1, "sources": {"gradient": INFINITE_LOOP}}
    )
    file.write_text(json.dumps(work), "utf-8")
    page.set_input_files("#import-work", file)
    expect(page.locator(".cm-content")).to_contain_text("print('mine')")
    assert "while" not in page.evaluate(
        "localStorage['playgrad:2 /school/playgrad/ bowling/.edits']"
    )
    for content in (
        b"",
        b"null",
        b'{"playgrad": "work", "work": {"a/b": 1}}',
        file.read_bytes()[:50],
    ):
        page.set_input_files("#import-work", {"name": "x", "mimeType": "", "buffer": content})
        expect(page.locator("#work-status")).to_contain_text("not a whole file")
        page.eval_on_selector("#work-status", "status => status.replaceChildren()")


def test_endless_recursion_is_reported_and_does_not_crash_python(visit):
    page = visit("bowling")
    open_gradient(page)
    methods = [
        "def __add__(self, n): return (lambda *args: self + args)(*[n])",
        "def __add__(self, n): return sorted([1, 2], key=self.__add__)",
        "def __add__(self, n): return np.array([self]) + n",
        "def __getattr__(self, name): return self.x\n    def __add__(self, n): self.x",
        "def __repr__(self): return f'{[self]}'\n    def __add__(self, n): repr(self)",
    ]
    for index, method in enumerate(methods):
        # The imports are deeply nested, and must fit within the lowered recursion limit.
        imports = "import asyncio, numpy.testing"
        write_code(page, f"class A:\n    {method}\n{imports}\nprint('case {index}')\nA() + 1")
        page.click("#run-code")
        expect(page.locator("#printed")).to_contain_text(f"case {index}")
        expect(page.locator("#code-error")).to_contain_text("Line 2: RecursionError")
    click_button(page, "Step")
    expect(page.locator("#epoch")).to_have_text("1")


def test_a_shared_link_opens_to_the_same_numbers_in_a_new_profile_without_storage(visit, browser):
    page = visit("bowling")
    page.select_option("#rate", "0.001")
    click_button(page, "Play")
    expect(page.locator("#epoch")).to_have_text(re.compile(r"[3-9]|\d\d"))
    click_button(page, "Pause")
    expect(page.locator("#play")).to_have_text("Play")
    numbers = [page.inner_text(id) for id in ("#epoch", "#score", "#guess")]
    click_button(page, "Share")
    click_button(page, "Learning rate")
    click_button(page, "All tabs")
    expect(page.locator("#embed")).to_have_value(re.compile("hide=tabs,rate"))
    html = page.input_value("#embed")

    with browser.new_context() as profile:
        profile.add_init_script(
            "Object.defineProperty(window, 'localStorage', {get() { throw Error('blocked') }})"
        )
        other = profile.new_page()
        other.goto(page.url.split("bowling")[0] + "licences.txt")
        other.set_content(html)
        lab = other.frame_locator("iframe")
        expect(lab.locator("#epoch")).to_have_text(numbers[0], timeout=90_000)
        expect(lab.locator("#play")).to_have_text("Play")
        assert [lab.locator(id).inner_text() for id in ("#epoch", "#score", "#guess")] == numbers
        for hidden in "#rate", "#tabs", "#masthead":
            expect(lab.locator(hidden)).to_be_hidden()
        expect(lab.locator("#batch")).to_be_visible()


def test_the_course_by_keyboard_on_a_dark_phone_with_full_storage(page, visit):
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark", reduced_motion="reduce")
    page.add_init_script("Storage.prototype.setItem = () => { throw Error('full') }")
    page.goto("zh/index.html")
    assert find_axe_violations(page) == []
    visit("zh/bowling")

    def tab_to(selector):
        for _ in range(80):
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return page.keyboard.press("Enter")
            page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reaches {selector}")

    tab_to("#open-lesson")
    expect(page.locator("#lesson")).to_be_visible()
    tab_to(".choice")
    tab_to("#lesson-go")
    expect(page.locator("#outcome[role=status] .called")).to_be_visible()
    expect(page.locator("#work-status")).to_contain_text("没有保存")
    tab_to("#fold-lesson")
    expect(page.locator(".lesson.folded")).to_be_visible()
    page.click("#close-lesson")
    for tab in "code", "exercises", "share":
        page.click(f"#tabs [value={tab}]")
        expect(page.locator(f"#panel-{tab}")).to_be_visible()
        if tab == "exercises":
            page.locator(".cm-content").focus()
            page.keyboard.press("Escape")
            tab_to("#check")
            expect(page.locator("#judged[role=status] .red")).to_be_visible()
        assert find_axe_violations(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") == 360
