"""The rock-paper-scissors page and commands, without a browser."""

import json

import pytest
from lab_helpers import open_link, send_event

from playgrad.cli import main
from playgrad.core.discovery import open_lab
from playgrad.games.rps.match import BOTS
from playgrad.sitegen.templates import load_templates
from playgrad.ui.page import Page


@pytest.fixture
def lab():
    return open_lab("rps")


@pytest.fixture
def run_rps(capsys):
    return lambda *words: (main(["rps", *map(str, words)]), *capsys.readouterr())


@pytest.mark.parametrize("bot_name", BOTS)
def test_the_bot_throws_what_it_chose_first_so_peeking_always_wins(lab, bot_name):
    page = Page(lab, load_templates())
    lab.press_button("bot", bot_name)
    lab.press_button("peek")
    was_defensive = False
    for _ in range(30):
        html = page.render_html()
        was_defensive |= "plans have been losing" in html
        wins = {"rock": "P", "paper": "S", "scissors": "R"}
        [throw] = [wins[name] for name in wins if f"next throw is <b>{name}" in html]
        lab.press_button("throw", throw)
    assert lab.statistics.lead == 30
    assert was_defensive == (bot_name == "champion")


@pytest.mark.parametrize("bot_name", BOTS)
def test_without_peeking_the_page_does_not_depend_on_the_next_throw(lab, bot_name):
    page = Page(lab, load_templates())
    lab.press_button("bot", bot_name)
    for throw in "RPSRRP":
        pages = set()
        for next_throw in "RPS":
            lab.next_decision = lab.next_decision._replace(throw=next_throw)
            pages.add(page.render_html())
        assert len(pages) == 1
        lab.press_button("throw", throw)


@pytest.mark.parametrize("bot_name", BOTS)
def test_the_page_and_the_command_agree_on_a_file(lab, run_rps, tmp_path, bot_name):
    file = tmp_path / "throws.csv"
    file.write_text("甲,乙\n" + "石头,布\n剪刀,布\n石头,剪刀\n" * 40, encoding="utf-16")
    status, _, error = run_rps("play", file)
    assert (status, "Name the column" in error) == (2, True)
    lab.upload_file("file", file.read_bytes())
    assert "Name the column" in lab.errors["pasted"]

    lab.enter_text("column", "甲")
    lab.press_button("bot", bot_name)
    lab.press_button("once")
    lab.run_until_idle()
    report = json.loads(run_rps("play", file, "--column", "甲", "--bot", bot_name, "--json")[1])
    assert [report[key] for key in ("won", "tied", "lost")] == [
        lab.statistics.gains[gain] for gain in (1, 0, -1)
    ]
    assert report["transitions"] == [[39, 0, 40], [0, 0, 0], [40, 0, 0]]


def test_invalid_throws_stay_in_their_field_and_are_never_played(lab):
    lab.enter_text("pasted", "RPS")
    lab.press_button("run", "1000")
    lab.enter_text("pasted", "RPS lizard")
    lab.press_button("run", "1000")
    assert (lab.task, lab.sequence, lab.fields["pasted"]) == (None, "", "RPS lizard")
    assert "lizard" in lab.errors["pasted"]


def test_the_rate_changes_in_mid_run_and_reset_ends_the_run(lab):
    lab.enter_text("opponent", "always rock")
    lab.press_button("run", "10000")
    next(lab.task.steps)
    lab.enter_text("rate", "0.9")
    for _ in range(10):
        next(lab.task.steps)
    assert (lab.step_count, lab.rates[1]) == (110, 1e6)
    lab.press_button("reset")
    assert (lab.step_count, lab.task) == (0, None)


def test_the_round_robin_agrees_with_the_command(lab, run_rps):
    lab.press_button("tab", "league")
    lab.press_button("league", "100")
    lab.run_until_idle()
    table = json.loads(run_rps("league", "--throws", 100, "--json")[1])
    assert lab.panel.get_context()["table"] == table
    assert next(iter(table)) == "champion"
    assert table["in a cycle"]["copycat"] == 1
    assert " 1 champion" in run_rps("league", "--throws", 100)[1]


def test_the_command_prints_a_text_report(run_rps):
    out = run_rps("play", "--script", "Always Rock", "--bot", "classic", "--rate", 0.2)[1]
    assert "more than luck" in out
    assert "favours rock: 1000 of 1000" in out
    assert "rate for rock: 1\n" in out


@pytest.mark.parametrize(
    ("flags", "cause"), [("--throws 0", "Throws must be"), ("--rate 0.1", "--bot classic")]
)
def test_the_command_refuses_invalid_flags(run_rps, flags, cause):
    status, out, error = run_rps("play", "--script", "random", *flags.split())
    assert (status, out, cause in error) == (2, "", True)


