"""The endgame lab in Chromium. The numbers on the page equal those of native Python."""

import pytest
from browser import click_button
from playwright.sync_api import expect

from playgrad import load
from playgrad.core.discovery import open_lab


def test_the_board_and_a_game(visit):
    page, native = visit("endgame"), open_lab("endgame")
    page.click("#h7")  # the black king is selected
    page.drag_and_drop("#piece-wk", "#f6")
    page.focus("#f6")
    for key in "ArrowLeft", "ArrowDown", "Enter", "ArrowDown", "ArrowLeft", "Space":
        page.keyboard.press(key)
    native.enter_text("fen", fen := "8/7k/5K2/8/3R4/8/8/8 b - - 0 1")
    expect(page.locator("#fen")).to_have_value(fen)
    expect(page.locator("#d4")).to_be_focused()
    expect(page.locator("#verdict-note")).to_contain_text(
        f"{native.get_context()['prediction'].decision:+.2f}"
    )
    expect(page.locator("#truth-note")).to_have_text(f"mate in {native.position.depth}")
    click_button(page, "Turn half way round")
    expect(page.locator("#king")).to_have_value("c3")

    page.fill("#black", "c4")
    expect(page.locator(".chess .errors").first).to_contain_text("next to each other")
    page.fill("#fen", "8/8/8")
    expect(page.locator("#fen-error")).to_contain_text("eight ranks")
    page.fill("#fen", "8/k1P5/2K5/8/8/8/8/8 w")
    expect(page.locator("#ending")).to_have_value("kpk")
    click_button(page, "Play it out")
    page.wait_for_selector("#game-status")
    page.drag_and_drop("#piece-wp", "#c8")
    click_button(page, "Promote to rook")
    page.click("#piece-wr")
    page.click("#a8")
    expect(page.locator("#game-status")).to_contain_text("Checkmate")

    click_button(page, "Sandbox")
    page.click("#plane", position={"x": 20, "y": 20})
    expect(page.locator("#error-count-note")).to_contain_text("of 41 points")


def test_searching_training_and_the_mistakes(visit):
    page, native = visit("endgame"), open_lab("endgame")
    with page.expect_download() as download:
        click_button(page, "the model")
    assert load(download.value.path()).estimator.gamma_ == native.settings.gamma

    click_button(page, "Grid search")
    expect(page.locator("#searched")).to_have_text("Computed offline.")
    page.click('#grid [value="256.0 0.125"]')
    expect(page.locator("#notice")).to_contain_text("finished")
    native.press_button("cell", "256.0 0.125")
    native.run_until_idle()
    accuracy = 100 * native.model.scores["accuracy"]
    assert float(page.inner_text("#accuracy")[:-1]) == pytest.approx(accuracy, abs=0.02)

    click_button(page, "Search live on 1,000")
    expect(page.locator("#best")).to_contain_text("Best so far")
    click_button(page, "Stop")
    expect(page.locator("#task")).to_be_hidden()
    assert 0 < page.locator("#grid .unknown").count() < 399

    click_button(page, "Mistakes")
    page.locator("#mistakes button").first.click()
    expect(page.locator("#verdict-note")).to_contain_text("wrong")


def test_hiding_a_setting_removes_the_grids_buttons_and_keeps_its_colours(page):
    page.goto("endgame.html?hide=gamma#heatmap")
    expect(page.locator("#grid td", has_text="★")).to_be_visible(timeout=90_000)
    expect(page.locator("[data-press=cell]:visible, [data-press=search]:visible")).to_have_count(0)
