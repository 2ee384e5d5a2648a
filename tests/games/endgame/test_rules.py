from collections import Counter

import numpy as np
import pytest

from playgrad import InputError
from playgrad.games.endgame import board, features, rules
from playgrad.games.endgame.endings import ENDINGS
from playgrad.games.endgame.fen import format_fen, parse_fen
from playgrad.games.endgame.rules import Position
from playgrad.games.endgame.tablebase import BLACK, DRAW, ILLEGAL, WHITE, compute_depths

pytestmark = pytest.mark.pyodide


KRK, KPK = ENDINGS.values()


def create_position(text, piece_type="R", turn=BLACK):
    return Position(*map(board.parse_square, text.split()), piece_type, turn)


def test_the_rook_table_equals_the_published_one(shared):
    rows = list(KRK.iter_rows())
    assert len(rows) == 28_056
    assert set(rows) == set((shared / "chess/krkopt.data").read_text().split())


def test_rook_positions_of_each_depth():
    assert np.bincount(KRK.get_depths(KRK.positions) + 1).tolist() == [
        *(2796, 27, 78, 246, 81, 198, 471, 592, 683),
        *(1433, 1712, 1985, 2854, 3597, 4194, 4553, 2166, 390),
    ]


def test_the_pawn_table_has_the_published_counts():
    white = compute_depths("P")[WHITE]
    assert ((white >= 0).sum(), (white != ILLEGAL).sum()) == (124_960, 163_328)
    outcomes = Counter(row[12:] for row in KPK.iter_rows())
    assert outcomes == {"win": 97_604, "draw": 168_024 - 97_604}


@pytest.mark.parametrize(
    ("squares", "depth"),
    [("e6 a8 e8", 0), ("b6 h1 a8", 1), ("c6 b7 a8", DRAW), ("a1 e5 f6", DRAW)],
)
def test_mate_stalemate_and_capture(squares, depth):
    assert create_position(squares).depth == depth


def test_the_pawn_becomes_a_rook_where_a_queen_would_stalemate():
    position = create_position("c6 c7 a7", "P", WHITE)
    assert rules.find_best_move(position).san == "c8=R"
    queen = next(move for move in rules.list_legal_moves(position) if move.san == "c8=Q")
    assert "stalemate" in rules.get_game_result([queen.after])


@pytest.mark.parametrize("ending", ENDINGS.values(), ids=ENDINGS)
def test_mirror_images_share_one_row_of_the_table(ending):
    key, table = [4096, 64, 1], ending.positions
    keys = []
    for symmetry in range(ending.symmetry_count):
        images = board.apply_symmetry(table, symmetry)
        np.testing.assert_array_equal(ending.canonicalize(images), table)
        np.testing.assert_array_equal(ending.get_depths(images), ending.get_depths(table))
        keys.append(images @ key)
    assert len(np.unique(keys)) == (compute_depths(ending.piece_type)[BLACK] != ILLEGAL).sum()


def test_symmetries_match_their_labels():
    images = [
        board.SQUARE_NAMES[board.apply_symmetry(np.array(1), symmetry)] for symmetry in range(8)
    ]
    assert images == ["b1", "g1", "b8", "g8", "a2", "a7", "h2", "h7"]
    assert board.SYMMETRIES[images.index("h2")] == "Turn left"


@pytest.mark.parametrize("ending", ENDINGS.values(), ids=ENDINGS)
def test_perfect_play_reaches_the_tablebase_result(ending):
    for squares in np.random.default_rng(0).choice(ending.positions, 12).tolist():
        game = [start := Position(*squares, ending.piece_type)]
        while not (result := rules.get_game_result(game)):
            game.append(rules.find_best_move(game[-1]).after)
        if start.depth == DRAW:
            assert "Draw" in result
        else:
            assert (result, len(game) // 2) == ("Checkmate: White wins.", start.depth)


def test_a_game_without_progress_is_drawn():
    game = [create_position("a1 b3 h8")]
    for name in ["Kh7", "Rb2", "Kh8", "Rb3"] * 2:
        assert not rules.get_game_result(game)
        game += [move.after for move in rules.list_legal_moves(game[-1]) if move.san == name]
    assert "three times" in rules.get_game_result(game)
    long_game = [Position(*squares, "R") for squares in KRK.positions[-101:].tolist()]
    assert "fifty" in rules.get_game_result(long_game)
    assert not rules.get_game_result(long_game[1:])


@pytest.mark.parametrize(
    ("position", "message"),
    [
        (create_position("a1 h8 b2"), "next to"),
        (create_position("a1 e4 E4"), "on e4"),
        (create_position("a1 e8 h4", "P"), "first or last rank"),
        (create_position("a1 e4 e8", "R", WHITE), "in check"),
    ],
)
def test_illegal_positions_are_rejected_with_a_reason(position, message):
    assert position.depth == ILLEGAL
    with pytest.raises(InputError, match=message):
        rules.validate_position(position)


@pytest.mark.parametrize("text", ["", "e", "e9", "i1", "e44"])
def test_invalid_squares_are_rejected(text):
    with pytest.raises(InputError, match="a to h"):
        board.parse_square(text)


@pytest.mark.parametrize(
    "text",
    [
        "8/8/5k2/4R3/8/8/2K5/8",
        "  8/8/5k2/4R3/8/8/2K5/8  B  KQkq - 12 40\r\n",
        "８／８／５ｋ２／４Ｒ３／８／８／２Ｋ５／８　ｂ",
        '[FEN "8/8/5k2/4R3/8/8/2K5/8 b - - 0 1"]',
        "8/8/5k2/4R3/8/8/2K5/8_b_-_-_0_1",
        "8 / 8 / 5k2 / 1111R111 / 8 / 8 / 2K5 / 8 b",
    ],
)
def test_pasted_fen_variants_are_parsed(text):
    assert parse_fen(text) == create_position("c2 e5 f6")
    assert format_fen(parse_fen(text)) == "8/8/5k2/4R3/8/8/2K5/8 b - - 0 1"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "eight ranks"),
        ("8/8/5k2/4R4/8/8/2K5/8", "Rank 5 has 9 squares"),
        ("8/8/5k2/4X3/8/8/2K5/8", "Rank 5 has “X”"),
        ("8/8/5k2/4r3/8/8/2K5/8", "Capitals"),
        ("8/8/5k2/3RR3/8/8/2K5/8", "just a white king"),
        ("8/8/5k2/4R3/8/8/2K5/8 x", "side to move"),
        ("8/8/5k2/8/8/8/8/4K2R w K", "castling"),
    ],
)
def test_invalid_fen_is_rejected_with_a_reason(text, message):
    with pytest.raises(InputError, match=message):
        parse_fen(text)


def test_features_of_a_known_position():
    squares = np.array([create_position("c2 a5 f6").squares])
    assert features.coordinates(squares).tolist() == [[3, 2, 1, 5, 6, 6]]
    assert features.distances(squares).tolist() == [[2, 3, 3, 4, 5, 1]]
    gaps, steps, races = [2, 3, 4, 5, -3, 1], [3, 5, 3], [2, 1, -1, 2]
    assert features.compute_features(squares, "P", "distances").tolist() == [
        [*gaps, *steps, *races, 1]
    ]
