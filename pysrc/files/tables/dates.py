"""Dates as people write them, as days since 1970. Every `text` is a normalized cell."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import pairwise

from .cells import MAX_VALUE_LENGTH
from .durations import CLOCK_TIME, SECONDS_PER_DAY, parse_clock_time

EPOCH = datetime(1970, 1, 1)
SERIAL_EPOCH = 25569  # a spreadsheet's serial number for 1970-01-01
SERIAL_RANGE = 10_000, 80_000  # the years 1927 to 2119
LEAP_YEAR = 2000  # for dates that have no year
# English, German, French, Spanish, Italian, Portuguese and Dutch. Prefixes match too.
MONTH_NAMES = (
    "january januar janvier enero gennaio janeiro januari",
    "february februar février fevrier febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
)
MONTH_NUMBERS = {
    name[:length]: number
    for number, names in enumerate(MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
}
TIME_OF_DATE = re.compile(rf"(?:(?<=\d)t|(?<![\d:])){CLOCK_TIME}(?: ?z| ?[+-]\d\d(?::?\d\d)?\b)?")
FILLER_WORDS = re.compile(
    r"\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|at|of|de|um|uhr"
    r"|(?:utc|gmt)(?:[+-][\d:]+)?|[ecmp][sd]?t|[bcij]e?st|[cmw]et)\b\.?|(?<=\d)(?:st|nd|rd|th|er)\b"
    r"|(?:星期|周)."
)
NUMERIC_DATE = re.compile(r"(\d{1,4}) ?[-/._年] ?(\d\d?) ?[-/._月] ?(\d{1,4})[日号.]?")
YEAR_AND_MONTH = re.compile(r"(?P<year>\d{4})(?:[-/_年m]|-m)(?P<month>\d\d?)月?")
MONTH_AND_YEAR = re.compile(r"(?P<month>\d\d?)[-/](?P<year>\d{4})")
MONTH_AND_DAY = re.compile(r"(\d\d?)月(\d\d?)[日号]")
QUARTER = re.compile(r"(\d{4})[-/ 年]?(?:q([1-4])|第?([1-4])季度)|q([1-4])[-/ ']*(\d{4}|\d\d)")
NAMED_DATE = re.compile(r"[^\W_]+(?:[-/.,' ]+[^\W_]+){0,2}\.?")
DOTTED_MONTH = re.compile(r"(\d\d?)\.((?:19|20)\d\d)|((?:19|20)\d\d)\.(\d\d|1)")
# As in 20210108_101500, 08jan21:10:15:00 and 2021-01-08 10.15.00.
ATTACHED_TIME = re.compile(r"^([^ :]{6,11})[_: -](\d\d)[.:]?(\d\d)[.:]?(\d\d)(?=$| [+-])")
ISO_DATE = re.compile(r"[12]\d{3}(?:-\d\d-\d\d|-?w\d\d|\d{4}[t ])")


@dataclass(frozen=True)
class DateFormat:
    """What a cell's own text leaves open."""

    order: str = "mdy"  # of the fields in 1/3/24: "mdy", "dmy" or "ymd"
    last_year: int = 2049  # a two-digit year is in the 100 years that end here
    has_year: bool = True  # whether the number in Jan-15 is a year or a day


def parse_date(text: str, date_format: DateFormat) -> float:
    """Returns NaN if `text` is no date. A time zone is ignored."""
    if not 3 < len(text) <= MAX_VALUE_LENGTH:
        return math.nan
    try:
        return _parse_date(text, date_format)
    except (ValueError, LookupError, OverflowError) as _:
        return math.nan


def parse_date_in_any_order(text: str, date_format: DateFormat) -> float:
    """25/3/24 is in March, whatever `date_format.order` is."""
    days = parse_date(text, date_format)
    for order in ("mdy", "dmy", "ymd") if math.isnan(days) and text[:1].isdigit() else ():
        if not math.isnan(days := parse_date(text, replace(date_format, order=order))):
            break
    return days


