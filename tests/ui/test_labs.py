"""The labs, driven without a browser."""

import re

import pytest
from lab_helpers import walk_randomly

from playgrad.core.discovery import list_games, open_lab
from playgrad.sitegen.templates import load_templates
from playgrad.ui.chart import Chart, Line
from playgrad.ui.page import Page


@pytest.mark.parametrize("name", list_games())
def test_random_use_never_breaks_a_lab(name):
    for html in walk_randomly(Page(open_lab(name), load_templates()), 20, seed=1):
        assert "<b>'" not in html
        html = re.sub(r'translate="no">.*?</', "", html)  # a user may be called nan
        assert not re.search(r"\b(NaN|Infinity)\b|> *(nan|inf|None)\b", html)


@pytest.mark.parametrize("name", list_games())
def test_reset_forgets_and_the_trained_weights_come_back(name):
    page = Page(open_lab(name), load_templates())
    opening = page.render_html()
    page.lab.press_button("reset")
    assert page.lab.step_count == 0
    page.lab.press_button("step")
    page.lab.run_until_idle()
    assert page.lab.step_count == page.lab.step_size
    assert page.render_html() != opening
    page.lab.press_button("restore")
    assert page.render_html() == opening


def test_a_legend_keeps_a_diverged_loss_short():
    line = Line("loss", [12.5, 6.24e12], "blue")
    assert Chart("", "", "", [0, 1], [line]).format_latest(line) == "6.2e+12"
