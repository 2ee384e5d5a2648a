import numpy as np
import pytest

from playgrad import InputError
from playgrad.games.fizzbuzz import rules as fizzbuzz

pytestmark = pytest.mark.pyodide


def test_the_first_fifteen():
    numbers = np.arange(1, 16)
    answers = " ".join(
        map(fizzbuzz.format_answer, numbers, fizzbuzz.compute_labels(numbers), strict=True)
    )
    assert answers == "1 2 fizz 4 buzz fizz 7 8 fizz buzz 11 fizz 13 14 fizzbuzz"


def test_bits_are_the_binary_digits():
    numbers = np.append(np.random.default_rng(0).integers(2**20, size=50), [1, 2**20 - 1])
    assert ["".join(map(str, row)) for row in fizzbuzz.encode_bits(numbers)] == [
        f"{n:020b}" for n in numbers
    ]


def test_digits_are_the_decimal_digits():
    rows = fizzbuzz.encode_digits(np.array([1_048_575, 90])).reshape(2, 7, 10)
    assert rows.argmax(axis=2).tolist() == [[1, 0, 4, 8, 5, 7, 5], [0, 0, 0, 0, 0, 9, 0]]
    assert (rows.sum(axis=2) == 1).all()


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        (" 15 ", 15, 15),
        ("1,000", 1000, 1000),
        ("1 000 000", 10**6, 10**6),
        ("100 200", 100, 200),
        ("1 100", 1, 100),
        ("1-30", 1, 30),
        ("1 – 30", 1, 30),
        ("1..30", 1, 30),
        ("1, 30", 1, 30),
        ("１～３０", 1, 30),
        ("999 TO 1,048,575", 999, 2**20 - 1),
    ],
)
def test_numbers_as_typed(text, first, last):
    assert fizzbuzz.parse_range(text) == range(first, last + 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((text, "20 bits") for text in ("0", "-3", "1048576", "1-" + "9" * 30)),
        *((text, "whole number") for text in ("", "1.5", "abc", "3,5", "1-", "9" * 5000)),
        ("30-1", "backwards"),
    ],
)
def test_bad_numbers_name_their_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        fizzbuzz.parse_range(text)
