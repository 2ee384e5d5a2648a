"""A header of one or more rows: group titles, names, and then questions, units or types."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from .cells import PLACEHOLDERS, normalize_cell
from .column import CATEGORY, DATE, NUMBER
from .numbers import ONES, UNIT_FAMILIES
from .values import (
    SAMPLE_COLUMNS,
    Row,
    count_expected_names,
    count_filled,
    get_column_texts,
    is_value,
)

UNIT = re.compile(r"[(\[][^0-9]\D*\d?[)\]]|units?|[-–—$€£¥%元]+|usd|eur|[kcm]m[23]|.+/[hs]")
UNIT_NAMES = {name for family in UNIT_FAMILIES for name in family} - {ONES}
# Orange's .tab files declare a type and a role for each column, in rows or as a prefix like cD#.
ORANGE_KINDS: dict[str, str | None] = {"continuous": NUMBER, "discrete": CATEGORY, "time": DATE}
ORANGE_KINDS |= {"numeric": NUMBER, "categorical": CATEGORY, "string": None, "text": None}
ORANGE_KINDS |= {"c": NUMBER, "d": CATEGORY, "t": DATE, "s": None}
ORANGE_ROLES = {"class": "target", "meta": "ignore", "ignore": "ignore", "weight": "ignore"}
ORANGE_ROLES |= {name[0]: role for name, role in ORANGE_ROLES.items()}
ORANGE_PREFIX = re.compile(r"(?=\w)([cmi]?)([CDTS]?)#(.+)")
QUALTRICS_ID = '{"importid"'


@dataclass
class Header:
    cells: Row  # one name for each column
    rows: range  # the indexes of the rows that it occupies
    aliases: list[Row] = field(default_factory=list)  # rows of other names
    kinds: dict[int, str | None] = field(default_factory=dict)  # by column index
    roles: dict[int, str | None] = field(default_factory=dict)


def is_units_row(row: Row) -> bool:
    texts = [text for text in map(normalize_cell, row) if text]
    is_units = all(UNIT.fullmatch(text) or text in UNIT_NAMES for text in texts)
    has_long_unit = bool(set(texts) - set("msglhtkb"))  # single letters may be codes
    return is_units and has_long_unit and (len(row) > 1 or texts != ["-"])


def find_declared_header(rows: Sequence[Row]) -> Header | None:
    """The header of three rows that Orange or Qualtrics writes. Orange's third may be empty."""
    second, third = ([*map(normalize_cell, rows[n])] if n < len(rows) else [] for n in (1, 2))
    if any(text.startswith(QUALTRICS_ID) for text in third):
        return Header(rows[0], range(3), list(rows[1:3]))
    type_count, roles = sum(text in ORANGE_KINDS for text in second), list(filter(None, third))
    has_roles = bool(roles) and all(role in ORANGE_ROLES for role in roles)
    is_named = max(map(len, roles), default=0) > 1
    is_data = any(text in get_column_texts(rows[3:], j) for j, text in enumerate(second))
    # The type of a categorical column may be the list of its values.
    has_types = type_count == len(second) > 1 or "continuous" in second
    has_values = is_data or any(map(is_value, second))
    if has_values or len(rows) < 3 or not (has_types or (has_roles and is_named)):
        return None
    header = Header(rows[0], range(3 if has_roles else 2))
    header.kinds = {j: ORANGE_KINDS.get(text, CATEGORY) for j, text in enumerate(second) if text}
    header.roles = {j: ORANGE_ROLES.get(text) for j, text in enumerate(third) if has_roles}
    return header


def read_header(
    rows: Sequence[Row], top: int, value_columns: Sequence[int], names: Collection[str]
) -> Header:
    """`top` is the index of one of the header's rows."""
    if top and not count_expected_names(rows[top], names) and _is_description(rows, top):
        top -= 1
    cells = [rows[top][0].removeprefix("# "), *rows[top][1:]]
    below = rows[top + 1 :]
    if cells[0] == "#" and below and len(cells) > len(below[-1]):  # as np.savetxt writes it
        del cells[0]
    if len(below) > 1 and all(len(row) == len(cells) + 1 == count_filled(row) for row in below):
        cells.insert(0, "")  # R writes no name for its row names

    header = Header(cells, range(top, top + 1))
    if len(below) > 1 and _is_subheader(cells, below[0]):
        header = _combine_rows(cells, below[0], range(top, top + 2))
    elif top and _is_group_row(rows[top - 1], cells):
        header = _combine_rows(rows[top - 1], cells, range(top - 1, top + 1))
    for end in range(header.rows.stop, min(header.rows.start + 4, len(rows))):
        # pandas gives the name of its index a row of its own.
        is_index_name = (
            len(header.rows) > 1 and not header.cells[0] and count_filled(rows[end][1:]) == 0
        )
        if not is_index_name and not _is_annotation(rows[end], rows[end + 1 :], value_columns):
            break
        header.rows = range(header.rows.start, end + 1)
        header.aliases.append(rows[end])
    if sum(bool(ORANGE_PREFIX.fullmatch(cell)) for cell in cells) * 2 > len(cells):
        for index, cell in enumerate(cells):
            if match := ORANGE_PREFIX.fullmatch(cell):
                header.roles[index] = ORANGE_ROLES.get(match[1])
                header.kinds[index] = ORANGE_KINDS.get(match[2].lower())
                header.cells[index] = match[3]
    return header


