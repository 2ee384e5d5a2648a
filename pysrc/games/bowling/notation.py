"""The notations of a game.

mark    one ball on a scoreboard: X strike, / spare, - miss, F foul, or a digit
word    what stands between two separators: a frame of marks, or one ball's pin count
"""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress

from ...core.errors import InputError, check_limit
from ...core.i18n import tr
from .rules import FRAME_COUNT, PIN_COUNT, Game, count_scoring_balls

MAX_LENGTH = 500
HOMOGLYPHS = str.maketrans("×✕‐‑–—−\\∕【】、", "XX-----//[],")
SEPARATORS = re.compile(r"""[\s,;|\[\]()"']+""")
BRACKETED = re.compile(r"[\[(]([^\[\]()]*)[\])]")
PADDED_STRIKES = [[strike, padding] for strike in ("10", "X") for padding in "0-"]
HYPHENATED = re.compile(r"((X|[\dF][\dF/])-)+(X|[\dFX][\dFX/]{1,2})(-[\dFX/]{1,2}){0,2}")


def parse_game(text: str) -> Game:
    """The game, finished or not, that `text` denotes in any of the supported notations."""
    message = tr("The game has {count:,} characters; the limit is {limit}.")
    check_limit(len(text), MAX_LENGTH, message)
    text = unicodedata.normalize("NFKC", text).translate(HOMOGLYPHS).upper().strip().rstrip(".。")
    text = re.sub(r"(?<=[0-9])\.0+\b", "", text)  # 7.0, as a data frame writes 7
    words = _split_words(text)
    if len(groups := BRACKETED.findall(text)) > 1 and _split_words(" ".join(groups)) == words:
        return _parse_frames(_remove_padding([_split_words(group) for group in groups]))
    if len(words) == 1:
        return _parse_unspaced(words[0])
    has_hyphen_separators = words.count("-") >= FRAME_COUNT - 1 and set(words[1::2]) == {"-"}
    if has_hyphen_separators and max(map(len, words)) > 1:
        return _parse_frames(words[::2])  # 9/ - X - 81
    ball_count = sum(word == "10" or (len(word) == 1 and word != "X") for word in words)
    if ball_count > sum(len(word) > 1 and word != "10" for word in words):
        return _parse_balls(words)
    if "10" in words and not any("X" in word or "0" in word for word in set(words) - {"10"}):
        raise InputError(
            tr("“10” is ambiguous here: write X for a strike, or 1- for a single pin.")
        )
    return _parse_frames(words)


def format_game(game: Game) -> str:
    return " ".join("".join(format_marks(frame)) for frame in game.frames).strip()


def format_marks(frame: Sequence[int]) -> list[str]:
    """A frame's balls as a scoreboard shows them."""
    marks, game = [], Game()
    for pins in frame:
        clearing_mark = "X" if game.is_new_rack else "/"
        marks.append(clearing_mark if pins == game.standing_pins else str(pins or "-"))
        game.add_ball(pins)
    return marks


def _split_words(text: str) -> list[str]:
    return [word for word in SEPARATORS.split(text) if word]


def parse_ball(word: str, game: Game) -> int:
    """The pins that one mark or count denotes as the next ball of `game`."""
    frame = len(game.frames)
    if re.fullmatch(r"-?[0-9]+", word):
        return int(word)
    if word in ("-", "F"):
        return 0
    if word not in ("X", "/"):
        raise InputError(
            tr(
                "Frame {frame}: “{word}” is not a ball. Use 0 to 10, X, /, - or F.",
                frame=frame,
                word=word,
            )
        )
    if not game.is_over and game.is_new_rack != (word == "X"):
        if word == "X":
            raise InputError(tr("Frame {frame}: X, a strike, must be a first ball.", frame=frame))
        raise InputError(tr("Frame {frame}: /, a spare, must be a second ball.", frame=frame))
    return game.standing_pins


def _parse_balls(words: Sequence[str]) -> Game:
    game = Game()
    for word in words:
        game.add_ball(parse_ball(word, game))
    return game


def _parse_frames(frames: Sequence[Sequence[str]]) -> Game:
    """Each item is one frame. Any after the tenth hold its bonus balls."""
    game = Game()
    for number, balls in enumerate(frames, 1):
        if len(game.frames) < min(number, FRAME_COUNT):
            raise InputError(
                tr("Frame {number} needs a second ball. Write - for a miss.", number=number - 1)
            )
        for word in balls:
            if len(game.frames) > number:
                raise InputError(
                    tr(
                        "Frame {number} has too many balls: {balls}.",
                        number=number,
                        balls=" ".join(balls),
                    )
                )
            game.add_ball(parse_ball(word, game))
    return game


def _remove_padding(rows: list[list[str]]) -> list[list[str]]:
    """In [[0, 3], [10, 0], ...] a 0 may stand for a ball that was not thrown."""
    end = FRAME_COUNT - (len(rows) <= FRAME_COUNT)  # the tenth is padded only before a bonus row
    rows = [row[:1] if row in PADDED_STRIKES else row for row in rows[:end]] + rows[end:]
    last_balls = [word for row in rows[FRAME_COUNT - 1 :] for word in row]
    if last_balls and all(word.isdecimal() for word in last_balls):
        count = count_scoring_balls(list(map(int, last_balls)))
        extra_balls = [word for word in last_balls[count:] if word != "0"]
        rows[FRAME_COUNT - 1 :] = [last_balls[:count] + extra_balls]
    return rows


def _parse_unspaced(word: str) -> Game:
    """A hyphen is a miss in X7/9-X-8, but it separates frames in 09-18-X-27."""
    if word == "10":
        return Game([PIN_COUNT])
    if not HYPHENATED.fullmatch(word):
        return _parse_balls(word)
    with suppress(InputError):  # 12-34-12-34-12-34-12 looks hyphenated, yet is a whole game
        if (game := _parse_balls(word)).is_over:
            return game
    return _parse_frames(word.split("-"))
