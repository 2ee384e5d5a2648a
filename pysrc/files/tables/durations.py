"""Durations and times of day, as seconds. Every `text` is a normalized cell."""

import math
import re
from collections.abc import Sequence

from .cells import MAX_VALUE_LENGTH, get_median

SECONDS_PER_DAY = 86400
CLOCK_TIME = (
    r"(?:(?P<period>[上下]午|晚上) ?)?(?P<hour>\d\d?)"
    r"(?:[:时点](?P<minute>\d\d?)(?:[:分](?P<second>\d\d(?:[.,]\d+)?)秒?|分)?"
    r"|[时点]|(?= ?[ap]\.?m\b))"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?"
)
TIME_OF_DAY = re.compile(CLOCK_TIME)
COLON_DURATION = re.compile(
    r"(-)?(?:(\d+) ?d(?:ays?)?,? ?\+?)?(\d{1,6}):([0-5]\d)(?::([0-5]\d))?([.,]\d+)?"
    r" ?(h|hrs?|std\.?|uhr|mins?)?"
)
TWO_FIELD_DURATION = re.compile(r"-?\d{1,6}:[0-5]\d")  # h:mm or m:ss
DURATION_UNITS = {
    r"d(?:ays?)?|天": SECONDS_PER_DAY,
    r"h(?:(?:ou)?rs?)?|std\.?|小时": 3600,
    r"m(?:in(?:ute)?s?\.?)?|分钟?|'": 60,
    r's(?:ec(?:ond)?s?)?|sek\.?|秒|"': 1,
}
UNIT_DURATION = re.compile(
    "p?" + "".join(rf"(?:t?(\d+(?:[.,]\d+)?) ?(?:{unit}),? ?)?" for unit in DURATION_UNITS)
)


def parse_duration(text: str, is_minutes_first: bool = False) -> float:
    """Parse 1:03:52, 47:17, 1h 5m, PT1H5M or 2:30 pm. Returns NaN for anything else."""
    if not 1 < len(text) <= MAX_VALUE_LENGTH:
        return math.nan
    if match := COLON_DURATION.fullmatch(text):
        sign, days, first, second, third, fraction, unit = match.groups("")
        seconds = int(first) * 60.0 + int(second)
        if third or days or not (unit.startswith("m") if unit else is_minutes_first or fraction):
            seconds = seconds * 60 + int(third or 0)
        seconds += float(f"0{fraction}".replace(",", "."))
        if days:  # Python writes -5 s as "-1 day, 23:59:55"
            return seconds + int(sign + days) * SECONDS_PER_DAY
        return -seconds if sign else seconds
    text = re.sub(r"^(\d+ ?h ?[0-5]\d)$", r"\1m", text)  # French: 1h05
    if (match := UNIT_DURATION.fullmatch(text)) and any(match.groups()):
        amounts = (float(amount.replace(",", ".")) for amount in match.groups("0"))
        return sum(x * size for x, size in zip(amounts, DURATION_UNITS.values(), strict=True))
    if (match := TIME_OF_DAY.fullmatch(text)) and not text.replace(":", "").isdecimal():
        return parse_clock_time(match)
    return math.nan


def parse_clock_time(match: re.Match[str]) -> float:
    """The seconds since midnight, from a match of CLOCK_TIME."""
    hour = int(match["hour"])
    if half := match["half"] or match["period"]:
        hour = hour % 12 + 12 * (half not in ("a", "上午"))
    seconds = float((match["second"] or "0").replace(",", "."))
    return hour * 3600 + int(match["minute"] or 0) * 60 + seconds


def infer_minutes_first(texts: Sequence[str], typical_seconds: float | None = None) -> bool:
    """Whether 47:17 is m:ss rather than h:mm: the reading nearer to `typical_seconds`.

    Its default is the median of the cells that are unambiguous.
    """
    is_short = [bool(TWO_FIELD_DURATION.fullmatch(text)) for text in texts]
    sizes: dict[bool, list[float]] = {True: [], False: []}
    for text, short in zip(texts, is_short, strict=True):
        if (size := abs(parse_duration(text, True))) > 0:
            sizes[short].append(size)
    if not sizes[True]:
        return False
    if typical_seconds is None and not sizes[False]:
        return max(sizes[True]) > 24 * 60  # there is no time of day 47:17
    typical = abs(typical_seconds) if typical_seconds is not None else get_median(sizes[False])
    return get_median(sizes[True]) * math.sqrt(60) > typical


def format_duration(seconds: float, notation: str) -> str:
    """`notation` is "h:mm:ss", "h:mm" or "m:ss", with ".00" appended for hundredths."""
    decimals = 2 if notation.endswith(".00") else 0
    count = round(abs(seconds) / (60 if notation == "h:mm" else 1), decimals)
    first, last = divmod(count, 60)
    head = f"{int(first) // 60}:{int(first) % 60:02}" if "h:mm:" in notation else int(first)
    return f"{'-' if seconds < 0 < count else ''}{head}:{last:0{5 if decimals else 2}.{decimals}f}"