def _is_description(rows: Sequence[Row], index: int) -> bool:
    """Whether the row has a survey's questions, and the row above it their short names."""
    above, row = rows[index - 1], rows[index]
    if not len(set(above)) == count_filled(above) == len(row) > 1:
        return False
    if any(is_value(normalize_cell(cell)) or cell.endswith(":") for cell in above):
        return False
    return len("".join(row)) > 2 * len("".join(above))


def _is_subheader(upper: Row, lower: Row) -> bool:
    """As in "id,size,,price" above ",width,height,"."""
    upper = [cell.strip() for cell in upper] + [""] * (len(lower) - len(upper))
    lower = [cell.strip() for cell in lower] + [""] * (len(upper) - len(lower))
    grouped = {j for j in range(1, len(upper)) if lower[j] and not upper[j] and any(upper[:j])}
    grouped |= {j - 1 for j in grouped}
    others = [j for j in range(len(upper)) if j not in grouped]
    if not grouped or not all(lower[j] for j in grouped):
        return False
    has_words = not any(is_value(normalize_cell(cell)) for cell in lower)
    is_merged = all(lower[j] in ("", upper[j]) for j in others)
    return is_merged and (has_words or any(upper[j] for j in others))


def _is_group_row(upper: Row, lower: Row) -> bool:
    """Whether `upper` has titles for groups of columns, and is not the title of the table."""
    if len(upper) > len(lower) or not any(cell.strip() for cell in upper[1:]):
        return False
    names = [cell.strip() for cell in lower]
    has_duplicates = len(set(filter(None, names))) < count_filled(names)
    is_merged = any(a.strip() == b != "" for a, b in zip(upper, names, strict=False))
    return has_duplicates or is_merged or (len(upper) == len(lower) and not upper[0].endswith(":"))


def _combine_rows(upper: Row, lower: Row, rows: range) -> Header:
    """A name is the lower cell if that is a unique word, and otherwise both cells."""
    width = max(len(upper), len(lower))
    upper, lower = (
        [cell.strip() for cell in row] + [""] * (width - len(row)) for row in (upper, lower)
    )
    groups: Iterable[str] = accumulate(upper, lambda left, cell: cell or left)
    full_names = [
        f"{group} {name}".strip() if name and name != group else own
        for group, own, name in zip(groups, upper, lower, strict=True)
    ]
    counts = Counter(lower)
    cells = [
        name if name and counts[name] == 1 and not name.isdecimal() else full_name
        for name, full_name in zip(lower, full_names, strict=True)
    ]
    return Header(cells, rows, [upper, lower, full_names])


def _is_annotation(row: Row, below: Sequence[Row], value_columns: Sequence[int]) -> bool:
    """Whether a row below the names describes the columns, and is not data."""
    texts = {j: text for j, cell in enumerate(row) if (text := normalize_cell(cell))}
    words = {j: text for j, text in texts.items() if text not in PLACEHOLDERS}
    columns = {j: get_column_texts(below[1:], j) for j in words if j < SAMPLE_COLUMNS}
    is_recurring = any(words[j] in column for j, column in columns.items())
    if any(map(is_value, words.values())) or (is_recurring and len(words) > 1):
        return False
    # One word that does not fit may be a missing value, as in "Ann,absent,absent".
    categorical = [j for j, column in columns.items() if 3 * len(set(column)) < len(column)]
    misfits = {words[j] for j in (*value_columns, *categorical) if j in words}
    covers_values = 2 * sum(j in words for j in value_columns) > len(value_columns)
    return is_units_row(row) or (len(misfits) > 1 and (covers_values or len(misfits) == len(row)))
