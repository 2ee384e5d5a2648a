"""The bowling page, driven without a browser."""

import json
import re

import numpy as np
import pytest
from lab_helpers import open_link, send_event

from playgrad.games.bowling.lab.games import UserGames
from playgrad.games.bowling.recipe import (
    BowlingRun,
    BowlingSettings,
    generate_dataset,
    predict_scores,
)

ABSOLUTE_ERROR = """def compute_squared_error(y_hat, y):
    return np.abs(y_hat - y).mean(), np.sign(y_hat - y) / len(y)
"""


def open_idle_page(address):
    page = open_link("bowling", address)
    page.lab.run_until_idle()
    return page


def get_text(page, element_id):
    return re.search(rf'id="{element_id}">(.*?)<', page.render_html())[1]


def compute_held_out_errors(model):
    sheets, scores = generate_dataset(10_000, 0, "held out")
    return sheets.reshape(-1, 22) @ model.estimator.coef_ + model.estimator.intercept_ - scores


def run_code(page, name, source):
    for event in ("press", "tab", "code"), ("press", "piece", name):
        send_event(page, *event)
    send_event(page, "enter", f"code:{name}", source)
    send_event(page, "press", "run_code", "")
    page.lab.take_steps(200, at_full_speed=True)
    page.lab.run_until_idle()
    assert page.lab.error_message == ""


def test_playing_gives_the_same_weights_as_training_offline():
    lab = open_idle_page("").lab
    lab.enter_text("epochs", "5")
    lab.press_button("play")
    lab.run_until_idle()
    offline = BowlingRun(BowlingSettings(epochs=5)).run_to_end()
    np.testing.assert_array_equal(lab.model.estimator.coef_, offline.estimator.coef_)
    assert "finished" in lab.notice


def test_a_rate_changes_in_mid_run_and_divergence_stops_it():
    lab = open_idle_page("").lab
    lab.press_button("play")
    lab.run_time_slice()
    step_count = lab.step_count
    lab.enter_text("rate", "0.01")
    assert (lab.step_count, lab.is_running) == (step_count, True)
    lab.run_until_idle()
    assert "Lower the learning rate" in lab.error_message
    assert np.isfinite(lab.prediction)


@pytest.mark.parametrize(
    ("before", "ball", "pins", "after"),
    [
        ("", 0, "7 all all 0", "7/ X -"),
        ("X 7/ 9-", 0, "4", "4- 7/ 9-"),
        ("18 7/ 9-", 0, "all", "X 7/ 9-"),
        ("18 7/ 9-", 0, "6", "6/ 7/ 9-"),
        ("X " * 12, 9, "3 4", "X " * 9 + "34"),
        ("-- " * 9 + "34", 19, "all 5", "-- " * 9 + "3/5"),
    ],
)
def test_writing_on_the_score_sheet(before, ball, pins, after):
    lab = open_idle_page("").lab
    lab.enter_text("game", before)
    lab.press_button("box", str(ball))
    for count in pins.split():
        lab.press_button("pins", count)
    assert lab.fields["game"] == after


def test_the_four_features_reduce_the_error_to_zero():
    lab = open_idle_page("#features").lab
    errors = [lab.panel.get_context()["feature_errors"][0]]
    for index in "123":
        lab.press_button("feature", index)
        errors.append(lab.panel.get_context()["feature_errors"][0])
    assert errors == pytest.approx([84, 57, 2.4, 0], rel=0.2, abs=1e-9)
    np.testing.assert_allclose(lab.panel.get_context()["regression"].coef_, 1)
    assert lab.panel.get_context()["prediction"] == pytest.approx(lab.game.get_final_score())


def test_the_classic_underestimates_strikes_and_the_champion_does_not():
    lab = open_idle_page("tested_on=professional#errors").lab
    context = lab.panel.get_context()
    assert context["mean_error"] < -50
    assert context["by_strikes"][-1][2] < context["by_strikes"][0][2]
    lab.enter_text("judged", "champion")
    assert lab.panel.get_context()["mse"] < 1e-9


