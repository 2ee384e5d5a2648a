"""Which columns of a form are read, and how the teacher changes them."""

import csv
import io
import json
from datetime import datetime
from pathlib import Path

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from playgrad import InputError
from playgrad.core.discovery import open_lab
from playgrad.games.golden.classroom import ClassGame
from playgrad.sitegen.templates import load_templates
from playgrad.ui.page import Page

FIXTURES = Path(__file__).parents[2] / "fixtures"
NAMES = ["Ann Lee", "Bo", "张三", "Di", "Ed"]
BIDS = ["33", "21.5", "40", "12", "55"]
EXPECTED = {name: [float(bid)] for name, bid in zip(NAMES, BIDS, strict=True)}
GROUPS, AGES = ["1", "2", "1", "2", "1"], ["19", "23", "20", "19", "31"]
EXTRA_COLUMNS = {
    "Timestamp": ["2027/01/06 10:01:02 AM GMT+8"] * 5,
    "Completion time": ["1/6/27 10:01:02"] * 5,
    "ID": ["1", "2", "3", "4", "5"],
    "Email": ["anonymous"] * 5,
    "Email Address": [f"s{i}@example.org" for i in range(5)],
    "Group number": GROUPS,
    "Team name": ["Red", "Blue", "Green", "Pink", "Grey"],
    "Section": GROUPS,
    "Which bench?": GROUPS,
    "Round": ["3"] * 5,
    "Student number": [f"202700{i}" for i in range(5)],
    "Age": AGES,
    "How old are you?": AGES,
    "Score": ["87.5", "60", "72", "91", "45"],
    "Points - Your bid": GROUPS,
    "Confidence in your bid (1-5)": ["3", "5", "1", "4", "2"],
    "Why did you choose this bid?": ["Luck", "", "It is 2/3 of 50", "", "No idea"],
    "所用时间": ["12秒", "9秒", "31秒", "8秒", "7秒"],
    "来自IP": [f"192.0.2.{i}(北京-北京)" for i in range(5)],
    "提交者（自动）": ["cat", "dog", "owl", "fox", "elk"],
    "组号": GROUPS,
    "总分": AGES,
}
NAME_HEADINGS = ["Name", "Your full name", "What is your name?", "1、您的姓名：", "姓名（必填）"]
BID_HEADINGS = [
    "Your bid",
    "Your bid for this round",
    "Your group’s guess",
    "Your number for round 3",
    "Pick a number between 0 and 100,\nsuch as 12.5",
    "2、请输入你的数字（0-100，可带小数）",
    "本轮出价",
    "Q2",
]


def format_table(columns, delimiter=","):
    text = io.StringIO()
    rows = zip(*([heading, *cells] for heading, cells in columns), strict=True)
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(NAME_HEADINGS),
    st.sampled_from(BID_HEADINGS),
    st.lists(st.sampled_from(list(EXTRA_COLUMNS.items())), unique_by=lambda item: item[0]),
    st.sampled_from(",;\t"),
    st.sampled_from([1, 2]),
    st.randoms(),
)
def test_extra_columns_in_any_order(name_heading, bid_heading, extras, delimiter, max_bids, rng):
    columns = [(name_heading, NAMES), (bid_heading, BIDS), *extras]
    rng.shuffle(columns)
    assert ClassGame().parse_bids(format_table(columns, delimiter), max_bids) == EXPECTED


