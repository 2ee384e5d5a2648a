"""What a State and a derived value give a lab."""

import json

import pytest

from playgrad import InputError
from playgrad.ui.controller import PageController
from playgrad.ui.course import live
from playgrad.ui.panel import Panel
from playgrad.ui.state import Derived, State, computed

pytestmark = pytest.mark.pyodide


class Notes(Panel):
    name = "notes"
    text = State("", is_stored=True)
    page_number = State(1, parse=int, name="page")


class Example(PageController):
    panel_types = (Notes,)
    size = State(2, label="Size", parse=int)
    colour = State("red", label="Colour", choices={"red": "Red", "blue": "Blue"})
    result = Derived("size")
    offset = Derived("size", default=0)
    call_count = 0

    @computed("size")
    def area(self):
        self.call_count += 1
        return self.size**2

    def get_context(self):
        return {}


def test_a_field_shows_what_was_typed_until_its_value_is_assigned():
    lab = Example()
    assert lab.fields["size"] == "2"
    lab.enter_text("size", " 07")
    assert (lab.size, lab.fields["size"], lab.errors) == (7, " 07", {})
    lab.enter_text("size", "7x")
    assert (lab.size, lab.fields["size"], lab.errors) == (7, "7x", {"size": "Size cannot be “7x”."})
    lab.size = 9
    assert (lab.fields["size"], lab.errors, Example().size) == ("9", {}, 2)


def test_a_button_assigns_only_a_valid_choice():
    lab = Example()
    lab.press_button("colour", "Blue")
    lab.press_button("colour", "green")
    assert (lab.colour, lab.error_message) == ("blue", "Colour must be one of: red, blue.")


def test_reset_spares_only_stored_state():
    lab = Example()
    for field, text in ("size", "5"), ("page", "3"), ("text", "mine"):
        lab.enter_text(field, text)
    notes = lab.get_panel(Notes)
    assert (lab.size, notes.page_number, notes.text) == (5, 3, "mine")
    lab.reset_state()
    assert (lab.size, lab.fields["size"], notes.page_number, notes.text) == (2, "2", 1, "mine")


def test_stored_state_survives_a_reload_and_a_newer_format_is_refused():
    before, after = Example().get_panel(Notes), Example().get_panel(Notes)
    before.text = "“两”\n"
    assert json.loads(before.serialize_state()) == {"format": 1, "text": before.text}
    after.restore_state(before.serialize_state())
    with pytest.raises(InputError, match="newer"):
        after.restore_state('{"format": 99, "text": "other"}')
    assert after.text == before.text


def test_a_derived_value_ends_with_its_inputs_or_the_running_code():
    lab = Example()
    lab.result, lab.colour = "from a task", "blue"
    assert (lab.area, lab.area, lab.call_count, lab.result) == (4, 4, 1, "from a task")
    lab.size = 3
    assert (lab.area, lab.call_count, lab.result) == (9, 2, None)
    lab.result = "from a task"
    live.apply_edits([])
    assert (lab.area, lab.call_count, lab.result) == (9, 3, None)


def test_a_derived_value_returns_to_its_default():
    lab = Example()
    lab.offset = 8
    assert lab.offset == 8
    lab.size += 1
    assert lab.offset == 0
