import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from command_helpers import (
    check_encoding_option,
    check_error,
    check_output_with_closed_pipe,
    check_redirection_error,
    requires_posix,
)

from playgrad import load
from playgrad.games.bowling.bowlers import simulate_sheets
from playgrad.games.bowling.notation import format_game
from playgrad.games.bowling.recipe import BowlingRun, BowlingSettings
from playgrad.games.bowling.rules import Game

GAMES = "9/ X X 8/ X X X 6/ 9- 63\nX7/9-X-88/-6XXX81\n"


def test_bowling_score_reads_standard_input():
    command = [sys.executable, "-m", "playgrad", "bowling", "score", "-"]
    assert subprocess.check_output(command, input=GAMES, text=True) == "201\n167\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (GAMES.replace("\n", "\r\n\r\n"), "utf-8-sig"),
        (GAMES.lower(), "utf-16"),
        ("我的保龄球成绩\n" + GAMES.replace("X", "Ｘ"), "gbk"),
        ("Tuesday league, 2024-03-01\n" + GAMES, "ascii"),
        ("Name;Frames\n" + "".join(f"Zoë;{line}\n" for line in GAMES.splitlines()), "cp1252"),
        (
            "No,Frames\n" + "".join(f"1,{line}\n" for line in GAMES.splitlines()) + "Total,368",
            "ascii",
        ),
    ],
)
def test_bowling_files_as_people_save_them(run, tmp_path, text, encoding):
    (tmp_path / "games.txt").write_bytes(text.encode(encoding))
    options = ["--encoding", encoding] if encoding in ("gbk", "cp1252") else []
    assert run("bowling", "score", "games.txt", *options)[:2] == (0, "201\n167\n")
    if options:
        status, output, error = run("bowling", "score", "games.txt")
        assert (status, output, f"--encoding {encoding}" in error) == (2, "", True)


@pytest.mark.parametrize(
    "first", ["X 7/ 9- X oops", "strike 7/ 9- X -8 8/ -6 X X X81", "X 7/", "Al " + "9-" * 10]
)
def test_a_mistyped_first_game_is_not_taken_for_a_title(run, tmp_path, first):
    (tmp_path / "games.txt").write_text(f"{first}\n{GAMES}")
    status, out, error = run("bowling", "score", "games.txt")
    assert (status, out) == (2, "")
    assert "line 1" in error


def test_every_recorded_total(run, shared):
    for name, total in [
        ("league.csv", lambda row: row["f1_t1"] and row["score"]),
        ("scoreboards.csv", lambda row: row["printed_cumulative"].split()[-1]),
    ]:
        path = shared / "bowling" / name
        totals = filter(None, map(total, csv.DictReader(path.read_text().splitlines())))
        assert run("bowling", "score", path)[1].split() == list(totals)


@pytest.mark.parametrize("layout", ["frames", "boxes", "in a row", "marks"])
@pytest.mark.parametrize("padding", ["", "0"])
def test_tables_of_any_layout_give_the_true_scores(run, tmp_path, layout, padding):
    games = [
        Game.from_sheet(sheet) for sheet in simulate_sheets(300, np.random.default_rng(0), "league")
    ]
    sizes = [2] * 9 + [3]

    def get_cells(game):
        if layout == "marks":
            return format_game(game).split()
        if layout == "in a row":
            return game.balls
        return [
            x for frame, n in zip(game.frames, sizes, strict=True) for x in [*frame, padding][:n]
        ]

    header = {
        "frames": [f"f{i}_t{j + 1}" for i, n in enumerate(sizes, 1) for j in range(n)],
        "marks": [f"Frame {i}" for i in range(1, 11)],
    }.get(layout, [f"roll{i}" for i in range(1, 22)])
    rows = [["Team", *header], *(["Mean Machine", *map(str, get_cells(game))] for game in games)]
    (tmp_path / "games.csv").write_text("\n".join(map(",".join, rows)))
    assert run("bowling", "score", "games.csv")[1].split() == [
        str(game.get_final_score()) for game in games
    ]


def test_train_writes_what_stepping_the_run_gives(run):
    status, out, progress = run("train", "bowling", "--epochs", 3, "--seed", 7, "--json")
    model = load("models/bowling.npz")
    expected = BowlingRun(BowlingSettings(seed=7, epochs=3)).run_to_end()
    np.testing.assert_array_equal(model.estimator.coef_, expected.estimator.coef_)
    assert (status, json.loads(out)["bowling"]["scores"]) == (0, expected.scores)
    assert "100%" in progress


def test_train_finds_a_blocked_file_before_it_trains(run):
    Path("models/bowling-champion.npz").mkdir(parents=True)
    assert "cannot be written" in run("train", "bowling", "--epochs", 1)[2]
    assert not Path("models/bowling.npz").exists()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("bowling score missing.txt", "missing.txt"),
        ("bowling score empty.txt", "no game"),
        ("bowling score games.txt", "line 3: Frame 1"),
        ("train bowling --rate fast", "must be a number"),
        ("train bowling --rate 0.5", "diverged"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(run, command, cause):
    Path("games.txt").write_text(GAMES + "99\n")
    Path("empty.txt").touch()
    check_error(run, command, cause)


def test_score_takes_an_encoding(run, monkeypatch):
    check_encoding_option(run, monkeypatch, "bowling score -", "我的保龄球成绩\n" + GAMES)


@pytest.mark.usefixtures("run")
def test_score_refuses_redirection_onto_its_input():
    Path("games.txt").write_text(GAMES)
    check_redirection_error("bowling score games.txt", "games.txt", "stdout")


@requires_posix
def test_closed_pipe_does_not_stop_train_from_writing_its_second_file(run, closed_pipe):
    command = "train bowling --epochs 1 --out ."
    check_output_with_closed_pipe(run, closed_pipe, command, "bowling-champion.npz")
