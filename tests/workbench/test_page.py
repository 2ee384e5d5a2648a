"""The workbench's page, without a browser."""

import base64
import gzip
import io
import json
import re
import zipfile
from pathlib import Path

import pytest
from lab_helpers import find_english, send_event, walk_randomly
from workbench_page_helpers import (
    CSV,
    INVALID_FILES,
    MODEL,
    ONE_CLASS,
    UNUSABLE_TABLES,
    create_csv,
    create_workbook,
    format_score,
    get_text,
    get_work,
    send_events,
)

import playgrad
from playgrad.core.discovery import open_lab
from playgrad.core.steps import run_steps
from playgrad.files.loading import read_model
from playgrad.files.tables.reader import read_table
from playgrad.sitegen.catalogues import use_locale
from playgrad.sitegen.templates import load_templates
from playgrad.ui.page import Page
from playgrad.workbench.lab.samples import create_sample_csv

FIXTURES = Path(__file__).parents[1] / "fixtures"
MISREAD_DIRECTORY = FIXTURES / "misread"


@pytest.mark.parametrize("kind", ["linear", "mlp", "svm"])
def test_the_page_trains_the_model_that_the_library_does(page, kind):
    html = send_events(page, "press sample fruit", f"press train {kind}", "press save_model")
    table = run_steps(read_table(create_sample_csv("fruit")))
    saved, expected = (
        read_model(io.BytesIO(page.lab.download[1]), ""),
        playgrad.fit(table, model=kind),
    )
    assert saved.scores == expected.scores
    assert (saved.predict(table) == expected.predict(table)).all()
    assert saved.curve["held out"][0] < saved.curve["held out"][-1] == expected.scores["accuracy"]
    assert f"{expected.scores['accuracy']:.2%}" in html


def test_choices_reach_the_model(page):
    choices = (
        "enter target 3",
        "enter use:0 number",
        "enter use:5 unused",
        "enter task_type regression",
    )
    send_events(page, *choices, "press train")
    schema = page.lab.model.schema
    assert (schema.target.name, schema.target.classes) == ("floor", [])
    assert schema.inputs == ["id", "district", "area", "lift", "rent"]
    assert 'id="stale"' in send_events(page, "enter use:0 unused")
    assert "holds text" in send_events(
        page, "press tab", "enter target 1", "enter task_type regression"
    )


def test_comparison_and_search(page):
    send_events(
        page, "press sample spirals", "press tab compare", "press compare", "press model svm"
    )
    scores = page.lab.panel.comparison.scores
    assert scores["mlp"] > scores["linear"] + 0.2
    send_events(page, "press search", "press use_best")
    search = page.lab.panels["compare"].searches["svm"][0]
    chosen = tuple(page.lab.model.settings[name] for name in search.grid)
    assert search.scores[chosen] == max(search.scores.values()) > min(search.scores.values())


def test_a_result_is_stale_exactly_when_a_setting_that_it_used_changes(page):
    def find_stale_results(*events):
        html = send_events(page, *events, "press tab train") + send_events(
            page, "press tab compare"
        )
        return set(re.findall(r'id="(stale[\w-]*)"', html))

    events = "press sample fruit", "press model mlp", "enter setting:epochs 1", "press search"
    assert find_stale_results(*events, "press compare", "press train linear") == set()
    assert find_stale_results("enter setting:layers 4") == {"stale-comparison"}
    assert find_stale_results("press model mlp") == {"stale", "stale-comparison"}
    assert "stale-search" in find_stale_results("enter setting:rate 0.03")
    events = "enter setting:rate 0.003", "enter setting:layers 128,64", "press model linear"
    assert find_stale_results(*events) == set()
    assert len(find_stale_results("press model mlp", "enter use:0 unused")) == 3
    assert find_stale_results("press model linear", "enter setting:seed 1") >= {"stale"}


