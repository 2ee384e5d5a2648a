"""What a learner can see on a small screen."""

import pytest
from browser import click_button
from playwright.sync_api import expect

RECORD_LABELS = """
    window.labels = [];
    CanvasRenderingContext2D.prototype.fillText = (text) => labels.push(text);
"""


@pytest.fixture(autouse=True)
def phone(page):
    page.set_viewport_size({"width": 360, "height": 660})


def test_a_lesson_shows_its_result_its_question_and_the_controls_that_it_names(visit):
    page = visit("bowling")
    expect(page.locator("#reset span")).to_have_css("opacity", "1")
    page.click("#open-lesson")
    sheet_top = page.locator("#lesson").bounding_box()["y"]
    for shown in "#guess", "#sheet":
        box = page.locator(shown).bounding_box()
        assert 0 <= box["y"] <= sheet_top - box["height"] + 1

    click_button(page, "Predict first")
    expect(page.locator(".choice").last).to_be_in_viewport()
    page.click("#lesson nav [value='9']")
    page.click("#lesson [data-show=play]")
    expect(page.locator("#play")).to_be_in_viewport(ratio=1)

    page.click("#lesson-go")
    page.locator("#check").evaluate("button => button.scrollIntoView({block: 'end'})")
    page.click("#check")
    expect(page.locator("#judged .red")).to_be_in_viewport(ratio=0.9)

    page.locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+End")
    page.keyboard.insert_text("    long = " + "1 + " * 20)
    starts = page.locator(".cm-line", has_text="long").evaluate("""line => {
        const range = new Range();
        range.selectNodeContents(line);
        return [...range.getClientRects()].map(({left, top}) => [top, left]);
    }""")
    top, left = starts[0]
    assert min(x for y, x in starts if y > top + 5) > left + 30  # wrapped, under its indent


def test_a_position_chosen_far_down_a_tab_comes_into_view(visit):
    page = visit("endgame")
    click_button(page, "Mistakes")
    page.locator("[data-press=show]").last.click()
    expect(page.locator("#position")).to_be_in_viewport(ratio=0.9)


def test_a_short_chart_counts_whole_rounds(page, visit):
    page.add_init_script(RECORD_LABELS)
    visit("golden")
    page.wait_for_function("() => labels.includes('points')")
    assert "0.5" not in page.evaluate("labels")
