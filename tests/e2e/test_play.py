"""A person plays each lab, and the numbers on the page are those of native Python."""

import json

import numpy as np
import pytest
from browser import click_button
from playwright.sync_api import expect

from playgrad.core.discovery import get_lab_class, list_games
from playgrad.files.loading import shipped
from playgrad.games.bowling.notation import parse_game
from playgrad.games.bowling.recipe import BowlingRun, BowlingSettings
from playgrad.games.fizzbuzz import rules as fizzbuzz
from playgrad.games.fizzbuzz.recipe import FizzBuzzRun


def get_chart_data(page):
    data = json.loads(page.get_attribute("#chart line-chart", "data-chart"))
    return {line["label"]: line["values"] for line in data["lines"]}


def assert_refused(page, field, text, cause):
    page.fill(f"#{field}", text)
    expect(page.locator(f"#{field}-error")).to_contain_text(cause)
    expect(page.locator(f"#{field}")).to_have_value(text)


def test_home_leads_into_every_lab(visit):
    page = visit("index")
    links = [link.get_attribute("href") for link in page.locator(".labs a").all()]
    assert links == [
        f"{name}.html" for name in sorted(list_games(), key=lambda name: get_lab_class(name).order)
    ]


def test_bowling(visit):
    page = visit("bowling")
    click_button(page, "Clear")
    for key in "9", "Spare", "Strike":
        click_button(page, key)
    page.keyboard.type("x8/xxx6/9-63")
    expect(page.locator("#game")).to_have_value("9/ X X 8/ X X X 6/ 9- 63")
    expect(page.locator("#exact")).to_have_text("201")
    row = parse_game("9/ X X 8/ X X X 6/ 9- 63").sheet.reshape(1, 22)
    expect(page.locator("#guess")).to_have_text(f"{shipped('bowling').predict(row)[0]:.1f}")

    click_button(page, "Reset")
    for _ in range(3):
        click_button(page, "Step")
    expect(page.locator("#epoch")).to_have_text("3")
    native = BowlingRun(BowlingSettings(epochs=3)).run_to_end()
    expect(page.locator("#guess")).to_have_text(f"{native.predict(row)[0]:.1f}")
    assert get_chart_data(page)["held out"] == pytest.approx(native.curve["held out"], abs=0.01)

    assert_refused(page, "game", "X 78", "Frame 2")
    click_button(page, "Play")
    page.select_option("#rate", "0.01")
    expect(page.locator("#notice")).to_contain_text("Lower the learning rate")


def test_fizzbuzz(visit):
    page, model = visit("fizzbuzz"), shipped("fizzbuzz")
    page.fill("#numbers", "1,000,001-1,000,030")
    numbers = np.arange(1_000_001, 1_000_031)
    said = map(
        fizzbuzz.format_answer, numbers, model.predict(fizzbuzz.encode_bits(numbers)), strict=True
    )
    expect(page.locator(".answer span")).to_have_text(list(said))
    expect(page.locator("#bits")).to_have_text(f"{1_000_001:020b}")

    click_button(page, "Step")
    run = FizzBuzzRun(FizzBuzzRun.get_settings(model))
    next(_ for _ in run.steps() if run.step_count == 200)
    expect(page.locator("#epoch")).to_have_text("0.03")
    expect(page.locator("#play")).to_have_text("Play")
    chances = run.model.estimator.predict_proba(fizzbuzz.encode_bits(numbers[:1]))[0]
    shown = [float(page.inner_text(f"#probability-{name}")[:-1]) for name in fizzbuzz.CLASSES]
    assert shown == pytest.approx(100 * chances, abs=0.2)
    assert_refused(page, "numbers", "1048576", "20 bits")


@pytest.mark.parametrize("name", list_games())
def test_on_a_phone_nothing_jumps_or_overflows_and_pause_holds(page, visit, name):
    page.set_viewport_size({"width": 360, "height": 740})
    layout = "[document.documentElement.scrollWidth, footer.offsetTop, lab.innerText]"
    page.route("**/*.pack", lambda route: None)  # never answered
    page.goto(f"{name}.html")
    page.evaluate("document.fonts.ready")
    before = page.evaluate(layout)
    assert page.get_attribute("html", "data-state") == "loading"
    page.unroute_all()
    visit(name)
    assert page.evaluate(layout) == before
    assert before[0] == 360

    opening = get_chart_data(page)
    click_button(page, "Play")
    click_button(page, "Pause")
    expect(page.locator("#play")).to_have_text("Play")
    paused = get_chart_data(page)
    page.wait_for_timeout(300)
    assert get_chart_data(page) == paused != opening
