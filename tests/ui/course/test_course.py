"""Every lab's lesson, exercises and editable code, driven without a browser."""

import ast
import importlib
import inspect
import json
import re
import textwrap

import numpy as np
import pytest
from lab_helpers import find_english, send_event, walk_randomly

from playgrad.core.discovery import PACKAGE_DIRECTORY, find_lab_directories, list_games, open_lab
from playgrad.learn.linear import regression as linear
from playgrad.learn.nn import layers
from playgrad.sitegen.catalogues import use_locale
from playgrad.sitegen.lessons import JINJA, create_lesson_templates
from playgrad.sitegen.templates import load_templates
from playgrad.ui.course import AnswerError, Exercise, live
from playgrad.ui.course.running import Output
from playgrad.ui.page import Page
from playgrad.ui.tasks import Sweep

LABS = {name: type(open_lab(name)) for name in list_games()}
EXERCISES = [pytest.param(e, id=f"{n}-{e.name}") for n in list_games() for e in LABS[n].exercises]


def open_page(name):
    return Page(open_lab(name), load_templates())


def get_answer_error(exercise, source):
    try:
        list(exercise.check_answer(source, 1, Output()))
    except AnswerError as error:
        return error


@pytest.mark.parametrize("name", list_games())
def test_a_lab_has_a_complete_course(name):
    assert len(LABS[name].lesson_steps) >= 6
    assert len(LABS[name].exercises) >= 3
    assert LABS[name].editable_code


@pytest.mark.parametrize(
    "path",
    sorted(PACKAGE_DIRECTORY.rglob("lessons/en/*.md")),
    ids=lambda path: f"{path.parts[-4]}/{path.name}",
)
def test_a_translation_has_the_same_sections_choices_and_figures(path):
    slots = re.compile(rf"{JINJA.pattern}|\]\(#.*?\)")  # figures, and links to controls

    def get_outline(text):
        return [
            (section.split(":")[0], section.count("\n- "), set(slots.findall(section)))
            for section in re.split(r"^# ", text, flags=re.M)
        ]

    chinese = (path.parent.with_name("zh") / path.name).read_text("utf-8")
    assert get_outline(chinese) == get_outline(path.read_text("utf-8"))


@pytest.mark.parametrize("name", list_games())
def test_each_step_of_a_lesson_ends_in_one_of_its_choices(name):
    page = open_page(name)
    lesson = page.lab.lesson

    def check_page():
        with use_locale("zh", name):
            chinese = Page(page.lab, load_templates(), "zh").render_html()
        assert find_english(chinese, name) == []
        for html in chinese, page.render_html():
            ids = re.findall(r' id="([^"]*)"', html)
            assert {item for item in ids if ids.count(item) > 1} == set()
            assert {
                *lesson.step.scroll_target.split(),
                *re.findall(r'data-show="(.*?)"', html),
            } <= {*ids}
            prose = re.search(r'<aside class="lesson.*</aside>', html, re.S)[0]
            assert not re.search(r"\*\*|\$|\\[a-z]|\b(nan|inf|None)\b", prose)
        return html

    for number in range(len(lesson.names), 0, -1):  # no step may rely on the one before
        send_event(page, "press", "lesson", str(number))
        if 'id="question"' in check_page():
            send_event(page, "press", "predict", "0")
            send_event(page, "press", "attempt", "")
            check_page()
            page.lab.run_until_idle()
            html = check_page()
            assert html.count('class="choice true"') == 1
            assert ("Answer: " in html) == (lesson.result.choice != 0)
    assert sorted(lesson.done) == sorted(lesson.names)


@pytest.mark.parametrize("name", list_games())
def test_a_step_can_be_rendered_whatever_the_learner_does(name):
    page = open_page(name)
    for n, _ in enumerate(walk_randomly(page, 3, seed=2)):
        step = page.lab.lesson_steps[n % len(page.lab.lesson_steps)](page.lab)
        assert page._load_section("lesson", step.name, step.get_figures()).text()


def test_no_line_of_a_lesson_can_start_with_the_punctuation_after_a_formula():
    for directory in find_lab_directories().values():
        for name, html in create_lesson_templates(directory).items():
            assert not re.search(r"</math></span>[,.，。：](?!</span>)", html), name


def test_an_experiment_that_the_learner_changes_gives_no_result():
    page = open_page("bowling")
    step_number = next(
        n for n, step in enumerate(LABS["bowling"].lesson_steps, 1) if step(None).has_question
    )
    events = [("lesson", str(step_number)), ("predict", "0")]
    for button, value in events:
        send_event(page, "press", button, value)
    page.lab.lesson.on_attempt()
    send_event(page, "press", "reset", "")
    page.lab.run_until_idle()
    assert "You changed the experiment" in page.render_html()
    assert page.lab.lesson.done == []


