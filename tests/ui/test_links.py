"""A link leads to the same numbers, and is not trusted."""

import json
from urllib.parse import urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lab_helpers import open_link, send_event

from playgrad.core.discovery import list_games, open_lab
from playgrad.sitegen.templates import load_templates
from playgrad.ui import links
from playgrad.ui.course import live
from playgrad.ui.page import Page


@pytest.mark.parametrize("name", list_games())
@pytest.mark.parametrize("from_scratch", [True, False])
def test_a_link_leads_to_the_same_numbers(name, from_scratch):
    page = open_link(name, "")
    assert page.lab.get_address() == ""
    if from_scratch:
        send_event(page, "enter", "seed", "7")
    for _ in range(2):
        send_event(page, "press", "step", "")
        page.lab.run_until_idle()
    other = open_link(name, page.lab.get_address())
    other.lab.run_until_idle()
    assert (other.lab.error_message, other.lab.get_address()) == ("", page.lab.get_address())
    assert "step=" in other.lab.get_address()
    assert other.lab.step_count == page.lab.step_count
    assert json.dumps(other.lab.model.curve) == json.dumps(page.lab.model.curve)


@pytest.mark.parametrize("query", ["epochs=5", "rate=0.01"])
def test_a_link_to_a_run_that_has_ended_shows_its_end(query):
    page = open_link("bowling", query + "&step=9999")
    page.lab.run_until_idle()
    other = open_link("bowling", page.lab.get_address())
    other.lab.run_until_idle()
    assert other.render_html() == page.render_html()
    assert other.lab.steps is None


def test_a_link_promises_no_steps_once_a_run_was_steered():
    page = open_link("bowling", "seed=1&step=100")
    page.lab.run_until_idle()
    send_event(page, "enter", "rate", "0.001")
    assert "rate=0.001" in page.lab.get_address()
    assert "step" not in page.lab.get_address()
    page = open_link("rps", "")
    send_event(page, "press", "throw", "R")
    assert "by hand" in send_event(page, "press", "tab", "share")


def test_bad_values_are_named_and_good_ones_are_kept():
    lab = open_link(
        "bowling", "Rate=nan&batch=100&games=1e99&step=-1&hide=seed,<b>&utm=1#errors"
    ).lab
    assert lab.error_message.startswith("This link has a bad value for rate, games, step, hide,")
    assert (lab.settings.rate, lab.settings.batch, lab.settings.games) == (1e-4, 100, 1000)
    assert lab.get_address().endswith("&hide=seed#errors")


@pytest.mark.parametrize(
    ("query", "word"), [("v=2&seed=1", "newer"), ("seed=1&" * 3000, "long")], ids=["v", "long"]
)
def test_a_link_that_cannot_be_read_opens_the_usual_lab(query, word):
    lab = open_link("bowling", query).lab
    assert word in lab.error_message
    assert lab.is_pretrained


def test_a_link_reaches_no_code():
    query = urlencode({"code:gradient": "1 / 0", "run_code": "1", "answer:gradient": "1 / 0"})
    page = open_link("bowling", f"{query}#.edits")
    assert (live.active_edits, page.stored, page.lab.get_address()) == ([], {}, "")


def test_the_share_tab_hides_and_embeds():
    page = open_link("bowling", "seed=3#share")
    send_event(page, "base_url", "https://school.example/bowling.html", "")
    send_event(page, "press", "hide", "rate")
    send_event(page, "enter", "opens_at", "errors")
    view = page.lab.panel.get_context()
    assert view["link"].startswith("https://school.example/bowling.html?v=1&weights=scratch&")
    assert "&seed=3&" in view["link"]
    assert view["link"].endswith("&hide=rate#errors")
    assert "hide=rate&amp;embed=1#errors" in view["frame"]


@pytest.mark.parametrize("name", list_games())
@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(data=st.data())
def test_any_link_opens_a_lab_with_valid_settings(name, data):
    lab = open_lab(name)
    keys = st.sampled_from([*links.get_params(lab), "step", "lesson", "hide", "embed"])
    values = st.text(max_size=8) | st.integers(-2, 300).map(str) | st.floats().map(str)
    page = Page(lab, load_templates())
    assert send_event(
        page, "link", urlencode(data.draw(st.dictionaries(keys, values, max_size=4))), ""
    )
    assert open_link(name, lab.get_address()).lab.error_message == ""
