"""Tables as people save them."""

import gzip
import io
import math
import zipfile

import numpy as np
import pytest
from table_helpers import create_player_model, read

from playgrad import InputError
from playgrad.files.tables import grid, limits
from playgrad.files.tables.cells import normalize_cell
from playgrad.files.tables.numbers import format_number, parse_number
from playgrad.workbench.feature_fitting import create_date_feature

pytestmark = pytest.mark.pyodide


CLEAN = "town,size,price\nBonn,1.5,1200.5\nKöln,2.25,980\nBonn,NA,15000\nUlm,4,7\n"


def get_content(table):
    return {
        column.name: list(map(normalize_cell, column.get_cells()))
        if np.isnan(column.numbers).all()
        else [format_number(number) for number in column.numbers]
        for column in table.columns
    }


def create_zip(**files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r").replace(",", " | "),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", "，"),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\ntown;size;price\nBonn;1,5;1.200,50 €\nKöln;2,25;980 €\nBonn;?;15.000 €\nUlm;4;7 €",
        'town, size, price\n"Bonn", 1.5, "$1,200.50"\nKÖLN ,225%,980\nbonn,,"15,000"\nUlm,４,7',
        f"Prices, 2024,\n,,\nSource: me\n\n{CLEAN}\n,,\nTotal,7.75,17187.5\n\nMade by me,,\n",
        CLEAN.replace("\n", ",\n").replace("price,\n", "price,\n,(m2),$,\n"),
        CLEAN.replace("Ulm", "town,size,price\n\nUlm"),
        CLEAN.replace("Köln", '"\nKöln\n"'),
        f"```csv\n{CLEAN}```",
        gzip.compress(CLEAN.encode()),
        create_zip(table=CLEAN),
    ],
    ids=range(15),
)
def test_each_way_of_saving_gives_the_same_table(saved):
    assert get_content(read(saved)) == {
        "town": ["bonn", "köln", "bonn", "ulm"],
        "size": ["1.5", "2.25", "", "4"],
        "price": ["1200.5", "980", "15000", "7"],
    }


@pytest.mark.parametrize("word", ["°C", "m²", "prix€", "导躇扩抖", "São", "℃"])
def test_a_little_utf_8_among_many_digits(word):
    assert read((f"a,{word}\n" + "0.125,77\n" * 50).encode()).names == ["a", word]


@pytest.mark.parametrize(
    ("word", "encoding"),
    [(word, "cp1252") for word in ("café", "Zoë", "€", "Größe à 2")]
    + [(word, "gbk") for word in ("北京", "男", "A型")],
)
def test_a_given_encoding_is_used(word, encoding):
    data = ("a,b\n" + "north,77\n" * 50 + f"{word},3").encode(encoding)
    with pytest.raises(InputError, match=f"Line 52 .*--encoding {encoding}"):
        read(data)
    table = read(data, encoding=encoding)
    assert table.columns[0].get_cells()[-1] == word


@pytest.mark.parametrize("price", ["{} €", "€{}"])
def test_a_column_of_prices_in_utf_8(price):
    text = "town,price\n" + "".join(f"north,{price.format(n)}\n" for n in range(100))
    table = read(text.encode())
    assert (table.columns[1].numbers.tolist(), table.notes) == (list(range(100)), [])


@pytest.mark.parametrize(
    ("written", "numbers"),
    [
        ("980 1.200 15.000", [980, 1200, 15000]),
        ("9.875 1.200 15.000", [9.875, 1.2, 15]),
        ("#DIV/0! #VALUE! 3", [np.nan, np.nan, 3]),
        ("5% " * 3 + "6% 7% 8% 9% 10% 11% 12% 13% 45", [5, 5, 5, *range(6, 14), 45]),
        ("1% 2% 3% 4% 5% 6% 7% 8% 9% 0.45", [n / 100 for n in (*range(1, 10), 45)]),
        ("1kg 2 3kg 4 5kg 6 7kg 8 9kg 10", list(range(1, 11))),
        ("1k 2 3 4 5 6 7 8 9 10", [1000, *range(2, 11)]),
    ],
)
def test_the_decimal_mark_is_inferred_from_the_whole_column(written, numbers):
    table = read("x;n\n" + "".join(f"{cell};1\n" for cell in written.split()))
    np.testing.assert_allclose(table.columns[0].numbers, numbers)


