"""Numbers as people write them. Every `text` is a normalized cell."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from .cells import MAX_VALUE_LENGTH, get_median

SWAP_MARKS = str.maketrans(".,", ",.")
CURRENCY_CODES = "usd|eur|gbp|rmb|cny|chf"
DECORATION = re.compile(
    rf"[$€£¥₹元%]|(?<=\d),-(?= ?€?$)|^(?:'|{CURRENCY_CODES}|us|r(?=\$))|(?:{CURRENCY_CODES})$"
)
ACCOUNTING_NEGATIVE = re.compile(r"^\( ?(.*?) ?\)$|^(.*\d)-$")
GROUPED_NUMBER = re.compile(
    r"[+-]?(?:[1-9]\d{0,2}(?:[,' ]\d{2,3})*[,' ]\d{3}|\d*)(?:\.\d*)?(?:e[+-]?\d+)?"
    r"|[+-]?inf(?:inity)?"
)
AMBIGUOUS_NUMBER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 is 1234 or 1.234
BOUND_SIGN = re.compile(r"^(?:[<>]=?|[≤≥~≈]) ?|(?<=\d)\+$")  # <0.5, ~20, 3+
BELOW_DETECTION = {"<lod", "< lod", "<loq", "< loq", "<dl", "<mdl", "bdl", "blq"}
BELOW_DETECTION |= {"not detected", "未检出"}
QUANTITY = re.compile(r"(\D{0,4}[\d.,' ]*\d) ?([^\d.,]{1,8}[23]?|)")
MAGNITUDES = {"k": 1e3, "m": 1e6, "b": 1e9, "bn": 1e9, "万": 1e4, "亿": 1e8}
ONES = "1"  # the unit of a column that mixes magnitudes, as in 950, 1.2k and 3m
UNIT_FAMILIES: list[dict[str, float]] = [
    {"mm": 1e-3, "cm": 0.01, "m": 1, "km": 1e3, "in": 0.0254, "ft": 0.3048, "mi": 1609.344}
    | {"厘米": 0.01, "米": 1, "公里": 1e3},
    {"mg": 1e-3, "g": 1, "kg": 1e3, "t": 1e6, "lb": 453.59237, "lbs": 453.59237}
    | {"克": 1, "斤": 500, "公斤": 1e3, "千克": 1e3},
    {"ml": 1e-3, "cl": 0.01, "l": 1},
    {"ms": 1e-3, "s": 1, "sec": 1, "min": 60, "mins": 60, "minutes": 60, "h": 3600, "hr": 3600}
    | {"hrs": 3600, "hour": 3600, "hours": 3600, "day": 86400, "days": 86400, "天": 86400},
    {"month": 1, "months": 1, "year": 12, "years": 12, "岁": 12},
    {"m2": 1, "平米": 1, "平方米": 1, "sqft": 0.09290304},
    {"m3": 1},
    {"°c": 1},
    {"°f": 1},
    MAGNITUDES | {ONES: 1},
]


def parse_number(text: str, decimal_comma: bool = False) -> float:
    """Parse 1,234.5, 1.234,5, $ 12, (3) or 40%. Returns NaN for anything else.

    `decimal_comma` matters only if the text is a number with either decimal mark.
    """
    if len(text) > MAX_VALUE_LENGTH:
        return math.nan
    digits = _strip_decoration(text)
    swapped = digits.translate(SWAP_MARKS)
    for form in (swapped, digits) if decimal_comma else (digits, swapped):
        if GROUPED_NUMBER.fullmatch(form):
            try:
                value = float(form.replace(",", "").replace("'", "").replace(" ", ""))
            except ValueError:  # it has no digit
                break
            return value / 100 if "%" in text else value
    return math.nan


def parse_quantity(text: str, decimal_comma: bool, unit: str) -> float:
    """Parse a number, and convert it to `unit`. A bound such as <0.5 gives its limit."""
    if text in BELOW_DETECTION:
        return 0.0
    text = BOUND_SIGN.sub("", text)
    value = parse_number(text.removesuffix(unit) if unit != ONES else text, decimal_comma)
    if math.isnan(value) and (parts := split_quantity(text)):
        number, own_unit = parts
        if not unit and own_unit not in ("m", "b"):  # these may be metres and bytes
            unit = ONES
        if family := _find_family({unit, own_unit}):
            return parse_number(number, decimal_comma) * family[own_unit] / family[unit]
    return value


def split_quantity(text: str) -> tuple[str, str] | None:
    """The number and the unit of 12 kg. The unit is "" if there is only a currency, or none."""
    if len(text) > MAX_VALUE_LENGTH or not (match := QUANTITY.fullmatch(text)):
        return None
    if math.isnan(parse_number(match[1])):
        return None
    return match[1], match[2] if match[2] == "%" or math.isnan(parse_number(text)) else ""


def infer_unit(texts: Sequence[str]) -> str:
    """The unit to which a column's distinct cells can all be converted, or ""."""
    quantities = [split_quantity(BOUND_SIGN.sub("", text)) for text in texts if _has_digit(text)]
    counts = Counter(quantity[1] for quantity in quantities if quantity)
    has_bare_numbers = counts.pop("", 0) > 0
    if not counts or 5 * quantities.count(None) > len(quantities):
        return ""
    unit, family = counts.most_common(1)[0][0], _find_family(set(counts))
    if unit == "%":  # 45 among percentages is 45%, but 0.45 is not 0.45%
        sizes: dict[str, list[float]] = {"": [], "%": []}
        for number, own_unit in filter(None, quantities):
            sizes.get(own_unit, []).append(abs(parse_number(number)))
        is_points = has_bare_numbers and max(sizes[""]) > 2
        return "%" * (is_points and 10 * get_median(sizes[""]) > get_median(sizes["%"]))
    if not family:
        return unit * (len(quantities) >= 10 and len(counts) == 1 and not has_bare_numbers)
    if len(quantities) < 4:
        return ""
    return ONES if ONES in family and (has_bare_numbers or len(counts) > 1) else unit


def has_ambiguous_mark(text: str) -> bool:
    return bool(AMBIGUOUS_NUMBER.fullmatch(_strip_decoration(text)))


def infer_decimal_comma(texts: Iterable[str]) -> bool | None:
    """Whether most of the cells that show their decimal mark have a comma. None if none does."""
    balance = 0
    for text in texts:
        if ("," in text or "." in text) and len(text) <= MAX_VALUE_LENGTH:
            match = QUANTITY.fullmatch(text := BOUND_SIGN.sub("", text))
            digits = _strip_decoration(match[1] if match else text)
            if _has_digit(digits):
                balance += bool(GROUPED_NUMBER.fullmatch(digits.translate(SWAP_MARKS)))
                balance -= bool(GROUPED_NUMBER.fullmatch(digits))
    return balance > 0 if balance else None


def format_number(value: float) -> str:
    """The shortest text that parses to `value`, or "" for NaN."""
    return "" if math.isnan(value) else repr(float(value) + 0).removesuffix(".0")  # + 0: no -0


def _strip_decoration(text: str) -> str:
    digits = DECORATION.sub("", text).replace("−", "-").replace("’", "'").strip()
    return ACCOUNTING_NEGATIVE.sub(r"-\1\2", digits) if digits.endswith((")", "-")) else digits


def _has_digit(text: str) -> bool:
    return bool(re.search(r"\d", text))


def _find_family(units: set[str]) -> dict[str, float] | None:
    return next((family for family in UNIT_FAMILIES if units <= family.keys()), None)
