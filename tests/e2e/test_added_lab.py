"""A site that is built with one lab's directory added, and another's deleted."""

import shutil

from browser import click_button, expect_html, run_in_editor, serve_directory
from package_copy import EXAMPLE_LAB, copy_package, run_python
from playwright.sync_api import expect


def test_an_added_lab_has_its_page_links_lesson_and_translations(context, tmp_path):
    package = copy_package(tmp_path)
    shutil.copytree(EXAMPLE_LAB, package / "games/centre")
    shutil.rmtree(package / "games/rps")
    run_python(package, "-m", "playgrad", "build", "site")
    assert not (tmp_path / "site/rps.html").exists()
    expected = f"{float(run_python(package, '-m', 'playgrad', 'centre')):.2f}"

    context.add_init_script("delete Navigator.prototype.serviceWorker")
    page = context.new_page()
    with serve_directory(tmp_path / "site") as address:
        page.goto(address)
        titles = ["Bowling", "Centre", "FizzBuzz", "Chess endgame", "Golden point"]
        expect(page.locator(".labs h3")).to_have_text(titles)
        page.locator(".labs a", has_text="Centre").click()
        expect_html(page, state="ready")
        expect(page.locator("#distance")).to_have_css("font-size", "41px")
        expect(page.get_by_role("button", name="Use trained weights")).to_be_hidden()
        page.fill("#user_guess", "9")
        expect(page.locator("#distance")).to_have_text("9.00")
        click_button(page, "Play")
        expect(page.locator("#notice")).to_contain_text("finished")
        expect(page.locator("#guess")).to_have_text(expected)

        page.goto(page.evaluate("location.href").replace("centre.html", "zh/centre.html"))
        expect(page.locator("#guess")).to_have_text(expected)
        expect(page.get_by_label("你的猜测")).to_have_value("9")
        page.click("#open-lesson")
        expect(page.get_by_text("猜测从 0 开始。")).to_be_visible()
        run_in_editor(page, "def update_guess(guess, x, rate): return 7")
        expect(page.locator("#guess")).to_have_text("7.00")
