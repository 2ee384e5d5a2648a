import numpy as np
import pytest

from playgrad import InputError
from playgrad.games.rps.notation import SPELLINGS, parse_throws

pytestmark = pytest.mark.pyodide


@pytest.mark.parametrize(
    "text",
    [
        "RPSS",
        "\ufeffr, p, s, s\r\n",
        "Rock paper SCISSORS scissor.",
        "ＲＰ，ＳＳ",
        "0211",
        "0.0\n2.0\n1.0\n1.0",
        "0.2.1.1",
        "０ ２ １ １",
        "石头、布、剪刀、剪子。",
        "石頭布剪刀剪刀",
        "✊🏽✋✌️✂️",
        '["R", "P", "S", "S"]',
        "R -> P -> S -> S",
        "throw\nR\n\nP\nS\nS",
        "Rock-paper-scissors log\nRP\nSS",
        "Ann's throws, Monday\nR, P, S, S",
        "Ann, Monday\nR P\nS S",
        "Games;;\n\nround;throw;note\n1;rock;ha\n2;paper\n;;\n3;;late\n4;S;\n5;S;",
        'round,throw,note\n1,R,"two\nlines"\n2,P,\n3,S,\n4,S,',
        "round\tthrow\n11\t0\n13\t2\n14\t1\n15\t1",
        "回合,出拳\n1,石头\n2,布\n1,剪刀\n2,剪刀",
    ],
)
def test_throws_as_people_write_them(text):
    assert parse_throws(text).throws == "RPSS"


def test_any_mixture_of_spellings_and_separators():
    rng = np.random.default_rng(0)
    for _ in range(100):
        words = [str(word) for word in rng.choice(list(SPELLINGS), 12)]
        text = "".join(word + rng.choice([" ", ",", "\n", "；", "-"]) for word in words)
        assert parse_throws(text) == ("".join(SPELLINGS[word] for word in words), [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n,", "no throws"),
        ("rock lizard\nRPS", "Line 1: 'lizard'"),
        ("RPSXRP\nRPS", "Line 1: 'rpsxrp'"),
        ("rock paper scissors papr\nRPS", "Line 1: 'papr'"),
        pytest.param("RPS" * 50 + "x", "'x' is not", id="a typo in a long word"),
        ("1 2 3", "'3' is not a throw.*1 for scissors"),
        ("1. rock\n2. paper", "numbering"),
        ("p1,p2\nR,P\nS,S", "'p1' and 'p2'"),
        ("n,throw\n1,**rock**\n2,P\n3,S", r"Line 2: '\*\*rock"),
        ("n,throw\n1,R\n2,P,S\n3,S", "Line 3 has more cells"),
        ("name,age\nAnn,34\nBo,56", "No column of the table"),
        pytest.param("R" * 100_001, "100,000", id="too many"),
        pytest.param(" " * 1_000_001, "1,000,001 characters", id="too long"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_throws(text)


def test_a_named_column():
    assert parse_throws("Title\np1,p2\nR,P\nS,R", "P2") == ("PR", [1, 2])
    with pytest.raises(InputError, match="No column is headed 'p3'"):
        parse_throws("p1,p2\nR,P", "p3")


def test_a_column_of_real_games(shared):
    text = (shared / "rps" / "human_vs_human.csv").read_text(encoding="utf-8")
    expected = "".join(line.split(",")[2] for line in text.splitlines()[1:])
    assert parse_throws(text, "p1").throws == expected
