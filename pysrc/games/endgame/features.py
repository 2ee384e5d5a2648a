"""The model's inputs: (n, 3) squares -> (n, feature_count) numbers.

Learners edit `distances`, and their saved edits call `coordinates`, so both names are fixed.
"""

import numpy as np

from ...learn.arrays import Array
from .board import compute_king_distance

FEATURES = ("coordinates", "distances")


def compute_features(positions: Array, piece_type: str, features: str) -> Array:
    if features == "coordinates":
        return coordinates(positions)
    D = np.asarray(distances(positions.copy()))  # an edit may work in place, or return lists
    return _compute_pawn_features(positions, D) if piece_type == "P" else D


def coordinates(positions: Array) -> Array:
    """The file and rank of each piece, from 1."""
    return np.stack([positions % 8, positions // 8], axis=-1).reshape(len(positions), 6) + 1


def distances(positions: Array) -> Array:
    """How many files, and how many ranks, lie between each two pieces."""
    P = coordinates(positions)  # a file and a rank for each piece
    king, piece, black = P[:, 0:2], P[:, 2:4], P[:, 4:6]
    return np.abs(np.hstack([king - piece, king - black, piece - black]))


def _compute_pawn_features(positions: Array, D: Array) -> Array:
    """Extends the distances D. A pawn only advances, so signed ranks and races also matter."""
    king, pawn, black = positions.T
    promotion_square = 56 + pawn % 8
    pawn_move_count = np.minimum(7 - pawn // 8, 5)  # its first move can be a double step
    leads = [
        compute_king_distance(black, goal) - compute_king_distance(king, goal)
        for goal in (pawn, pawn + 8, promotion_square)
    ]
    leads.append(compute_king_distance(black, promotion_square) - pawn_move_count)
    return np.column_stack(
        [
            D[:, [0, 2, 3, 4]],  # the other two rank distances follow, with their signs
            king // 8 - pawn // 8,
            black // 8 - pawn // 8,
            compute_king_distance(king, pawn),
            compute_king_distance(black, pawn),
            pawn_move_count,
            np.clip(leads, -2, 2).T,  # a lead of two moves already decides a race
            pawn % 8 % 7 == 0,  # on an edge file, a king cannot go round the pawn
        ]
    )