@pytest.mark.parametrize("exercise", EXERCISES)
def test_the_solution_passes_and_wrong_answers_fail(exercise):
    assert get_answer_error(exercise, exercise.solution_source) is None
    signature = f"def {exercise.name}({', '.join(exercise.parameters)}):\n"
    for source in exercise.starter, signature + "    return 0", signature + "    pass", "", "x = ":
        assert get_answer_error(exercise, source)
    if type(exercise).judge_answer is Exercise.judge_answer:
        assert "Replace each ..." in get_answer_error(exercise, exercise.starter).message
    crash = get_answer_error(exercise, signature + "    x = 1\n    return x / 0")
    assert (crash.line, "ZeroDivisionError" in crash.message) == (3, True)


@pytest.mark.parametrize("exercise", EXERCISES)
def test_each_common_error_gets_its_own_hint_on_any_inputs(exercise):
    assert exercise.common_errors or type(exercise).judge_answer is not Exercise.judge_answer
    for function, hint in exercise.common_errors.items():
        for seed in range(3):
            with pytest.raises(AnswerError) as raised, np.errstate(all="ignore"):
                list(exercise.judge_answer(function, np.random.default_rng(seed), Output()))
            assert raised.value.hint == hint


@pytest.mark.parametrize("name", list_games())
def test_each_exercise_is_translated_into_both_languages(name):
    with use_locale("zh", name):
        page = Page(open_lab(name), load_templates(), "zh")
        send_event(page, "press", "tab", "exercises")
        for exercise in page.lab.exercises:
            send_event(page, "press", "exercise", exercise.name)
            send_event(page, "enter", f"answer:{exercise.name}", exercise.solution_source)
            send_event(page, "press", "check", "")
            page.lab.run_until_idle()
            assert find_english(page.render_html(), name) == []
            assert 'class="verdict green"' in page.render_html()


def layer_gradient(x, dy):
    return x.T @ dy / len(x), dy.mean(axis=0)


@pytest.mark.parametrize(
    ("returned", "message", "hint"),
    [
        ("-x.T @ dy / n, dy.mean(0)", "dW[", "sign"),
        ("x.T @ dy / n, dy.sum(0)", "db[", "a sum where a mean"),
        ("x.T @ dy / n / n, dy.mean(0)", "dW[", "one mean too many"),
        ("x.T @ dy / n / 2, dy.mean(0)", "off by", "0.5 times"),
        ("dy.T @ x / n, dy.mean(0)", "shape (2, 3), and yours has (3, 2)", "transposed"),
        ("x.T @ dy / n, dy.mean(0) + 0 * dy[0, :, None]", "db should have", "broadcasting"),
        ("x.T @ dy / n, dy.mean(0, keepdims=True)", "(1, 3)", "length 1"),
        ("x.T @ dy / n, dy.mean()", "yours has ()", "axis="),
        ("x @ dy, 0", "Line 3: ValueError", "shapes do not fit"),
        ("x.T @ dy * np.nan, dy.mean(0)", "nan", "not finite"),
        ("x.T @ dy / n", "dW, db", ""),
        ("exit()", "Line 3", ""),
    ],
)
def test_common_errors_are_recognised(returned, message, hint):
    def draw_arguments(rng):
        n = rng.integers(4, 9)
        return rng.normal(size=(n, 2)), rng.normal(size=(n, 3))

    exercise = Exercise(layer_gradient, draw_arguments, ("dW", "db"))
    error = get_answer_error(
        exercise, f"def layer_gradient(x, dy):\n    n = len(x)\n    return {returned}"
    )
    assert message in error.message
    assert hint in error.hint


@pytest.mark.parametrize("name", list_games())
def test_editable_code_is_the_real_source_and_equivalent_rewrites_learn_the_same(name):
    def train_one_step(lab):
        lab.press_button("reset")
        lab.press_button("step")
        lab.run_until_idle()
        return json.dumps(lab.model.curve)

    lab = open_lab(name)
    original = train_one_step(lab)
    for code in lab.editable_code:
        definition = vars(importlib.import_module(code.module))[code.names[0]]
        assert textwrap.dedent(inspect.getsource(definition)) in code.source
        assert [node.name for node in ast.parse(code.source).body] == code.names
    for rewrite in (lambda code: code.source), wrap_definitions:
        lab.edits.apply_sources({code.name: rewrite(code) for code in lab.editable_code})
        assert train_one_step(lab) == original


def wrap_definitions(code):
    """Follow `code` with a subclass of each of its classes, and a partial of each function."""
    module = vars(importlib.import_module(code.module))
    wrappers = [
        f"class {name}({name}): pass"
        if isinstance(module[name], type)
        else f"{name} = partial({name})"
        for name in code.names
    ]
    return "\n".join([code.source, "from functools import partial", *wrappers])


