import csv
from dataclasses import replace

import numpy as np
import pytest

from playgrad import InputError
from playgrad.core.steps import run_steps
from playgrad.games.golden.classroom import ClassGame
from playgrad.games.golden.formats.history import decode_round, read_history, write_history
from playgrad.games.golden.formats.submissions import read_submissions, write_submissions
from playgrad.games.golden.rules import score_round

pytestmark = pytest.mark.pyodide


ROWS = [[12.5, 10, 20.5, 0, 0], [7, 1, 2, 3, 4]]


@pytest.mark.parametrize(
    "text",
    [
        "2\t5\r\n12.5\t10\t20.5\t0\t0\r\n7\t1\t2\t3\t4\r\n",
        "2 5\n 12.5  10 20.5 0 0 \n\n7 1 2 3 4",
        "\ufeffMy match, 2024\n2;5;;;\n12,5;10;20,5;;\n;;;;\n7;1;2;3;4",
        'G,a,b,c,d\n"12,5",10,20.5,nan,0\n7, 1, 2, 3, 4,',
        "１２.５\t10\t20,5\t0\t0\t\n7\t1\t2\t3\t4\t",
    ],
)
def test_histories_as_saved(text):
    assert list(read_history(text)) == ROWS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3 3\n1 2 3\n", "promises 3 rounds, but 1"),
        ("1 5\n1 2 3\n", "Line 2: it has 3 columns"),
        ("1 2 3 4", "4 columns cannot be"),
        ("1 2 x", "'x' is not a number"),
        ("Dear diary", "not a history"),
        ("1 " * 1001, "with 500 players; the limits are 100,000 rounds and 300 players"),
        ("1 2 1_0", "'1_0' is not a number"),
        pytest.param("1,2," + "3" * 200_000, "more than 131,072 characters", id="long cell"),
    ],
)
def test_a_bad_history_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        list(read_history(text))


def test_written_rounds_come_back_with_the_same_g_and_scores():
    rng = np.random.default_rng(0)
    bids = rng.uniform(-10, 110, (100, 3, 2))
    bids[rng.random(bids.shape) < 0.3] = np.nan
    rounds = [score_round(pairs) for pairs in bids.tolist()]
    rows = read_history(run_steps(write_history(rounds)).decode())
    for written, read in zip(rounds, map(decode_round, rows), strict=True):
        np.testing.assert_equal(read[1:], written[1:])


def test_the_recorded_g_tells_one_bid_from_an_invalid_pair():
    assert decode_round([0.618 * 20, 10, 0, 20, 30]).scores == [2, -2]
    assert decode_round([0.618 * 25, 10, 0, 20, 30]).scores == [0, 0]


@pytest.mark.parametrize(
    "text",
    [
        "Ann Lee 12.5 30\n张三 8",
        "Round 3\n\n Ann  Lee: 12,5 30\n张三8\n",
        "Ann Lee 12.5, 30\n张三，８",
        "Ann Lee，12。5，30\n张三：8",
        "\ufeffAnn Lee;12,5;30\r\n;;\r\n张三;8;",
        '"Ann Lee","12,5",30\n张三,8,',
        "Ann Lee\t12.5\t30\n张三\t\t8",
        "Our form\nTimestamp,Email Address,Your name,First bid (0-100),Second bid\n"
        "2025/03/01 9:00:01,a@example.org,Ann Lee,12.5,30\n2025/03/01 9:00:09,,张三,8,",
        "ID;Start time;Name;Student number;A;B\n1;9:00;Ann Lee;771;12,5;30\n2;9:01;张三;772;8;",
        "序号,提交答卷时间,1、姓名,2、第一个数,3、第二个数\n1,9:00,Ann Lee,12.5,30\n2,9:01,张三,8,",
        "Name,Bids\nAnn Lee,12.5 30\n张三,8\nTotal,50.5",
        "#接龙\n黄金点第1轮\n例 小明 12\n\n1. Ann Lee 12.5 30\n2、张三-8",
        "1\tAnn Lee\t12.5\t30\n2\t张\u3000三\t8",
        "10:01:22 From Ann Lee to Everyone:\n\t12.5 30\n10:01:25 From 张三 to Everyone: 8",
        "[02/01/2027, 10:01:22] Ann Lee: 12.5, 30\n[02/01/2027, 10:02:00] \u200e张三: 8",
        "10:01:22 From Ann Lee To Everyone:\n\t12.5 30\n10:01:25 From 张三 To Mr X(Privately): 8",
        "Ann Lee to Everyone 10:01 AM\n12.5 30\n张三 to You (Direct Message) 10:02 AM\n8",
        "[10:01, 02/01/2027] Ann Lee: 12.5 30\n[10:02 AM, 2/1/2027] 张三: 8",
        "Ann Lee, [02.01.2027 10:01]\n12.5 30\n\n张三, [02.01.2027 10:02]\n8",
        "Ann Lee — Today at 10:01\n12.5 30\n张三 — 10:02\n8",
        "[10:01 AM] Ann Lee\n12.5 30\n[10:02] 张三\n8",
        "Ann Lee: 12,5; 30\n张三：8；",
        "Bids for round 2\nAnn Lee 12.5 30\n张三 8",
        "Golden point, round 3\nRound 3 bids:\nAnn Lee 12.5 30\n张三 8",
        "Ann Lee\n2027年01月02日 10:01\n12.5，30\n\n张三 10:01:22\n8",
        "姓名,座号,数学成绩,第2轮报数1,第2轮报数2\nAnn Lee,7,88,12.5,30\n张三,9,75,8,(空)",
        "Name,Age,Answer 1,Answer 2\nAnn Lee,20,12.5,30\n张三 8",
    ],
)
def test_submissions_as_typed_or_exported(text):
    assert ClassGame().parse_bids(text, 2) == {"Ann Lee": [12.5, 30], "张三": [8]}


