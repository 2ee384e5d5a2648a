"""The libraries that a page fetches on first import: online, offline and in the one file."""

import zlib
from pathlib import Path

from browser import run_in_editor, serve_directory
from playwright.sync_api import expect

FIXTURES = Path(__file__).parents[1] / "fixtures" / "workbooks"
PACKS = {"python_calamine.pack", "webencodings.pack", "xlsxwriter.pack"}
CODE = r"""
import io, zlib, python_calamine, webencodings, xlsxwriter
def read_rows(data):
    return python_calamine.load_workbook(io.BytesIO(data)).get_sheet_by_index(0).to_python()
xls, ods = (zlib.decompress(bytes.fromhex(text)) for text in %r)
try:
    read_rows(xls[:1471] + b"\0" + xls[1472:])
except BaseException as error:
    error_name = type(error).__name__
with xlsxwriter.Workbook(file := io.BytesIO()) as workbook:
    workbook.add_worksheet().write_row(1, 0, [webencodings.decode(b"\xb1\xb1", "gbk")[0], 3])
print(error_name, *(read_rows(data)[-1] for data in (xls, ods, file.getvalue())))
"""


def check_libraries(page):
    files = [(FIXTURES / f"prices.{extension}").read_bytes() for extension in ("xls", "ods")]
    run_in_editor(page, CODE % [zlib.compress(data).hex() for data in files])
    expected = "PanicException ['Köln', 7] ['Köln', 7.0] ['北', 3.0]"
    expect(page.locator("#printed")).to_contain_text(expected)


def test_libraries_are_fetched_on_first_import(page, visit):
    requested = set()
    page.on("request", lambda request: requested.add(request.url.rpartition("/")[2]))
    visit("workbench")
    visit("bowling")
    assert not requested & PACKS
    check_libraries(page)
    assert requested >= PACKS


def test_libraries_work_offline(browser, dist):
    with browser.new_context() as context:
        page = context.new_page()
        with serve_directory(dist) as host:
            page.goto(f"{host}bowling.html")
            expect(page.locator("html")).to_have_attribute("data-offline", "ready", timeout=90_000)
        context.new_cdp_session(page).send("Network.clearBrowserCache")
        page.reload()
        check_libraries(page)


def test_libraries_work_in_the_one_file(page, dist):
    page.context.set_offline(True)
    page.goto((dist / "playgrad-offline.html").as_uri())
    page.wait_for_selector("html[data-state=ready]", timeout=90_000)
    check_libraries(page)
