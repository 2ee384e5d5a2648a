"""Drives the golden point lab without a browser."""

from playgrad.sitegen.templates import load_templates
from playgrad.ui.page import Page


def send_events(lab, *events):
    """An event such as "first=5" is typed, and any other, such as "add Dice", is pressed."""
    for event in events:
        if "=" in event:
            lab.enter_text(*event.split("=", 1))
        else:
            lab.press_button(*event.split(" ", 1))
        lab.run_until_idle()


def render_html(lab):
    return Page(lab, load_templates()).render_html()
