"""What a model predicts, and how its answers are written."""

import math
from dataclasses import dataclass

import numpy as np

from ...learn.arrays import Array
from ..tables.column import DATE, DURATION, NUMBER
from ..tables.dates import format_date
from ..tables.durations import format_duration


@dataclass
class Target:
    """The estimator returns an index in `classes`, or (amount - mean) / scale."""

    name: str
    classes: list[str]  # empty for an amount
    mean: float = 0.0
    scale: float = 1.0
    kind: str = NUMBER  # of an amount: a number, seconds, or days since 1970
    notation: str = ""  # "h:mm:ss", "h:mm" or "m:ss" for a duration or for the time of a date

    def decode_outputs(self, outputs: Array) -> Array:
        """Amounts, or the classes as the table spelt them."""
        if self.classes:
            return np.array(self.classes, object)[outputs]
        return outputs.astype(np.float64) * self.scale + self.mean

    def format_answers(self, answers: Array, digit_count: int = 10) -> list[str]:
        """Numbers have `digit_count` significant digits, or more if they would all look alike."""
        if answers.dtype.kind != "f":
            return list(map(str, answers.tolist()))
        if self.kind == DURATION:
            return [format_duration(seconds, self.notation) for seconds in answers.tolist()]
        if self.kind == DATE:
            return [format_date(days, bool(self.notation)) for days in answers.tolist()]
        integer_digits = math.ceil(math.log10(abs(self.mean) + 3 * abs(self.scale) or 1))
        shared_digits = math.ceil(math.log10(1 + abs(self.mean / (self.scale or 1))))
        digit_count = max(digit_count, shared_digits + 4, integer_digits * (integer_digits < 17))
        return [f"{answer:.{min(digit_count, 17)}g}" for answer in answers.tolist()]
