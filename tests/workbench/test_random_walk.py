"""Random use of the workbench's page loses no work, and shows no score beside the wrong model."""

import random
import re

import pytest
from lab_helpers import get_options
from workbench_page_helpers import (
    CSV,
    HANDLERS,
    INVALID_FILES,
    MODEL,
    ONE_CLASS,
    UNUSABLE_TABLES,
    WORKBOOK,
    create_csv,
    format_score,
    get_text,
    get_work,
    send_events,
)

TEXTS = [create_csv(4), create_csv(5), ONE_CLASS, ""]


def create_random_event(lab, html, rng):
    """A control that is on the page, a dropped file, or a few steps of work."""
    drop_field = re.search(r'data-drop="(\w+)"', html)[1]
    presses = re.findall(r'data-press="(\w+)"(?: value="([^"]*)")?', html)
    button = rng.choice(sorted({name for name, _ in presses}))
    events = 4 * [("press", *rng.choice([press for press in presses if press[0] == button]))]
    events += 3 * [("work", "", rng.choice([1, 10, 300]))] * bool(lab.task)
    events += (
        2 * [("press", rng.choice(["confirm", "confirm", "cancel"]), "")] * bool(lab.confirmation)
    )
    events.append(("press", "tab", rng.choice(["", "train", "compare", "take"])))
    files = [CSV, WORKBOOK, MODEL, rng.choice(INVALID_FILES + UNUSABLE_TABLES)]
    events += 2 * [("upload", drop_field, rng.choice(files))]
    fields = dict.fromkeys(("pasted", "typed"), TEXTS) | {"setting:seed": ["0", "1"]}
    fields |= {name: get_options(html, name) for name in ("target", "header", "sheet", "use-0")}
    if visible_fields := [name for name in fields if f'id="{name}"' in html]:
        field = rng.choice(visible_fields)
        events += 2 * [("enter", field.replace("-", ":"), rng.choice(fields[field]))]
    return rng.choice(events)


def check_nothing_was_lost(before, after, event_name, default_choices):
    if event_name == "confirm":
        return
    if after["dataset"] is not before["dataset"]:
        old, new = before["dataset"].source, after["dataset"].source
        assert old.sample or old.data == new.data or (old.is_pasted and new.is_pasted)
        assert (before["choices"], any(before["results"])) == (default_choices, False)
    else:
        assert sum(map(bool, after["results"])) >= sum(map(bool, before["results"]))
        assert after["choices"] == before["choices"] or event_name in ("target", "use:0")
    if before["training"] and after["training"] is not before["training"]:
        assert event_name == "stop" or next(before["training"].steps, None) is None
    for entry, predictions in before["predictions"].items():
        assert entry in after["predictions"] or not entry.is_unsaved
        if predictions and predictions.is_unsaved:
            assert after["predictions"][entry] is predictions
    if (selected := before["selected"]) and selected.is_unsaved and not after["selected"].origin:
        assert event_name == "select_model"


def check_scores_match_models(lab, html):
    history = lab.history
    entries = {str(entry.id): entry for entry in history.entries}
    if (about := get_text(html, "about")) and (entry := history.selected):
        assert f"“{entry.model.schema.target.name}”" in about
        assert format_score(entry.model) in about
        is_other_table = bool(entry.origin) and entry.origin.dataset_id != lab.dataset.id
        assert ("another table" in about) == is_other_table
    for kind, entry_id in re.findall(r'id="use-model-(\w+)".*?value="(\d+)"', html):
        model = entries[entry_id].model
        assert (model.settings["model"], format_score(model)) == (
            kind,
            get_text(html, f"score-{kind}"),
        )
        assert entries[entry_id].origin.dataset_id == lab.dataset.id
    if get_text(html, "score") and (match := re.search(r'"select_model" value="(\d+)"', html)):
        entry = entries[match[1]]
        assert get_text(html, "score") == format_score(entry.model)
        assert get_text(html, "run-title").startswith(entry.title)
        assert entry.origin.dataset_id == lab.dataset.id
        assert bool(get_text(html, "other-model")) == (history.selected not in (None, entry))


@pytest.mark.usefixtures("single_step")
@pytest.mark.parametrize("seed", range(4))
def test_random_walk_loses_no_work_and_mislabels_no_score(page, seed):
    rng, lab = random.Random(seed), page.lab
    html = send_events(page, "enter setting:epochs 1")
    dataset_ids = set()
    for _ in range(400):
        kind, name, value = create_random_event(lab, html, rng)
        for _ in range(value if kind == "work" else 1):
            before, default_choices = get_work(lab), lab.dataset.default_choices
            lab.run_time_slice() if kind == "work" else getattr(lab, HANDLERS[kind])(name, value)
            lab.finish_update()
            check_nothing_was_lost(before, get_work(lab), name, default_choices)
            if not lab.task:
                break
        check_scores_match_models(lab, html := page.render_html())
        dataset_ids.add(lab.dataset.id)
    assert len(dataset_ids) > 2
    assert len(lab.history.entries) > 2
