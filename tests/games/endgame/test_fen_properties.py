"""Any text gives the position that python-chess reads, or an InputError."""

import chess
from hypothesis import given
from hypothesis import strategies as st
from text_strategies import corrupt_text, quick_settings

from playgrad import InputError
from playgrad.games.endgame.fen import format_fen, parse_fen
from playgrad.games.endgame.rules import Position

positions = st.builds(
    lambda squares, kind, turn: Position(*squares, kind, turn),
    st.lists(st.integers(0, 63), min_size=3, max_size=3, unique=True),
    st.sampled_from("RP"),
    st.integers(0, 1),
)


@quick_settings
@given(positions, st.sampled_from(["{}", '[FEN "{}"]', "\ufeff{}\r\n", "fen: {} "]))
def test_a_position_is_written_and_read_as_chess_programs_do(position, wrapping):
    fen = format_fen(position)
    assert parse_fen(wrapping.format(fen)) == position
    assert {s: p.symbol() for s, p in chess.Board(fen).piece_map().items()} == position.symbols


@quick_settings
@given(positions, st.data())
def test_a_damaged_fen_is_refused_or_read_as_chess_programs_do(position, data):
    assert parse_fen(format_fen(position)) == position
    text = data.draw(corrupt_text(format_fen(position)))
    try:
        parsed = parse_fen(text)
    except InputError:
        return
    try:
        board = chess.Board(text)
    except ValueError:  # the oracle also validates the fields that parse_fen ignores
        return
    assert {s: p.symbol() for s, p in board.piece_map().items()} == parsed.symbols
    assert len(text.split()) == 1 or board.turn == parsed.turn
