"""The FizzBuzz page, driven without a browser."""

import math
from dataclasses import asdict
from html.parser import HTMLParser

import numpy as np
import pytest
from lab_helpers import get_options, open_link, send_event

from playgrad.core.discovery import open_lab


def open_tab(name, preset="classic"):
    lab = open_lab("fizzbuzz")
    lab.press_button("preset", preset)
    lab.press_button("tab", name)
    return lab, lab.panel


def train_steps(lab, step_count):
    lab.take_steps(step_count)
    lab.run_until_idle()


def edit_code(lab, name, old, new):
    (source,) = (code.source for code in lab.editable_code if code.name == name)
    assert old in source
    lab.edits.apply_sources({name: source.replace(old, new)})


@pytest.mark.parametrize(
    "settings", [{"rate": 1.0}, {"rate": 10.0, "optimiser": "sgd", "activation": "tanh"}]
)
def test_divergence_offers_a_rate_that_works(settings):
    lab = open_lab("fizzbuzz")
    lab.start_run(rows=20_000, **settings)
    train_steps(lab, 1000)
    lab.press_button("tab")
    assert "diverged" in lab.error_message
    assert lab.model.curve["training loss"][-1] > 2 * lab.model.curve["training loss"][0]
    lab.press_button("try_rate", str(lab.offered_rate))
    train_steps(lab, 200)
    assert (lab.error_message, lab.step_count) == ("", 200)
    assert lab.model.curve["training loss"][-1] < 0.95 * lab.model.curve["training loss"][0]


def test_the_champion_has_units_for_3_and_5_and_an_untrained_network_has_none():
    lab, panel = open_tab("inside", "champion")
    for detector, levels in panel.get_context()["traces"]:
        assert detector.explained_variance > 0.9
        np.testing.assert_allclose(
            levels[detector.divisor :], levels[: -detector.divisor], atol=0.5
        )
    lab.press_button("reset")
    assert panel.get_context()["marks"] == {}


def test_the_full_report_shows_errors_only_above_the_training_numbers():
    lab, panel = open_tab("mistakes", "champion")
    lab.start_run(epochs=4, largest=65_535)
    train_steps(lab, math.inf)
    assert lab.model.scores["accuracy"] > 0.999
    assert lab.model.curve["larger"][-1] < 0.6
    lab.press_button("test_all")
    lab.run_until_idle()
    assert np.sum(panel.report.confusion, axis=1).tolist() == [559_240, 279_620, 139_810, 69_905]
    assert np.mean(panel.report.numbers > 65_535) > 0.999
    lab.press_button("error_page", "20")
    assert panel.get_context()["answers"][0].number == panel.report.numbers[20]
    lab.press_button("reset")
    assert (panel.report.tested_count, panel.report.page_start) == (1000, 0)


def test_restoring_a_checkpoint():
    lab, panel = open_tab("checkpoints", "champion")
    train_steps(lab, 3)
    early_weights = lab.run.mlp.network_.weights.copy()
    lab.press_button("save_checkpoint")
    train_steps(lab, math.inf)
    lab.press_button("restore_checkpoint", "3")
    np.testing.assert_array_equal(lab.run.mlp.network_.weights, early_weights)
    assert lab.model.scores == {}
    lab.press_button("save_checkpoint")
    lab.run_until_idle()
    assert lab.run.stopping.checkpoints[lab.step_count].loss == 0  # it is not overwritten
    assert lab.held_out_accuracy < 0.7
    lab.press_button("restore_checkpoint", str(panel.get_context()["best"].step))
    assert lab.held_out_accuracy == 1


def test_training_continues_from_a_checkpoint_after_a_divergence():
    lab, panel = open_tab("checkpoints", "champion")
    train_steps(lab, 170)
    lab.enter_text("rate", "10.0")
    train_steps(lab, math.inf)
    assert "diverged" in lab.error_message
    lab.enter_text("rate", "0.01")
    lab.press_button("restore_checkpoint", "160")
    train_steps(lab, math.inf)
    assert lab.model.scores == {"accuracy": 1}
    assert panel.get_context()["checkpoints"][-1].step == 80


