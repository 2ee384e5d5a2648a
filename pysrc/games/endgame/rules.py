"""Legality, legal moves and optimal play, for a single position."""

import math
from typing import NamedTuple

import numpy as np

from ...core.errors import InputError
from ...core.i18n import tr
from ...learn.arrays import Array
from .board import BITBOARDS, SQUARE_NAMES, compute_king_attacks, compute_targets, unpack_bitboards
from .tablebase import BLACK, DRAW, WHITE, compute_checks, compute_depths

PIECE_NAMES = {
    "Q": tr("queen"),
    "R": tr("rook"),
    "B": tr("bishop"),
    "N": tr("knight"),
    "P": tr("pawn"),
}
MATING_PIECE_TYPES = ("Q", "R", "P")


class Position(NamedTuple):
    king: int  # White's
    piece: int
    black: int  # Black's king
    piece_type: str  # one of PIECE_NAMES, or "" after its capture
    turn: int = BLACK

    @property
    def squares(self) -> tuple[int, int, int]:
        return self.king, self.piece, self.black

    @property
    def depth(self) -> int:
        """White's moves to mate, DRAW or ILLEGAL."""
        if self.piece_type not in MATING_PIECE_TYPES:
            return DRAW
        return int(compute_depths(self.piece_type)[self.turn][self.squares])

    @property
    def is_check(self) -> bool:
        """Whether the black king is in check. The white king never is."""
        checks = compute_checks(self.piece_type)[self.king, self.piece] if self.piece_type else 0
        return bool(checks & BITBOARDS[self.black])

    @property
    def symbols(self) -> dict[int, str]:
        """The FEN letter of the piece on each occupied square."""
        piece = {self.piece: self.piece_type} if self.piece_type else {}
        return piece | {self.king: "K", self.black: "k"}


class Move(NamedTuple):
    from_square: int
    to_square: int
    san: str  # standard algebraic notation: Ra8#, Kxe5, c8=R
    after: Position


def validate_position(position: Position) -> None:
    """Raises InputError, with the reason, if `position` is illegal."""
    king, piece, black = position.squares
    if len({king, piece, black}) < 3:
        shared = SQUARE_NAMES[sorted(position.squares)[1]]
        raise InputError(tr("Two pieces stand on {square}. Move one of them.", square=shared))
    if black in _list_squares(compute_king_attacks(np.asarray(BITBOARDS[king]))):
        raise InputError(tr("The kings may not stand next to each other. Move one of them."))
    if position.piece_type == "P" and not 8 <= piece < 56:
        raise InputError(
            tr("A pawn never stands on the first or last rank. Move it to ranks 2 to 7.")
        )
    if position.turn == WHITE and position.is_check:
        raise InputError(
            tr("Black is in check, so it cannot be White’s move. Give Black the move.")
        )


def list_legal_moves(position: Position) -> list[Move]:
    """Empty if White has insufficient material."""
    if position.piece_type not in MATING_PIECE_TYPES:
        return []
    return _list_black_moves(position) if position.turn == BLACK else _list_white_moves(position)


def _list_black_moves(position: Position) -> list[Move]:
    king, _, black = BITBOARDS[list(position.squares)]
    checks = compute_checks(position.piece_type)[position.king, position.piece]
    moves = []
    for end in _list_squares(compute_king_attacks(black) & ~compute_king_attacks(king) & ~checks):
        is_capture = end == position.piece
        piece_type = "" if is_capture else position.piece_type
        after = position._replace(black=end, piece_type=piece_type, turn=WHITE)
        moves.append(Move(position.black, end, f"K{'x' * is_capture}{SQUARE_NAMES[end]}", after))
    return moves


def _list_white_moves(position: Position) -> list[Move]:
    king, piece, black = BITBOARDS[list(position.squares)]
    base = position._replace(turn=BLACK)
    moves = [
        Move(position.king, end, f"K{SQUARE_NAMES[end]}", base._replace(king=end))
        for end in _list_squares(compute_king_attacks(king) & ~compute_king_attacks(black) & ~piece)
    ]
    for end in _list_squares(compute_targets(position.piece_type, piece, occupied=king | black)):
        name, is_promotion = SQUARE_NAMES[end], position.piece_type == "P" and end >= 56
        for piece_type in "QRBN" if is_promotion else position.piece_type:
            san = f"{name}={piece_type}" if is_promotion else piece_type.strip("P") + name
            after = base._replace(piece=end, piece_type=piece_type)
            moves.append(Move(position.piece, end, san, after))
    return [move._replace(san=move.san + _get_check_suffix(move.after)) for move in moves]


def _get_check_suffix(position: Position) -> str:
    return "#" if position.depth == 0 else "+" * position.is_check


def _list_squares(bitboard: Array) -> list[int]:
    return np.flatnonzero(unpack_bitboards(np.asarray(bitboard))).tolist()


def find_best_move(position: Position) -> Move:
    """White minimises the depth and Black maximises it. `_get_tie_break` ranks the draws."""

    def get_cost(move: Move) -> tuple[float, int]:
        return math.inf if move.after.depth == DRAW else move.after.depth, _get_tie_break(move)

    return (min if position.turn == WHITE else max)(list_legal_moves(position), key=get_cost)


def _get_tie_break(move: Move) -> int:
    """Black prefers to end the game. White prefers to leave Black the most losing replies."""
    replies = list_legal_moves(move.after) if move.after.depth == DRAW else []
    return -sum(reply.after.depth != DRAW for reply in replies) if replies else 1


def get_game_result(history: list[Position]) -> str:
    """The result of the game with the positions `history`, or "" if it is not over."""
    position = history[-1]
    if position.piece_type not in MATING_PIECE_TYPES:
        return tr("Draw: White has too little left to mate with.")
    if not list_legal_moves(position):
        return tr("Checkmate: White wins.") if position.depth == 0 else tr("Draw by stalemate.")
    if history.count(position) >= 3:
        return tr("Draw: the same position came up three times.")
    pawn_states = {(p.piece_type, p.piece if p.piece_type == "P" else 0) for p in history[-101:]}
    if len(history) > 100 and len(pawn_states) == 1:
        return tr("Draw: fifty moves have passed without a pawn’s move.")
    return ""
