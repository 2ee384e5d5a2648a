"""Pasted chats: no digit of a time, a date or a phone number becomes a bid."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playgrad import InputError
from playgrad.games.golden.classroom import ClassGame, select_bidders
from playgrad.games.golden.formats.submissions import write_submissions

LAYOUTS = [
    # WhatsApp
    "[10:01, 1/6/2027] {name}: {bids}",
    "[10:01 am, 06/01/2027] {name}: {bids}",
    "[1/6, 10:01] {name}: {bids}",
    "[1/6/27, 10:01:22\u202fAM] ~\u202f{name}: {bids}",
    "\u200e[06.01.27, 10:01:22] \u202a{name}\u202c: {bids} \u200e<This message was edited>",
    "[2027/1/6 上午10:01:22] {name}: {bids}",
    "[6.1.2027 klo 10.01.22] {name}: {bids}",
    "1/6/27, 10:01\u202fAM - {name}: {bids}",
    "06/01/2027 10:01 - {name}: {bids}",
    "06/01/2027 à 10:01 - {name} : {bids}",
    "6/1/27, 10:01 a.\u00a0m. - {name}: {bids}",
    "06.01.27, 10:01 vorm. - {name}: {bids}",
    "06.01.2027 10.01 - {name}: {bids}",
    "06-01-2027 10:01 - {name}: {bids}",
    "2027-01-06, 10 h 01 - {name}: {bids}",
    "2027. 1. 6. 오전 10:01 - {name}: {bids}",
    "2027/1/6 晚上8:01 - {name}: {bids}",
    # WeChat and QQ
    "{name}: 01-06 10:01:02\n{bids}",
    "{name}：01-06 10:01:02\n{bids}\n",
    "{name}: 2027-01-06 10:01:02\n{bids}",
    "{name} 1/6 10:01:02\n{bids}",
    "{name} 1月6日 上午10:01\n{bids}",
    "{name} 昨天 10:01\n{bids}",
    "—————  2027-01-06  —————\n{name}  10:01\n{bids}",
    "{name}\n2027年01月06日 10:01\n{bids}\n",
    "10:01\n{name}:\n{bids}",
    "{name}:\n{bids}",
    "2027-01-06 10:01:02 {name}\n{bids}\n",
    # Zoom
    "10:01:22 From {name} to Everyone:\n\t{bids}",
    "10:01:22\t From  {name} : {bids}",
    "2027-01-06 10:01:22 From {name} to Everyone:\n\t{bids}",
    "10:01:22 从 {name} 对 所有人:\n\t{bids}",
    "00:01:22\t{name}:\t{bids}",
    "From {name} to Everyone 10:01 AM\n{bids}",
    "From {name} to Everyone: 10:01 AM\n{bids}",
    "From {name} to Everyone: (10:01 AM)\n{bids}",
    "From {name} to Everyone: {bids}",
    "{name} to Everyone (Jan 6, 2027, 10:01 AM)\n{bids}",
    # Teams and Meet
    "[10:01 AM] {name}\n{bids}\n like 1",
    "[1/6 10:01 AM] {name}\n    {bids}",
    "[Yesterday 10:01] {name}\n{bids}",
    "{name}\n10:01 AM\n{bids}",
    "{bids} by {name}\n{name}\nYesterday 10:01\n\n{bids}\n👍\n1 Like reaction.\n1",
    "{name} 1/6 10:01 AM\n{bids}",
    "{name} Mon 10:01\n{bids}",
    "{name} 6 Jan 10:01\n{bids}",
    # Slack and Discord
    "{name}  [10:01 AM]\n{bids} (edited)",
    "{name}\n  10:01 AM\n{bids}\n:+1:\n2\n3 replies",
    "{name}\n  Today at 10:01 AM\n{bids}",
    "Wednesday, January 6th\n{name}  10:01 AM\n{bids}",
    "{name} [10:01 AM] {bids}",
    "{name} (10:01): {bids}",
    "{name} — 1/6/2027 10:01 AM\n{bids}",
    # Telegram
    "{name}, [06.01.2027 10:01]\n[In reply to Team 7]\n{bids}\n",
    "{name}, [Jan 6, 2027 at 10:01:02 AM]:\n{bids}",
    "[06.01.2027 10:01] {name}: {bids}",
    "> {name}:\n{bids}",
]
NAMES = ["Ann Lee", "+44 7700 900123", "+1 (555) 010-0123", "张三", "Team 3", "李四(123456)", "May"]
BIDS = st.lists(
    st.integers(1, 9999).map(lambda hundredths: hundredths / 100), min_size=1, max_size=2
)


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=8, derandomize=True, deadline=None, database=None)
@given(st.permutations(NAMES), st.integers(1, len(NAMES)), st.lists(BIDS, min_size=7, max_size=7))
def test_each_sender_gets_the_bids_in_their_message(layout, names, count, bids):
    expected = dict(zip(names[:count], bids, strict=False))
    text = "\n".join(
        layout.format(name=name, bids=" ".join(f"{bid:g}" for bid in own))
        for name, own in expected.items()
    )
    assert ClassGame().parse_bids(text, 2) == expected
    assert ClassGame().parse_bids(write_submissions(expected), 2) == expected


@pytest.mark.parametrize(
    "text",
    [
        "1/6/27, 10:00 - Messages and calls are end-to-end encrypted.\n"
        "1/6/27, 10:00 - Teacher added +33 6 12 34 56 78\n"
        "1/6/27, 10:00 - Teacher: Your name, and your bid\n"
        "1/6/27, 10:01 - Ann: <Media omitted>\n1/6/27, 10:01 - Ann: 12\n1/6/27, 10:01 - Bo: 7",
        "消息记录（此消息记录为文本格式，不支持重新导入）\n====\n消息对象:2027级1班\n====\n"
        "2027-01-06 10:00:02 老师\n第1轮\n2027-01-06 10:01:02 Ann\n12\n2027-01-06 10:01:09 Bo\n7",
        "Cy: 01-06 10:01:01\n[图片]\nAnn: 01-06 10:01:02\n12\nBo 7",
        "Ann: 01-06 10:01:02\n12\nBo: 01-06 10:01:03\n7\nCy: 01-06 10:01:04",
        "10:01:22 From Ann to Everyone:\n\t12\n10:01:23 From Bo to Everyone:\n"
        '\tReacted to "12" with 👍'
        "\n10:01:24 From Bo to Everyone:\n\t7",
        "Ann\n10:01 AM\nhello\n\nBo\n10:01 AM\n7\nAnn\n10:02 AM\n12",
        "10:01 Ann 12\n10:02 Bo 7",
        "Bids:\nAnn 12\nBo 7",
        "[10:01] Ann: 12\n[10:02] Cy: thanks\nBo: 7",
        "Ann 10:01\n12\nCy 10:02\nthanks\nBo: 7",
        "[10:01 AM] Ann\n12\n[10:02 AM] Team 3\nhello\n[10:03 AM] Bo\n7",
        "[10:01] Ann: 12 :100:\n[10:02] Bo: 7:+1:",
    ],
)
def test_notices_and_talk_are_no_bids(text):
    assert select_bidders(ClassGame().parse_bids(text, 2)) == {"Ann": [12], "Bo": [7]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Ann 10:01 12", "If that is a time"),
        ("Ann: 12 10:01", "If that is a time"),
        ("Ann 12 10:01\nBo 13 10:02", "If that is a time"),
        ("+1 55 12", "Put a colon"),
        ("[10:01] Ann: 12\n[10:02] Teacher: we stop at 10 30", "Line 2.*“we” is not a number"),
        ("Ann 10:01\n12\nTeacher 10:02\nwe stop at 10", "Line 4.*“we” is not a number"),
        ("Teacher 10:00\nwe stop at 10\nAnn 10:01\n12", "Line 2.*“we” is not a number"),
        ("[10:01] Ann: 12\nsorry 13", "Line 2.*If it is talk"),
        ("Ann 10:01\n12\nDeadline 10\nBo 10:02\n7", "Line 3.*If it is talk"),
        ("[10:01] Ann: 10:30", "is not a number"),
        ("[10:01] Ann: 10:30:15", "is not a number"),
        ("Ann 10:01\n12\nBo 10:02\nbid: 7", "is not a number"),
        ("Ann  10:01 AM\n12\n10:02\n13", "lines 2 and 4"),
    ],
)
def test_an_ambiguous_line_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        ClassGame().parse_bids(text, 2)


def test_typed_lines_that_resemble_dates_and_times():
    expected = {"May": [12], "June": [30], "Team 3": [12], "Team 4": [5]}
    assert ClassGame().parse_bids("May 12\nJune 30\nTeam 3:12\nTeam 4:5", 2) == expected
