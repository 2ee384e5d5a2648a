"""The learner's code reaches every result, and no result outlives the code that computed it."""

from functools import cache

import numpy as np
import pytest
from lab_helpers import open_link, send_event

from playgrad.games.endgame.lab.sandbox_model import Problem, SandboxModel
from playgrad.games.endgame.recipe import Split, load_shipped_model

QUERY = "features=distances&seed=0&rows=200&C=32&gamma=0.5"
RBF = "np.exp(-gamma * squared_distance)"
EDITS = {
    "kernel": (RBF, "1 / (1 + gamma * squared_distance)"),
    "vote": (" + bias", " + bias - 0.5"),
    "features": ("np.abs", ""),
}
DISTANCE_REWRITES = {
    "in place": """
    files = positions % 8
    positions //= 8
    D = np.zeros((len(files), 6))
    D[:, 0::2] = files[:, [0, 0, 1]] - files[:, [1, 2, 2]]
    D[:, 1::2] = positions[:, [0, 0, 1]] - positions[:, [1, 2, 2]]
    return np.abs(D, out=D)""",
    "lists": """
    pairs = (0, 2), (1, 3), (0, 4), (1, 5), (2, 4), (3, 5)
    return [[abs(row[a] - row[b]) for a, b in pairs] for row in coordinates(positions).tolist()]""",
    "unsigned": """
    P = coordinates(positions).astype(np.uint8)
    A, B = P[:, [0, 1, 0, 1, 2, 3]], P[:, [2, 3, 4, 5, 4, 5]]
    return np.maximum(A, B) - np.minimum(A, B)""",
}


def run_source(page, name, source):
    send_event(page, "press", "tab", "code")
    send_event(page, "press", "piece", name)
    send_event(page, "enter", f"code:{name}", source)
    send_event(page, "press", "run_code", "")
    while page.lab.is_busy:
        page.handle_message("[]")
    return page


def run_edit(page, name, old, new):
    (source,) = (code.source for code in page.lab.editable_code if code.name == name)
    assert old in source
    return run_source(page, name, source.replace(old, new))


@cache
def train_original(query):
    lab = open_link("endgame", f"{query}&step=99").lab
    lab.run_until_idle()
    return lab.model


def render_tabs(page):
    """Train, and return the HTML of each tab's own section."""
    page.lab.on_play()
    sections = {}
    for tab in "", "mistakes", "nearest", "heatmap", "sandbox":
        page.lab.run_until_idle()
        page.lab.on_tab(tab)
        page.lab.run_until_idle()
        sections[tab] = page.render_html().partition('id="panel')[2].partition("</section>")[0]
    return sections


@pytest.mark.parametrize("ending", ["krk", "kpk"])
@pytest.mark.parametrize("body", DISTANCE_REWRITES.values(), ids=DISTANCE_REWRITES)
def test_a_correct_rewrite_of_the_distances_learns_the_same(body, ending):
    query = f"ending={ending}&{QUERY}"
    expected, positions = train_original(query), Split(ending, "distances", 200, 0).training.copy()
    lab = run_source(
        open_link("endgame", query), "features", f"def distances(positions):{body}"
    ).lab
    assert (list(lab.edits.running), lab.model.scores) == (["features"], expected.scores)
    np.testing.assert_allclose(lab.svm.dual_coef_, expected.estimator.dual_coef_)
    np.testing.assert_array_equal(lab.split.training, positions)


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_changes_the_model(name):
    original = train_original(QUERY)
    page = run_edit(open_link("endgame", QUERY), name, *EDITS[name])
    assert list(page.lab.edits.running) == [name]
    assert page.lab.model.scores not in ({}, original.scores)
    is_refused = "cannot run your code" in send_event(page, "press", "save_model", "")
    assert is_refused == (name != "features")
    assert "fit only the original code" in send_event(page, "press", "restore", "")
    assert page.lab.model is not load_shipped_model("champion")


@pytest.mark.parametrize("name", EDITS)
def test_no_result_of_an_edit_survives_the_original_code(name):
    page = open_link("endgame", QUERY)
    original = render_tabs(page)
    edited = render_tabs(run_edit(page, name, *EDITS[name]))
    unchanged_tabs = [tab for tab in original if edited[tab] == original[tab]]
    assert unchanged_tabs == (["sandbox"] if name == "features" else [])
    send_event(page, "press", "original", "")
    assert render_tabs(page) == original


@pytest.mark.parametrize("name", EDITS)
@pytest.mark.usefixtures("one_cell_grids")
def test_the_grid_belongs_to_the_code_that_is_running(name):
    page = open_link("endgame", QUERY)
    panel = page.lab.find_panel("heatmap")

    def run_search():
        page.lab.press_button("search", "200")
        page.lab.run_until_idle()
        return panel.search.cells

    original_cells = run_search()
    run_edit(page, name, *EDITS[name])
    assert "is for the original code" in send_event(page, "press", "tab", "heatmap")
    assert panel.search.cells == []
    assert run_search() not in ([], original_cells)
    run_edit(page, "update", "size, -size", "size, -1 * size")
    assert panel.search.cells == []
    run_search()
    send_event(page, "press", "original", "")
    assert panel.search.cells is load_shipped_model("champion").grid


def test_half_steps_take_longer_in_the_sandbox():
    step_count = len(SandboxModel(Problem(step_count=300)).steps)
    run_edit(open_link("endgame", QUERY), "update", "= size, -size", "= size / 2, -size / 2")
    assert len(SandboxModel(Problem(step_count=300)).steps) > 2 * step_count


@pytest.mark.parametrize("result", ["squared_distance[0]", "np.nan * squared_distance"])
def test_an_invalid_kernel_result_is_reported(result):
    page = run_edit(open_link("endgame", QUERY), "kernel", RBF, result)
    assert "kernel must return finite numbers" in page.render_html()
    assert page.lab.edits.running == {}