def test_names_are_found_through_quotes_and_invisible_characters():
    table = read("'x',\u200by\n1,2")
    assert [table.get_column("x"), table.get_column("y")] == table.columns


def test_empty_rows_are_reported_if_later_rows_shift():
    assert read("a,b\n\n1,2\n3,4\n,\n").notes == []
    assert read("a,b\n1,2\n,\n3,4").notes == ["Empty rows skipped among the others: 1."]


def test_gbk():
    text = "城市,面积,价格\n北京,50,300\n上海,80,520\n广州,65,280\n"
    assert get_content(read(text.encode("gbk"), encoding="gbk"))["城市"] == ["北京", "上海", "广州"]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1,2\n3,4\n5,6", None, 3),
        ("a,1\nb,2\na,3", None, 3),
        ("?,NA,1\n2,3,4\n5,6,7", None, 3),
        ("1,5;2,5\n3,5;4,5", None, 2),
        ("x,y,p\nx,n,e\nb,y,e\nx,y,p", None, 4),
        ("cap,odd,kind\nx,n,e\nb,y,e\nx,y,p", ["cap", "odd", "kind"], 3),
        ("0,1,kind\n" + "0.5,2.5,a\n0.7,1.5,b\n" * 6, ["0", "1", "kind"], 12),
        ("land,2019,2020\nPeru,1.5,2.5\nChad,3.5,4.5\nIran,7,8", ["land", "2019", "2020"], 3),
        ("x,,x,X\n1,2,3,4", ["x", "column 2", "x (2)", "X"], 1),
        ('"a" "b"\n"r1" 1 2\n"r2" 3 4', ["column 1", "a", "b"], 2),
        ("# a b\n1 2\n3 4", ["a", "b"], 2),
        ("my size\n1\n2", ["my size"], 2),
        ("name,age\nAnn Lee,30\nBo Wu,41", ["name", "age"], 2),
        ("grade,n\nAverage,1\nGood,2\nAverage,3", ["grade", "n"], 3),
        ("grade,n\nGood,2\nTotal Recall,1\nAverage,3", ["grade", "n"], 3),
        ("grade,n\nGood,2\nPoor,4\nTotal:,6\nAverage,3", ["grade", "n"], 2),
        ("name,town,y\n" + "Al,Ulm,y\nBo,Ems,n\n" * 5, ["name", "town", "y"], 10),
        ("a | b\n--- | ---\n1 | 2", ["a", "b"], 1),
        ("town,x,y\nUlm,1,2\nEms,3,4\nNew York,,", ["town", "x", "y"], 3),
        ("x,y\nlow,1\n2,3\n4,5\n6,7", ["x", "y"], 4),
        ("x,kind\nlow,a\n2,b\n4,a\n6,a", ["x", "kind"], 4),
        ("n,at\n5,12:30\n6,13:45", ["n", "at"], 2),
    ],
)
def test_where_the_rows_begin_and_end(text, names, rows):
    table = read(text)
    assert (table.names if table.has_header else None, len(table)) == (names, rows)


def test_the_header_option_overrides_the_inference():
    assert read("1,2\n3,4", header=True).names == ["1", "2"]
    assert len(read("a,b\nc,d", header=False)) == 2


def test_ragged_rows_are_named():
    table = read("a,b,c\n1,2,3\n4,5\n6,7,8,9\n1,2,3,,\n3,2,1")
    assert (get_content(table)["c"], table.extra_cells) == (["3", "", "8", "3", "1"], {2: ["9"]})
    assert [note[-3:] for note in table.notes] == [" 2.", " 3."]


