"""The FizzBuzz page beyond its first tab."""

from browser import click_button
from playwright.sync_api import expect


def test_fizzbuzz_champion_from_scratch(visit):
    page = visit("fizzbuzz")
    click_button(page, "Mistakes")
    click_button(page, "Ask it all 1,048,575")
    click_button(page, "Stop")
    expect(page.locator("#task")).to_have_count(0)

    click_button(page, "Champion")
    page.select_option("#rate", "10.0")
    click_button(page, "Play")
    expect(page.locator("#notice")).to_contain_text("diverged")
    click_button(page, "Champion")
    click_button(page, "Play")
    expect(page.locator("#notice")).to_contain_text("finished")
    click_button(page, "Ask it all 1,048,575")
    expect(page.locator("#wrong")).to_have_text("0 wrong of all 1,048,575 numbers")

    click_button(page, "Inside")
    expect(page.locator("#found-5 h2")).to_have_text("The unit that found 5")
    before = page.inner_html("#layer-1")
    click_button(page, "The bit worth 1: 1")
    expect(page.locator("#predicted")).to_have_text("14")
    assert page.inner_html("#layer-1") != before
