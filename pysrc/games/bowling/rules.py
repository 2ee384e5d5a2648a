"""The rules of bowling.

ball    the number of pins that one throw knocks down
frame   one turn: a strike, or two balls. The tenth also holds the bonus balls that it earns
sheet   a game as an (11, 2) array: ten frames and a bonus row, 0 for a ball not thrown
"""

from collections.abc import Iterable
from typing import Self

import numpy as np

from ...core.errors import InputError
from ...core.i18n import tr
from ...learn.arrays import Array

PIN_COUNT = 10
FRAME_COUNT = 10


class Game:
    """A legal game, finished or not."""

    def __init__(self, balls: Iterable[int] = ()) -> None:
        self.frames: list[list[int]] = [[]]  # the last one receives the next ball
        self.standing_pins = PIN_COUNT
        self.is_new_rack = True  # the next ball is the first at these pins
        self.is_over = False
        for pins in balls:
            self.add_ball(pins)

    @classmethod
    def from_sheet(cls, sheet: Array) -> Self:
        game = cls()
        for row, (first, second) in enumerate(sheet.tolist()):
            for pins in [first] if first == PIN_COUNT and row < FRAME_COUNT else [first, second]:
                if not game.is_over:
                    game.add_ball(pins)
        return game

    @property
    def balls(self) -> list[int]:
        return [pins for frame in self.frames for pins in frame]

    @property
    def sheet(self) -> Array:
        sheet = np.zeros((FRAME_COUNT + 1, 2), np.int64)
        for row, frame in enumerate(self.frames):
            bonus_start = 1 if frame[:1] == [PIN_COUNT] else 2
            regular_balls, bonus_balls = frame[:bonus_start], frame[bonus_start:]
            sheet[row, : len(regular_balls)] = regular_balls
            sheet[FRAME_COUNT, : len(bonus_balls)] = bonus_balls
        return sheet

    @property
    def totals(self) -> list[int]:
        """The running total of each frame that no later ball can change."""
        remaining_count, final_count = len(self.balls), 0
        for frame in self.frames:
            if remaining_count < count_scoring_balls(frame):
                break
            remaining_count, final_count = remaining_count - len(frame), final_count + 1
        return compute_running_totals(self.sheet)[:final_count].tolist()

    @property
    def current_score(self) -> int:
        """The score if every remaining ball misses."""
        return int(compute_running_totals(self.sheet)[-1])

    @property
    def max_score(self) -> int:
        """The score if every remaining ball clears the pins."""
        game = Game(self.balls)
        while not game.is_over:
            game.add_ball(game.standing_pins)
        return game.current_score

    def get_final_score(self) -> int:
        if not self.is_over:
            raise InputError(
                tr("The game is unfinished: frame {number} needs a ball.", number=len(self.frames))
            )
        return self.current_score

    def add_ball(self, pins: int) -> None:
        number, frame = len(self.frames), self.frames[-1]
        if self.is_over:
            raise InputError(tr("There are too many balls: the game ends with frame 10."))
        if not 0 <= pins <= PIN_COUNT:
            raise InputError(
                tr(
                    "Frame {number}: a ball knocks down 0 to 10 pins, not {pins}.",
                    number=number,
                    pins=pins,
                )
            )
        if pins > self.standing_pins:
            raise InputError(
                tr(
                    "Frame {number}: {pins} pins fell, but only {standing} stood.",
                    number=number,
                    pins=pins,
                    standing=self.standing_pins,
                )
            )
        frame.append(pins)
        self.is_new_rack = pins == PIN_COUNT or not self.is_new_rack
        self.standing_pins = PIN_COUNT if self.is_new_rack else PIN_COUNT - pins
        if number == FRAME_COUNT:
            self.is_over = len(frame) == count_scoring_balls(frame)
        elif self.is_new_rack:
            self.frames.append([])


def count_scoring_balls(frame: list[int]) -> int:
    """A strike or a spare scores three balls, counted from the frame's first."""
    return 3 if sum(frame[:2]) >= PIN_COUNT else 2


def compute_running_totals(sheets: Array) -> Array:
    """(..., 11, 2) -> (..., 10). A spare adds the next ball, and a strike the next two."""
    first, second = sheets[..., 0], sheets[..., 1]
    pins = (first + second)[..., :FRAME_COUNT]
    is_strike = first[..., :FRAME_COUNT] == PIN_COUNT
    next_ball, ball_after = first[..., 1:], second[..., 1:].copy()
    # If the next frame is a strike, the ball after it opens the frame after that.
    ball_after[..., :-1] += is_strike[..., 1:] * first[..., 2:]
    return (pins + (pins == PIN_COUNT) * next_ball + is_strike * ball_after).cumsum(axis=-1)