def test_text_in_a_later_block_changes_no_earlier_cell(monkeypatch):
    monkeypatch.setattr(grid, "BLOCK_CELLS", 40)
    table = read("a,b\n" + "1.50,2\n" * 100 + "oops,\n" + "3,4\n" * 100)
    assert table.columns[0].get_cells() == ["1.50"] * 100 + ["oops"] + ["3"] * 100
    assert get_content(table)["b"] == ["2"] * 100 + [""] + ["4"] * 100


@pytest.mark.parametrize("missing", ["", "NA"])
def test_adjacent_missing_values_in_many_columns(missing):
    rows = [["1"] * 9, [missing] * 8 + ["2"], ["3"] + [missing] * 8] * 3
    table = read("\n".join(map(",".join, ["abcdefghi", *rows])))
    assert [column.is_missing.sum() for column in table.columns] == [3, *[6] * 7, 3]
    assert table.get_rows(slice(None)) == rows


def test_libsvm_rows():
    table = read("+1 1:0.5 3:2 # a remark\n-1\n\n-1 qid:4 2:1e2 \n")
    assert table.columns[0].get_cells() == ["+1", "-1", "-1"]
    assert [column.numbers.tolist() for column in table.columns[1:]] == [
        [0.5, 0, 0],
        [0, 0, 100],
        [2, 0, 0],
    ]


@pytest.mark.parametrize(
    ("text", "value"),
    {
        "1,234,567.5": 1234567.5,
        "1.234.567,5": 1234567.5,
        "1 234,5": 1234.5,
        "1'234": 1234,
        "1,23,456": 123456,
        "0,125": 0.125,
        "(1,200)": -1200,
        "-$5": -5,
        "−3 %": -0.03,
        "USD 12": 12,
        "1.5-": -1.5,
        "12,- €": 12,
        "'12": 12,
        "3504.": 3504,
        "1.5E-3": 0.0015,
    }.items(),
)
def test_numbers(text, value):
    assert parse_number(normalize_cell(text)) == pytest.approx(value)


@pytest.mark.parametrize("text", ["1.2.3", "1,2,3", "1_0", "12 kg", "$", "e5", "1-2", "01.02.2024"])
def test_non_numeric_text_is_nan(text):
    assert math.isnan(parse_number(text))


@pytest.mark.parametrize(
    "texts",
    [
        ["2024-03-01", "2024-03-25T00:00:00Z"],
        ["01/03/2024", "25/03/2024"],
        ["3/1/24 12:00 AM", "3/25/24"],
        ["1 Mar 2024", "March 25, 2024"],
        ["2024-03", "2024-03-25"],
        ["2024年3月1日", "2024/3/25"],
    ],
)
def test_dates(texts):
    column = read("when;n\n" + "".join(f"{text};1\n" for text in texts)).columns[0]
    assert create_date_feature(column).read_values(column, []).tolist() == [19783, 19807]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b" \n,,\n", "empty"),
        (b"a,b\n", "no rows"),
        (b'a,b\n1,"2\n3,4\n', "line 2 is never closed"),
        (b'a,b\n1,"x\n2,y\n3,"z\n4,w', "line 2 is never closed"),
        (b'[{"a": 1}]', "JSON"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff\xfe\x81", "not text"),
        (b"\xd0\xcf\x11\xe0\xa1", "damaged"),
        (b"1 1:2\n1 2:3\n1 1:x\n", "Row 3"),
        (b"1 1:2 999999999:1\n", "too large"),
        (gzip.compress(CLEAN.encode())[:-9], "truncated"),
        (create_zip(table=CLEAN)[:-30], "truncated"),
        (create_zip(one=CLEAN, two=CLEAN), "one table"),
        (create_player_model().to_bytes(), "is a model"),
        (b"a,b\n" + b"1,2\n" * (limits.MAX_ROWS + 200), "too large"),
        (b"1," * (limits.MAX_COLUMNS + 1) + b"1", "too large"),
    ],
    ids=range(16),
)
def test_an_invalid_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read(data)