def run_gradient_edit(change):
    """The bowling lab, after running its gradient with `change` made to the source."""
    page = open_page("bowling")
    code = next(
        code for code in page.lab.editable_code if "compute_loss_and_gradient" in code.names
    )
    send_event(page, "press", "tab", "code")
    send_event(page, "press", "piece", code.name)
    send_event(page, "enter", f"code:{code.name}", change(code.source))
    send_event(page, "press", "run_code", "")
    page.handle_message("[]")
    return page


ZERO_GRADIENT = (
    "def compute_loss_and_gradient(w, b, X, y):\n    print('<hi>')\n    return 1.0, 0 * w, 0.0\n"
)


def test_an_edit_runs_prints_and_is_reset():
    page = run_gradient_edit(lambda _: ZERO_GRADIENT)
    page.lab.take_steps(300)
    with page.lab.catch_user_errors():
        page.lab.run_until_idle()
    assert len(set(page.lab.model.curve["held out"])) == 1
    assert "&lt;hi&gt;" in page.render_html()
    assert ZERO_GRADIENT not in send_event(page, "press", "reset_code", "")
    page.lab.take_steps(300)
    page.lab.run_until_idle()
    assert page.lab.model.curve["held out"][-1] < 200


@pytest.mark.parametrize(
    ("source", "line", "cause"),
    [
        ("x = 1\ndef compute_loss_and_gradient(:", 2, "SyntaxError"),
        ("import nothing_of_the_kind", 1, "ModuleNotFoundError"),
        ("def compute_loss_and_gradient(w, b, X, y):\n\n    return X @ X", 3, "ValueError"),
        ("def compute_loss_and_gradient(w, b, X, y):\n    raise SystemExit", 2, "SystemExit"),
        (
            "def compute_loss_and_gradient(*a):\n    compute_loss_and_gradient(*a)",
            2,
            "RecursionError",
        ),
        ("def compute_loss_and_gradient(w, b, X, y):\n    pass", 0, "could not use"),
        ("def other(): pass", 0, "needs compute_loss_and_gradient"),
        ("np = None\nloss_and_gradient = 3", 0, "needs compute_loss_and_gradient"),
        pytest.param("#" * 100_001, 0, "limit", id="long"),
    ],
)
def test_a_failing_edit_is_explained_and_the_original_takes_over(source, line, cause):
    before = dict(vars(linear)), linear.compute_loss_and_gradient.__code__
    page = run_gradient_edit(lambda _: source)
    assert f'data-line="{line}"' in page.render_html()
    assert cause in re.search(r'id="code-error">(.*)', page.render_html())[1]
    assert list(page.lab.panel.drafts.values()) == [source]
    assert (vars(linear), linear.compute_loss_and_gradient.__code__) == before


def test_an_edit_runs_after_a_reload_but_not_after_a_stop():
    stored = run_gradient_edit(lambda _: ZERO_GRADIENT).stored
    for attempt, running in ("first", [ZERO_GRADIENT]), ("again", []):
        live.apply_edits([])
        page = open_page("bowling")
        events = [["restore", name, text] for name, text in stored.items()] + [
            ["start", attempt, ""]
        ]
        page.handle_message(json.dumps(events))
        assert list(page.lab.edits.running.values()) == running
        assert list(page.lab.panels["code"].drafts.values()) == [ZERO_GRADIENT]


def test_an_edited_class_keeps_its_identity_its_subclasses_and_super():
    code = live.EditableCode("conv", "", layers.Conv1D)
    layer, x = layers.Conv1D(np.ones((2, 1)), np.zeros(1)), np.ones((1, 3))
    live.apply_edits(
        [code.create_edit(code.source.replace("return super()", "return 10 * super()"))]
    )
    assert layer.forward(x).tolist() == [[20, 20]]
    live.apply_edits([])
    assert layer.forward(x).tolist() == [[2, 2]]


def test_a_sweep_carries_the_edits_to_its_workers():
    page = run_gradient_edit(lambda _: ZERO_GRADIENT)
    (call,) = Sweep("", json.dumps, [0], print).calls
    assert json.loads(call)[-1][0][-1] == ZERO_GRADIENT
    assert "This lab is running your code" in page.render_html()


UNREADABLE_WORK = [
    *("", "[]", '{"format": 2}', '{"format": 1, "done": [{}]}'),
    '{"format": 3, "drafts": {}, "sources": {}, "done": [], "piece": ""}',
    '{"format": 2, "drafts": {"loss": {"source": 1, "fingerprint": "0"}}, "sources": {"loss": []}}',
]


@pytest.mark.parametrize("panel", ["lesson", "code", "exercises", ".edits"])
@pytest.mark.parametrize("text", UNREADABLE_WORK)
def test_damaged_or_newer_work_is_reported_and_never_overwritten(panel, text):
    page = open_page("bowling")
    assert "damaged" in send_event(page, "restore", panel, text)
    events = [["press", "lesson", "2"], ["enter", "code:loss", "1"], ["enter", "answer:x", "1"]]
    assert panel not in json.loads(page.handle_message(json.dumps(events)))["store"]