def test_a_real_file_loads_and_an_invalid_line_loses_nothing(shared):
    lab = open_idle_page("#games").lab
    panel, text = lab.panel, (shared / "bowling/league.csv").read_text()
    lab.upload_file("file", text.replace(",", ";").encode("utf-16"))
    lab.run_until_idle()
    assert (len(panel.games), panel.from_file.skipped_count) == (235, 10)
    assert panel.games[0].get_final_score() == 104
    lab.enter_text("pasted", "X 7/\n\n99")
    assert (lab.errors["pasted"][:6], len(panel.games)) == ("Line 3", 235)
    lab.enter_text("pasted", "X")
    assert len(panel.games) == 236


def test_input_over_a_limit_is_refused_and_leaves_the_saved_games():
    lab = open_idle_page("#games").lab
    lab.enter_text("pasted", "X 7/")
    lab.upload_file("file", b"9- 9-")
    expected = lab.panel.serialize_state()
    lab.enter_text("pasted", "X" * 1_000_001)
    lab.upload_file("file", b"X\n" * 20_001)
    assert "1,000,001 characters; the limit is 1,000,000" in lab.errors["pasted"]
    assert "20,001 lines; the limit is 20,000" in lab.errors["file"]
    assert (lab.panel.serialize_state(), len(lab.panel.games)) == (expected, 2)


@pytest.mark.parametrize(
    ("pasted", "scores"), [("Tuesday\nx7/9-x-88/-6xxx81", [167, 300, 30]), ("X 7/\n99", [300, 30])]
)
def test_games_are_saved_and_outlast_a_reload_and_a_lesson_step(pasted, scores):
    page = open_idle_page("#games")
    page.lab.upload_file("file", b"XXXXXXXXXXXX\nX 7/")
    saved = json.loads(page.handle_message(json.dumps([["enter", "pasted", pasted]])))["store"]
    assert json.loads(saved["games"]) == {
        "format": 1,
        "pasted": pasted,
        "from_file": "10 " * 11 + "10\n10 7 3\n",
    }
    reloaded = open_idle_page("#games")
    assert send_event(reloaded, "restore", "games", saved["games"]) == page.render_html()
    send_event(reloaded, "press", "lesson", "2")
    assert [game.current_score for game in reloaded.lab.get_panel(UserGames).games] == scores
    assert reloaded.lab.fields["pasted"] == pasted


@pytest.mark.parametrize(
    ("interrupt", "tab", "pasted_count"),
    [
        (lambda lab: lab.upload_file("file", b"9- 9-"), "games", 3),
        (lambda lab: lab.press_button("lesson", "1"), "games", 3),
        (lambda lab: lab.press_button("lesson", "1"), "errors", 3),
        (lambda lab: lab.press_button("stop"), "games", 0),
    ],
)
def test_interrupted_parsing_leaves_no_game_of_the_previous_text(
    interrupt, tab, pasted_count, monkeypatch
):
    lab = open_idle_page("#games").lab
    lab.enter_text("pasted", "X")
    monkeypatch.setattr("playgrad.ui.controller.TIME_SLICE_SECONDS", -1)  # one game in a slice
    lab.enter_text("pasted", "7/\n" * 3)
    interrupt(lab)
    lab.press_button("tab", tab)
    lab.run_until_idle()
    games = lab.get_panel(UserGames).from_pasted.games
    assert [game.balls for game in games] == [[7, 3]] * pasted_count


@pytest.mark.parametrize("from_file", ["7 7", "x", "\n" * 20_001], ids=["pins", "text", "size"])
def test_damaged_saved_games_are_reported_and_not_overwritten(from_file):
    page = open_idle_page("#games")
    saved = json.dumps({"format": 1, "pasted": "X", "from_file": from_file})
    send_event(page, "restore", "games", saved)
    assert page.lab.error_message
    assert json.loads(page.handle_message('[["enter", "pasted", "9-"]]'))["store"] == {}


