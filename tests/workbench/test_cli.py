"""`playgrad fit`, `predict` and `script`."""

import csv
import datetime
import gzip
import json
import runpy
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from table_helpers import create_player_model
from workbench_peer import TABLES, read_cells

from playgrad.files.tables import workbook, workbook_xml
from playgrad.workbench.lab.samples import create_sample_csv

RENTS = create_sample_csv("rents")


@pytest.fixture
def run(run):
    Path("rents.csv").write_text(RENTS)
    return lambda command, *arguments: run(*command.split(), *arguments)


def run_fit(run, *arguments):
    status, out, error = run("fit --json", *arguments)
    assert status == 0, error
    return json.loads(out)


def save_workbook(path, **sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)


def convert_cell(cell):
    return float(cell) if cell[-1].isdigit() or cell[-1] == "." else cell


def test_fit_predict_and_the_script_as_processes(run):
    def run_process(*arguments, given=None):
        return subprocess.check_output([sys.executable, *arguments], input=given, text=True)

    fit = [
        "-m",
        "playgrad",
        "fit",
        "-",
        "--target",
        "lift",
        "--model",
        "svm",
        "--out",
        "m",
        "--json",
    ]
    told = json.loads(run_process(*fit, given=RENTS))
    assert (told["task"], told["rows"], told["metric"]) == ("classification", 400, "accuracy")
    assert 0.5 <= told["baseline"] < 0.6
    assert told["notes"][0].endswith("identifier: id")
    answers = run("predict m rents.csv")[1]
    assert (len(answers.split()), set(answers.split())) == (400, {"yes", "no"})
    assert json.loads(run("predict m rents.csv --json")[1]) == answers.split()
    run("script m --out predict.py")
    Path("excel.csv").write_text("Flats;;\n\n" + RENTS.replace(",", ";") + "\nTotal;;9", "utf-16")
    assert run_process("predict.py", "excel.csv", "utf-16") == answers
    run("predict m rents.csv --out out.csv")
    with Path("out.csv").open(encoding="utf-8-sig") as file:
        assert [row["predicted lift"] for row in csv.DictReader(file)] == answers.split()


def test_options_override_each_inference(run):
    told = run_fit(run, "rents.csv", "--target", 4, "--task", "regression", "--inputs", "id,Lift")
    assert (told["target"], told["metric"], told["inputs"]) == ("floor", "r2", ["id", "lift"])
    told = run_fit(run, "rents.csv", "--ignore", "door,area", "--categories", "floor", "--search")
    assert told["inputs"] == ["district", "floor", "lift"]
    assert told["settings"]["C"] > 0
    assert "“floor”: missing values (14) form a category." in told["notes"]
    assert run_fit(run, "rents.csv", "--seed", 1)["score"] != run_fit(run, "rents.csv")["score"]


@pytest.mark.parametrize("name", [name for name in TABLES if name.startswith("tables/")])
def test_real_tables_as_excel_and_windows_save_them(run, shared, name):
    def get_result(path):
        told = run_fit(run, path, "--target", TABLES[name], "--out", "m")
        return told["task"], told["rows"], pytest.approx(told["score"])

    rows, expected = read_cells(shared / name).tolist(), get_result(shared / name)
    assert len(run("predict m", shared / name)[1].split()) == len(rows)
    save_workbook("a.xlsx", data=[["A title"], [], *(list(map(convert_cell, row)) for row in rows)])
    Path("b.txt").write_text("\n".join(map("\t".join, rows)), "utf-16", newline="\r\n")
    german = "\n".join(map(";".join, rows)).replace(".", ",")
    Path("c.csv").write_text(f"{german}\n;;;\n", "utf-8-sig", newline="\r\n")
    for path in "a.xlsx", "b.txt", "c.csv":
        assert get_result(path) == expected


def test_a_workbook_with_several_sheets(run):
    first = datetime.datetime(2024, 1, 1)
    sales = [[None, first + datetime.timedelta(n), n % 2 == 0, 2.5 * n] for n in range(40)]
    save_workbook(
        "book.xlsx",
        Notes=[["Read me"]],
        Sales=[[], [None, "day", "open\nlate", "sales"], *sales, [None, "Total", None, 1950]],
        Flats=[row.split(",") for row in RENTS.splitlines()],
    )
    assert run_fit(run, "book.xlsx")["target"] == "rent"
    told = run_fit(run, "book.xlsx", "--target", "sales")
    assert (told["rows"], told["inputs"]) == (40, ["day", "open late"])
    assert told["score"] > 0.999
    assert run_fit(run, "book.xlsx", "--sheet", 2) == run_fit(run, "book.xlsx", "--sheet", "SALES")
    assert "Notes, Sales, Flats" in run("fit book.xlsx --sheet 9")[2]


