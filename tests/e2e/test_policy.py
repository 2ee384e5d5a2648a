"""The Content-Security-Policy that docs/hosting.md gives to hosts, sent as a response header."""

import io
import re
from pathlib import Path

import pytest
import xlsxwriter
from browser import click_button, expect_html, run_in_editor, serve_directory
from playwright.sync_api import expect

from playgrad.core.discovery import list_labs

HEADER = "Content-Security-Policy"
MANUAL = (Path(__file__).parents[2] / "docs/hosting.md").read_text("utf-8")
(POLICY,) = re.findall(rf"^{HEADER}: (.*)$", MANUAL, re.MULTILINE)


@pytest.fixture
def headers():
    return {HEADER: POLICY}


@pytest.fixture
def host(dist, headers):
    with serve_directory(dist, headers) as host:
        yield host


@pytest.fixture
def page(context):
    """The test fails on any error in the console, where Chromium reports each violation."""
    errors = []
    context.on("console", lambda message: message.type == "error" and errors.append(message.text))
    yield context.new_page()
    assert errors == []


def download_file(page, button):
    with page.expect_download() as download:
        page.click(button)
    return download.value.path().read_bytes()


def import_on_demand(page):
    run_in_editor(page, "import wave; print(wave.__name__, 6 * 7)")
    expect(page.locator("#printed")).to_contain_text("wave 42")


def test_every_page_starts_from_the_service_worker(page, host):
    assert page.goto(f"{host}zh/").headers[HEADER.lower()] == POLICY
    expect_html(page, offline="ready")
    assert page.context.new_cdp_session(page).send("Page.getAppManifest")["data"]
    assert b"playgrad" in download_file(page, "#export-work")
    for name in list_labs():
        response = page.goto(f"{host}{name}.html")
        assert (response.from_service_worker, response.headers[HEADER.lower()]) == (True, POLICY)
        expect_html(page, state="ready", offline="ready")
    page.click("#language")
    expect(page.locator("#status-text")).to_contain_text("运行")


def test_a_sweep_runs_on_the_worker_pool(page, host):
    page.goto(f"{host}golden.html#sweep")
    page.select_option("#sweep_rounds", "1000")
    click_button(page, "Run 64 experiments")
    expect(page.locator("[data-press=adopt][value='0']")).to_have_text(re.compile(r"\d\.\d\d"))
    assert len(page.workers) > 1


def test_the_workbench_reads_a_workbook_and_saves_a_model(page, host):
    with xlsxwriter.Workbook(content := io.BytesIO()) as workbook:
        sheet = workbook.add_worksheet()
        for index, row in enumerate([("x", "y"), *((x, 2.5 * x) for x in range(60))]):
            sheet.write_row(index, 0, row)
    page.goto(f"{host}workbench.html")
    file = {"name": "line.xlsx", "mimeType": "", "buffer": content.getvalue()}
    page.set_input_files("#table", file)
    expect(page.locator("#size")).to_contain_text("60 rows")
    page.click("#train")
    expect(page.locator("#score")).to_have_text(re.compile(r"\d"))
    page.click("#tabs [value=take]")
    assert download_file(page, "text=Save the model").startswith(b"PK")


def test_the_editor_works_in_a_course_pages_frame(page, host, tmp_path):
    frame = f'<iframe src="{host}bowling.html?embed=1" width=1200 height=850></iframe>'
    (tmp_path / "index.html").write_text(f'<link rel=icon href="data:,">{frame}')
    with serve_directory(tmp_path, {HEADER: f"frame-src {host}"}) as course:
        page.goto(course)
        import_on_demand(page.frames[1])


def test_the_one_file_works_from_the_host(page, host):
    page.goto(f"{host}playgrad-offline.html")
    import_on_demand(page)


def test_a_changed_header_replaces_the_cached_one(page, host, headers):
    page.goto(host)
    expect_html(page, offline="ready")
    headers[HEADER] = expected = f"{POLICY}; frame-ancestors 'self'"
    for _ in range(20):  # the first reload is from the cache, and updates it in the background
        if (actual := page.reload().headers[HEADER.lower()]) == expected:
            break
    assert actual == expected