def test_surnames_that_are_also_a_chats_words():
    text = "Ann Round 12\n10:01 From Anh To To Everyone: 5\nMai To to Everyone 10:02\n7"
    assert ClassGame().parse_bids(text, 2) == {"Ann Round": [12], "Anh To": [5], "Mai To": [7]}


def test_a_name_is_the_same_from_any_keyboard():
    game = ClassGame(rounds=[{"O'Neil": [1], "Mary-Jo": [2], "热合曼·阿里": [3]}])
    assert list(game.parse_bids("o’neil 4\nMary–Jo 5\n热合曼•阿里 6", 2)) == list(game.rounds[0])


def test_numbers_in_names():
    entries = read_submissions(
        "Team 1, 12\nTeam 2, 30, 4\nRow 3: 5\n2024001 7\n第1组 3\n小组2 4\n张伟 2024002 6", 2
    )
    assert [entry[1:] for entry in entries] == [
        ("Team 1", [12]),
        ("Team 2", [30, 4]),
        ("Row 3", [5]),
        ("2024001", [7]),
        ("第1组", [3]),
        ("小组2", [4]),
        ("张伟 2024002", [6]),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Ann 12,5", "one bid or two"),
        ("Ann 1\nBo 1O", "Line 2, “Bo 1O”: “1O” is not a number"),
        ("Ann, 5\nRow 3, 12", "Put a colon"),
        ("Ann 12; 30", "Put a colon"),
        ("张三12；30", "Put a colon"),
        ("Ann 3\n12:30", "If that is a time"),
        ("Ann, 12,5", "one bid or two"),
        ("Ann 12, 30\nAnn 15, 20", "lines 1 and 2"),
        ("Late 12\nName,Bid\nAnn,3", "above the header"),
        ("Name,Round 1,Round 2\nAnn,3,4", "several rounds"),
        ('Name,Bid\n"Ann,3\nBo,4', "quotation mark"),
        ("Timestamp,Bid\n9:00,5", "no column of names"),
        ("Ann 1 2 3", "3 bids"),
        ("Ann 1\nann 2", "lines 1 and 2"),
        (",5", "needs a name"),
        ("12.5\n30", "needs a name"),
        ("Name,Bid\nAnn,12,5", "more cells"),
        ("Dice (bot) 4", "bots’ names"),
        ("x" * 100_001, "too long"),
        ("x" * 2001, "2,001 characters, and the limit is 2,000"),
        ("x" * 61 + " 5", "61 characters, and the limit is 60"),
        ("".join(f"P{n}: 5\n" for n in range(301)), "301 players, and the limit is 300"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_submission_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        ClassGame().parse_bids(text, 2)


def play_rounds(game, *texts):
    for text in texts:
        bids = game.parse_bids(text, 2) | run_steps(game.compute_bot_bids({}))
        game = replace(game, rounds=[*game.rounds, bids])
    return game


def test_a_latecomer_is_in_no_earlier_round():
    game = play_rounds(ClassGame(), "Ann 10\nBo 90", "Cy 10\nbo 90")
    assert game.totals == [{"Ann": 2, "Bo": -2}, {"Ann": 2, "Bo": -4, "Cy": 2}]
    assert game.write_csv().count(b"Cy") == 1


def test_a_correction_rescores_and_keeps_the_bots_bids():
    game = play_rounds(ClassGame(bots=["Constant"]), "Ann 90\n=Bo 20\nCy 100")
    assert game.outcomes[0].scores == [-2, 3, 0, 0]
    people = game.parse_bids(write_submissions(game.get_people(0)).replace("90", "9"), 2)
    game = replace(game, rounds=game.replace_people(0, people))
    assert game.outcomes[0].golden == pytest.approx(0.618 * (9 + 20 + 5 + 15) / 4)
    rows = list(csv.DictReader(game.write_csv().decode("utf-8-sig").splitlines()))
    assert [(row["name"], row["total"], row["rank"]) for row in rows] == [
        ("Ann", "3", "1"),
        ("'=Bo", "-2", "4"),
        ("Cy", "0", "2"),
        ("Constant (bot)", "0", "2"),
    ]


def test_any_name_survives_a_correction():
    names = ["Team 3", "Lee, Ann", "a;b", "c:d", '"Bo"', "#1", "7", "Round", "x|y", "1. Li", "例"]
    game = ClassGame(rounds=[{name: [1.5, 2] for name in names}])
    assert game.parse_bids(write_submissions(game.get_people(0)), 2) == game.rounds[0]


def test_bots_in_a_class_do_not_see_the_round_they_bid_in():
    game = play_rounds(ClassGame(bots=["Champion"]), "Ann 30\nBo 5 40", "Ann 20\nBo 5 40")
    games = [play_rounds(game, f"Ann {bid}\nBo 5 40") for bid in (10, 90)]
    assert games[0].rounds[2]["Champion (bot)"] == games[1].rounds[2]["Champion (bot)"]