def test_a_typed_setting_reaches_the_model_and_an_invalid_one_does_not(page):
    events = (
        "press tab train",
        "press model mlp",
        "enter setting:epochs 1",
        "enter setting:layers 5",
    )
    assert get_text(send_events(page, *events, "enter setting:layers x"), "setting:layers-error")
    html = send_events(page, "press train")
    assert page.lab.model.estimator.coefs_[0].shape[1] == 5
    assert 'name="setting:layers" value="5"' in html
    assert not get_text(html, "setting:layers-error")


def test_a_new_table_resets_every_choice(page):
    choices = "target 3", "task_type regression", "use:0 number", "group 5", "match_case yes"
    send_events(page, *(f"enter {choice}" for choice in choices), "enter missing 7")
    html = send_events(page, "press sample fruit", "press confirm")
    expected = Page(open_lab("workbench"), load_templates())
    assert html == send_events(expected, "press sample fruit")


def test_closing_the_page_asks_while_a_model_of_the_users_table_is_unsaved(page):
    assert "data-unsaved" not in send_events(page, "press train")
    assert "data-unsaved" in send_events(
        page, ("enter", "pasted", create_sample_csv("fruit")), "press confirm", "press train"
    )
    assert "data-unsaved" not in send_events(page, "press save_model")


def test_a_bad_file_loses_nothing(page):
    send_events(
        page, "press train", ("upload", "table", b"a,b\n"), ("upload", "model", b"a,b\n1,2")
    )
    assert page.lab.errors.keys() == {"table", "model"}
    assert (len(page.lab.table), page.lab.model.schema.target.name) == (400, "rent")


def test_a_large_file_is_uploaded_in_chunks(page):
    data = create_sample_csv("fruit").encode()
    for start in range(0, len(data), 1000):
        part = base64.b64encode(data[start : start + 1000]).decode()
        send_event(page, "upload", f"table {start} {len(data)}", part)
    page.lab.run_until_idle()
    assert page.lab.dataset.source.data == data


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("format1-*.npz")), ids=lambda path: path.stem)
def test_a_lab_model_opens(page, path):
    recipe = path.stem.removeprefix("format1-")
    assert f"{recipe} model" in send_events(page, ("upload", "table", path.read_bytes()))
    assert page.lab.model.recipe == recipe


def test_names_and_cells_stay_text(page):
    text = create_sample_csv("fruit").replace("colour", "<i>{0}").replace("pear", "<script>")
    for event in ("enter", "pasted", text), "press train", "press tab take", "press predict_table":
        html = send_events(page, event)
        assert "<i>{0}" not in html
        assert "<script>" not in html
    assert "&lt;script&gt;" in html


def test_any_use_of_the_chinese_page_shows_no_english():
    text = "面积,区,价格\n" + "".join(f"{n % 9 or ''},{'东西'[n % 2]},{n / 2}\n" for n in range(30))
    with use_locale("zh", "workbench"):
        page = Page(open_lab("workbench"), load_templates(), "zh")
        page.lab.on_sample = lambda name: page.lab.read_pasted(text)
        shown = [send_events(page, "press sample rents", "press train", "press predict_table")]
        shown += walk_randomly(page, 25)
        assert {text for html in shown for text in find_english(html, "workbench")} == set()
    assert json.loads(page.handle_message("[]"))["store"] == {}