def test_a_change_of_design_starts_a_network_of_that_shape():
    lab, _ = open_tab("design")
    lab.enter_text("rows", "1000")
    for button, value in ("narrow_layer", "0"), ("add_layer", ""), ("widen_layer", "2"):
        lab.press_button(button, value)
    lab.enter_text("encoding", "digits")
    shapes = [W.shape for W in lab.model.estimator.coefs_]
    assert shapes == [(70, 128), (128, 128), (128, 256), (256, 4)]
    assert "starts again" in lab.notice


def test_the_selected_number_stays_in_the_range():
    lab = open_lab("fizzbuzz")
    lab.enter_text("numbers", "1 to 1,000")
    lab.press_button("select", "-29")
    lab.press_button("flip", "0")
    assert "20 bits" in lab.error_message
    assert (lab.selected_number, lab.fields["numbers"]) == (1, "1 to 1,000")
    lab.press_button("flip", "10")
    assert (lab.selected_number, lab.fields["numbers"]) == (1025, "1025")
    lab.reset_state()
    assert (lab.selected_number, lab.fields["numbers"]) == (15, "1-30")


class ControlFinder(HTMLParser):
    """Finds the event of each button and menu, and the names in `hide` that would hide it."""

    def __init__(self, html):
        super().__init__()
        self.html, self.ancestors, self.controls = html, [], {}
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        names = {*attributes.get("data-part", "").split(), attributes.get("for")}
        self.ancestors.append(names)
        event = None
        if "data-press" in attributes and attributes["data-press"] not in ("tab", "lesson"):
            event = "press", attributes["data-press"], attributes.get("value", "")
        elif tag == "select":
            event = "enter", attributes["name"], get_options(self.html, attributes["name"])[-1]
        if event:
            self.controls[event] = set().union(*self.ancestors)
        if tag == "input":
            self.ancestors.pop()

    def handle_endtag(self, tag):
        self.ancestors.pop()


def test_every_control_that_changes_a_setting_is_hidden_with_it():
    page = open_link("fizzbuzz", "layers=8,4&rows=500&largest=1023&encoding=signs#design")
    settings, changed_names = page.lab.settings, set()
    for event, hiding_names in ControlFinder(page.render_html()).controls.items():
        page.lab.start_run(**asdict(settings))
        send_event(page, *event)
        if names := page.lab.find_changed_settings(settings):
            assert {"settings", *names} <= hiding_names, event
            changed_names.update(names)
        page.lab.preset = "classic"
    assert changed_names == settings.get_specs().keys() - {"seed"}


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("activations", "self.x > 0", "self.x > -1"),
        ("dense", "dy.sum(axis=0)", "0 * self.b"),
        ("loss", "labels] -= 1", "labels] -= 2"),
        ("network", "layer.backward(dy)", "0 * layer.backward(dy)"),
        ("optimisers", "= 0.9, ", "= 0, "),
    ],
)
def test_each_edit_changes_the_weights_and_no_figure_outlasts_it(name, old, new):
    def train_and_render():
        lab.start_run()
        train_steps(lab, 3)
        pages = [send_event(page, "press", "tab", tab) for tab in ("", "inside", "mistakes")]
        return lab.run.mlp.network_.weights.tolist(), pages

    page = open_link("fizzbuzz", "layers=16&rows=1000&plot=loss")
    lab = page.lab
    expected = train_and_render()
    edit_code(lab, name, old, new)
    assert not np.allclose(train_and_render()[0], expected[0])
    lab.press_button("original")
    assert train_and_render() == expected


