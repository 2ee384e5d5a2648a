"""Drives a lab without a browser, and reads what it shows."""

import json
import re
from html import unescape
from html.parser import HTMLParser

import numpy as np

from playgrad.core.discovery import open_lab
from playgrad.sitegen import catalogues
from playgrad.sitegen.templates import load_templates
from playgrad.ui.page import Page

TEXTS = ["", "0", "7", "12.5", "e4", "X", "1-99", "-1", "nan", "<b>'\"", "9" * 400]


def get_options(html, field):
    menu = re.search(rf'<select id="{field}".*?</select>', html, re.S)
    return menu and [unescape(value) for value in re.findall(r'value="([^"]*)"', menu[0])]


def send_event(page, *event):
    return json.loads(page.handle_message(json.dumps([event])))["view"]["html"]


def open_link(name, address):
    query, _, tab = address.removeprefix("?").partition("#")
    page = Page(open_lab(name), load_templates())
    send_event(page, "link", query, tab)
    return page


def run_lesson_step(lab_name, name):
    """Try a step of a lesson: the lab, the choice that came true, and the figures."""
    lab = open_lab(lab_name)
    for press in ("lesson", str(lab.lesson.names.index(name) + 1)), ("predict", "0"), ("attempt",):
        lab.press_button(*press)
    lab.run_until_idle()
    return lab, lab.lesson.result.choice, lab.lesson.get_context()


def draw_event(html, rng):
    fields = re.findall(r'<(?:input|select|textarea) id="\w+" name="([\w:]+)"', html)
    if fields and rng.random() < 0.3:
        field = str(rng.choice(fields))
        return "enter", field, str(rng.choice(get_options(html, field) or TEXTS))
    presses = re.findall(r'data-press="(\w+)"(?: value="([^"]*)")?', html)
    kind = str(rng.choice(sorted({kind for kind, _ in presses} - {"tab"} or {"tab"})))
    return "press", kind, unescape(rng.choice([value for one, value in presses if one == kind]))


def walk_randomly(page, events_per_tab, seed=0):
    """Yields the HTML after each event."""
    rng = np.random.default_rng(seed)
    for tab in ["", *(kind.name for kind in page.lab.tabs)]:
        yield (html := send_event(page, "press", "tab", tab))
        for _ in range(events_per_tab):
            yield (html := send_event(page, *draw_event(html, rng)))
            page.handle_message("[]")
            yield page.render_html()
            page.lab.on_stop()


class TextCollector(HTMLParser):
    """Collects what is shown or spoken. Code, maths and translate="no" are left out."""

    def __init__(self):
        super().__init__()
        self.texts, self.skipped = [], []

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        literal = tag in ("code", "pre", "math", "textarea", "script")
        literal |= attributes.get("translate") == "no" and tag != "input"
        if self.skipped[-1:] == [tag] or (literal and not self.skipped):
            self.skipped.append(tag)
        if not self.skipped and attributes.get("translate") != "no":
            self.texts += [attributes.get(name) for name in ("aria-label", "title", "placeholder")]
        if chart := json.loads(attributes.get("data-chart", "null")):
            self.texts += [chart["x_label"], chart["y_label"]]

    def handle_endtag(self, tag):
        if self.skipped[-1:] == [tag]:
            self.skipped.pop()

    def handle_data(self, data):
        if not self.skipped:
            self.texts.append(data)


def find_english(html, page):
    """Texts with an English word that no translation keeps, as they do "Python" and "gamma"."""
    translations = " ".join(catalogues.create_catalogue("zh", page).values())
    allowed = set(find_words(re.sub(r"\{.*?\}", "", translations))) | set(TEXTS)
    (reader := TextCollector()).feed(html)
    texts = (re.sub(r"(?a)\w+Error: .*", "", text or "") for text in reader.texts)  # Python's own
    return [text.strip() for text in texts if set(find_words(text)) - allowed]


def find_words(text):
    return re.findall(r"\b[A-Za-z][a-z]{2,}\b", text, re.ASCII)
