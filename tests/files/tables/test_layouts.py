"""Headers of several rows, declared columns, and workbooks."""

import io
import re
import zipfile
from datetime import date, datetime, time, timedelta

import pytest
import xlsxwriter
from table_helpers import create_problem, fit_text, predict_text, read

from playgrad import InputError
from playgrad.files.tables.limits import check_shape

pytestmark = pytest.mark.pyodide


ROWS = "".join(f"r{n},{n % 7 + 0.5},{n % 5 + 1.5},{'ab'[n % 2]}\n" for n in range(12))
WORDS = "x,u,p\ny,v,q\nx,v,p\ny,u,q\n" * 3


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("id,size,,kind\n,width,height,", "id width height kind"),
        (",size,,\nid,width,height,kind", "id width height kind"),
        ("Orchard 2024,,,\nid,size,,kind\nid,width,height,kind", "id width height kind"),
        ("id,sales,,kind\n,2023,2024,", "id sales_2023 sales_2024 kind"),
        (",left,right,\nid,mm,mm,kind", "id left_mm right_mm kind"),
        ("id,w,h,kind\nIts number,How wide is it?,How high is it?,Which kind?", "id w h kind"),
        ("id,width,height,kind\n,inch,furlong,", "id width height kind"),
        ("id,width,height,kind\n,mm,g,", "id width height kind"),
        ("id,width,height,kind\n,-,,", "id width height kind"),
        ("id,width,height,kind\n,-,-,", "id width height kind"),
        ("id,w,h,kind\nstring,continuous,continuous,discrete\nmeta,,,class", "id w h kind"),
        ("id,w,h,kind\ns,c,c,d\nm,,,c", "id w h kind"),
        ("id,w,h,kind\nstring,continuous,continuous,a b\n,,,class", "id w h kind"),
        ("id,w,h,kind\nResponse,Number,Number,Choice", "id w h kind"),
        ("id,hours,days,kind", "id hours days kind"),
        ("mS#id,C#w,C#h,cD#kind", "id w h kind"),
    ],
)
def test_a_header_of_several_rows(header, names):
    table = read(text := f"{header}\n{ROWS}")
    assert ([name.replace(" ", "_") for name in table.names], len(table)) == (names.split(), 12)
    assert len(predict_text(fit_text(text), text)) == 12


@pytest.mark.parametrize(
    "annotation",
    [
        "Who?,Where?,Why?",
        "discrete,discrete,discrete\n,class,",
        'Who?,Where?,Why?\n"{""ImportId"":""1""}","{""ImportId"":""2""}",',
    ],
)
def test_a_header_of_several_rows_above_words(annotation):
    table = read(f"a,b,c\n{annotation}\n{WORDS}")
    assert (table.names, len(table)) == (["a", "b", "c"], 12)


def test_a_header_that_pandas_wrote_with_two_levels():
    table = read(f",size,size,label\n,width,height,kind\nid,,,\n{ROWS}")
    assert (table.names[1:], len(table)) == (["width", "height", "kind"], 12)


def test_a_header_of_units_is_a_header():
    assert read("kg,cm\n1,2\n3,4").names == ["kg", "cm"]


def test_a_column_matches_its_name_in_any_header_row():
    table = read(f"id,size,,kind\n,width,height,\n{ROWS}")
    assert table.get_column("Size Height") is table.get_column("height")


@pytest.mark.parametrize("row", ["Ann,absent,absent,a", "Ann,NA,,b", "Ann,,,", "Ann,-,-,a"])
def test_a_first_row_with_missing_values_is_data(row):
    assert len(read(f"id,w,h,kind\n{row}\n{ROWS}")) == 13


@pytest.mark.parametrize(
    ("row", "count"), [("Total,3.5,2.5,a", 13), ("Total,37,39,a", 12), ("Total,3,,", 12)]
)
def test_a_last_row_named_total_is_data_if_it_is_like_the_others(row, count):
    assert len(read(f"id,w,h,kind\n{ROWS}{row}")) == count


