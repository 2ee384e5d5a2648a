import json
from pathlib import Path

import pytest
from command_helpers import check_error

from playgrad.files.loading import shipped


def test_fizzbuzz(run):
    assert run("fizzbuzz", 1, 5) == (0, "1\n2\nfizz\n4\nbuzz\n", "")
    assert json.loads(run("fizzbuzz", 14, 15, "--json")[1]) == ["14", "fizzbuzz"]


def test_fizzbuzz_answers_come_from_the_weights(run):
    model = shipped("fizzbuzz-champion")
    model.estimator.intercepts_[-1][2] = 1e6
    model.save("buzzing.npz")
    assert run("fizzbuzz", 1, 3, "--model", "buzzing.npz")[1] == "buzz\n" * 3


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("fizzbuzz 0 5", "20 bits"),
        ("fizzbuzz 1 99999999999999999999", "20 bits"),
        ("fizzbuzz 1 5 --model text.txt", "not a Playgrad model"),
        ("train fizzbuzz --layers 0", "Hidden layers"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(run, command, cause):
    Path("text.txt").write_text("1 2 fizz")
    check_error(run, command, cause)
