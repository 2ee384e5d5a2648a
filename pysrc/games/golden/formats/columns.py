"""Infers which columns of a form hold the name and the bids.

The values decide which columns are candidates, and the headings choose among those.
"""

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from .text import FULL_DATE, HAN, NUMBER, TIMESTAMP

NAME_HEADING = re.compile(
    r"(?<!user)(?<!user )(?<!nick)name|姓 *名|名字|氏名|名前|이름"
    r"|\b(pré)?nom(bre)?\b|\bnome\b|имя",
    re.I,
)
FOREIGN_NAME_HEADING = re.compile(
    r"(team|group|class|section|course|school|teacher|instructor|tutor|partner|file)('s|’s)? ?name"
    r"|name of (your |the )?(team|group|class|section|course|school|teacher)"
    r"|(老师|教师|组长)的?姓名",
    re.I,
)
NAME_PART_HEADING = re.compile(
    r"(first|last|given|family|sur|fore|vor|nach) ?name|\b(pré)?nom\b", re.I
)
ALIAS_HEADING = re.compile(
    r"\b(player|student|who|nickname)\b|昵称|学生|玩家|提交者|填写[人者]", re.I
)
IDENTIFIER_HEADINGS = (  # by priority
    re.compile(r"e-?mail|user ?name|邮箱|用户名", re.I),
    re.compile(r"\b(student|player)\b|学号", re.I),
    re.compile(r"\b(team|group)\b|小组|组[号别名]|队", re.I),
)
BID_HEADING = re.compile(
    r"\b(bid|guess|gebot|tipp|puja|apuesta|palpite)(s|es)?(\b|\d|_)|出价|报价|报数|竞价|猜", re.I
)
NUMBER_HEADING = re.compile(
    r"number|answer|value|choice|choose|pick|estimate|zahl|número|0 ?(-|–|~|to|and|到|至) ?100"
    r"|答案|数|黄金点",
    re.I,
)
OTHER_HEADING = re.compile(
    r"\b(time\w*|date|id|no|nr|score|points|marks?|grade|gpa|class|section|group|team|table|seat"
    r"|row|room|roll|year|age|old|student|phone|week|period|cohort|rank|rating|duration|total"
    r"|gruppe|groupe|grupo|alter|âge|edad|(?<!this )(?<!the )round)\b|^#$|e-?mail"
    r"|时间|时长|用时|[序学座编组工]号|座位|班|组|年级|分数|总分|得分|成绩|年龄|电话|手机|来源|来自|轮次",
    re.I,
)
# These are about a bid without being one, such as the extra columns of a quiz's export.
METADATA_HEADING = re.compile(
    r"^(points|feedback) - |\[(score|feedback)\]$|\b(number of|how (many|sure)|confiden\w+)\b"
    r"|\b(previous|last) (round|bid|guess)|\bbid (id|time|no)\b|[人次]数|上一?轮|信心|把握",
    re.I,
)
ORDINAL_HEADING = re.compile(
    r"\b(first|second|1st|2nd|another|optional)\b|[a-z] ?#?[12]$|第[一二12]个|[数字价案][一二12]$",
    re.I,
)
ROUND_HEADING = re.compile(r"round ?\d+|第 ?\w{1,3} ?轮", re.I)
TIMESTAMP_CELL = re.compile(rf"(?:{TIMESTAMP}|{FULL_DATE})(?: ?[A-Z]{{1,5}}[-+\d:]*)?", re.I)
MACHINE_CELL = re.compile(r"\d+ ?(秒|s)|\d+分\d+秒|\d+(\.\d+){3}.*|https?:.*")
PERSON_CELL = re.compile(rf"{HAN}{{2,4}}|[^\W\d][\w'’.,-]*( [\w'’.-]+){{0,3}}")


class BidRank(IntEnum):
    """How strongly a heading indicates bids."""

    OTHER = 0  # “Group number”
    NEUTRAL = 1  # “Q2”
    NUMBER = 2  # “Your number”
    MIXED = 3  # “Your group’s bid”
    BID = 4  # “Your bid”