def test_a_quoted_empty_cell_is_a_row_of_a_single_column():
    assert read('x\n1\n""\n3\n').columns[0].get_cells() == ["1", "", "3"]


def test_declared_kinds_and_roles():
    rows = "".join(f"{n % 3}\t{n * 7 % 30}\t{n / 7}\t{n % 4}\n" for n in range(30))
    problem = create_problem(f"a\tb\tc\td\nd\tc\tc\td\nclass\tmeta\t\t\n{rows}")
    assert (problem.target.name, problem.kinds) == ("a", {"c": "number", "d": "category"})


def test_arff_rows():
    table = read(
        "% made up\n@RELATION r\n@attribute 'a b' real\n@attribute c{1,2}\n"
        '@attribute d string\n@attribute e date "yyyy-MM-dd"\n@data\n'
        "1.5, 2, 'x, \\'y\\'', \"2024-03-01\"\n% remark\n? 1 z ?,{2}\n{0 7, 2 'p q'}\n"
    )
    assert table.names == ["a b", "c", "d", "e"]
    assert [column.declared_kind for column in table.columns] == [
        "number",
        "category",
        None,
        "date",
    ]
    assert table.get_rows(slice(None)) == [
        ["1.5", "2", "x, 'y'", "2024-03-01"],
        ["?", "1", "z", "?"],
        ["7", "1", "p q", "0"],
    ]


def test_the_user_chooses_the_delimiter_and_the_decimal_mark():
    assert read("a;b\n1.200;2\n3.400;4", decimal="comma").columns[0].numbers.tolist() == [
        1200,
        3400,
    ]
    assert read("a;b\n1,200;2\n3,400;4", decimal=".").columns[0].numbers.tolist() == [1200, 3400]
    assert read("1,5\n2,5", delimiter="none", decimal="comma").columns[0].numbers.tolist() == [
        1.5,
        2.5,
    ]
    assert read('a,b\n"1,200",2\n"3,400",4', decimal="comma").columns[0].numbers.tolist() == [
        1.2,
        3.4,
    ]


def test_a_long_cell_is_kept():
    for cell in "x" * 200_000, "1" * 200_000, '"' + "a, b\n" * 40_000 + '"':
        text = f"id,w,h,kind\n{cell},1,2,a\n{ROWS}"
        assert read(text).columns[0].get_cells()[0] == cell.strip('"')
        assert len(predict_text(fit_text(text), text)) == 13


def test_the_limits_admit_large_tables_and_name_the_size():
    check_shape(42_000, 785)
    check_shape(1_048_576, 50)
    with pytest.raises(InputError, match="it has 78,500,000 cells; the limit is 60,000,000"):
        check_shape(100_000, 785)


def create_workbook(fill_workbook, **options):
    with xlsxwriter.Workbook(output := io.BytesIO(), {"in_memory": True} | options) as workbook:
        fill_workbook(workbook)
    return output.getvalue()


def add_rows(workbook, name="data", top=0, left=0):
    sheet = workbook.add_worksheet(name)
    sheet.write_row(top, left, ["x", "y"])
    for n in range(1, 21):
        sheet.write_row(top + n, left, [n / 4, n * n])
    return sheet


@pytest.mark.parametrize("date_1904", [False, True])
def test_typed_cells(date_1904):
    cells = {
        "007": ("007", "@"),
        "0.3": (0.1 + 0.2, "General"),
        "00501": (501, "00000"),
        "250.10": (250.1, "0.00"),
        "1.234": (1.234, "0.00"),
        "7%": (0.07, "0%"),
        "TRUE": (True, "General"),
        "2024-03-01": (date(2024, 3, 1), "d.m.yy"),
        "2024-03-01 14:30:00": (datetime(2024, 3, 1, 14, 30), "m/d/yy h:mm"),
        "14:30:05": (time(14, 30, 5), "h:mm:ss"),
        "30:00:05": (timedelta(hours=30, seconds=5), "[h]:mm:ss"),
    }

    def fill_workbook(workbook):
        sheet = workbook.add_worksheet()
        for index, (value, number_format) in enumerate(cells.values()):
            sheet.write(0, index, f"c{index}")
            sheet.write(1, index, value, workbook.add_format({"num_format": number_format}))

    assert read(create_workbook(fill_workbook, date_1904=date_1904)).get_rows(slice(None)) == [
        list(cells)
    ]


