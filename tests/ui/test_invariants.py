"""What holds for every lab, whatever the user does."""

import json
from html.parser import HTMLParser

import numpy as np
import pytest
from lab_helpers import draw_event, get_options, open_link, send_event

from playgrad.core.discovery import list_games

VOID_TAGS = {"input", "br", "img", "hr", "col", "wbr"}
COURSE_TABS = "code", "exercises", "share"


class ControlCollector(HTMLParser):
    """Collects each control's event, with the names under which a link hides it."""

    def __init__(self, html):
        super().__init__()
        self.html, self.stack, self.controls = html, [set()], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        parts = self.stack[-1] | {*attributes.get("data-part", "").split(), attributes.get("for")}
        if tag not in VOID_TAGS:
            self.stack.append(parts)
        if button := attributes.get("data-press"):
            self.controls.append((("press", button, attributes.get("value") or ""), parts))
        elif field := attributes.get("name"):
            for text in get_options(self.html, field) or ["7"]:
                self.controls.append((("enter", field, text), parts))

    def handle_endtag(self, tag):
        if tag not in VOID_TAGS:
            self.stack.pop()


def list_controls(html):
    """The first and the last event of each control."""
    groups = {}
    for event, parts in ControlCollector(html).controls:
        groups.setdefault(event[:2], []).append((event, parts))
    return [control for group in groups.values() for control in (group[0], *group[1:][-1:])]


@pytest.mark.parametrize("name", list_games())
def test_a_link_that_hides_a_setting_hides_every_control_that_changes_it(name):
    page, faults, checked = open_link(name, ""), [], []
    lab = page.lab
    for tab in "", *(tab.name for tab in lab.tabs if tab.name not in COURSE_TABS):
        for event, parts in list_controls(send_event(page, "press", "tab", tab)):
            if event[1] in ("tab", "lesson") or event in checked:
                continue
            lab.reset_state()
            lab.on_tab(tab)
            before = vars(lab.settings)
            (lab.press_button if event[0] == "press" else lab.enter_text)(*event[1:])
            checked.append(event)
            changed = {key for key, value in vars(lab.settings).items() if value != before[key]}
            if event[1] in changed:  # a setting's own field may load a preset, with other values
                changed = {event[1]}
            if changed and not parts >= changed | {"settings"}:
                faults.append((tab, event, changed))
    assert ("enter", "seed", "7") in checked
    assert faults == []


@pytest.mark.parametrize("name", list_games())
@pytest.mark.parametrize("seed", range(2))
def test_a_link_that_promises_the_same_numbers_gives_them(name, seed):
    page, rng, compared_count = open_link(name, ""), np.random.default_rng(seed), 0
    for _ in range(4):
        send_event(page, "press", "reset", "")
        for _ in range(2):
            for _ in range(rng.integers(3)):
                send_event(page, *draw_event(page.render_html(), rng))
                for button in "pause", "stop", "close_lesson":
                    page.lab.press_button(button)
            page.lab.take_steps(int(rng.integers(1, 3)), at_full_speed=True)
            page.lab.run_until_idle()
            if page.lab.is_replayable:
                other = open_link(name, page.lab.get_address()).lab
                other.run_until_idle()
                assert json.dumps(other.model.curve) == json.dumps(page.lab.model.curve)
                compared_count += 1
    assert compared_count


@pytest.mark.parametrize("name", list_games())
def test_opening_a_lesson_step_changes_no_stored_work(name):
    page, rng = open_link(name, ""), np.random.default_rng(0)
    lab = page.lab
    for tab in lab.panel_types:
        html = send_event(page, "press", "tab", tab.name)
        for _ in range(6 * (lab.panel.serialize_state() is not None)):
            html = send_event(page, *draw_event(html, rng))
    expected = [lab.get_panel(tab).serialize_state() for tab in lab.panel_types]
    for number in range(1, len(lab.lesson_steps) + 1):
        lab.press_button("lesson", str(number))
        assert [lab.get_panel(tab).serialize_state() for tab in lab.panel_types] == expected
