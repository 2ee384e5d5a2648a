"""The Board, Play it out, Mistakes and Support vectors tabs, without a browser."""

import pytest
from lab_helpers import open_link, send_event

from playgrad.core.discovery import open_lab
from playgrad.files.libsvm import read_libsvm
from playgrad.games.endgame.fen import parse_fen
from playgrad.sitegen.templates import load_templates
from playgrad.ui.page import Page

PROMOTION = "8/k1P5/2K5/8/8/8/8/8 w - - 0 1"


@pytest.fixture
def lab():
    return open_lab("endgame")


def render_html(lab):
    return Page(lab, load_templates()).render_html()


def test_every_mirror_image_gets_the_same_prediction(lab):
    lab.enter_text("black", "h3")
    start, prediction, positions = lab.fields["fen"], lab.get_context()["prediction"], set()
    for symmetry in range(8):
        lab.enter_text("fen", start)
        lab.press_button("mirror", str(symmetry))
        positions.add(lab.position)
        assert lab.get_context()["prediction"] == pytest.approx(prediction)
    assert len(positions) == 8


def test_a_fen_selects_its_ending_and_keeps_the_features(lab):
    lab.enter_text("features", "distances")
    lab.enter_text("fen", PROMOTION)
    assert (lab.settings.preset, lab.fields["piece"], lab.is_pretrained) == (
        "pawn-champion",
        "c7",
        True,
    )
    assert "only Black to move" in render_html(lab)
    lab.enter_text("piece", "c8")
    assert "first or last rank" in render_html(lab)
    for name in "playout", "nearest":
        lab.press_button("tab", name)
        assert "first or last rank" in render_html(lab)


def test_playing_out_a_promotion(lab):
    lab.enter_text("fen", PROMOTION)
    lab.press_button("tab", "playout")
    for square in "c7", "d8":
        lab.press_button("game_square", square)
    assert "cannot go to d8" in render_html(lab)
    lab.press_button("game_square", "c8")
    assert "Promote to knight" in render_html(lab)
    lab.press_button("move", "c8=Q")
    assert "stalemate" in render_html(lab)
    assert "lets the win slip. c8=R kept it" in render_html(lab)
    lab.press_button("undo_move")
    lab.press_button("move", "c8=R")
    lab.press_button("move", "Ra8#")
    assert [move.san for move in lab.panel.moves] == ["c8=R", "Ka6", "Ra8#"]
    assert "Checkmate" in render_html(lab)


def test_the_listed_mistakes_are_the_confusion_matrixs_and_show_as_wrong(lab):
    lab.press_button("tab", "mistakes")
    lab.run_until_idle()
    for error_type, positions in lab.panel.positions.items():
        assert len(positions) == lab.model.scores[error_type]
    for _, fen, _ in lab.panel.get_context()["cards"]:
        lab.press_button("show", fen)
        assert lab.get_context()["prediction"].is_wrong


def test_the_votes_add_up_and_a_support_vector_is_nearest_to_itself(lab):
    decision = lab.get_context()["prediction"].decision
    lab.press_button("tab", "nearest")
    context = lab.panel.get_context()
    assert context["draw_votes"] + context["win_votes"] + context["bias"] == pytest.approx(decision)
    position, fen, _, _ = context["cards"][3]
    lab.press_button("show", fen)
    lab.press_button("tab", "nearest")
    nearest, _, similarity, _ = lab.panel.get_context()["cards"][0]
    assert (nearest, similarity) == (position, pytest.approx(1))


def test_only_a_trained_model_is_saved(lab):
    lab.press_button("save_model")
    assert read_libsvm(lab.download[1].decode())[0].gamma_ == lab.settings.gamma
    lab.press_button("reset")
    lab.press_button("save_model")
    assert "learned nothing" in lab.error_message