def test_empty_formatted_cells_do_not_count():
    def fill_workbook(workbook):
        bold, notes = workbook.add_format({"bold": True}), workbook.add_worksheet("notes")
        notes.write_column(0, 0, ["Read me", "please"])
        for row in range(300):
            notes.write_row(row, 1, [None] * 9, bold)
        sheet = add_rows(workbook)
        sheet.write_blank("XFD1", None, bold)
        sheet.write_blank("A1048576", None, bold)

    table = read(create_workbook(fill_workbook))
    assert (table.sheet_names[0], table.names, len(table)) == ("data", ["x", "y"], 20)


def test_a_value_far_from_the_table_is_refused_with_the_size():
    with pytest.raises(InputError, match="1,638,400,000 cells; the limit"):
        read(create_workbook(lambda workbook: add_rows(workbook).write("XFD100000", 1)))


def test_merged_cells_in_a_header_and_in_rows():
    def fill_workbook(workbook):
        sheet = workbook.add_worksheet()
        sheet.merge_range("C2:E2", "A title")
        sheet.merge_range("C3:C4", "town")
        sheet.merge_range("D3:E3", "size")
        sheet.write_row("D4", ["width", "height"])
        sheet.merge_range("C5:C7", "Ulm")
        for row in range(4, 8):
            sheet.write_row(row, 3, [row + 0.5, row * 2])

    table = read(create_workbook(fill_workbook))
    assert table.names == ["town", "width", "height"]
    assert table.columns[0].get_cells() == ["Ulm", "Ulm", "Ulm", ""]


def test_only_uncalculated_formulas_among_the_rows_are_refused():
    def fill_workbook(workbook, value):
        sheet = add_rows(workbook, top=2, left=1)
        sheet.write("D3", "z")
        for row in range(4, 24):
            sheet.write_formula(f"D{row}", f"=B{row}*2", value=value * (row % 2))

    assert (
        read(create_workbook(lambda workbook: fill_workbook(workbook, 5))).columns[2].numbers.sum()
        == 50
    )
    with pytest.raises(InputError, match="“z” have no saved values"):
        create_problem(create_workbook(lambda workbook: fill_workbook(workbook, 0)))
    total = create_workbook(
        lambda workbook: add_rows(workbook).write_row(21, 0, ["Total", "=SUM(B2:B21)"])
    )
    assert len(create_problem(total).rows) == 20


def test_points_group_digits_in_text_cells_but_never_in_typed_ones():
    def read_numbers(*cells):
        data = create_workbook(lambda book: book.add_worksheet().write_column(0, 0, ["x", *cells]))
        return read(data).columns[0].numbers.tolist()

    assert read_numbers(980, "1.200", "15.000") == [980, 1200, 15000]
    assert read_numbers(980, 1.234, 15.001) == [980, 1.234, 15.001]


def test_strict_ooxml():
    source = zipfile.ZipFile(io.BytesIO(create_workbook(add_rows)))
    with zipfile.ZipFile(output := io.BytesIO(), "w") as archive:
        for name in source.namelist():
            pattern = rb"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006"
            archive.writestr(name, re.sub(pattern, rb"purl.oclc.org/ooxml/\1", source.read(name)))
    assert read(output.getvalue()).columns[1].numbers.tolist() == [n * n for n in range(1, 21)]


@pytest.mark.parametrize("name", ["workbooks/merged.xls", "workbooks/merged.ods"])
def test_other_workbook_formats(name, request):
    table = read((request.path.parents[2] / "fixtures" / name).read_bytes())
    assert table.names == ["district", "listed", "area"]
    assert table.get_rows(slice(None)) == [
        ["north", "2024-03-01", "50.5"],
        ["north", "2024-03-02", "61"],
        ["south", "2024-03-03", "72"],
    ]