def test_a_csv_file_that_excel_opened_into_one_column(run):
    save_workbook("book.xlsx", data=[[line] for line in RENTS.splitlines()])
    assert run_fit(run, "book.xlsx") == run_fit(run, "rents.csv")


def test_the_script_takes_files_as_predict_does(run, capsys, monkeypatch):
    def run_exported_script(*arguments):
        monkeypatch.setattr(sys, "argv", ["predict.py", *arguments])
        runpy.run_path("predict.py", run_name="__main__")
        return capsys.readouterr().out

    Path("t.csv").write_text(RENTS.replace("river", "café").replace("centre", "北京"), "utf-8")
    run("fit t.csv --inputs district，area --out m")
    run("script m --out predict.py")
    for town, encoding in ("café", "cp1252"), ("北京", "gbk"):
        Path("new.csv").write_text(f"PK,district,area\n1,{town},70", "utf-8")
        status, answers, _ = run("predict m new.csv")
        Path("new.csv").write_text(f"PK,district,area\n1,{town},70", encoding)
        assert (status, answers) == (0, run_exported_script("new.csv", encoding))
        assert run_exported_script("new.csv", "--encoding", encoding) == answers
        with pytest.raises(SystemExit):
            run_exported_script("new.csv")
        assert "--encoding gbk or --encoding cp1252" in capsys.readouterr().err
    run("fit t.csv --out m")
    expected = run("predict m t.csv")[1]
    for encoding in "utf-8-sig", "utf-16":
        Path("other.csv").write_text(Path("t.csv").read_text("utf-8"), encoding)
        run("fit other.csv --out m")
        run("script m --out predict.py")
        assert list(map(float, run_exported_script("other.csv").split())) == pytest.approx(
            list(map(float, expected.split()))
        )
    save_workbook("book.xlsx", data=[["district", "area"], ["Köln", 70]])
    with pytest.raises(SystemExit):
        run_exported_script("book.xlsx")
    assert "not workbooks" in capsys.readouterr().err


def test_a_libsvm_model_predicts_sparse_rows(run, shared):
    Path("rows").write_text("1 1:0.5 3:1\n-1 2:-2 6:1\n")
    status, out, _ = run("predict", shared / "chess/classic.model", "rows")
    assert (status, len(out.split())) == (0, 2)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fit absent.csv --out kept", "absent.csv"),
        ("fit empty --out kept", "empty"),
        ("fit model --out kept", "is a model"),
        ("fit rents.csv --target price --out kept", "no column “price”"),
        ("fit rents.csv --model mlp --rate 100 --out kept", "diverged"),
        ("fit rents.csv --out rents.csv", "would overwrite"),
        ("fit rents.csv --out nowhere/m", "cannot be written"),
        ("fit cut.xlsx --out kept", "truncated"),
        ("predict rents.csv model --out kept", "not a Playgrad model"),
        ("predict cut rents.csv --out kept", "truncated"),
        ("predict model short.csv --out kept", "lacks: area"),
        ("predict model rents.csv --out model", "would overwrite"),
        ("predict player rents.csv --out kept", "plays a game"),
        ("script player --out kept", "plays a game"),
    ],
)
def test_bad_input_names_its_cause_and_overwrites_nothing(run, line, cause):
    run("fit rents.csv --out model")
    create_player_model().save("player")
    save_workbook("cut.xlsx", data=[[1, 2]])
    short = RENTS.replace("area", "size").encode()
    contents = {"kept": b"mine", "empty": b"", "short.csv": short}
    contents |= {
        "cut": Path("model").read_bytes()[:-99],
        "cut.xlsx": Path("cut.xlsx").read_bytes()[:-99],
    }
    for name, content in contents.items():
        Path(name).write_bytes(content)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, out, error = run(line)
    assert (status, out) == (2, "")
    assert cause in error
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_ctrl_c_during_a_write_preserves_the_old_model(run, monkeypatch):
    def interrupt_write(path, data):
        path.write_text("half")
        raise KeyboardInterrupt

    Path("kept").write_text("mine")
    monkeypatch.setattr(Path, "write_bytes", interrupt_write)
    assert run("fit rents.csv --out kept")[0] == 130
    assert (Path("kept").read_text(), len(list(Path().iterdir()))) == ("mine", 2)


