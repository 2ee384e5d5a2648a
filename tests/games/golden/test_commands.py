import io
import json
import sys
from pathlib import Path

import numpy as np
import pytest
from command_helpers import check_encoding_option, check_redirection_error, check_safe_output

from playgrad.cli import main


def test_replay_preserves_its_input_and_survives_ctrl_c(run, monkeypatch):
    Path("history.txt").write_text("15.45 10 20 30 40\n")
    check_redirection_error("golden replay - --out history.txt", "history.txt", "stdin")
    check_safe_output(
        run, monkeypatch, "golden replay history.txt --player Follower", "history.txt"
    )


@pytest.mark.parametrize("command", ["golden bot", "golden replay -"])
def test_commands_take_an_encoding(run, monkeypatch, command):
    check_encoding_option(
        run, monkeypatch, f"{command} --player Follower", "１５.４５ 10 20 30 40\n"
    )


@pytest.fixture
def run_golden(capsys, monkeypatch):
    def run_command(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        return main(["golden", *map(str, arguments)]), *capsys.readouterr()

    return run_command


@pytest.mark.parametrize("stdin", ["", "0\t0\n", "0 25\r\n", "1\t3\n0\t0\t0\n"])
def test_the_bot_bids_in_the_empty_first_round(run_golden, stdin):
    status, out, _ = run_golden("bot", stdin=stdin)
    first, second = map(float, out.split("\t"))
    assert status == 0
    assert 0 < min(first, second) <= max(first, second) < 100


def test_the_bot_leaves_its_own_seat_out_of_the_rivals(run_golden):
    history = "20 7\n" + "22.66\t10\t20\t12\t18\t80\t80\n" * 20
    bids = [float(bid) for bid in run_golden("bot", "--seat", 3, stdin=history)[1].split()]
    g = 0.618 * np.mean([*bids, 10, 20, 12, 18])
    assert min(abs(np.array(bids) - g)) < min(abs(np.array([10, 20, 12, 18]) - g))
    assert run_golden("bot", stdin=history)[1] != run_golden("bot", "--seat", 3, stdin=history)[1]


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["bot", "--seat", 2], "1 3\n1 2 3", "has 1 players"),
        (["bot", "--seed", -1], "", "Seed must be"),
        (["replay", "-"], "0 0", "no rounds"),
        (["replay", "-", "--player", "Zed"], "", "no player 'Zed'"),
    ],
)
def test_bad_input_ends_with_status_2(run_golden, arguments, stdin, cause):
    status, out, err = run_golden(*arguments, stdin=stdin)
    assert (status, out) == (2, "")
    assert cause in err


@pytest.mark.parametrize(("name", "expected"), [("FirstData", (1869, 1)), ("ASEFirst", (156, 11))])
def test_replays_of_the_recordings(run_golden, shared, tmp_path, name, expected):
    file, out = shared / "golden" / f"{name}.txt", tmp_path / "replay.txt"
    players = "--player", "follower", "--player", "champion"
    _, report, warnings = run_golden("replay", file, *players, "--json", "--out", out)
    follower, champion = json.loads(report)["players"].values()
    assert (follower["points"], follower["rank"]) == expected
    assert (champion["rank"], warnings) == (1, "")
    written, recorded = np.loadtxt(out, skiprows=1), np.loadtxt(file, skiprows=1)
    np.testing.assert_array_equal(written[:, 1:-2], recorded[:, 1:])