def test_errors_follow_the_users_finished_games():
    lab = open_idle_page("tested_on=yours#errors").lab
    assert lab.panel.get_context()["game_count"] == 2000
    for pasted, mean_score in ("X" * 12 + "\nX 7/", 300), ("9-" * 10, 90):
        lab.enter_text("pasted", pasted)
        context = lab.panel.get_context()
        assert (context["game_count"], context["mean_score"]) == (1, mean_score)


@pytest.mark.parametrize("query", ["rate=0.01", "rate=0.003&batch=1&bowler=professional"])
def test_divergence_offers_a_rate_that_converges(query):
    lab = open_idle_page(f"{query}&step=1000").lab
    lab.press_button("tab")
    assert "diverged" in lab.error_message
    assert lab.model.curve["training"][-1] > 2 * lab.model.curve["training"][0]
    lab.press_button("try_rate", str(lab.offered_rate))
    lab.take_steps(1000, at_full_speed=True)
    lab.run_until_idle()
    assert (lab.error_message, lab.step_count) == ("", 1000)
    assert lab.model.curve["training"][-1] < 0.95 * lab.model.curve["training"][0]


@pytest.mark.parametrize(
    ("query", "epoch"),
    [
        ("rate=0.001&step=50", "0.5"),
        ("batch=1&step=1999", "1.999"),
        ("games=30&step=4", "1.3"),
        ("batch=1000&step=3", "3"),
    ],
)
def test_the_counters_describe_the_current_weights(query, epoch):
    page = open_idle_page(query)
    assert get_text(page, "epoch") == epoch
    assert (
        get_text(page, "score") == f"{np.mean(compute_held_out_errors(page.lab.model) ** 2):,.1f}"
    )


def test_a_rate_changed_after_the_run_is_not_shared_as_the_same_numbers():
    page = open_idle_page("epochs=5&step=9999")
    assert "same numbers" in send_event(page, "press", "tab", "share")
    send_event(page, "enter", "rate", "0.01")
    assert "same numbers" not in page.render_html()
    assert "step=" not in page.lab.panel.get_context()["link"]


def test_an_edited_loss_is_labelled_as_the_learners_and_tests_stay_squared_errors():
    page = open_idle_page("")
    run_code(page, "loss", ABSOLUTE_ERROR)
    lab, html = page.lab, page.render_html()
    assert "<dt>Your loss</dt>" in html
    assert "squared error" not in re.search("<figure.*</figure>", html, re.S)[0]
    assert get_text(page, "score") == f"{np.abs(compute_held_out_errors(lab.model)).mean():,.1f}"
    assert lab.model.curve["least squares"][-1] == pytest.approx(6.2, abs=0.3)

    send_event(page, "press", "tab", "errors")
    sheets, scores = generate_dataset(2000, 0, "test")
    expected = np.mean((predict_scores(lab.model, sheets) - scores) ** 2)
    assert get_text(page, "loss") == f"{expected:,.1f}"

    html = send_event(page, "press", "restore", "")  # the shipped curve is of the original loss
    assert ("mean squared error" in html, "Your loss" in html) == (True, False)


@pytest.mark.parametrize(
    ("column", "value", "counter", "expected"),
    [
        ("held out", 12_484.6, "score", "12,484.6"),
        ("held out", -2e9, "score", "-2.0e+09"),
        ("step", 123_457, "epoch", "1,234.6"),
        ("step", 9_999_949, "epoch", "99,999"),
    ],
)
def test_a_counter_stays_short(column, value, counter, expected):
    page = open_idle_page("step=1")
    page.lab.model.curve[column][-1] = value
    assert get_text(page, counter) == expected


