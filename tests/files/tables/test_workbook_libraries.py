"""The workbook libraries, which the `pyodide` stage runs as the site ships them."""

import io
from pathlib import Path

import pytest
import xlsxwriter
from python_calamine import CalamineError, load_workbook

pytestmark = pytest.mark.pyodide


# Written by xlwt 1.3.0 and odfpy 1.4.1.
FIXTURES = Path(__file__).parents[2] / "fixtures" / "workbooks"
ROWS = [["city", "price"], ["北京", 12.5], ["Köln", 7]]


def read_rows(data):
    workbook = load_workbook(io.BytesIO(data))
    return workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()


def create_workbook(extension):
    if extension != "xlsx":
        return (FIXTURES / f"prices.{extension}").read_bytes()
    with xlsxwriter.Workbook(file := io.BytesIO()) as workbook:
        sheet = workbook.add_worksheet()
        for index, row in enumerate(ROWS):
            sheet.write_row(index, 0, row)
    return file.getvalue()


@pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])
def test_workbook_is_read_and_truncated_one_raises(extension):
    data = create_workbook(extension)
    with pytest.raises(CalamineError):
        read_rows(data[: len(data) // 2])
    assert read_rows(data) == ROWS


def test_rust_panic_is_a_python_exception():
    damaged = bytearray(data := create_workbook("xls"))
    damaged[1471] = 0
    with pytest.raises(BaseException, match="out of range") as raised:
        read_rows(damaged)
    assert raised.typename == "PanicException"
    assert read_rows(data) == ROWS
