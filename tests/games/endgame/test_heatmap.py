"""The Grid search tab."""

import re

import pytest
from lab_helpers import open_link, send_event

from playgrad.games.endgame.recipe import EndgameRun, EndgameSettings


@pytest.mark.usefixtures("small_grids")
@pytest.mark.parametrize("query", ["", "rows=200&step=99"], ids=["idle", "training"])
def test_the_live_search_equals_the_offline_one(query):
    page = open_link("endgame", f"{query}#heatmap")
    assert "No cell is done yet" in send_event(page, "press", "search", "200")
    (lab := page.lab).run_until_idle()
    expected = EndgameRun(EndgameSettings(rows=200)).run_to_end()
    assert lab.panel.search.cells == expected.grid
    assert (lab.model.settings, lab.model.scores) == (expected.settings, expected.scores)


@pytest.mark.parametrize(
    "event",
    [
        ("press", "cell", "0.5 2.0"),
        ("enter", "C", "4.0"),
        ("enter", "seed", "3"),
        ("enter", "features", "distances"),
        ("press", "reset", ""),
        ("press", "restore", ""),
        ("press", "play", ""),
        ("press", "step", ""),
    ],
    ids=lambda event: event[1],
)
@pytest.mark.usefixtures("one_cell_grids")
def test_the_end_of_a_search_keeps_what_the_user_chose_meanwhile(event):
    page = open_link("endgame", "rows=200&C=32&gamma=0.5#heatmap")
    send_event(page, "press", "search", "200")
    search, lab = page.lab.panel.search, page.lab
    send_event(page, *event)
    model, settings = lab.model, lab.settings
    lab.run_until_idle()
    assert (len(search.cells), lab.settings) == (2, settings)
    assert lab.model is model


@pytest.mark.usefixtures("small_grids")
@pytest.mark.parametrize(
    ("query", "expected"), [("", set()), ("rows=200", {"rows"}), ("seed=1", {"seed"})]
)
def test_a_cell_is_hidden_with_each_setting_that_it_changes(query, expected):
    html = open_link("endgame", f"{query}#heatmap").render_html()
    (parts,) = set(re.findall(r'data-press="cell"[^>]* data-part="(.*?)"', html))
    assert set(parts.split()) == {"settings", "C", "gamma", *expected}