@pytest.mark.parametrize(
    "columns",
    [
        {"Wer": NAMES, "Wert": BIDS},
        {"Name": [""] * 5, "Name2": NAMES, "Bid": BIDS},
        {"Name": NAMES, "Number": ["1", "2", "3", "4", "5"], "Q3": BIDS},
        {"Name": NAMES, "Bid number": [f"900{i}" for i in range(5)], "Q3": BIDS},
        {"Name": NAMES, "Favourite number": AGES, "Bid": BIDS},
        {"Q1": NAMES, "Q2": GROUPS, "Q3": BIDS},
    ],
)
def test_values_decide_before_headings(columns):
    assert ClassGame().parse_bids(format_table(columns.items()), 2) == EXPECTED


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("First name,Last name,Bid\nAnn,Lee,12", {"Ann Lee": [12]}),
        ("Team,Bid\n1,12\n2,30", {"1": [12], "2": [30]}),
        ("Email,Age,Bid\na@example.org,20,12", {"a@example.org": [12]}),
        ("Name,Age,Bid\nAnn,20,150", {"Ann": [150]}),
        ("Name,Age,Bid\nAnn,20,", {"Ann": []}),
        ("Name,Bid,Another number (optional)\nAnn,12,30\nBo,5,", {"Ann": [12, 30], "Bo": [5]}),
        ("2027/01/06 10:01:02\tAnn\t12\n2027/01/06 10:01:09\tBo\t5", {"Ann": [12], "Bo": [5]}),
        ("| Name | Age | Bid |\n|---|---|---|\n| Ann | 20 | 12 |", {"Ann": [12]}),
        ("Our class, game 2\nName,Section,Bid\nAnn,1,12", {"Ann": [12]}),
        ("Timestamp,Name,Bid\n9:00,Ann,12\nBo,7", {"Ann": [12], "Bo": [7]}),
        ("Class A, first round\nName,Bid\nAnn,12", {"Ann": [12]}),
        ("Name,Bid", {}),
        ("First name,Last name,Bid\nYang,Yang,12", {"Yang Yang": [12]}),
        ("Name,Bid\nSum,12\nBo,5\nSum,17\nMean,8.5", {"Sum": [12], "Bo": [5]}),
    ],
)
def test_other_tables(text, expected):
    assert ClassGame().parse_bids(text, 2) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (format_table({"Name": NAMES, "Q1": AGES, "Q2": BIDS}.items()), "which column has the"),
        (format_table({"Name": NAMES, "Age": AGES, "Score": BIDS}.items()), "which column has the"),
        (format_table({"Name": NAMES, "Bid": GROUPS, "Group": BIDS}.items()), "which column has"),
        (format_table({"Name": NAMES, "Number": AGES, "Q2": BIDS}.items()), "which column has the"),
        ("Q1,Q2,Bid\nAnn,Leeds,3\nBo,York,4", "no column of names"),
        ("2027/01/06 10:01:02\tAnn\t1\t33\n2027/01/06 10:01:09\tBo\t2\t5", "which column has"),
        ("Name,Age,Bid\nAnn,20,1O", "“1O” is not a number"),
        ("Ann\t1\t33\nBo\t2\t21.5\nCy\t1\t40", "which column has the"),
        ("Name,Shoe size,Score\nAnn,42,12.5\nBo,38,33", "which column has the"),
        ("Name,Bid" + ",x" * 199, "201 columns, and the limit is 200"),
        ("Ann,absent\nBo,12", "“absent” is not a number"),
        ("Ann, twelve\nBo, 12", "“twelve” is not a number"),
    ],
)
def test_an_ambiguous_form_is_not_scored(text, cause):
    with pytest.raises(InputError, match=cause):
        ClassGame().parse_bids(text, 2)


def open_classroom():
    lab = open_lab("golden")
    lab.press_button("tab", "classroom")
    return lab


def reveal_round(lab):
    lab.press_button("reveal")
    lab.run_until_idle()


def get_menu_values(lab):
    return [menu.value for menu in lab.panel.get_context()["column_menus"].values()]


def test_the_columns_are_shown_except_on_the_projector():
    lab = open_classroom()
    lab.upload_file("form", (FIXTURES / "form-with-section.csv").read_bytes())
    assert list(lab.panel.people.values()) == [[33], [21.5], [40], [12], [55]]
    assert (
        "selected>Your bid for this round (33, 21.5, 40)<"
        in Page(lab, load_templates()).render_html()
    )
    lab.press_button("project")
    assert "21.5" not in Page(lab, load_templates()).render_html()


def create_workbook(rows):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"default_date_format": "m/d/yy h:mm"}) as book:
        book.add_worksheet("Empty")
        sheet = book.add_worksheet()
        for index, row in enumerate(rows):
            sheet.write_row(index, 0, row)
    return file.getvalue()


