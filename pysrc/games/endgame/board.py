"""Squares, attacks and symmetries of the chess board.

square     0 to 63: a1 is 0, b1 is 1, h8 is 63
bitboard   a set of squares, as the bits of one uint64. Functions take arrays of them
"""

import unicodedata

import numpy as np

from ...core.errors import InputError
from ...core.i18n import tr
from ...learn.arrays import Array

SQUARE_NAMES = [f"{file}{rank}" for rank in range(1, 9) for file in "abcdefgh"]
SQUARES = np.arange(64)
BITBOARDS = np.uint64(1) << SQUARES.astype(np.uint64)  # of each single square

NOT_A_FILE, NOT_H_FILE = np.uint64(0xFEFEFEFEFEFEFEFE), np.uint64(0x7F7F7F7F7F7F7F7F)
THIRD_RANK, PAWN_RANKS = np.uint64(0xFF0000), np.uint64(0x00FFFFFFFFFFFF00)

SYMMETRIES = (
    tr("Leave as it is"),
    tr("Mirror left and right"),
    tr("Mirror top and bottom"),
    tr("Turn half way round"),
    tr("Mirror in a1–h8"),
    tr("Turn right"),
    tr("Turn left"),
    tr("Mirror in a8–h1"),
)


def parse_square(text: str) -> int:
    name = "".join(unicodedata.normalize("NFKC", text).lower().split())
    if name not in SQUARE_NAMES:
        raise InputError(
            tr("A square is a letter from a to h and a number from 1 to 8, such as e4.")
        )
    return SQUARE_NAMES.index(name)


def shift_left(bitboard: Array) -> Array:
    return (bitboard >> 1) & NOT_H_FILE


def shift_right(bitboard: Array) -> Array:
    return (bitboard << 1) & NOT_A_FILE


def shift_up(bitboard: Array) -> Array:
    return bitboard << 8


def shift_down(bitboard: Array) -> Array:
    return bitboard >> 8


SHIFTS = {"l": shift_left, "r": shift_right, "u": shift_up, "d": shift_down}
DIRECTIONS = {
    "Q": "l r u d lu ru ld rd",
    "R": "l r u d",
    "B": "lu ru ld rd",
    "N": "llu lld rru rrd uul uur ddl ddr",
    "P": "lu ru",
}


def compute_king_attacks(bitboard: Array) -> Array:
    """The squares one king's move away from any square of `bitboard`."""
    sideways = shift_left(bitboard) | shift_right(bitboard)
    return sideways | shift_up(bitboard | sideways) | shift_down(bitboard | sideways)


def compute_king_distance(start: Array, goal: Array) -> Array:
    """The number of king's moves between two squares."""
    return np.maximum(np.abs(start % 8 - goal % 8), np.abs(start // 8 - goal // 8))


def compute_attacks(piece_type: str, bitboard: Array, blockers: Array) -> Array:
    """The squares that a white piece attacks, up to and including the first blocker."""
    attacked = np.zeros_like(bitboard | blockers)
    for direction in DIRECTIONS[piece_type].split():
        ray = bitboard
        for _ in range(1 if piece_type in "PN" else 7):
            ray = ray & ~blockers
            for letter in direction:
                ray = SHIFTS[letter](ray)
            attacked |= ray
    return attacked


def compute_targets(piece_type: str, bitboard: Array, occupied: Array) -> Array:
    """The empty squares to which a white piece can move."""
    if piece_type != "P":
        return compute_attacks(piece_type, bitboard, occupied) & ~occupied
    one_step = shift_up(bitboard) & ~occupied
    return one_step | (shift_up(one_step & THIRD_RANK) & ~occupied)


def unpack_bitboards(bitboard: Array) -> Array:
    """(...) -> (..., 64): whether each square is in the bitboard."""
    octets = bitboard.astype("<u8")[..., None].view(np.uint8)
    return np.unpackbits(octets, axis=-1, bitorder="little").view(bool)


def apply_symmetry(squares: Array, symmetry: int) -> Array:
    """`symmetry` is an index of SYMMETRIES. Each of its three bits is one reflection."""
    files, ranks = squares % 8, squares // 8
    if symmetry & 1:
        files = 7 - files
    if symmetry & 2:
        ranks = 7 - ranks
    return 8 * files + ranks if symmetry & 4 else 8 * ranks + files


def canonicalize(positions: Array) -> Array:
    """(n, pieces) -> (n, pieces): the representative of each position's eight mirror images.

    The first piece goes into the triangle a1-d1-d4. If it is on the diagonal, the first piece
    that is not goes below it.
    """
    files, ranks = positions % 8, positions // 8
    files = np.where(files[:, :1] > 3, 7 - files, files)
    ranks = np.where(ranks[:, :1] > 3, 7 - ranks, ranks)
    first_off_diagonal = (files != ranks).argmax(axis=1, keepdims=True)
    is_above = np.take_along_axis(ranks > files, first_off_diagonal, axis=1)
    return np.where(is_above, 8 * files + ranks, 8 * ranks + files)
