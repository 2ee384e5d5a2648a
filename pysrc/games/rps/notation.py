"""The notations of throws: RPS, rock paper, 0 1 2, 石头剪刀布, or a column of a table."""

import csv
import re
import unicodedata
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from ...core.errors import InputError, check_limit
from ...core.i18n import join_phrases, tr

MAX_THROWS = 100_000
MAX_CHARACTERS = 1_000_000

DIGITS = {"0": "R", "1": "S", "2": "P"}  # in the order of the Chinese name, 石头剪刀布
SPELLINGS = {
    spelling: throw
    for throw, spellings in {
        "R": "rock stone r 石头 石頭 拳头 拳頭 锤子 石 锤 拳 ✊ 👊 🪨",
        "P": "paper p 包袱 布 包 纸 紙 ✋ 🖐 📄",
        "S": "scissors scissor s 剪刀 剪子 剪 ✌ ✂",
    }.items()
    for spelling in spellings.split()
}
SPELLING = re.compile("|".join(sorted(SPELLINGS, key=len, reverse=True)))
WORD = re.compile(r"""[^\s,;:.、。|/\->→'"“”‘’()\[\]]+""")
INVISIBLE = re.compile("[\ufeff\ufe0f\u200b\U0001f3fb-\U0001f3ff]")  # and skin tones
POINT_ZERO = re.compile(r"(?<=\b[012])(?<!\.\d)\.0+\b(?!\.)")  # a spreadsheet's 2.0 is one throw
DELIMITERS = ",;\t|"
NUMBER_CELL = re.compile(rf"(^|[{DELIMITERS}])\d+([{DELIMITERS}]|$)")
TITLE_PHRASES = re.compile(r"rock\W+paper\W+scissors|\brps\b|石头剪刀布|(?<=\w)['’]s\b")
NOTATION_HINT = tr("Write R, P and S, their names, or 0 for rock, 1 for scissors and 2 for paper.")

Line = tuple[int, str]  # its number, and its text


class ParsedThrows(NamedTuple):
    throws: str
    heading_lines: list[int]  # the numbers of the lines above the throws, which were skipped


def check_length(text: str) -> None:
    message = tr("The text has {count:,} characters; the limit is {limit:,}.")
    check_limit(len(text), MAX_CHARACTERS, message)


def parse_throws(text: str, column: str = "") -> ParsedThrows:
    """`column` is the heading of the throws, for a table that has several columns of them."""
    check_length(text)
    lines = [
        line for line in enumerate(_normalize_text(text).splitlines(), 1) if WORD.search(line[1])
    ]
    if not lines:
        raise InputError(tr("There are no throws. {hint}", hint=NOTATION_HINT))
    start = _count_headings(lines)
    body = _select_column(lines[start - 1][1] if start else "", lines[start:], column)
    return ParsedThrows(_parse_lines(body), [number for number, _ in lines[:start]])


def _normalize_text(text: str) -> str:
    text = INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
    return POINT_ZERO.sub("", text.casefold())


@lru_cache(maxsize=64)
def _parse_word(word: str) -> str:
    """The throws that one word spells, or "" if any part of it is not a throw."""
    if set(word) <= DIGITS.keys():
        return "".join(DIGITS[digit] for digit in word)
    parts = SPELLING.findall(word)
    return "".join(SPELLINGS[part] for part in parts) if "".join(parts) == word else ""


def _is_heading(line: str) -> bool:
    """Mostly other words. A line of throws with a typo must be refused, not skipped."""
    all_words = WORD.findall(TITLE_PHRASES.sub(" ", line, count=1))
    words = [word for word in all_words if not word.isdigit()]
    if any(map(_parse_word, words)) or len(words) < len(all_words) / 4:
        return False
    letters = "".join(words)
    return len(re.sub("[012]{3,}", "", SPELLING.sub("", letters))) > len(letters) / 3


def _count_headings(lines: list[Line]) -> int:
    for i, (_, line) in enumerate(lines):
        if not _is_heading(line) or (i and NUMBER_CELL.search(line)):
            return i
    return 0


def _select_column(header: str, lines: list[Line], column: str) -> list[Line]:
    """The cells that hold the throws, if the lines are a table. Otherwise the lines."""
    texts = [header, *(line for _, line in lines)]
    reader = csv.reader(texts, delimiter=max(DELIMITERS, key=header.count), strict=True)
    try:
        names = [name.strip() for name in next(reader)]
        rows = {}
        for row in reader:
            number, _ = lines[reader.line_num - 2]  # a quoted cell may span lines
            rows[number] = [cell.strip() for cell in row]
    except csv.Error:
        names, rows = [], {}
    overlong_lines = {number for number, row in rows.items() if any(row[len(names) :])}
    if column:
        if (column := _normalize_text(column).strip()) not in names:
            raise InputError(tr("No column is headed {name!r}.", name=column[:20]))
        indices = [names.index(column)]
    elif len(names) < 2 or all(
        len(rows[number]) == 1 or number in overlong_lines for number in rows
    ):
        return lines
    else:
        indices = _find_throw_columns(list(rows.values()), len(names))
    if not indices:
        raise InputError(tr("No column of the table holds throws. {hint}", hint=NOTATION_HINT))
    if len(indices) > 1:
        choices = join_phrases((repr(names[i][:20]) for i in indices[:4]), tr(" and "))
        raise InputError(
            tr(
                "The columns {names} could each be the throws. Name the column to use.",
                names=choices,
            )
        )
    if overlong_lines:
        raise InputError(
            tr("Line {line} has more cells than the table has headings.", line=min(overlong_lines))
        )
    return [(number, "".join(row[indices[0] :][:1])) for number, row in rows.items()]


def _find_throw_columns(rows: list[list[str]], width: int) -> list[int]:
    """Columns that are mostly throws. Those in words take priority over those in digits."""
    columns = defaultdict(list)
    for row in rows:
        for i, cell in enumerate(row[:width]):
            if cell:
                columns[i].append(cell)
    word_columns: list[int] = []
    digit_columns: list[int] = []
    for i, cells in sorted(columns.items()):
        throws = [cell for cell in cells if _parse_word(cell)]
        if len(throws) > len(cells) / 2:
            (digit_columns if throws[0].isdigit() else word_columns).append(i)
    return word_columns or digit_columns


def _parse_lines(lines: list[Line]) -> str:
    throws, is_digit_values = [], set()
    for number, line in lines:
        for word in WORD.findall(line):
            throws.append(_parse_word(word))
            is_digit_values.add(word.isdigit())
            if not throws[-1]:
                raise InputError(
                    tr(
                        "Line {line}: {word!r} is not a throw. {hint}",
                        line=number,
                        word=_get_invalid_part(word),
                        hint=NOTATION_HINT,
                    )
                )
            if len(is_digit_values) > 1:
                raise InputError(
                    tr(
                        "Line {line} mixes digits with other throws. "
                        "Remove any numbering, or give the columns headings.",
                        line=number,
                    )
                )
    if not 0 < (count := sum(map(len, throws))) <= MAX_THROWS:
        raise InputError(
            tr(
                "There are {count:,} throws. Give from 1 to {limit:,}.",
                count=count,
                limit=MAX_THROWS,
            )
        )
    return "".join(throws)


def _get_invalid_part(word: str) -> str:
    if len(word) <= 20:
        return word
    return (re.sub("[012]", "", word) if word[0].isdigit() else SPELLING.sub("", word))[:20]
