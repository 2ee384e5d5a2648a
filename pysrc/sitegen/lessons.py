"""Turns a lab's lessons/LANGUAGE/FILE.md into templates, one for each section.

# name: Its title
Text, with $maths$, {{ figures }} and [a control](#its-id) to point out.
## A question?
- a choice
- another
The explanation, shown after trying.
"""

import re
from pathlib import Path

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

JINJA = re.compile(r"\{\{ .*? \}\}|\{% .*? %\}")
PLACEHOLDER_PREFIX = "908172635"  # starts a number that Markdown and LaTeX do not alter
CONTROL_LINK = re.compile(r'<a href="#([\w-]+)">(.*?)</a>')
# A browser would break a line between a formula and the punctuation after it.
PUNCTUATED_MATH = re.compile(
    r'<span class="math inline">(?:(?!</span>).)*</span>[,.:;，。：；、）]'
)


def _render_math(latex: str, options: dict[str, bool]) -> str:
    if options["display_mode"]:  # it may scroll, so the keyboard must reach it
        return convert(latex, display="block").replace("<math", '<math tabindex="0"', 1)
    return convert(latex)


markdown = MarkdownIt("commonmark", {"html": False}).use(dollarmath_plugin, renderer=_render_math)


def create_lesson_templates(lab_directory: Path) -> dict[str, str]:
    templates = {}
    for path in sorted((lab_directory / "lessons").glob("*/*.md")):
        _, *parts = re.split(r"^# (\w+): (.+)$", path.read_text("utf-8"), flags=re.M)
        for name, title, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            templates[f"lessons/{path.parent.name}/{path.stem}/{name}"] = _create_section_template(
                title, body
            )
    return templates


def _create_section_template(title: str, body: str) -> str:
    text, _, rest = body.partition("\n## ")
    question, _, rest = rest.partition("\n")
    choices, _, explanation = rest.strip().partition("\n\n")
    items = [
        _render_markdown(line.removeprefix("- "), inline=True) for line in choices.splitlines()
    ]
    macros = {
        "title()": _render_markdown(title, inline=True),
        "text()": _render_markdown(text),
        "question()": _render_markdown(question, inline=True),
        "choice(n_)": "".join(
            f"{{% if n_ == {n} %}}{item}{{% endif %}}" for n, item in enumerate(items)
        ),
        "explanation()": _render_markdown(explanation),
    }
    definitions = (f"{{% macro {name} %}}{html}{{% endmacro %}}" for name, html in macros.items())
    return "".join(definitions) + f"{{% set choices = {len(items)} %}}"


def _render_markdown(text: str, inline: bool = False) -> str:
    tags = JINJA.findall(text)
    numbers = iter(range(len(tags)))
    text = JINJA.sub(lambda _: f"{PLACEHOLDER_PREFIX}{next(numbers):03}", text)
    html = markdown.renderInline(text) if inline else markdown.render(text)
    html = CONTROL_LINK.sub(r'<button class="link" type="button" data-show="\1">\2</button>', html)
    html = PUNCTUATED_MATH.sub(r'<span class="nowrap">\g<0></span>', html)
    return re.sub(rf"{PLACEHOLDER_PREFIX}(\d{{3}})", lambda match: tags[int(match[1])], html)