def test_the_square_fields_and_the_fen_show_the_same_position(lab):
    lab.enter_text("fen", "nonsense")
    lab.enter_text("piece", " A7")
    assert (lab.fields["fen"], lab.fields["piece"], lab.errors) == (
        "8/R7/5k2/8/8/8/2K5/8 b - - 0 1",
        " A7",
        {},
    )
    lab.enter_text("king", "z9")
    lab.enter_text("fen", PROMOTION)
    assert [lab.fields[name] for name in ("king", "piece", "black", "turn")] == [
        "c6",
        "c7",
        "a7",
        "w",
    ]
    assert lab.errors == {}
    lab.reset_state()
    assert (lab.position, lab.settings.preset) == (parse_fen("8/8/5k2/4R3/8/8/2K5/8"), "classic")


@pytest.mark.parametrize("hidden", ["ending", "settings"])
def test_a_fen_does_not_change_a_hidden_ending(hidden):
    lab = open_link("endgame", f"hide={hidden}").lab
    lab.enter_text("fen", PROMOTION)
    assert (lab.settings.ending, lab.fields["piece"]) == ("krk", "e5")
    assert "must be a rook" in lab.errors["fen"]


@pytest.mark.parametrize(
    ("query", "rows"), [("rows=200", 5000), ("hide=C,rows", 5000), ("rows=200&hide=C,rows", 200)]
)
def test_a_change_of_features_keeps_a_hidden_setting_that_the_link_chose(query, rows):
    lab = open_link("endgame", query).lab
    lab.enter_text("features", "distances")
    assert (lab.settings.rows, lab.is_pretrained) == (rows, rows == 5000)
    assert pytest.approx(2**1.5) == lab.settings.C  # the champion's


def test_a_game_lasts_until_the_position_or_the_side_changes(lab):
    lab.enter_text("fen", PROMOTION)
    for event in ("tab", "playout"), ("move", "c8=R"), ("tab",), ("tab", "playout"), ("side", "w"):
        lab.press_button(*event)
    assert [move.san for move in lab.panel.moves] == ["c8=R", "Ka6"]
    lab.press_button("side", "b")
    assert ([move.san for move in lab.panel.moves], lab.panel.feedback) == (["c8=R"], "")
    lab.press_button("random_game", "draw")
    assert (lab.panel.moves, lab.panel.position) == ((), lab.position)


def test_the_mistakes_belong_to_the_model_that_is_shown(lab):
    lab.press_button("tab", "mistakes")
    lab.finish_update()
    next(lab.task.steps)
    lab.enter_text("features", "distances")
    lab.run_until_idle()
    assert sum(map(len, lab.panel.positions.values())) == 11  # the champion's


def test_stop_ends_the_listing_of_mistakes():
    page = open_link("endgame", "#mistakes")
    assert page.lab.task
    assert "List the mistakes" in send_event(page, "press", "stop", "")
    assert page.lab.task is None


@pytest.mark.parametrize("is_trained_here", [False, True])
def test_a_link_holds_the_position_the_model_and_the_sandbox(is_trained_here):
    page = open_link("endgame", "")
    send_event(page, "enter", "features", "distances")
    send_event(page, "enter", "fen", "8/k1P5/2K5/8/8/8/8/8 b")
    if is_trained_here:
        send_event(page, "enter", "rows", "200")
        send_event(page, "press", "step", "")
        page.lab.run_until_idle()
    send_event(page, "press", "point", "0.3141 0.2718")
    send_event(page, "enter", "sandbox_C", "0.1")
    send_event(page, "press", "pair_steps", "3")
    other = open_link("endgame", page.lab.get_address())
    other.lab.run_until_idle()
    assert other.render_html() == page.render_html()
    assert other.lab.panels["sandbox"].problem == page.lab.panels["sandbox"].problem


def test_a_link_with_a_position_of_another_ending_loads_the_weights_of_its_ending():
    lab = open_link("endgame", "ending=krk&fen=8/k1P5/2K5/8/8/8/8/8").lab
    assert (lab.position.piece_type, lab.shipped_model.settings["ending"]) == ("R", "krk")
