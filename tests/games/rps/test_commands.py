import pytest
from command_helpers import check_encoding_option, check_error

from playgrad import load
from playgrad.core.discovery import list_games


@pytest.mark.parametrize(("command", "cause"), [("train rps --preset best", "not a preset")])
def test_bad_input_names_its_cause_and_writes_nothing(run, command, cause):
    check_error(run, command, cause)


def test_play_takes_an_encoding(run, monkeypatch):
    check_encoding_option(run, monkeypatch, "rps play -", "石头 布 剪刀 " * 5)


@pytest.mark.skipif("bowling" not in list_games(), reason="--epochs is a setting of bowling")
def test_a_flag_of_train_applies_to_the_labs_that_have_it(run):
    check_error(run, "train rps --epochs 3", "not a setting of rps")
    assert run("train", "bowling", "rps", "--epochs", 1, "--seed", 7)[0] == 0
    assert [load(f"models/{name}.npz").settings["seed"] for name in ("bowling", "rps")] == [7, 7]
