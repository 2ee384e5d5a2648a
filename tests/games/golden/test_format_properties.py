"""Whatever is pasted or opened, the outcome is the right bids or a clear error."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playgrad import InputError
from playgrad.core.i18n import Phrase
from playgrad.games.golden.classroom import ClassGame, select_bidders
from playgrad.games.golden.formats.history import decode_round, read_history
from playgrad.games.golden.formats.submissions import write_submissions

property_settings = settings(max_examples=60, derandomize=True, deadline=None, database=None)

NAMES = [
    "Ann",
    "Bo Li",
    "O’Neil",
    "Mary-Jo",
    "Zoë",
    "张三",
    "欧阳娜娜",
    "热合曼·阿里",
    "Team 3",
    "第2组",
]
BID = st.integers(1, 9999).map(lambda hundredths: hundredths / 100)
CLASS = st.dictionaries(st.sampled_from(NAMES), st.lists(BID, min_size=1, max_size=2), min_size=2)
LAYOUTS = [  # a header, a line, and what is between two bids
    ("", "{name} {bids}", " "),
    ("Round 2\n", "{name}: {bids}", ", "),
    ("", "{name}，{bids}", "，"),
    ("", "{name}, {bids}", ", "),
    ("#接龙\n", "{n}. {name} {bids}", "、"),
    ("", "{n}\t{name}\t{bids}", "\t"),
    ("", "{name};{bids}", ";"),
    ("", "{name}：\n{bids}\n", " "),
    ("", "{name} 2027/1/2 9:05:{n:02}\n{bids}", " "),
    ("", "[9:05 AM] {name}: {bids}", " "),
    ("Timestamp,Name,Bid 1,Bid 2\n", "9:{n:02},{name},{bids}", ","),
    ("序号\t学号\t姓名\t报数\n", "{n}\t20270{n}\t{name}\t{bids}", " "),
]
TOKENS = [
    *"\n\n\t ,;:|\"'.-=#，。、：0１9e",
    "12.5",
    "1e999",
    "nan",
    "9:05",
    "Ann",
    "张",
    "Name",
    "Bid",
]
NOISE = st.lists(st.sampled_from(TOKENS) | st.characters(codec="utf-8"), max_size=30).map("".join)
ROWS = st.integers(1, 4).flatmap(
    lambda n: st.lists(st.lists(st.floats(0, 100), min_size=2 * n + 1, max_size=2 * n + 1))
)


@property_settings
@given(CLASS, st.sampled_from(LAYOUTS), st.sampled_from(["\n", "\r\n", " \n\n"]))
def test_a_class_reads_the_same_in_any_layout(people, layout, end):
    header, line, between = layout
    lines = [
        line.format(n=n, name=name, bids=between.join(f"{bid:g}" for bid in bids))
        for n, (name, bids) in enumerate(people.items(), 1)
    ]
    assert ClassGame().parse_bids(header + end.join(lines), 2) == people


@property_settings
@given(NOISE, st.sampled_from(["", "Name,Bid\n"]), st.sampled_from(["", " 5", ";5"]))
def test_any_text_is_refused_or_can_be_played_and_corrected(noise, header, ending):
    try:
        game = ClassGame(
            rounds=[select_bidders(ClassGame().parse_bids(header + noise + ending, 2))]
        )
    except InputError as error:
        message = str(error)
    else:
        game.validate_fields()
        assert game.parse_bids(write_submissions(game.rounds[0]), 2) == game.rounds[0]
        assert game.write_csv()
        return
    assert isinstance(message, Phrase)


@property_settings
@given(ROWS, st.sampled_from(["\t", " ", ",", ", ", ";"]), st.booleans())
def test_a_history_reads_the_same_with_any_separator(rows, separator, has_size_line):
    size_line = [[len(rows), len(rows[0]) if rows else 0]] if has_size_line else []
    text = "".join("\t".join(map(str, row)) + "\n" for row in size_line + rows)
    if separator in "\t;":
        text = text.replace(".", ",")
    assert list(read_history(text.replace("\t", separator))) == rows


@property_settings
@given(NOISE, st.sampled_from(["", "1 3\n", "1 2 3\n", "1;2;"]))
def test_any_history_is_refused_or_can_be_scored(noise, start):
    try:
        rows = list(read_history(start + noise))
    except InputError:
        return
    assert len({len(row) for row in rows}) <= 1
    for row in rows:
        assert all(map(math.isfinite, row))
        assert len(decode_round(row).scores) == len(row) // 2


@pytest.mark.parametrize("text", ["1" * 99_000, "a 1" * 600, '"' * 1999, "1 " * 999 + "x"], ids=len)
def test_a_long_line_is_refused(text):
    with pytest.raises(InputError):
        ClassGame().parse_bids(text + "x 1 2 3", 2)
