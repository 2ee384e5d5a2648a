"""The menus in which a teacher sees, and changes, the columns that are read from a form."""

from contextlib import suppress
from typing import Any, NamedTuple

from ....core.errors import InputError
from ....core.i18n import join_phrases, tr
from ..formats.columns import Column, Selection, count_rounds
from ..formats.form import Form, parse_form
from ..formats.submissions import Selections, select_columns

MAX_HEADERS = 20  # whose selections are stored; the oldest is dropped first
MENUS = {  # each menu's label, role in `Selection`, and position in that role
    "name": (tr("Name"), "names", 0),
    "second_name": (tr("Rest of the name"), "names", 1),
    "bid": (tr("Column of bids"), "bids", 0),
    "second_bid": (tr("Second bid"), "bids", 1),
}


class Menu(NamedTuple):
    label: str
    options: dict[str, str]
    value: str  # a column index, or ""


def parse_selections(stored: dict[str, Any]) -> Selections:
    """Convert decoded JSON. Raises ValueError or TypeError if it is invalid."""
    selections = {}
    for key, (names, bids) in stored.items():
        indices = range(key.count("\t") + 1)
        if not all(type(index) is int and index in indices for index in (*names, *bids)):
            raise ValueError(f"a column index is outside {indices}")
        selections[key] = Selection(tuple(names[:2]), tuple(bids[:2]))
    return selections


def choose_column(
    selections: Selections, text: str, max_bids: int, menu_name: str, value: str
) -> Selections:
    """Set one menu for the form in `text`. The column loses any other role that it had."""
    form = _try_parse_form(text)
    if not form or value not in ("", *(str(column.index) for column in form.columns)):
        return selections  # the event is from the menus of an earlier text
    _, role, position = MENUS[menu_name]
    shown = select_columns(form, max_bids, selections)._asdict()[role]
    indices = [*shown[:position], *([int(value)] if value else []), *shown[position + 1 :]]
    others = dict(selections)
    previous = others.pop(form.key, Selection())._asdict()
    roles = {name: tuple(i for i in old if i not in indices) for name, old in previous.items()}
    selection = Selection(**roles | {role: tuple(dict.fromkeys(indices))})
    return dict([*others.items(), (form.key, selection)][-MAX_HEADERS:])


def expire_round_choice(selections: Selections, text: str) -> Selections:
    """Where each round has its own columns, the choice of bids holds for one round only."""
    form = _try_parse_form(text)
    if form and form.key in selections and count_rounds(form.columns) > 1:
        selection = selections[form.key]
        if count_rounds([form.columns[index] for index in selection.bids]):
            return {**selections, form.key: selection._replace(bids=())}
    return selections


def create_menus(selections: Selections, text: str, max_bids: int) -> dict[str, Menu]:
    """The menus for the form in `text`, if it has one. Their options show unrevealed bids."""
    form = _try_parse_form(text)
    if not form or not any(column.values for column in form.columns):
        return {}
    selection = select_columns(form, max_bids, selections)
    options = {str(column.index): _describe_column(column) for column in form.columns}
    menus = {}
    for name, (label, role, position) in MENUS.items():
        value = "".join(map(str, getattr(selection, role)[position : position + 1]))
        if name != "second_bid" or max_bids > 1 or value:
            blank = {"": tr("None")} if position else {} if value else {"": tr("Choose…")}
            menus[name] = Menu(label, blank | options, value)
    return menus


def _try_parse_form(text: str) -> Form | None:
    with suppress(InputError):  # the text box shows the error
        return parse_form(text)
    return None


def _describe_column(column: Column) -> str:
    heading = column.heading[:60] or tr("Column {n}", n=column.index + 1)
    samples = join_phrases(value[:12] for value in column.values[:3]) or "–"
    return tr("{heading} ({samples})", heading=heading, samples=samples)
