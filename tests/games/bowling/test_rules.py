import csv
import json

import numpy as np
import pytest

from playgrad import InputError
from playgrad.games.bowling.bowlers import simulate_sheets
from playgrad.games.bowling.notation import format_game, format_marks, parse_game
from playgrad.games.bowling.rules import Game, compute_running_totals

pytestmark = pytest.mark.pyodide


def compute_reference_score(balls):
    """An independent implementation of the rules."""
    total = i = 0
    for _ in range(10):
        total += sum(balls[i : i + (3 if balls[i] + balls[i + 1] >= 10 else 2)])
        i += 1 if balls[i] == 10 else 2
    return total


def generate_games(count):
    """Games of every skill, from 0 to 1."""
    rng = np.random.default_rng(0)
    for skill in rng.random(count):
        game = Game()
        while not game.is_over:
            game.add_ball(
                game.standing_pins
                if rng.random() < skill
                else int(rng.integers(game.standing_pins + 1))
            )
        yield game


def test_exercism_cases(shared):
    cases = json.loads((shared / "bowling/exercism-canonical-data.json").read_text())["cases"]
    assert len(cases) == 31
    for case in cases:
        game, given = Game(case["input"]["previousRolls"]), case["input"]
        if isinstance(case["expected"], int):
            assert game.get_final_score() == case["expected"], case["description"]
        else:
            with pytest.raises(InputError):
                game.add_ball(given["roll"]) if "roll" in given else game.get_final_score()


def test_recorded_scoreboards(shared):
    rows = list(csv.DictReader((shared / "bowling/scoreboards.csv").read_text().splitlines()))
    assert len(rows) == 10
    for row in rows:
        assert parse_game(row["frames"]).totals == list(map(int, row["printed_cumulative"].split()))


def test_recorded_league(shared):
    rows = list(csv.reader((shared / "bowling/league.csv").read_text().splitlines()))
    games = [row for row in rows if row[0] == "TRUE"]
    assert len(games) == 235
    assert [parse_game(",".join(row[5:])).get_final_score() for row in games] == [
        int(row[1]) for row in games
    ]


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("9/ X X 8/ X X X 6/ 9- 63", 201),
        ("9/ - X - X - 8/ - X - X - X - 6/ - 90 - 63", 201),
        ("X7/9-X-88/-6XXX81", 167),
        ("x7/9-x-88/-6xxx81", 167),
        ("X|7/|9-|X|-8|8/|-6|X|X|X||81", 167),
        ("Ｘ　７／　９－　Ｘ　－８　８／　－６　Ｘ　Ｘ　Ｘ８１", 167),
        ("×、7/、9—、×、—8、8/、—6、×、×、×81。", 167),
        ("10，7，3，9，0，10，0，8，8，2，0，6，10，10，10，8，1", 167),
        ("X 7 / 9 - X - 8 8 / - 6 X X X 8 1", 167),
        ("09-18-27-36-45-54-63-72-8F-09", 89),
        ("X-X-X-X-X-X-X-X-X-XXX", 300),
        ("X X X X X X X X X X X X", 300),
        ("9-9-9-9-9-9-9-9-9-9-", 90),
        ("9 - 9 - 9 - 9 - 9 - 9 - 9 - 9 - 9 - 9 -", 90),
        ("12-34-12-34-12-34-12", 33),
        ("--------------------", 0),
        ("5/ 5/ 5/ 5/ 5/ 5/ 5/ 5/ 5/ 5/ 5", 150),
        ("10 " * 12, 300),
        ("10.0," * 12, 300),
        (str([[0, 3], [2, 6]] * 5), 55),
        (str([[10, 0]] * 10 + [[10, 10]]), 300),
        (str([[0, 0]] * 9 + [[10, 0, 7]]), 17),
        (str([[0, 0]] * 9 + [[3, 4, 0]]), 7),
    ],
)
def test_notations(text, score):
    assert parse_game(text).get_final_score() == score


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("X 78", "Frame 2: 8 pins fell, but only 3 stood"),
        ("X X X X X X X X X X6X", "must be a first ball"),
        ("/5", "must be a second ball"),
        ("9/ X 8 72 X", "Frame 3 needs a second ball"),
        ("9/ 123 X", "Frame 2 has too many balls"),
        ("X" * 13, "too many balls"),
        ("X" * 11, "unfinished"),
        ("10 " * 10, "unfinished"),
        ("", "unfinished"),
        ("11" + " 0" * 18, "not 11"),
        ("-1" + " 0" * 19, "not -1"),
        ("1.5" + " 0" * 19, "not a ball"),
        ("X Q", "not a ball"),
        ("10 7/ 9- 10 -8 8/ -6 10 10 81", "ambiguous"),
        ("X" * 501, "limit"),
    ],
)
def test_illegal_games_name_their_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_game(text).get_final_score()


def test_any_game_round_trips_through_every_notation():
    for game in generate_games(200):
        frames = ["".join(format_marks(frame)) for frame in game.frames]
        assert game.get_final_score() == compute_reference_score(game.balls)
        for text in [
            format_game(game),
            "".join(frames),
            "|".join(frames).lower(),
            " ".join("".join(frames)),
            "-".join(frame.replace("-", "0") for frame in frames),
            " ".join(map(str, game.balls)),
            str(game.balls),
            str(game.frames),
            str(game.sheet.tolist()),
        ]:
            assert parse_game(text).balls == game.balls, text


def test_an_unfinished_game_round_trips_and_its_totals_never_change():
    for game in generate_games(30):
        for ball_count in range(len(game.balls)):
            prefix = Game(game.balls[:ball_count])
            assert parse_game(format_game(prefix)).balls == prefix.balls, format_game(prefix)
            assert prefix.totals == game.totals[: len(prefix.totals)]


def test_any_text_gives_a_game_or_a_clear_error():
    rng, parsed_count = np.random.default_rng(0), 0
    for _ in range(3000):
        text = "".join(rng.choice([*"0159X/-F ,[]|.²٣", "10"], rng.integers(30)))
        try:
            parsed_count += parse_game(text).current_score <= 300
        except InputError:
            continue
    assert parsed_count > 50


def test_the_maximum_score():
    games = ["", "9", "X 7/ 9-", "-- " * 9 + "X 3", "9-" * 10]
    assert [parse_game(text).max_score for text in games] == [300, 290, 258, 20, 90]


def test_better_bowlers_bowl_better_legal_games():
    means = []
    for bowler in "beginner", "league", "professional":
        sheets = simulate_sheets(100, np.random.default_rng(0), bowler)
        assert [Game.from_sheet(sheet).sheet.tolist() for sheet in sheets] == sheets.tolist()
        means.append(compute_running_totals(sheets)[:, -1].mean())
    assert means == pytest.approx([87, 154, 238], abs=8)


def test_random_sheets_are_legal_games_with_two_bonus_balls_after_a_strike():
    sheets = simulate_sheets(3000, np.random.default_rng(0))
    for sheet in sheets[:400]:
        game = parse_game(str(sheet.tolist()))
        assert game.sheet.tolist() == sheet.tolist()
        assert compute_running_totals(sheet)[-1] == compute_reference_score(game.balls)
    assert sheets[:, :10, 0].mean() == pytest.approx(5, abs=0.1)
    assert sheets[sheets[:, 9, 0] == 10, 10, 1].mean() > 2