def test_an_edited_loss_has_its_own_label_baseline_and_scale():
    lab = open_link("fizzbuzz", "layers=16&rows=1000&plot=loss").lab
    original = lab.get_context()["chart"]
    edit_code(lab, "loss", "return L,", "return 10 * L,")
    lab.start_run()
    train_steps(lab, 40)
    chart = lab.get_context()["chart"]
    assert (original.y_label, chart.y_label, lab.error_message) == (
        "cross-entropy",
        "your loss",
        "",
    )
    assert chart.lines[-1].values[0] == pytest.approx(10 * original.lines[-1].values[0], rel=0.01)
    assert chart.lines[0].values[-1] > 10
    for button in "restore", "original":  # the shipped curve is of the original loss
        lab.press_button(button)
        assert lab.get_context()["chart"].y_label == "cross-entropy"


def test_the_figures_of_the_shipped_weights_follow_an_edited_activation():
    page = open_link("fizzbuzz", "#mistakes")
    lab, mistakes = page.lab, page.lab.panel
    assert len(mistakes.report.numbers) < 5
    edit_code(lab, "activations", "np.maximum(0, x)", "np.maximum(x / 2, x)")
    assert lab.held_out_accuracy == pytest.approx(1 - len(mistakes.report.numbers) / 1000)
    assert lab.held_out_accuracy < 0.9
    assert "A ring is below zero" in send_event(page, "press", "tab", "inside")
    assert "Activation (your code)" in send_event(page, "press", "tab", "design")
    lab.edits.apply_sources({})
    assert lab.held_out_accuracy > 0.999
    assert len(mistakes.report.numbers) < 5


def test_a_pause_between_two_points_shows_the_current_score():
    lab = open_link("fizzbuzz", "preset=champion&weights=scratch&step=7").lab
    lab.run_until_idle()
    assert lab.model.curve["step"] == [0, 7]
    assert lab.held_out_accuracy == pytest.approx(
        1 - len(lab.find_panel("mistakes").report.numbers) / 1000
    )


def test_a_pause_within_a_measurement_gives_a_link_to_the_same_weights(monkeypatch):
    lab = open_link("fizzbuzz", "layers=8&rows=1000&epochs=10").lab
    monkeypatch.setattr("playgrad.ui.training.TIME_SLICE_SECONDS", 1e-9)  # one yield in a slice
    for _ in range(20):
        lab.press_button("play")
        lab.run_time_slice()
        lab.press_button("pause")
        copy = open_link("fizzbuzz", lab.get_address()).lab
        copy.run_until_idle()
        np.testing.assert_array_equal(copy.run.mlp.network_.weights, lab.run.mlp.network_.weights)
    assert lab.step_count > lab.run.checkpoint_interval
    assert lab.run.checkpoint_interval in copy.run.stopping.checkpoints


def test_a_step_ends_with_its_checkpoint():
    lab = open_link("fizzbuzz", "layers=8&rows=1000&epochs=10").lab
    train_steps(lab, lab.run.checkpoint_interval)
    assert list(lab.run.stopping.checkpoints) == [lab.step_count]


@pytest.mark.parametrize(
    "address",
    [
        "preset=champion&numbers=900-2000&picked=995&plot=loss#inside",
        "preset=champion&layers=8,8&encoding=digits&rows=1000&step=3#design",
    ],
)
def test_a_link_reproduces_the_page(address):
    page = open_link("fizzbuzz", address)
    page.lab.run_until_idle()
    assert all(part in page.lab.get_address() for part in address.replace("#", "&").split("&"))
    copy = open_link("fizzbuzz", page.lab.get_address())
    copy.lab.run_until_idle()
    assert (copy.lab.error_message, copy.render_html()) == ("", page.render_html())


def test_a_link_has_no_step_count_after_a_checkpoint_is_restored():
    lab = open_link("fizzbuzz", "preset=champion&weights=scratch&step=90").lab
    lab.run_until_idle()
    assert "step=90" in lab.get_address()
    lab.press_button("restore_checkpoint", "80")
    assert "step" not in lab.get_address()
