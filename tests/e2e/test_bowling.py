"""The bowling page beyond its first tab."""

from browser import click_button
from playwright.sync_api import expect


def test_saved_games_errors_and_features(visit):
    page = visit("bowling")
    click_button(page, "Your games")
    page.fill("#pasted", "X7/9-X-88/-6XXX81\nX 7/")
    expect(page.locator(".games tbody tr").first).to_contain_text("167.0")
    expect(page.locator(".games tbody tr").last).to_contain_text("at best 280")
    table = "我的成绩\n" + ";".join(f"Ball {n}" for n in range(1, 22)) + "\n" + "5;" * 21
    page.set_input_files("#file", {"name": "a.csv", "mimeType": "", "buffer": table.encode()})
    expect(page.locator(".games tbody b")).to_have_text(["167", "30", "150"])
    page.reload()
    expect(page.locator(".games tbody b")).to_have_text(["167", "30", "150"])
    expect(page.locator("#pasted")).to_have_value("X7/9-X-88/-6XXX81\nX 7/")

    click_button(page, "Errors")
    page.select_option("#tested_on", "yours")
    expect(page.locator("#loss-note")).to_contain_text("on 2 games")

    click_button(page, "Better inputs")
    for feature in 1, 2, 3:
        page.locator(".features button").nth(feature).click()
    expect(page.locator("#feature-loss-note")).to_contain_text("exact")
    click_button(page, "Train it")
    expect(page.locator(".comparison tbody b")).to_have_count(9)
    assert page.url.endswith("#features")


def test_the_untrained_loss_fits_its_counter_on_a_phone(page, visit):
    page.set_viewport_size({"width": 390, "height": 844})
    click_button(visit("bowling"), "Reset")
    expect(counter := page.locator("#score")).to_have_text("12,484.6")
    assert counter.evaluate("element => element.scrollWidth <= element.clientWidth")
    play, box = page.locator("#play").bounding_box(), counter.bounding_box()
    assert (box["y"] < play["y"] + play["height"], box["x"] + box["width"] < 390) == (True, True)
