"""The layout of a score sheet, and the editing of its balls."""

from typing import NamedTuple

from ..notation import format_marks
from ..rules import FRAME_COUNT, Game


class Box(NamedTuple):
    mark: str
    ball_index: int | None  # None unless the box holds a ball or receives the next one


def lay_out_frames(game: Game) -> list[tuple[list[Box], int | None]]:
    """Each frame's boxes and its running total."""
    totals, ball_index, frames = game.totals, 0, []
    for i in range(FRAME_COUNT):
        boxes = []
        marks = format_marks(game.frames[i]) if i < len(game.frames) else []
        for mark in marks + [""] * (i == len(game.frames) - 1 and not game.is_over):
            boxes.append(Box(mark, ball_index))
            ball_index += 1
        boxes += [Box("", None)] * ((3 if i == FRAME_COUNT - 1 else 2) - len(boxes))
        frames.append((boxes, totals[i] if i < len(totals) else None))
    return frames


def replace_ball(original: Game, index: int, pins: int) -> Game:
    """A copy with the ball at `index` set. The rest of its frame is adjusted; later frames stay."""
    game = Game(original.balls[:index])
    frame_number, index_in_frame = len(game.frames), len(game.frames[-1])
    rest_of_frame = original.frames[frame_number - 1][index_in_frame + 1 :]
    later_balls = [pins for frame in original.frames[frame_number:] for pins in frame]
    game.add_ball(pins)
    for next_pins in rest_of_frame or [0] * bool(later_balls):
        if len(game.frames) == frame_number and not game.is_over:
            game.add_ball(min(next_pins, game.standing_pins))
    return Game(game.balls + later_balls)
