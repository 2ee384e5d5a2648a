"""The Classroom tab, without a browser."""

import json

import pytest

from playgrad.core.discovery import open_lab
from playgrad.sitegen.templates import load_templates
from playgrad.ui.page import Page

from .helpers import render_html, send_events


def test_a_class_is_stored_in_mid_correction(lab):
    send_events(lab, "tab classroom", "add_bot")
    lab.upload_file("form", "姓名,出价\n张三,12\n<i>Bo</i>,30\n".encode())
    send_events(lab, "reveal")
    lab.enter_text("sheet", "张三 9")
    send_events(lab, "correct")
    lab.enter_text("fix", "张三 50\n<i>Bo</i> 3")

    reloaded = open_lab("golden")
    send_events(reloaded, "tab classroom")
    reloaded.panel.restore_state(lab.panel.serialize_state())
    assert render_html(reloaded) == render_html(lab)
    assert "<i>Bo" not in render_html(reloaded)
    send_events(reloaded, "save_fix", "reveal", "new_game", "cancel")
    assert [sheet["张三"] for sheet in reloaded.panel.game.rounds] == [[50], [9]]
    send_events(reloaded, "new_game", "erase")
    assert reloaded.panel.game.rounds == []


@pytest.mark.parametrize(
    "events", [["reveal"], ["clear_sheet"], ["correct", "delete_round"], ["new_game", "erase"]]
)
def test_a_destructive_action_can_be_undone(lab, events):
    send_events(lab, "tab classroom")
    lab.enter_text("sheet", "Ann 10\nBo 20\nCy 30")
    send_events(lab, "reveal")
    lab.enter_text("sheet", "Anne 5\nBo 7\nDi 100")
    attendance = [lab.panel.get_context()[name] for name in ("excluded", "new", "missing")]
    assert attendance == [["Di"], ["Anne", "Di"], ["Ann", "Cy"]]
    before = lab.panel.serialize_state()
    send_events(lab, *events)
    assert lab.panel.serialize_state() != before
    send_events(lab, "undo")
    assert lab.panel.serialize_state() == before


def test_undo_lasts_until_the_box_or_the_rounds_change(lab):
    send_events(lab, "tab classroom")
    panel = lab.panel
    lab.enter_text("sheet", "Ann 10\nBo 20")
    send_events(lab, "reveal", "correct", "cancel", "new_game", "cancel")
    lab.enter_text("class_bids", "1")
    panel.restore_state(panel.serialize_state())
    assert panel.undo_point
    panel.restore_state(panel.serialize_state().replace("Bo", "Cy"))
    assert not panel.undo_point
    send_events(lab, "erase", "undo")
    assert (len(panel.game.rounds), panel.undo_point) == (1, None)
    send_events(lab, "erase")
    lab.enter_text("sheet", "A")
    assert not panel.undo_point


def test_an_open_correction_hides_no_new_round(lab):
    send_events(lab, "tab classroom")
    lab.enter_text("sheet", "Ann 10\nBo 20")
    send_events(lab, "reveal", "new_game", "correct")
    assert "Keep playing" not in render_html(lab)  # which would drop the correction
    lab.enter_text("sheet", "Ann 5\nBo 6")
    send_events(lab, "project", "reveal")
    assert len(lab.panel.game.rounds) == 1
    assert "A correction is open" in render_html(lab)
    lab.panel.restore_state(
        lab.panel.serialize_state().replace('"fixing": true', '"fixing": false')
    )
    assert "A correction is open" not in render_html(lab)


def test_a_bid_typed_in_another_tab_while_the_bots_compute_is_in_the_round(lab):
    send_events(lab, "tab classroom", "add_bot")
    for text in "Ann 10", "Ann 9":
        lab.enter_text("sheet", text)
        lab.press_button("reveal")
        next(lab.task.steps, None)
    lab.panel.restore_state(lab.panel.serialize_state().replace("Ann 9", "Ann 9\\nBo 4"))
    lab.run_until_idle()
    assert list(lab.panel.game.rounds[1]) == ["Ann", "Bo", "Champion (bot)"]
    assert lab.fields["sheet"] == ""


@pytest.mark.parametrize("change", [{"format": 2}, {"game": {"rounds": [{"Ann": ["x"]}]}}])
def test_an_unreadable_saved_class_is_not_overwritten(lab, change):
    stored = json.dumps(json.loads(lab.find_panel("classroom").serialize_state()) | change)
    reply = Page(lab, load_templates()).handle_message(
        json.dumps([["restore", "classroom", stored]])
    )
    assert json.loads(reply)["store"] == {}
    assert "left as it is" in lab.error_message


def test_no_lesson_step_changes_the_class(lab):
    send_events(lab, "seed=3", "tab classroom", "add_bot", "class_bids=1")
    send_events(lab, "sheet=Name,Q1,Q2\nAnn,19,33", "column:bid=2", "reveal", "sheet=Ann x 1 2")
    send_events(lab, "correct", "fix=Ann 4", "project")
    panel, html = lab.panel, render_html(lab)
    stored, errors = panel.serialize_state(), dict(lab.errors)
    for number in range(1, len(lab.lesson_steps) + 1):
        send_events(lab, f"lesson {number}")
        assert (panel.serialize_state(), lab.errors) == (stored, errors)
    send_events(lab, "close_lesson", "tab classroom")
    assert render_html(lab).partition('id="bench"')[2] == html.partition('id="bench"')[2]


def test_undoing_a_new_game_restores_its_seed(lab):
    send_events(lab, "tab classroom", "sheet=Ann 1", "reveal", "seed=3", "erase")
    assert lab.panel.game.seed == 3
    send_events(lab, "undo")
    assert lab.panel.game.seed == 0