def test_the_lesson_reports_squared_errors_under_an_edited_loss():
    page = open_idle_page("")
    run_code(page, "loss", ABSOLUTE_ERROR)
    for button, value in ("lesson", "5"), ("predict", "0"), ("attempt", ""):
        send_event(page, "press", button, value)
    page.lab.take_steps(600, at_full_speed=True)
    page.lab.run_until_idle()
    figures, errors = page.lab.lesson.get_context(), compute_held_out_errors(page.lab.model)
    assert figures["few"]["held out"] == pytest.approx(np.mean(errors**2))
    assert figures["many"]["held out"] == pytest.approx(76.5, abs=0.05)
    assert "The figures here are mean squared errors" in page.render_html()


def test_use_the_original_discards_the_figures_of_the_learners_code(monkeypatch):
    monkeypatch.setattr("playgrad.games.bowling.lab.features.EPOCH_COUNT", 1)
    page = open_idle_page("#features")
    expected = page.lab.panel.get_context()["feature_errors"], page.lab.panel.ball_errors
    run_code(page, "loss", ABSOLUTE_ERROR)
    send_event(page, "press", "tab", "features")
    send_event(page, "press", "train_network", "")
    page.lab.run_until_idle()
    assert "Train it" not in page.render_html()
    assert "Train it" in send_event(page, "press", "original", "")
    assert (page.lab.panel.get_context()["feature_errors"], page.lab.panel.ball_errors) == expected


# For each editable definition: a wrong rewrite, then correct ones, as (old, new).
REWRITES = {
    "gradient": [
        ("dy_hat.sum()", "dy_hat.mean()"),
        ("X.T @ dy_hat", "2 / len(y) * (y_hat - y) @ X"),
        ("y_hat = X @ w + b", "y_hat = X @ w\n    y_hat += b"),
        ("X.T @ dy_hat", "sum(x * d for x, d in zip(X, dy_hat))"),
    ],
    "loss": [
        ("2 * (y_hat - y)", "(y_hat - y)"),
        ("n = len(y)", "n = y.size\n    y_hat -= y\n    y *= 0"),
        ("((y_hat - y) ** 2).sum() / n", "float(np.mean(np.square(y - y_hat)))"),
    ],
    "descent": [
        ("rng.normal(size=input_count)", "np.ones(input_count)"),
        ("self.w = self.w - ", "self.w -= "),
        ("self.w = self.w - ", "self.w[:] = self.w - "),
        ("self.dw", "self.gradient"),
    ],
    "minibatches": [
        ("rng.permutation(n)", "np.arange(n)"),
        ("order = rng.permutation(n)", "order = np.arange(n)\n        rng.shuffle(order)"),
        ("rng.permutation(n)", "rng.permutation(n).tolist()"),
    ],
}


@pytest.mark.parametrize("name", REWRITES)
def test_only_a_wrong_rewrite_changes_the_run(name):
    page = open_idle_page("step=200")
    lab = page.lab

    def get_results():
        columns = [lab.model.curve[column] for column in ("training", "held out", "least squares")]
        return np.hstack([*lab.weights_and_bias, *columns, lab.run.last_update.gradient])

    expected, matches = get_results(), []
    (source,) = (code.source for code in lab.editable_code if code.name == name)
    for old, new in REWRITES[name]:
        assert old in source
        run_code(page, name, source.replace(old, new))
        matches.append(np.allclose(get_results(), expected))
    assert matches == [False] + [True] * (len(matches) - 1)


@pytest.mark.parametrize(
    "link",
    [
        "game=X+7/+9&judged=champion&tested_on=league&bowler=league&step=150#errors",
        "game=&features=24&inputs=features&solver=lstsq&step=1#features",
    ],
)
def test_a_link_holds_all_that_is_shown(link):
    page = open_idle_page(link)
    assert page.lab.error_message == ""
    assert all(part in page.lab.get_address() for part in link.split("&")[:-1])
    assert open_idle_page(page.lab.get_address()).render_html() == page.render_html()


@pytest.mark.parametrize("query", ["features=15", "judged=best", "tested_on=me", "game=99"])
def test_an_invalid_link_value_is_named(query):
    assert query.partition("=")[0] in open_idle_page(query).lab.error_message