def test_an_archive_over_the_limit_is_refused_before_parsing(run, monkeypatch):
    Path("a.gz").write_bytes(gzip.compress(b"1,2\n" * 2**22, 1) * 32)
    with zipfile.ZipFile("b.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.writestr("xl/worksheets/sheet1.xml", "<row></row>" * 100_000)
    monkeypatch.setattr(workbook_xml, "MAX_WORKBOOK_BYTES", 10**6)
    monkeypatch.setattr(workbook, "calamine", None)
    for name in "a.gz", "b.xlsx":
        assert "too large" in run("fit", name)[2]


SKU_ROWS = [["sku", "price", "sold on", "weight", "", "grade"]] + [
    [sku, f"{250 + n}.10", f"2024-03-{n % 28 + 1:02}", f"{n % 7}.5", "=A1", f"00{n % 7 // 4 + 7}"]
    for n, sku in enumerate(["1E5", "007", "12345678901234567890"] * 1200)
]


@pytest.mark.parametrize("source", ["table.csv", "table.xlsx"])
def test_out_has_the_cells_as_written_and_an_answer_for_each_row(run, source):
    Path("table.csv").write_text("\n".join(map(",".join, SKU_ROWS)))
    with xlsxwriter.Workbook("table.xlsx", {"strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for index, row in enumerate(SKU_ROWS):
            sheet.write_row(index, 0, row)
    run("fit", source, "--inputs", "weight", "--out", "m")
    assert run("predict m", source)[1].split() == [row[-1] for row in SKU_ROWS[1:]]
    assert run("predict m", source, "--out", "out.csv")[0] == 0
    with Path("out.csv").open(encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    assert header == [*SKU_ROWS[0], "predicted grade"]
    assert rows == [[*row[:4], "'=A1", row[5], row[5]] for row in SKU_ROWS[1:]]

    assert run("predict m", source, "--out", "out.XLSX")[0] == 0
    with Path("out.XLSX").open("rb") as file:
        sheet = openpyxl.load_workbook(file).active
    expected = ["1E5", 250.1, datetime.datetime(2024, 3, 1), 0.5, "=A1", "007", "007"]
    assert (sheet.max_row, [cell.value for cell in sheet[2]]) == (len(SKU_ROWS), expected)
    assert (sheet["B2"].number_format, sheet["E2"].data_type) == ("0.00", "s")
    assert "Name an .xlsx" in run("predict m", source, "--out", "out.ods")[2]


def test_the_report_leads_with_a_rare_class_and_gives_a_verdict(run):
    path = Path(__file__).parents[1] / "fixtures" / "misread" / "rare-class.csv"
    lines = run("fit", path)[1].splitlines()
    assert lines[1].startswith("recall 0.0000 of the rare class faulty, AUC 0.")
    assert "no better than the baseline" in lines[3]
    result = run_fit(run, path)
    assert (result["rare_class"], result["recall"], result["beats_baseline"]) == (
        "faulty",
        0,
        False,
    )
    assert f"{result['auc']:.4f}" in lines[1]


def test_flags_override_the_reader_the_kinds_and_the_split(run):
    result = run_fit(run, "rents.csv", "--group", "floor", "--numbers", "id", "--missing", "NA,25")
    assert (result["split"], result["split_column"]) == ("group", "floor")
    assert (result["kinds"]["id"], "floor" in result["kinds"]) == ("number", False)
    assert "“area”: these cells count as missing values: 25" in result["notes"]
    Path("gbk.csv").write_text(RENTS.replace("river", "河边").replace(",", ";"), "gbk")
    assert "--encoding gbk" in run("fit gbk.csv")[2]
    result = run_fit(
        run, "gbk.csv", "--encoding", "gbk", "--delimiter", ";", "--target", "district"
    )
    assert result["classes"] == ["centre", "suburb", "河边"]


def test_a_large_target_with_a_small_spread_prints_its_digits(run):
    Path("t.csv").write_text(
        "x,y\n" + "".join(f"{n / 9},{17 * 10**11 + n / 9}\n" for n in range(54))
    )
    run("fit t.csv --out m")
    answers = [float(line) - 1.7e12 for line in run("predict m t.csv")[1].split()]
    assert answers == pytest.approx([n / 9 for n in range(54)], abs=0.01)