@pytest.mark.parametrize("source", ["pasted", "file"])
def test_throws_are_saved_and_outlast_a_reload_a_link_and_a_lesson_step(source):
    page, text = open_link("rps", "#runs"), "甲,乙\n石头,布\n剪刀,布"
    if source == "file":
        page.lab.upload_file("file", text.encode())
    else:
        page.lab.enter_text("pasted", text)
    saved = json.loads(page.handle_message('[["enter", "column", "甲"]]'))["store"]["runs"]

    def reload_page(query):
        other = Page(open_lab("rps"), load_templates())
        send_event(other, "restore", "runs", saved)
        send_event(other, "link", query, "runs")
        return other

    assert reload_page(page.lab.get_address()[1:-5]).render_html() == page.render_html()
    other = reload_page("sequence=PPP")
    assert (other.lab.sequence, "from the link" in other.render_html()) == ("PPP", True)
    assert other.lab.panel.serialize_state() == saved
    other = reload_page("lesson=1")
    assert (other.lab.sequence, other.lab.panels["runs"].serialize_state()) == ("", saved)
    other.lab.enter_text("opponent", "your sequence")
    assert other.lab.sequence == "RS"


def test_a_link_to_trained_weights_keeps_both_its_sequence_and_its_script():
    page = open_link("rps", "")
    send_event(page, "enter", "opponent", "copycat")
    send_event(page, "enter", "pasted", "RRS")
    other = open_link("rps", page.lab.get_address()).lab
    assert (other.is_pretrained, other.sequence, other.settings.opponent) == (
        True,
        "RRS",
        "copycat",
    )


@pytest.mark.parametrize("start", [("run", "25"), ("step", "")])
@pytest.mark.parametrize("change", [("rate", "0.9"), ("opponent", "copycat"), ("pasted", "RS")])
def test_a_change_after_a_run_is_not_shared_as_the_same_numbers(start, change):
    page = open_link("rps", "")
    send_event(page, "press", *start)
    page.lab.run_until_idle()
    assert "same numbers" in send_event(page, "press", "tab", "share")
    assert "same numbers" not in send_event(page, "enter", *change)
    assert "step=" not in page.lab.get_address()


@pytest.mark.parametrize("event", [("enter", "seed", "1"), ("press", "original", "")])
def test_the_round_robin_restarts_when_its_seed_or_the_code_changes(event):
    page = open_link("rps", "league=100#league")
    page.lab.receive_result(page.lab.task.serial, 0, "[0.5, null]")
    assert page.lab.panel.get_context()["table"]["classic"] == {"markov": 0.5}
    send_event(page, *event)
    assert (page.lab.panel.get_context()["table"], page.lab.task.result_count) == ({}, 0)


def test_the_json_report_has_stable_keys(run_rps):
    report = json.loads(run_rps("play", "--script", "always rock", "--throws", 4, "--json")[1])
    assert list(report) == ["won", "tied", "lost", "luck", "habits", "rates", "transitions"]
    assert report["habits"][0] == pytest.approx(
        {"name": "favours rock", "times": 4, "out_of": 4, "by_chance": 1 / 3, "luck": 3 / 3**4}
    )


def test_a_saved_edit_creates_the_bot_of_the_first_match(lab):
    source = lab.editable_code[0].source.replace("self.rng =", "self.count = 0; self.rng =")
    lab.edits.apply_sources({"classic": source.replace("r, eta =", "self.count += 1; r, eta =")})
    saved = lab.edits.serialize_state()
    lab.edits.apply_sources({})
    page = Page(open_lab("rps"), load_templates())
    for event in ("restore", ".edits", saved), ("start", "", ""), ("press", "throw", "R"):
        send_event(page, *event)
    assert (page.lab.edits.failure, page.lab.run.bot.learner.count) == (None, 1)


@pytest.mark.parametrize(
    ("step_number", "kind", "name", "value"),
    [
        (1, "upload", "file", "UlBT"),  # RPS in Base64
        (9, "sweep_error", "{serial}", "out of memory"),
    ],
)
def test_a_lesson_step_has_no_result_if_an_event_stops_its_run(step_number, kind, name, value):
    page = open_link("rps", f"lesson={step_number}")
    send_event(page, "press", "predict", "0")
    send_event(page, "press", "attempt", "")
    send_event(page, kind, name.format(serial=page.sent_sweep_serial), value)
    assert (page.lab.lesson.result, page.lab.lesson.was_interrupted) == (None, True)


def test_a_text_above_the_limit_does_not_play_the_previous_throws(lab):
    lab.enter_text("pasted", "RPS")
    lab.enter_text("pasted", "R" * 1_000_001)
    lab.press_button("once")
    assert (lab.task, "the limit is 1,000,000" in lab.errors["pasted"]) == (None, True)


@pytest.mark.parametrize("event", [("press", "throw", "P"), ("enter", "opponent", "your sequence")])
def test_a_lesson_step_has_no_result_if_the_user_replaces_its_script(event):
    page = open_link("rps", "sequence=PS&lesson=1")
    send_event(page, "press", "predict", "0")
    send_event(page, "press", "attempt", "")
    send_event(page, *event)
    page.lab.run_until_idle()
    assert (page.lab.lesson.result, page.lab.lesson.was_interrupted) == (None, True)
