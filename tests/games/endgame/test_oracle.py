"""Legality, moves, FEN and the tablebases' depths, against python-chess."""

import chess
import numpy as np
import pytest

from playgrad import InputError
from playgrad.games.endgame import rules
from playgrad.games.endgame.fen import format_fen, parse_fen
from playgrad.games.endgame.rules import Position
from playgrad.games.endgame.tablebase import DRAW, ILLEGAL, WHITE


def generate_positions(piece_type, count):
    """Half of them lie in a corner, where the mates and stalemates are."""
    rng, corner = np.random.default_rng(0), [8 * r + f for r in (4, 5, 6, 7) for f in (0, 1, 2)]
    for index in range(count):
        squares = rng.choice(corner if index % 2 else 64, 3, replace=False).tolist()
        yield Position(*squares, piece_type, int(rng.integers(2)))


@pytest.mark.parametrize("piece_type", "RPQ")
def test_rules_and_depths(piece_type):
    for position in generate_positions(piece_type, 400):
        board = chess.Board(format_fen(position))
        assert board.fen() == format_fen(position)
        assert piece_type == "Q" or parse_fen(board.fen()) == position
        assert board.is_valid() == (position.depth != ILLEGAL)
        if not board.is_valid():
            with pytest.raises(InputError):
                rules.validate_position(position)
            continue
        rules.validate_position(position)
        assert position.is_check == board.is_check()
        moves = rules.list_legal_moves(position)
        assert sorted(move.san for move in moves) == sorted(map(board.san, board.legal_moves))
        for move in moves:
            board.push_san(move.san)
            assert board.fen().split()[:2] == format_fen(move.after).split()[:2]
            board.pop()

        after = [move.after.depth for move in moves]
        if position.turn == WHITE:
            expected = min((depth + 1 for depth in after if depth != DRAW), default=DRAW)
        elif board.is_checkmate():
            expected = 0
        else:
            expected = DRAW if DRAW in after else max(after, default=DRAW)
        assert position.depth == expected
