"""Forsyth–Edwards notation, in which chess programs exchange positions.

8/8/5k2/4R3/8/8/2K5/8 b - - 0 1 lists the ranks from the eighth down, with a digit for each run of
empty squares and capitals for White. Then come the side to move, castling rights and counters.
"""

import re
import unicodedata

from ...core.errors import InputError
from ...core.i18n import tr
from .board import SQUARE_NAMES
from .rules import Position
from .tablebase import BLACK, WHITE

EXAMPLE = "8/8/5k2/4R3/8/8/2K5/8 b"
TURNS = {"b": BLACK, "w": WHITE}
CASTLING_RIGHTS = {("e1", "h1"): "K", ("e1", "a1"): "Q"}  # by the squares of king and rook


def format_fen(position: Position) -> str:
    symbols = position.symbols
    ranks = ("".join(symbols.get(8 * r + f, ".") for f in range(8)) for r in range(7, -1, -1))
    placement = re.sub(r"\.+", lambda empty: str(len(empty[0])), "/".join(ranks))
    return f"{placement} {'w' if position.turn == WHITE else 'b'} - - 0 1"


def parse_fen(text: str) -> Position:
    """A rook or pawn ending, legal or not. The side to move defaults to Black."""
    text = unicodedata.normalize("NFKC", text).replace("_", " ").strip("\ufeff\"'“”[] \t\r\n")
    text = re.sub(r'^fen[\s:"]*', "", text, flags=re.IGNORECASE)  # a label, as in PGN
    placement, *rest = "/".join(part.strip() for part in text.split("/")).split() or [""]
    pieces = _parse_placement(placement)
    squares = dict(pieces)
    if sorted(letter for letter, _ in pieces) not in (["K", "R", "k"], ["K", "P", "k"]):
        raise InputError(
            tr(
                "The board must hold just a white king (K), a white rook (R) or pawn (P), "
                "and a black king (k). Capitals are White’s."
            )
        )
    turn = rest[0].lower() if rest else "b"
    if turn not in TURNS:
        raise InputError(tr("After the ranks comes the side to move: w or b."))
    piece_type = "R" if "R" in squares else "P"
    king, piece = squares["K"], squares[piece_type]
    castling_right = CASTLING_RIGHTS.get((SQUARE_NAMES[king], SQUARE_NAMES[piece]))
    if castling_right and len(rest) > 1 and castling_right in rest[1]:
        raise InputError(tr("The table knows no castling. Write - for the castling rights."))
    return Position(king, piece, squares["k"], piece_type, TURNS[turn])


def _parse_placement(placement: str) -> list[tuple[str, int]]:
    """Each piece's letter and square."""
    ranks = placement.split("/")
    if len(ranks) != 8:
        raise InputError(
            tr("A FEN has eight ranks with / between them, like {example}.", example=EXAMPLE)
        )
    pieces = []
    for rank, text in zip(range(7, -1, -1), ranks, strict=True):
        if invalid := re.search("[^1-8KQRBNPkqrbnp]", text):
            raise InputError(
                tr(
                    "Rank {rank} has “{character}”, which is not a piece or 1 to 8.",
                    rank=rank + 1,
                    character=invalid[0],
                )
            )
        row = re.sub("[1-8]", lambda digit: "." * int(digit[0]), text)
        if len(row) != 8:
            raise InputError(
                tr("Rank {rank} has {count} squares, not 8.", rank=rank + 1, count=len(row))
            )
        pieces += [(letter, 8 * rank + file) for file, letter in enumerate(row) if letter != "."]
    return pieces
