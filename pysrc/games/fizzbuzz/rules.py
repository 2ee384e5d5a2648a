"""FizzBuzz: say "fizz" for a multiple of 3, "buzz" for one of 5, and "fizzbuzz" for both."""

import re
import unicodedata

import numpy as np

from ...core.errors import InputError
from ...core.i18n import tr
from ...learn.arrays import Array

BIT_COUNT = 20
MAX_NUMBER = 2**BIT_COUNT - 1
CLASSES = ("number", "fizz", "buzz", "fizzbuzz")
CLASS_FREQUENCIES = (8 / 15, 4 / 15, 2 / 15, 1 / 15)

# 1000000, 1,000,000 or 1 000 000. A space before anything but 0 starts a second number.
NUMBER_PATTERN = r"[+-]?[0-9]{1,3}(?:[,_'][0-9]{3}| 0[0-9]{2})+|[+-]?[0-9]+"
RANGE_PATTERN = re.compile(
    rf"({NUMBER_PATTERN})(?:\s*(?:[-–—~〜:到至]|\.{{2,3}}|to|,\s|\s)\s*({NUMBER_PATTERN}))??"
)


def compute_labels(numbers: Array) -> Array:
    """The correct answers, as indexes into CLASSES."""
    return (numbers % 3 == 0).astype(np.uint8) + 2 * (numbers % 5 == 0).astype(np.uint8)


def encode_bits(numbers: Array) -> Array:
    """(n,) -> (n, 20) of 0 and 1, the highest bit first."""
    octets = numbers.astype(">u4").view(np.uint8).reshape(-1, 4)
    return np.unpackbits(octets, axis=1)[:, -BIT_COUNT:]


def encode_digits(numbers: Array) -> Array:
    """(n,) -> (n, 70): a one-hot code of each of seven decimal digits."""
    digits = [(numbers // 10**power % 10).astype(np.uint8) for power in range(6, -1, -1)]
    onehot = np.column_stack(digits)[:, :, None] == np.arange(10, dtype=np.uint8)
    return onehot.reshape(len(numbers), -1).view(np.uint8)


def encode_size(numbers: Array) -> Array:
    """(n,) -> (n, 1): the number itself, as a fraction of the largest."""
    return (numbers[:, None] / MAX_NUMBER).astype(np.float32)


def format_answer(number: int, label: int) -> str:
    return CLASSES[label] if label else str(number)


def create_range(first: int, last: int) -> range:
    """The numbers from `first` to `last`, both included."""
    for number in first, last:
        if not 1 <= number <= MAX_NUMBER:
            raise InputError(
                tr(
                    "{number:,} is out of reach: the network reads {bits} bits, "
                    "which hold 1 to {largest:,}.",
                    number=number,
                    bits=BIT_COUNT,
                    largest=MAX_NUMBER,
                )
            )
    if first > last:
        raise InputError(tr("The range runs backwards: put {last:,} first.", last=last))
    return range(first, last + 1)


def parse_range(text: str) -> range:
    """A number or a range, as a user types it: 15, 1-30, 1..30, 1 to 1,000."""
    text = unicodedata.normalize("NFKC", text).strip().lower()
    if len(text) > 100 or not (match := RANGE_PATTERN.fullmatch(text)):
        raise InputError(tr("Type a whole number, such as 15, or a range, such as 1-30."))
    first, last = (int(re.sub("[,_' ]", "", end)) for end in match.groups(match[1]))
    return create_range(first, last)


def format_range(numbers: range) -> str:
    return f"{numbers[0]}-{numbers[-1]}" if len(numbers) > 1 else str(numbers[0])
