"""Tablebases for a king and one piece against a king, computed by retrograde analysis.

piece_type   White's piece: "R" for a rook, "P" for a pawn, "Q" for the queen that it may become
depth        White's moves to mate against the best defence: 0 is checkmate
"""

from functools import cache
from itertools import count

import numpy as np

from ...learn.arrays import Array
from . import board
from .board import BITBOARDS, PAWN_RANKS, SQUARES, compute_king_attacks, unpack_bitboards

DRAW, ILLEGAL = -1, -2
BLACK, WHITE = 0, 1  # the side to move
EMPTY = np.uint64(0)


@cache
def compute_checks(piece_type: str) -> Array:
    """[white king, piece] -> the squares on which the black king is in check."""
    return board.compute_attacks(piece_type, BITBOARDS[None, :], blockers=BITBOARDS[:, None])


@cache
def compute_depths(piece_type: str) -> Array:
    """[side to move, white king, piece, black king] -> depth, DRAW or ILLEGAL.

    Every array below has a row for each square of the white king, a column for each square of
    the piece, and holds a bitboard of squares for the black king.
    """
    king, piece = BITBOARDS[:, None], BITBOARDS[None, :]
    checked = compute_checks(piece_type)
    is_valid = (king != piece) & ((piece & PAWN_RANKS != 0) | (piece_type != "P"))
    legal = np.where(is_valid, ~(king | compute_king_attacks(king) | piece), EMPTY)
    safe = ~(king | compute_king_attacks(king) | checked)  # it includes an unguarded piece
    not_stalemate = compute_king_attacks(safe) | checked
    white_moves, unblocked = _list_white_moves(piece_type)

    is_legal = unpack_bitboards(np.stack([legal, legal & ~checked]))
    table = np.where(is_legal, np.int8(DRAW), np.int8(ILLEGAL))
    lost = won = np.zeros_like(legal)  # Black to move loses; White to move wins
    for depth in count():
        no_escape = legal & not_stalemate & ~compute_king_attacks(safe & ~won)
        table[BLACK][unpack_bitboards(no_escape & ~lost)] = depth
        lost = no_escape
        if piece_type == "P":
            lost[:, 56:] = _find_promotion_wins(depth)
        has_win = np.bitwise_or.reduce(lost.take(white_moves) & unblocked) & legal & ~checked
        if np.array_equal(has_win, won):
            break
        table[WHITE][unpack_bitboards(has_win & ~won)] = depth + 1
        won = has_win
    table.flags.writeable = False
    return table


def _list_white_moves(piece_type: str) -> tuple[Array, Array]:
    """(moves, 64, 64) twice: 64 * king + piece after each move, and where the black king may be.

    Short lists of moves are padded with 0, an illegal position.
    """
    king, piece = SQUARES[:, None, None], SQUARES[None, :, None]
    king_moves = unpack_bitboards(compute_king_attacks(BITBOARDS))
    targets = board.compute_targets(piece_type, BITBOARDS[None, :], occupied=BITBOARDS[:, None])
    piece_moves = unpack_bitboards(targets)
    king_to = np.argsort(~king_moves, stable=True)[:, None, :8]
    piece_to = np.argsort(~piece_moves, stable=True)[:, :, : piece_moves.sum(axis=2).max()]
    by_king = king_moves[king, king_to] * (64 * king_to + piece)
    by_piece = piece_moves[king, piece, piece_to] * (64 * king + piece_to)
    moves = np.moveaxis(np.concatenate([by_king, by_piece], axis=-1), -1, 0).copy()
    # A king in the way of a rook or queen would be in check on White's turn, which is illegal.
    # Only a pawn's double step can be blocked by one.
    double_step = (piece_type == "P") & (moves == 64 * SQUARES[:, None] + SQUARES + 16)
    return moves, ~np.where(double_step, BITBOARDS << 8, EMPTY)


def _find_promotion_wins(depth: int) -> Array:
    """(64, 8): where Black loses within `depth`, after a promotion to a queen or a rook.

    A rook wins where a queen would stalemate. A bishop or a knight cannot mate.
    """
    after = np.stack([compute_depths(piece_type)[BLACK, :, 56:] for piece_type in "QR"])
    is_lost = ((after >= 0) & (after <= depth)).any(axis=0)
    return np.bitwise_or.reduce(is_lost * BITBOARDS, axis=-1)
