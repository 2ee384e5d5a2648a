"""Nothing that a page shows lacks a translation."""

import ast
import html
import re
from pathlib import Path
from string import Formatter

import pytest
from lab_helpers import find_english, walk_randomly

from playgrad.core.discovery import list_games, open_lab
from playgrad.core.errors import InputError
from playgrad.core.i18n import join_phrases, tr, translate
from playgrad.sitegen import catalogues
from playgrad.sitegen.catalogues import use_locale
from playgrad.sitegen.templates import load_templates
from playgrad.ui.page import Page

SOURCE = Path(__file__).parents[2] / "pysrc"
MESSAGES = catalogues.collect_messages()


def find_placeholders(message):
    return {(name, spec) for _, name, spec, _ in Formatter().parse(message) if name}


@pytest.mark.parametrize("part", sorted(MESSAGES))
def test_each_message_has_a_translation_with_its_placeholders(part):
    translations = catalogues.load_translations("zh").get(part, {})
    assert translations.keys() == MESSAGES[part], "Run python -m playgrad.sitegen.catalogues"
    assert [
        english
        for english, text in translations.items()
        if find_placeholders(english) != find_placeholders(text)
    ] == []


@pytest.mark.parametrize("layer", ["learn", "games", "files", "train", "workbench", "ui"])
def test_each_error_is_a_phrase(layer):
    untranslated = [
        f"{path.name}:{node.lineno}"
        for path in (SOURCE / layer).rglob("*.py")
        if "commands" not in (path.stem, path.parent.name)  # the command line is English
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and node.args
        if re.fullmatch("InputError|TrainingError|tr", ast.unparse(node.func))
        if isinstance(node.args[0], ast.JoinedStr | ast.BinOp)
        or (isinstance(node.args[0], ast.Constant) and ast.unparse(node.func) != "tr")
    ]
    assert untranslated == []


@pytest.mark.parametrize("name", list_games())
def test_a_chinese_lab_shows_no_english(name):
    with use_locale("zh", name):
        page = Page(open_lab(name), load_templates(), "zh")
        assert {
            text for rendered in walk_randomly(page, 12) for text in find_english(rendered, name)
        } == set()


def test_a_phrase_is_english_until_a_page_shows_it():
    error = InputError(tr("always “{answer}”", answer=join_phrases([tr("training"), "<training>"])))
    assert str(error) == "always “training, <training>”"
    with use_locale("zh", "site"):
        assert translate(str(error)) == "总是答“训练集、<training>”"
        rendered = load_templates().from_string("{{ text }}").render(text=str(error))
        assert "<" not in rendered
        assert html.unescape(rendered) == translate(error)
