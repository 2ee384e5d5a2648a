"""Files and events for tests of the workbench's page."""

import io
import random
import re
from html import unescape

import xlsxwriter
from table_helpers import create_player_model

import playgrad
from playgrad.core.steps import run_steps
from playgrad.files.tables.reader import read_table

HANDLERS = {"press": "press_button", "enter": "enter_text", "upload": "upload_file"}


def send_events(page, *events):
    """The page's HTML, after each event's work has finished."""
    for kind, name, *value in (
        event.split(" ", 2) if isinstance(event, str) else event for event in events
    ):
        getattr(page.lab, HANDLERS[kind])(name, *value)
        page.lab.run_until_idle()
    return page.render_html()


def create_csv(seed, target="label"):
    rng = random.Random(seed)
    points = [(rng.gauss(0, 1), rng.gauss(0, 1)) for _ in range(60)]
    rows = (f"{x:.3f},{y:.3f},{'ab'[x * y + rng.gauss(x, 1) > 0]}\n" for x, y in points)
    return f"x,y,{target}\n{''.join(rows)}"


def create_workbook(**sheets):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"strings_to_numbers": True}) as workbook:
        for name, text in sheets.items():
            sheet = workbook.add_worksheet(name)
            for index, line in enumerate(text.splitlines()):
                sheet.write_row(index, 0, line.split(","))
    return file.getvalue()


def get_text(html, element_id):
    match = re.search(rf'<(\w+) [^>]*\bid="{element_id}".*?>(.*?)</\1>', html, re.S)
    return match and " ".join(unescape(re.sub("<.*?>", " ", match[2])).split())


def format_score(model):
    if "r2" in model.scores:
        return f"{model.scores['r2']:z.3f}"
    return f"{model.scores['accuracy']:.2%}".replace("100.00", "100")


CSV = create_csv(0).encode()
ONE_CLASS = "x,label\n" + "".join(f"{n * 7 % 11 / 3},a\n" for n in range(30))
WORKBOOK = create_workbook(first=create_csv(1, "p"), second=create_csv(2, "q"), third=ONE_CLASS)
MODEL = playgrad.fit(run_steps(read_table(create_csv(3, "opened")))).to_bytes()
SVG = b'<svg xmlns="x">\n' + b'<path d="M 1 2"/>\n' * 9 + b"</svg>"
# Refused by every field.
INVALID_FILES = [
    b"",
    b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
    "面积,区\n1,东".encode("gbk"),
    MODEL[:500],
    WORKBOOK[:500],
    create_player_model().to_bytes(),
]
UNUSABLE_TABLES = [ONE_CLASS.encode(), SVG, b"a,b\n1,2\n3,4"]


def get_work(lab):
    """Everything that the user could lose."""
    train, compare = lab.find_panel("train"), lab.find_panel("compare")
    return {
        "dataset": lab.dataset,
        "choices": lab.choices,
        "results": [train.run, compare.comparison, *compare.searches.values()],
        "predictions": {entry: entry.predictions for entry in lab.history.entries},
        "selected": lab.history.selected,
        "training": lab.training_task,
        "confirmation": lab.confirmation,
    }