def test_a_form_as_a_workbook():
    lab, time = open_classroom(), datetime(2027, 1, 6, 10, 1, 2, 500_000)
    rows = [
        ["ID", "Start time", "Email", "Name", "Your name", "Group number", "Your bid\n(0-100)"],
        [1, time, "anonymous", None, "Lee, Ann", 2, 15.4],
        [2, time, "anonymous", None, "张三", 1, "30"],
    ]
    lab.upload_file("form", create_workbook(rows))
    assert lab.panel.people == {"Lee, Ann": [15.4], "张三": [30]}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (create_workbook([]), "no filled cells"),
        (create_workbook([["Name"]])[:-100], "not a workbook"),
        (create_workbook([["Name"], *[[]] * 999, [None] * 100 + [1]]), "101,101 cells"),
        (b"PK\x03\x04" * 500_001, "2,000,004 bytes"),
    ],
    ids=["empty", "truncated", "too many cells", "too large"],
)
def test_a_bad_workbook_names_the_cause(data, cause):
    lab = open_classroom()
    lab.upload_file("form", data)
    assert cause in lab.errors["form"]


def test_a_choice_answers_the_question_and_lasts_for_the_same_header():
    lab = open_classroom()
    lab.enter_text("sheet", "Name,Q1,Q2\nAnn,19,33\nBo,23,20")
    reveal_round(lab)
    assert (lab.panel.game.rounds, get_menu_values(lab)) == ([], ["0", "", "", ""])
    lab.enter_text("column:bid", "2")
    reveal_round(lab)
    assert lab.panel.game.rounds == [{"Ann": [33], "Bo": [20]}]

    reloaded = open_classroom()
    reloaded.panel.restore_state(lab.panel.serialize_state())
    reloaded.enter_text("sheet", "name\tQ1\tQ2\nAnn\t19\t7")
    assert reloaded.panel.people == {"Ann": [7]}
    reloaded.enter_text("sheet", "Name,Q2,Q1\nAnn,19,7")
    assert "which column" in reloaded.errors["sheet"]


def test_a_choice_overrules_the_inference():
    lab = open_classroom()
    lab.enter_text("sheet", "Name,Seat,Score,Bid\nAnn,4,19,33")
    lab.enter_text("column:bid", "2")
    lab.enter_text("column:second_bid", "3")
    lab.enter_text("column:second_name", "1")
    assert lab.panel.people == {"Ann 4": [19, 33]}
    lab.enter_text("column:second_name", "3")
    lab.enter_text("column:bid", "9")
    assert lab.panel.people == {"Ann 33": [19]}


def test_the_choice_of_one_rounds_column_is_not_used_for_the_next_round():
    lab, text = open_classroom(), "Name,Round 1,Round 2\nAnn,3,4\nBo,5,6"
    lab.enter_text("sheet", text)
    lab.enter_text("column:bid", "1")
    reveal_round(lab)
    lab.enter_text("sheet", text)
    assert lab.panel.game.rounds == [{"Ann": [3], "Bo": [5]}]
    assert "several rounds" in lab.errors["sheet"]


def test_a_correction_has_the_menus_too():
    lab = open_classroom()
    lab.enter_text("sheet", "Ann 1")
    reveal_round(lab)
    lab.press_button("correct")
    lab.enter_text("fix", "Name,Q1,Q2\nAnn,19,33")
    lab.enter_text("column:bid", "2")
    lab.press_button("save_fix")
    assert lab.panel.game.rounds == [{"Ann": [33]}]


def test_a_class_that_was_stored_without_choices_opens_whole():
    game = {"seed": 0, "bids": 1, "bots": ["Dice"], "rounds": [{"A": [15.4], "B": [15.5]}]}
    stored = {"format": 1, "game": game, "sheet": "A 3", "fix": "", "shown": 0, "fixing": False}
    lab = open_classroom()
    lab.panel.restore_state(json.dumps(stored))
    assert (json.loads(lab.panel.serialize_state()), lab.panel.people) == (stored, {"A": [3]})
    with pytest.raises(InputError, match="damaged"):
        lab.panel.restore_state(json.dumps(stored | {"columns": {"name\tbid": [[0], [2]]}}))
