"""The workbench in a browser, beside the same models natively."""

import csv
import gzip
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
from browser import click_button, find_axe_violations
from playwright.sync_api import expect

import playgrad
from playgrad.files.tables.objects import convert_to_table
from playgrad.workbench.lab.samples import create_sample_csv

DROP_FILE_SCRIPT = """text => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], "rows.csv"));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def download_file(page, button):
    with page.expect_download() as download:
        click_button(page, button)
    return download.value.path()


def download_predictions(page):
    with download_file(page, "Save as CSV").open(encoding="utf-8-sig") as file:
        return [row[-1] for row in csv.reader(file)][1:]


def test_a_model_goes_from_the_page_to_python_and_back(visit, tmp_path):
    page = visit("workbench")
    (rents := Path(tmp_path, "rents.csv")).write_text(create_sample_csv("rents"))
    book = openpyxl.Workbook()
    for line in create_sample_csv("rents").splitlines()[:301]:
        book.active.append(line.split(","))
    book.save(tmp_path / "rents.xlsx")
    page.set_input_files("#table", tmp_path / "rents.xlsx")
    expect(page.locator("#size")).to_have_text("300 rows, 7 columns")
    page.set_input_files("#table", {"name": "a.csv", "mimeType": "text/csv", "buffer": b""})
    expect(page.locator("#table-error")).to_have_text("The file is empty.")
    assert find_axe_violations(page) == []

    page.click("#train")
    expect(page.locator("#importances dt").first).to_be_visible()
    click_button(page, "Neural network")
    page.click("#train")
    expect(page.locator("#run-title")).to_contain_text("Neural network")
    expect(page.locator("#task")).to_have_count(0)
    expect(page.locator("#importances dt").first).to_have_text("area")
    assert find_axe_violations(page) == []

    page.click("#tabs [value=take]")
    expect(page.locator("#about")).to_contain_text("Neural network")
    page.evaluate(DROP_FILE_SCRIPT, create_sample_csv("rents"))
    expect(page.locator("#predicted")).to_have_text("Predictions: 400")
    model = playgrad.load(download_file(page, "Save the model"))
    assert model.scores["r2"] > 0.95
    np.testing.assert_allclose(
        np.array(download_predictions(page), float), model.predict(rents), rtol=1e-5
    )
    output = subprocess.check_output(
        [sys.executable, download_file(page, "Save as a script"), rents]
    )
    np.testing.assert_allclose(np.array(output.split(), float), model.predict(rents), rtol=1e-5)
    workbook_answers = convert_to_table(download_file(page, "Save for Excel")).columns[-1].numbers
    np.testing.assert_allclose(workbook_answers, model.predict(rents), rtol=1e-5)

    (model := playgrad.fit(rents, "district", "svm")).save(tmp_path / "native.npz")
    page.set_input_files("#model", tmp_path / "native.npz")
    expect(page.locator("#about")).to_contain_text("district”")
    page.set_input_files("#rows", rents)
    assert download_predictions(page) == model.predict(rents).tolist()
    assert find_axe_violations(page) == []


def test_encoding_prompt_confirmation_and_compared_models_on_a_phone(visit):
    page = visit("workbench")
    page.set_viewport_size({"width": 360, "height": 740})
    page.click("#train")
    expect(page.locator("#importances dt").first).to_be_visible()
    page.click("#tabs button")
    data = gzip.compress(create_sample_csv("fruit").replace("pear", "梨子").encode("gbk"))
    page.set_input_files("#table", {"name": "水果.csv.gz", "mimeType": "", "buffer": data})
    option = page.get_by_role("button", name="GBK")
    expect(option).to_contain_text("梨子")
    expect(option).to_be_in_viewport()
    assert find_axe_violations(page) == []
    option.click()
    expect(page.locator("#confirmation")).to_contain_text("水果.csv.gz (400 rows)")
    expect(page.locator("#confirmation")).to_be_in_viewport(ratio=1)
    expect(page.locator("#size")).to_have_text("400 rows, 7 columns")
    assert find_axe_violations(page) == []
    click_button(page, "Replace")
    expect(page.locator("#size")).to_have_text("400 rows, 4 columns")

    page.click("#tabs [value=compare]")
    click_button(page, "Train all three")
    expect(page.locator("#use-model-svm")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    score = page.inner_text("#score-mlp")
    page.click("#use-model-mlp")
    expect(page.locator("#about")).to_contain_text("水果.csv.gz")
    expect(page.locator("#about")).to_contain_text(score)
    expect(page.locator("#model-list li")).to_have_count(4)
    model = playgrad.load(download_file(page, "Save the model"))
    assert (model.settings["model"], f"{model.scores['accuracy']:.2%}") == ("mlp", score)
    assert find_axe_violations(page) == []


def test_real_tables_train_unedited_and_a_long_run_stops(visit, shared):
    page = visit("zh/workbench")
    page.set_viewport_size({"width": 360, "height": 740})
    for name, target, rows in [
        ("tables/auto-mpg.data", 1, 398),
        ("tables/heart_scale", 1, 270),
        ("tables/penguins.csv", 1, 344),
        ("tables/winequality-red.csv", 12, 1599),
        ("chess/krkopt.data", 7, 28056),
    ]:
        page.click("#tabs button")
        page.set_input_files("#table", shared / name)
        if "mpg" not in name:  # the first replaces only the untouched sample
            click_button(page, "替换")
        expect(page.locator("#size")).to_contain_text(f"{rows:,} 行")
        page.select_option("#target", str(target - 1))
        page.click("#train")
        if rows < 2000:
            score = next(iter(playgrad.fit(shared / name, target).scores.values()))
            expected_text = (
                f"{score:.3f}" if "mpg" in name else f"{score:.2%}".replace("100.00", "100")
            )
            expect(page.locator("#score")).to_have_text(expected_text)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("#chart .legend")).to_contain_text("%")
    assert find_axe_violations(page) == []
    page.click("#train")
    click_button(page, "停止")
    expect(page.locator("#task")).to_have_count(0)
    expect(page.locator("#score")).to_have_text("–")
