"""Each notation of a game parses to that game, and other text is refused with a reason."""

from hypothesis import given, settings
from hypothesis import strategies as st

from playgrad.core.discovery import open_lab
from playgrad.core.errors import InputError
from playgrad.games.bowling.game_files import iter_game_lines
from playgrad.games.bowling.notation import format_game, format_marks, parse_game
from playgrad.games.bowling.rules import Game

quick_settings = settings(max_examples=100, deadline=None, derandomize=True, database=None)
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)} | {0x20: 0x3000}
FRAGMENTS = [
    *'0123456789XxF/-|,;[]()" \t\n.７²٣',
    "10",
    "ball 1,ball 2\n",
    "f1_t1;f1_t2\n",
    "game,",
]


@st.composite
def draw_game(draw):
    """Misses and clearing balls are likelier than other counts."""
    game = Game()
    for byte in draw(st.binary(min_size=21, max_size=21)):
        if not game.is_over:
            choices = [0, game.standing_pins, *range(game.standing_pins + 1)]
            game.add_ball(choices[byte % len(choices)])
    return game


def compute_reference_score(balls):
    total = 0
    for _frame in range(10):
        total += sum(balls[:3] if sum(balls[:2]) >= 10 else balls[:2])
        balls = balls[1:] if balls[0] == 10 else balls[2:]
    return total


def iter_notations(game):
    frames = ["".join(format_marks(frame)) for frame in game.frames]
    yield from (separator.join(frames) for separator in ("", " ", "|", ", ", "\t", " - "))
    yield from (separator.join(map(str, game.balls)) for separator in (" ", ",", "; "))
    yield "-".join(frame.replace("-", "0") for frame in frames)
    yield " ".join(frames).replace("-", "F")
    yield from map(str, (game.frames, game.sheet.tolist(), [float(n) for n in game.balls]))


@quick_settings
@given(draw_game(), st.sampled_from([str, str.lower, lambda text: text.translate(FULL_WIDTH)]))
def test_every_notation_gives_the_reference_score(game, transform):
    for text in iter_notations(game):
        parsed = parse_game(transform(text))
        assert (parsed.balls, parsed.get_final_score()) == (
            game.balls,
            compute_reference_score(game.balls),
        ), text


@quick_settings
@given(
    st.lists(draw_game(), min_size=1, max_size=3),
    st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join),
)
def test_any_file_gives_legal_games_or_a_clear_error(valid_games, noise):
    valid_text = "".join(f"{format_game(game)}\n" for game in valid_games)
    scores = [parse_game(line).get_final_score() for _, line in iter_game_lines(valid_text)]
    assert scores == [compute_reference_score(game.balls) for game in valid_games]

    for text in noise, valid_text + noise:
        try:
            parsed_games = [parse_game(line or "") for _, line in iter_game_lines(text)]
        except InputError:
            continue
        for game in parsed_games:
            assert sum(game.balls) <= game.current_score <= game.max_score <= 300


@quick_settings
@given(draw_game(), st.integers(0, 20))
def test_backspace_erases_the_selected_ball_and_leaves_other_frames(game, ball):
    ball %= len(game.balls)
    lab = open_lab("bowling")
    lab.enter_text("game", format_game(game))
    lab.press_button("box", str(ball))
    lab.press_button("undo")
    if ball == len(game.balls) - 1:
        assert lab.game.balls == game.balls[:-1]
    elif game.balls[ball]:
        assert lab.game.balls[: ball + 1] == [*game.balls[:ball], 0]
        assert sum(old != new for old, new in zip(game.frames, lab.game.frames, strict=True)) == 1