class Selection(NamedTuple):
    """Column indices. An empty tuple means that the role is undecided."""

    names: tuple[int, ...] = ()
    bids: tuple[int, ...] = ()


def split_bids(cell: str) -> list[str]:
    return re.sub(", |[、;]", " ", cell).split()


class Column:
    def __init__(self, index: int, heading: str, cells: Sequence[str]) -> None:
        self.index, self.heading, self.row_count = index, heading, len(cells)
        self.values = [cell for cell in cells if cell]
        self.numbers = [  # the first of each numeric cell
            float(parts[0].replace(",", "."))
            for parts in map(split_bids, self.values)
            if parts and all(map(NUMBER.fullmatch, parts))
        ]
        self.is_numeric = 2 * len(self.numbers) >= len(self.values) > 0
        self.has_fractions = not all(number.is_integer() for number in self.numbers)
        self.bid_rank = _rank_bid_heading(heading)
        has_ordinal = bool(ORDINAL_HEADING.search(ROUND_HEADING.sub("", heading)))
        self.is_numbered_bid = has_ordinal and self.bid_rank >= BidRank.NUMBER  # “Second number”

    @property
    def is_text(self) -> bool:
        texts = [
            value
            for value in self.values
            if any(map(str.isalpha, value))
            and not (TIMESTAMP_CELL.fullmatch(value) or MACHINE_CELL.fullmatch(value))
        ]
        return 2 * len(texts) > len(self.values)

    @property
    def is_distinct(self) -> bool:
        return 2 * len(set(self.values)) > self.row_count

    @property
    def is_label(self) -> bool:
        """Whether the numbers are a serial, or a few small integers that repeat."""
        count, numbers = len(self.numbers), set(self.numbers)
        if count < 3 or self.has_fractions:
            return False
        is_serial = self.numbers == [self.numbers[0] + i for i in range(count)]
        is_dense = numbers == set(range(1, len(numbers) + 1))
        return is_serial or is_dense or (max(numbers) <= 12 and len(numbers) <= 0.6 * count)

    @property
    def can_hold_bids(self) -> bool:
        """A column headed as bids may also be empty, or have only bids that are out of range."""
        if self.is_numeric and 2 * sum(0 < n < 100 for n in self.numbers) >= len(self.numbers):
            return True
        is_identifier = bool(self.numbers) and min(self.numbers) >= 1000
        is_usable = not self.values or (self.is_numeric and not is_identifier)
        return self.bid_rank >= BidRank.MIXED and is_usable


def is_known_heading(heading: str) -> bool:
    patterns = NAME_HEADING, ALIAS_HEADING, BID_HEADING, NUMBER_HEADING, OTHER_HEADING
    return any(pattern.search(heading) for pattern in (*patterns, ROUND_HEADING))


def count_rounds(columns: Sequence[Column]) -> int:
    """The number of different rounds that the headings of numeric columns name."""
    matches = (ROUND_HEADING.search(column.heading) for column in columns if column.is_numeric)
    return len({match[0].casefold().replace(" ", "") for match in matches if match})


def infer_selection(columns: Sequence[Column], max_bids: int, chosen: Selection) -> Selection:
    """Fill in the roles that `chosen` leaves undecided, where the form is unambiguous."""
    names = chosen.names or _infer_names([c for c in columns if c.index not in chosen.bids])
    bids = chosen.bids or _infer_bids([c for c in columns if c.index not in names], max_bids)
    return Selection(names, bids)


def _rank_bid_heading(heading: str) -> BidRank:
    if METADATA_HEADING.search(heading):
        return BidRank.OTHER
    is_other = OTHER_HEADING.search(ROUND_HEADING.sub("", heading))
    if BID_HEADING.search(heading):
        return BidRank.MIXED if is_other else BidRank.BID
    if is_other:
        return BidRank.OTHER
    is_number = NUMBER_HEADING.search(heading) or ROUND_HEADING.search(heading)
    return BidRank.NUMBER if is_number else BidRank.NEUTRAL


