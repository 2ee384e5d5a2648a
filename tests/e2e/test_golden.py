"""A person plays the golden point lab, and the numbers on the page are those of native Python."""

import json
from pathlib import Path

import xlsxwriter
from browser import click_button, find_axe_violations
from playwright.sync_api import expect

from playgrad.core.discovery import open_lab
from playgrad.games.golden import experiments


def download_file(page, button):
    with page.expect_download() as download:
        click_button(page, button)
    return Path(download.value.path())


def test_a_match_its_learners_and_its_replay(visit):
    page, native = visit("golden"), open_lab("golden")
    page.fill("#first", "100")
    expect(page.locator("#first-error")).to_contain_text("below 100")
    for field, text in ("first", "3,5"), ("second", "5"):
        page.fill(f"#{field}", text)
        native.enter_text(field, text)
    for _ in range(25):
        page.press("#second", "Enter")
        native.press_button("bid")
    expect(page.locator("#round")).to_have_text("25")
    expect(page.locator("#golden")).to_have_text(f"{native.last_round.golden:.3f}")
    totals = sorted(native.run.match.totals.values(), reverse=True)
    expect(page.locator("td.points")).to_have_text([str(total) for total in totals])

    click_button(page, "Q-table")
    update = native.run.learners["Q-learning"].agent.latest
    expect(page.locator("#update")).to_contain_text(f"{update.after:.4f} = {update.before:.4f}")

    click_button(page, "Replay")
    page.set_input_files("#recording", download_file(page, "Save this page’s match"))
    expect(page.locator("#replayed")).to_contain_text("After 25 of 25 rounds, Champion")

    click_button(page, "DQN")
    click_button(page, "Run 1,000")
    expect(page.locator("#round")).to_have_text("1,025")
    expect(page.locator("#buffer")).to_have_text("1,045")
    expect(page.locator("#copies")).to_have_text("2")
    lines = json.loads(page.get_attribute("#chart line-chart", "data-chart"))["lines"]
    assert {line["label"]: line["values"][-1] for line in lines}["Q-learning"] > 100

    click_button(page, "Field")
    click_button(page, "Add Champion")
    expect(page.locator("#field-size")).to_have_text("You and 11 bots")
    expect(page.locator("#round")).to_have_text("0")

    click_button(page, "Sweep")
    page.select_option("#sweep_rounds", "1000")
    click_button(page, "Run 64 experiments")
    first = experiments.measure_score(
        experiments.create_grid_jobs(0, 1000, native.settings.optimism)[0]
    )
    expect(page.locator("[data-press=adopt][value='0']")).to_have_text(f"{first:.2f}")
    click_button(page, "Stop")
    expect(page.locator("#task")).to_have_count(0)


def test_a_class_survives_a_reload(visit, tmp_path):
    page, form = visit("golden"), tmp_path / "form.csv"
    form.write_text("Timestamp,Name,Bid\n9:00,Ann,10\n9:01,=Bo,20\n9:02,Cy,90\n", "utf-8-sig")
    click_button(page, "Classroom")
    page.set_input_files("#form", form)
    expect(page.locator("#as-read summary")).to_contain_text("3 people")
    click_button(page, "Reveal G")
    expect(page.locator("#class-g")).to_have_text("24.720")
    expect(page.locator("#sheet")).to_have_value("")
    click_button(page, "Undo the reveal")
    expect(page.locator("#as-read summary")).to_contain_text("3 people")
    click_button(page, "Reveal G")
    expect(page.locator("#sheet")).to_have_value("")
    page.fill("#sheet", "Ann 7")
    expect(page.locator("#roll")).to_have_text("No bid yet: =Bo, Cy")
    assert find_axe_violations(page) == []
    expect(page.locator("#as-read summary")).to_contain_text("1 person")

    visit("golden")
    click_button(page, "Classroom")
    expect(page.locator("#nearest")).to_have_text("=Bo")
    expect(page.locator("#sheet")).to_have_value("Ann 7")
    click_button(page, "Correct this round")
    page.fill("#fix", "Ann 10\n=Bo 20\nCy 9")
    click_button(page, "Save")
    expect(page.locator("#nearest")).to_have_text("Cy")
    assert ",'=Bo,20.0,,-2,-2,3" in download_file(page, "Export CSV").read_text("utf-8-sig")
    click_button(page, "Projector view")
    expect(page.locator("#sheet")).to_have_count(0)
    page.reload()
    expect(page.locator("#class-g")).to_have_text("8.034", timeout=90_000)
    expect(page.locator("#sheet")).to_have_count(0)

    laptop = page.context.new_page()
    laptop.goto("golden.html")
    laptop.wait_for_selector("html[data-state=ready]", timeout=90_000)
    click_button(laptop, "Classroom")
    click_button(laptop, "Reveal G")
    expect(page.locator("#class-g")).to_have_text("4.326")


def test_the_teacher_chooses_a_forms_columns(visit, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "form.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        rows = ["Name", "Q1", "Q2"], ["Ann", 19, 15.4], ["Bo", 23, 15.5], ["Cy", 20, 44.1]
        for index, row in enumerate(rows):
            sheet.write_row(index, 0, row)
    page = visit("golden")
    click_button(page, "Classroom")
    page.set_input_files("#form", path)
    expect(page.locator("#sheet-error")).to_contain_text("which column has the bids")
    assert find_axe_violations(page) == []
    page.select_option("[name='column:bid']", label="Q2 (15.4, 15.5, 44.1)")
    expect(page.locator("#as-read summary")).to_contain_text("3 people")
    click_button(page, "Reveal G")
    expect(page.locator("#nearest")).to_have_text("Ann, Bo")

    visit("golden")
    click_button(page, "Classroom")
    page.fill("#sheet", "Name,Q1,Q2\nAnn,19,7.25")
    expect(page.locator("[name='column:bid']")).to_have_value("2")
    page.fill("#sheet", "Bid,Name\n7.25,Ann")
    expect(page.locator("[name='column:bid']")).to_have_value("0")
    click_button(page, "Projector view")
    expect(page.locator("#cue")).to_contain_text("1 ready")
    expect(page.locator("body")).not_to_contain_text("7.25")
