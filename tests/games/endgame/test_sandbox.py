"""The Sandbox tab."""

import json

import numpy as np
import pytest
from lab_helpers import draw_event, open_link, send_event

from playgrad import SVC, InputError
from playgrad.core.discovery import open_lab
from playgrad.games.endgame.lab.contours import find_contours
from playgrad.games.endgame.lab.sandbox_model import (
    Problem,
    SandboxModel,
    SandboxSettings,
    create_example,
)

OWN_POINTS = (1.5, 2.0, True), (2.0, 4.25, True), (7.0, 3.0, False)
STORED_TEXT = json.dumps({"format": 1, "points": OWN_POINTS})
ENTRY_EVENTS = {
    **{f"lesson {number}": ("press", "lesson", str(number)) for number in range(2, 6)},
    "example": ("press", "example", "ring"),
    "link": ("link", "sandbox=rbf,1,1,0,b1_1,o2_2", "sandbox"),
    "default link": ("link", "sandbox=", "sandbox"),
}


def open_with_stored_points(text=STORED_TEXT):
    page = open_link("endgame", "#sandbox")
    send_event(page, "restore", "sandbox", text)
    return page


def get_stored_points(page):
    return tuple(map(tuple, json.loads(page.stored["sandbox"])["points"]))


@pytest.mark.parametrize("event", ENTRY_EVENTS.values(), ids=ENTRY_EVENTS)
def test_no_lesson_example_or_link_changes_the_stored_points(event):
    page = open_with_stored_points()
    send_event(page, *event)
    if page.lab.lesson.step:
        send_event(page, "press", "predict", "0")
        send_event(page, "press", "attempt", "")
    point_count = len(page.lab.panel.problem.points)
    assert "These points are temporary" in send_event(page, "press", "point", "0.01 0.01")
    assert len(page.lab.panel.problem.points) == point_count + 1
    for press in ("remove_point", "0"), ("undo", ""), ("clear_points", ""), ("close_lesson", ""):
        html = send_event(page, "press", *press)
    assert (get_stored_points(page), 'data-press="show_own"' in html) == (OWN_POINTS, True)
    send_event(page, "press", "show_own", "")
    send_event(page, "press", "point", "0.5 0.5")
    assert get_stored_points(page) == page.lab.panel.problem.points == (*OWN_POINTS, (5, 5, True))


def test_random_use_of_a_lesson_step_keeps_the_stored_points():
    page, rng = open_with_stored_points(), np.random.default_rng(0)
    html = send_event(page, "press", "lesson", "2")
    for _ in range(60):
        event = draw_event(html[html.index('id="bench"') :], rng)
        if event[1] not in ("show_own", "keep_points", "undo"):  # these return to the own points
            html = send_event(page, *event)
    assert get_stored_points(page) == OWN_POINTS


def test_saving_temporary_points_is_explicit_and_can_be_undone():
    page = open_with_stored_points()
    send_event(page, "press", "example", "ring")
    send_event(page, "press", "keep_points", "")
    assert get_stored_points(page) == create_example("ring")
    send_event(page, "press", "undo", "")
    assert get_stored_points(page) == OWN_POINTS


def test_first_points_are_stored_and_stay_editable_after_a_reload():
    page = open_link("endgame", "#sandbox")
    send_event(page, "press", "example", "ring")
    send_event(page, "press", "point", "0.01 0.01")
    send_event(page, "enter", "sandbox_C", "0.1")
    reloaded = open_with_stored_points(page.stored["sandbox"])
    send_event(reloaded, "link", *page.lab.get_address()[1:].split("#"))
    send_event(reloaded, "press", "point", "0.99 0.99")
    assert get_stored_points(reloaded) == (
        *create_example("ring"),
        (0.1, 9.9, True),
        (9.9, 0.1, True),
    )


def test_undo_does_not_overwrite_imported_points():
    page = open_link("endgame", "#sandbox")
    send_event(page, "press", "clear_points", "")
    send_event(page, "restore", "sandbox", STORED_TEXT)
    send_event(page, "press", "undo", "")
    assert get_stored_points(page) == page.lab.panel.problem.points == OWN_POINTS


@pytest.mark.parametrize(
    "text", ["", "[]", '{"format": 2, "points": []}', '{"format": 1, "points": [[NaN, 1, true]]}']
)
def test_invalid_stored_points_are_rejected(text):
    with pytest.raises(InputError, match="cannot be read"):
        open_lab("endgame").find_panel("sandbox").restore_state(text)


@pytest.mark.parametrize(
    "value", ["rbf", "rbf,1,1,0,b99_1", "rbf,1,1,0,,", "rbf,2,1,0,ring", "rbf,1,1,301,ring"]
)
def test_an_invalid_link_value_is_reported_and_ignored(value):
    lab = open_link("endgame", f"sandbox={value}#sandbox").lab
    assert ("sandbox" in lab.error_message, lab.panel.problem) == (True, Problem())


def test_the_widest_margin_is_drawn():
    page = open_link("endgame", "#sandbox")
    lab = page.lab
    assert "a point of each kind" in send_event(page, "press", "clear_points", "")
    lab.enter_text("sandbox_kernel", "linear")
    for colour, text in ("blue", "（７，５）"), ("blue", "9; 5"), ("orange", "3 5"):
        lab.press_button("colour", colour)
        lab.enter_text("new_point", text)
        lab.press_button("add_point")
    assert lab.panel.model.support.tolist() == [0, 2]
    for level, x in (-1, 3), (0, 5), (1, 7):
        vertices = lab.panel.contour_paths[level].strip("MZ").split()
        assert min(float(xy.split(",")[0]) for xy in vertices) == pytest.approx(x, abs=0.01)
    lab.press_button("point", "0.9 0.5")
    assert len(lab.panel.problem.points) == 2
    lab.enter_text("new_point", "1,5 2,5")
    lab.press_button("add_point")
    assert "x and y" in lab.errors["new_point"]


@pytest.mark.parametrize("step_count", [0, 300])
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_the_plain_solver_and_the_fast_one_agree(kernel, step_count):
    settings = SandboxSettings(kernel=kernel, C=0.1, gamma=0.3)
    model = SandboxModel(Problem(create_example("overlap"), settings, step_count))
    expected = SVC(C=0.1, gamma=0.3, kernel=kernel).fit(model.X, model.y).decision_function(model.X)
    np.testing.assert_allclose(model.decision_function(model.X), expected, atol=0.01)


def test_the_contours_of_a_ring_are_two_circles():
    radius = np.hypot(*np.mgrid[-10:11, -10:11])
    contours = find_contours(-np.abs(radius - 6), -2.5)
    radii = sorted((np.hypot(*(np.array(contour) - 10).T) for contour in contours), key=len)
    for actual, expected in zip(radii, (3.5, 8.5), strict=True):
        np.testing.assert_allclose(actual, expected, atol=0.05)