def _infer_names(columns: Sequence[Column]) -> tuple[int, ...]:
    columns = [c for c in columns if c.values and not METADATA_HEADING.search(c.heading)]
    texts = [column for column in columns if column.is_text]
    named = [
        column
        for column in texts
        if NAME_HEADING.search(column.heading) and not FOREIGN_NAME_HEADING.search(column.heading)
    ]
    if len(parts := [column for column in named if NAME_PART_HEADING.search(column.heading)]) == 2:
        return _get_indices(parts)
    aliases = [column for column in texts if ALIAS_HEADING.search(column.heading)]
    for candidates in named, aliases:
        if varied := [c for c in candidates if len(set(c.values)) > 1 or c.row_count == 1]:
            return (max(varied, key=lambda column: len(set(column.values))).index,)

    distinct = [column for column in columns if column.is_distinct]
    unnamed = [
        column
        for column in distinct
        if column in texts
        and column.bid_rank == BidRank.NEUTRAL
        and len(column.values) == column.row_count
        and 2 * sum(bool(PERSON_CELL.fullmatch(v)) for v in column.values) > column.row_count
    ]
    identifiers = [
        column
        for pattern in (NAME_HEADING, *IDENTIFIER_HEADINGS)
        for column in distinct
        if pattern.search(column.heading)
        and column.bid_rank < BidRank.NUMBER
        and not column.has_fractions
    ]
    candidates = list(dict.fromkeys(unnamed + identifiers[:1])) or named
    return _get_indices(candidates) if len(candidates) == 1 else ()


def _infer_bids(columns: Sequence[Column], max_bids: int) -> tuple[int, ...]:
    numeric = [column for column in columns if column.can_hold_bids]
    candidates = [column for column in numeric if column.bid_rank > BidRank.OTHER]
    if not candidates:  # reading a bid column of words reports the first line that is no number
        return _get_indices([column for column in columns if column.bid_rank == BidRank.BID][:1])
    if len(candidates) > 1 and not any(column.heading for column in columns):
        return ()  # without a header, small integers may be labels or a second bid
    candidates = [
        column
        for column in candidates
        if not column.is_label or column.bid_rank >= BidRank.MIXED or column.is_numbered_bid
    ] or candidates
    rank = max(column.bid_rank for column in candidates)
    best = [column for column in candidates if column.bid_rank == rank or column.is_numbered_bid]
    filled = [column for column in best if column.values]
    if not filled and any(column.values for column in candidates):
        return ()
    best = best if len(best) <= max_bids else filled
    if len(best) > max_bids or count_rounds(best) > 1 or _is_ambiguous(best, numeric):
        return ()
    return _get_indices(best)


def _is_ambiguous(best: Sequence[Column], numeric: Sequence[Column]) -> bool:
    """Whether the values contradict the headings, or neither shows that two columns are bids."""
    others = [column for column in numeric if column not in best]
    if any(column.is_label for column in best) and any(
        column.has_fractions or (best[0].bid_rank < BidRank.MIXED and not column.is_label)
        for column in others
    ):
        return True
    if len(best) == 1 and best[0].bid_rank < BidRank.MIXED and not best[0].has_fractions:
        min_rank = best[0].bid_rank - 1
        return any(column.has_fractions and column.bid_rank >= min_rank for column in others)
    if len(best) < 2 or all(column.bid_rank == BidRank.BID for column in best):
        return False
    if any(column.is_numbered_bid for column in best):
        return False
    first, second = best
    is_optional = len(second.values) < len(first.values)
    return not (first.has_fractions and (second.has_fractions or is_optional))


def _get_indices(columns: Sequence[Column]) -> tuple[int, ...]:
    return tuple(column.index for column in columns)