def format_date(days: float, has_time: bool = False) -> str:
    seconds = round(days * SECONDS_PER_DAY) if has_time else round(days) * SECONDS_PER_DAY
    seconds = min(max(seconds, -62 * 10**9), 253 * 10**9)  # the years 5 to 9987
    return (EPOCH + timedelta(seconds=seconds)).isoformat(" ")[: 19 if has_time else 10]


def is_dotted(texts: Sequence[str]) -> bool:
    return any(re.match(r"\d\d?\. ?\d\d?\.", text) for text in texts)


def infer_date_order(texts: Sequence[str]) -> str | None:
    """The order of the fields that a column's distinct cells show, or None if they show none."""
    texts = [text for text in texts if re.match(r"\d\d?\D|\d{6}(?:\d\d)?$", text)]
    days = {
        order: [x for text in texts if not math.isnan(x := parse_date(text, DateFormat(order)))]
        for order in ("mdy", "dmy", "ymd")
    }
    valid_count = max(map(len, days.values()))
    orders = [order for order in days if len(days[order]) == valid_count]
    if len(orders) == 1:
        return orders[0]
    if "ymd" in orders and valid_count >= 10:  # 24-03-01 to 24-03-28 is a month, not 27 years
        spans = {order: max(days[order]) - min(days[order]) for order in orders}
        if 3 * spans.pop("ymd") < min(spans.values()):
            return "ymd"
    orders = [order for order in orders if order != "ymd"]
    if len(orders) == 2 and valid_count >= 12:  # 1/1/24, 1/2/24, ... 1/12/24 are months
        orders = [
            order for order in orders if {_to_datetime(x).day for x in days[order]} == {1}
        ] or orders
    return orders[0] if len(orders) == 1 else None


def infer_has_year(texts: Sequence[str]) -> bool:
    """Jan-15, Feb-15 are months of 2015. Jan-15, Jan-16, Jan-17 are days."""
    pairs = [fields for text in texts if len(fields := _split_fields(text)) == 2]
    numbers = [field for pair in pairs for field in pair if field.isdecimal() and len(field) < 3]
    months = [field for pair in pairs for field in pair if field in MONTH_NUMBERS]
    if not numbers or not 0 < min(map(int, numbers)) <= max(map(int, numbers)) <= 31:
        return True
    day_changes = sum(a != b for a, b in pairwise(numbers))
    is_daily = day_changes > 2 * sum(a != b for a, b in pairwise(months)) > 0
    return not (is_daily or min(map(len, numbers)) == 1)


def has_short_years(texts: Sequence[str], date_format: DateFormat) -> bool:
    """Whether the century of some cell is a guess."""
    other = replace(date_format, last_year=date_format.last_year - 100)
    return any(parse_date(text, date_format) > parse_date(text, other) for text in texts)


def infer_last_year(texts: Sequence[str], date_format: DateFormat) -> int:
    """The end of the 100 years centred on a column's dates, so two-digit years stay together."""

    def parse_years(last_year: int) -> list[int]:
        days = (parse_date(text, replace(date_format, last_year=last_year)) for text in texts)
        return sorted({_to_datetime(x).year for x in days if not math.isnan(x)})

    if not (years := parse_years(2099)):
        return date_format.last_year
    if has_short_years(texts, date_format):  # the sequence starts after its largest cyclic gap
        short_years = sorted({year % 100 for year in years})
        last, first = max(
            pairwise([*short_years, short_years[0] + 100]), key=lambda pair: pair[1] - pair[0]
        )
        middle = (first + last + 100) // 2
        return 1940 + (middle - 40) % 100 + 49  # the middle is from 1940 to 2039
    return (years[0] + years[-1]) // 2 + 49


def _parse_date(text: str, date_format: DateFormat) -> float:
    if match := DOTTED_MONTH.fullmatch(text):  # a spreadsheet saves 2019.10 as 2019.1
        month = match[1] or match[4].ljust(2, "0")
        return _count_days(datetime(int(match[2] or match[3]), int(month), 1))
    if text.replace(".", "", 1).isdecimal():
        return _parse_digits(text, date_format)
    if ISO_DATE.match(text):
        try:
            return _count_days(datetime.fromisoformat(text.upper()).replace(tzinfo=None))
        except ValueError:
            pass
    seconds, text = 0.0, ATTACHED_TIME.sub(r"\1 \2:\3:\4", text)
    if time := TIME_OF_DATE.search(text):
        seconds, text = parse_clock_time(time), f"{text[: time.start()]} {text[time.end() :]}"
    return (_parse_day(text, date_format) * SECONDS_PER_DAY + seconds) / SECONDS_PER_DAY