def create_zip(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("table.csv", data)
    return file.getvalue()


def download_model(page):
    send_events(page, "press save_model")
    return read_model(io.BytesIO(page.lab.download[1]), "")


def finish_file_tasks(lab):
    while lab.file_tasks:
        lab.run_time_slice()


@pytest.mark.usefixtures("single_step")
@pytest.mark.parametrize("tab", ["", "train", "compare", "take"])
def test_refused_file_changes_and_cancels_nothing(page, tab):
    send_events(page, ("upload", "table", CSV), "press train", ("upload", "rows", CSV))
    lab = page.lab
    lab.press_button("train", "mlp")
    lab.press_button("tab", tab)
    expected = get_work(lab)
    uploads = [("table", data) for data in INVALID_FILES + UNUSABLE_TABLES]
    if tab == "take":
        uploads += [(field, data) for field in ("rows", "model") for data in INVALID_FILES]
    for field, data in uploads:
        lab.upload_file(field, data)
        finish_file_tasks(lab)
        assert get_text(page.render_html(), f"{field}-error"), (field, data[:30])
        assert get_work(lab) == expected
    lab.run_until_idle()
    assert lab.model.settings["model"] == "mlp"


def test_replacing_a_table_asks_and_keeps_its_model(page):
    page.lab.file_names["table"] = "first.csv"
    assert not get_text(send_events(page, ("upload", "table", CSV)), "confirmation")
    send_events(page, "enter target 0", "press train")
    expected = get_work(page.lab)
    question = get_text(send_events(page, "press sample fruit"), "confirmation")
    assert all(word in question for word in ("Fruit", "first.csv", "choices", "results"))
    send_events(page, "press cancel")
    assert get_work(page.lab) == expected

    html = send_events(page, "press sample fruit", "press confirm", "press tab train")
    assert (len(page.lab.table), get_text(html, "score")) == (400, "–")
    about = get_text(send_events(page, "press tab take"), "about")
    assert all(word in about for word in ("“x”", "first.csv (60 rows)", "another table"))


def test_model_dropped_as_data_asks_and_keeps_the_unsaved_model(page):
    send_events(page, "press train")
    trained = page.lab.history.selected
    assert "is not saved" in get_text(send_events(page, ("upload", "table", MODEL)), "confirmation")
    assert page.lab.history.selected is trained
    assert "“opened”" in get_text(send_events(page, "press confirm"), "about")
    html = send_events(page, "press tab train")
    assert "“rent”" in get_text(html, "run-title")
    assert "“opened”" in get_text(html, "other-model")
    send_events(page, f"press select_model {trained.id}")
    assert download_model(page).scores == trained.model.scores


def test_each_compared_model_can_be_selected_with_its_own_score(page):
    send_events(page, "press train", "press sample spirals", "press confirm", "press tab compare")
    ranking = send_events(page, "press compare")
    assert page.lab.model.scores["accuracy"] == max(page.lab.panel.comparison.scores.values())
    for kind in "linear", "mlp", "svm":
        entry_id = re.search(rf'id="use-model-{kind}".*?value="(\d+)"', ranking)[1]
        about = get_text(send_events(page, f"press select_model {entry_id}"), "about")
        expected = playgrad.fit(run_steps(read_table(create_sample_csv("spirals"))), model=kind)
        model = download_model(page)
        assert (model.settings["model"], model.scores) == (kind, expected.scores)
        assert get_text(ranking, f"score-{kind}") == format_score(expected)
        assert about.endswith(format_score(expected))
        assert "Spirals" in about
    html = send_events(page, "enter target 0", "press tab compare")
    assert "“arm”" in get_text(html, "stale-comparison")
    assert get_text(html, "score-svm") == format_score(expected)


@pytest.mark.usefixtures("single_step")
def test_second_training_asks_and_a_stopped_one_is_flagged(page):
    lab = page.lab
    send_events(page, "press train")
    lab.press_button("train", "mlp")
    running = lab.task
    lab.press_button("train", "mlp")
    assert (lab.task, lab.confirmation) == (running, None)
    lab.press_button("compare")
    assert lab.task is running
    assert "will be stopped" in get_text(page.render_html(), "confirmation")
    about = get_text(send_events(page, "press stop", "press tab take"), "about")
    assert about.startswith("Linear")
    assert "earlier model" in about


def test_retraining_adds_an_entry_only_if_something_changed(page):
    send_events(page, "press train", "press train", "enter setting:seed 7", "press train")
    assert [entry.changed_settings for entry in page.lab.history.entries] == ["", "Seed = 7"]
    assert "Seed = 7" in get_text(send_events(page, "press tab take"), "about")


def test_unsaved_predictions_are_replaced_only_after_confirmation(page):
    send_events(
        page, ("upload", "table", CSV), "press train", "press tab take", ("upload", "rows", CSV)
    )
    html = send_events(page, ("enter", "typed", "x,y\n1,2"))
    assert get_text(html, "predicted") == "Predictions: 60"
    assert get_text(send_events(page, "press confirm"), "predicted") == "Predictions: 1"


def test_unusable_default_choices_do_not_refuse_a_usable_table(page):
    send_events(page, ("upload", "table", create_workbook(notes=ONE_CLASS * 9, data=create_csv(0))))
    assert page.lab.table.names == ["x", "y", "label"]
    assert get_text(send_events(page, "enter sheet notes"), "sheet-error")
    only_identifier = "id,y\n" + "".join(f"{n},{n * n % 17 / 3}\n" for n in range(1, 60))
    send_events(page, ("enter", "pasted", only_identifier), "press confirm", "enter use:0 number")
    assert page.lab.problem.target.name == "y"


@pytest.mark.parametrize("compress", [bytes, gzip.compress, create_zip])
def test_encoding_is_chosen_for_the_table_and_for_new_rows(page, compress):
    text = create_csv(0, "城市").replace("x,", "面积,").replace("a\n", "北京\n")
    data = compress(text.encode("gbk"))
    assert "面积,y,城市" in send_events(page, ("upload", "table", data))
    send_events(page, "press choose_encoding gb18030", "enter header no")
    assert page.lab.table.columns[0].get_cells(slice(1)) == ["面积"]
    send_events(page, "enter header yes", "press train", "press tab take")
    assert page.lab.model.schema.target.classes == ["b", "北京"]
    assert "面积,y,城市" in send_events(page, ("upload", "rows", data))
    assert (
        get_text(send_events(page, "press choose_encoding gb18030"), "predicted")
        == "Predictions: 60"
    )


def test_the_split_is_shown_and_can_be_chosen(page):
    html = send_events(page, ("upload", "table", (MISREAD_DIRECTORY / "patients.csv").read_bytes()))
    assert '<option value="group" selected>' in html
    assert '<option value="0" selected>patient_id' in html
    assert "no better than the baseline" in get_text(send_events(page, "press train"), "verdict")
    html = send_events(page, "press tab", "enter split random", "press train")
    assert ('id="verdict"' in html, page.lab.model.schema.inputs) == (
        False,
        ["patient_id", "pulse"],
    )
    assert "needs a column of dates" in send_events(page, "press tab", "enter split time")
    send_events(page, "enter split group", "enter group 1")
    assert page.lab.problem.split.column.name == "pulse"


def test_a_rare_class_leads_the_results(page):
    html = send_events(
        page,
        ("upload", "table", (MISREAD_DIRECTORY / "rare-class.csv").read_bytes()),
        "press train",
    )
    assert html.index('id="recall"') < html.index('id="auc"') < html.index('id="score"')
    assert 'id="verdict-linear"' in send_events(page, "press tab compare", "press compare")


def test_the_user_chooses_how_cells_are_read(page):
    rows = "".join(
        f"{n + 1}.200;01/02/20{n:02};{['AA', 'Aa', 'B', 'NA'][n % 4]}\n" for n in range(24)
    )
    send_events(page, ("upload", "table", f"x;day;y\n{rows}".encode()))
    send_events(page, "enter option:decimal comma", "enter option:date_order dmy")
    assert page.lab.problem.classes == ["AA", "Aa", "B", "NA"]
    send_events(page, "enter missing NA", "enter match_case no", "press train")
    schema = page.lab.model.schema
    assert (schema.features[0].fill > 1000, schema.features[1].order) == (True, "dmy")
    assert schema.target.classes == ["AA", "B"]
    send_events(page, "press tab take", "press predict_table", "press save_predictions xlsx")
    name, data = page.lab.download
    assert (name, run_steps(read_table(data)).names[-1]) == ("predictions.xlsx", "predicted y")