@lru_cache(maxsize=4096)  # many times share a day
def _parse_day(text: str, date_format: DateFormat) -> float:
    text = " ".join(FILLER_WORDS.sub(" ", text).split()).strip(" ,-")
    year, month, day = _split_date(text, date_format)
    if len(year) == 2:
        year = str(date_format.last_year - (date_format.last_year - int(year)) % 100)
    if len(year) != 4 or len(day) > 2:
        raise ValueError(text)
    return _count_days(datetime(int(year), int(month), int(day)))


def _split_date(text: str, date_format: DateFormat) -> tuple[str, str, str]:
    """The year, the month and the day. Raises ValueError or LookupError if `text` is no date."""
    if match := NUMERIC_DATE.fullmatch(text):
        order = "ymd" if len(match[1]) == 4 or "年" in text else date_format.order
        fields = dict(zip(order, match.groups(), strict=True))
        return fields["y"], fields["m"], fields["d"]
    if match := YEAR_AND_MONTH.fullmatch(text) or MONTH_AND_YEAR.fullmatch(text):
        return match["year"], match["month"], "1"
    if match := re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text):
        return match[1], match[2], match[3]
    if match := MONTH_AND_DAY.fullmatch(text):
        return str(LEAP_YEAR), match[1], match[2]
    if match := QUARTER.fullmatch(text):
        return match[1] or match[5], str(3 * int(match[2] or match[3] or match[4]) - 2), "1"
    numbers = _split_fields(text) if NAMED_DATE.fullmatch(text) else []
    (name,) = (field for field in numbers if not field.isdecimal())
    month = str(MONTH_NUMBERS[name])
    numbers.remove(name)
    if len(numbers) == 1:
        is_year = len(numbers[0]) == 4 or date_format.has_year
        return (numbers[0], month, "1") if is_year else (str(LEAP_YEAR), month, numbers[0])
    first, second = numbers
    return (first, month, second) if len(first) == 4 else (second, month, first)


def _parse_digits(text: str, date_format: DateFormat) -> float:
    """Parse a spreadsheet's serial date, 20240301, 202403, 20240301143000 or a Unix time."""
    digits, number = text.partition(".")[0], float(text)
    if len(digits) == 5 and SERIAL_RANGE[0] <= number <= SERIAL_RANGE[1]:
        return number - SERIAL_EPOCH
    if len(digits) == 6 and digits[2:4] in ("19", "20") and digits[:2] <= "12":
        return _parse_date(f"{digits[:2]}-{digits[2:]}", date_format)
    if len(digits) == 6 and date_format.order == "ymd":
        return _parse_date(f"{digits[:2]}-{digits[2:4]}-{digits[4:]}", date_format)
    if len(digits) == 8 and digits[4:6] in ("19", "20"):
        return _parse_date(f"{digits[:2]}-{digits[2:4]}-{digits[4:]}", date_format)
    if len(digits) in (6, 8, 10, 12, 14) and digits[:2] in ("19", "20") and number % 1 == 0:
        padded = digits + "01000000"[len(digits) - 6 :]
        fields = [padded[:4], *(padded[start : start + 2] for start in range(4, 14, 2))]
        year, month, day, hour, minute, second = map(int, fields)
        return _count_days(datetime(year, month, day, hour, minute, second))
    if len(digits) in (9, 10, 12, 13):
        return number / (1000 if len(digits) > 10 else 1) / SECONDS_PER_DAY
    raise ValueError(text)


def _split_fields(text: str) -> list[str]:
    return re.findall(r"\d+|[^\W\d_]+", text)


def _count_days(moment: datetime) -> float:
    return (moment - EPOCH).total_seconds() / SECONDS_PER_DAY


def _to_datetime(days: float) -> datetime:
    return EPOCH + timedelta(days)
