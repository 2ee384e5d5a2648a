"""Which spellings in a column are one category, and which are missing values."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ..files.table_model.labels import get_label_key
from ..files.tables.cells import clean_cell, get_median
from ..files.tables.column import Column
from ..files.tables.numbers import parse_number
from ..learn.arrays import Array

ANSWER_WORDS = frozenset(["y", "n", "m", "f", "w", "t", "j", "x", "no", "ok", "ja", "si", "on"])
REGION_WORDS = frozenset(["emea", "apac", "latam", "mena", "anz", "row", "eur", "asia"])
DELIBERATE_CASE = re.compile(r"(?=.*[A-Z][/ ]?[a-z])(?i:([a-z])[/ ]?\1 ?)+|[a-z][A-Z][a-z]?")
NUMBER_FORMATTING = re.compile(r"^[+$€£¥]|\.0*$|(?<=\.5)0+$")  # +1, 1.0 and 2.50

type Spellings = dict[str, Counter[str]]  # by key, the row count of each cleaned text


@dataclass(frozen=True)
class LabelOptions:
    match_case: bool | None = None  # the user's choice: whether spellings are different categories
    missing: Collection[str] | None = None  # the user's choice of cells that are missing values
    is_na_missing: bool = False  # whether the file has NA for missing numbers
    measurements: Sequence[Array] = ()  # other columns, which may tell two spellings apart


class Evidence:
    """What the other columns say about the rows of each spelling."""

    def __init__(self, column: Column, rows: Array, measurements: Sequence[Array]) -> None:
        self.column, self.rows, self.measurements = column, rows, measurements

    def is_difference_significant(self, first: str, second: str) -> bool:
        """Whether some column's means are over one deviation and four standard errors apart."""
        for a, b in zip(self._get_values(first), self._get_values(second), strict=True):
            if min(len(a), len(b)) >= 5:
                distance, error = abs(a.mean() - b.mean()), a.var() / len(a) + b.var() / len(b)
                if distance > max(4 * np.sqrt(error), a.std(), b.std()):
                    return True
        return False

    def is_clustered(self, text: str) -> bool:
        """Whether its rows are alike in some column, as those of a class are."""
        pairs = zip(self._get_values(text), self.measurements, strict=True)
        return any(len(own) >= 5 and own.std() < 0.6 * np.nanstd(x[self.rows]) for own, x in pairs)

    def _get_values(self, text: str) -> list[Array]:
        if not self.measurements:
            return []
        has_text = np.array([clean_cell(cell) == text for cell in self.column.texts])
        rows = self.rows[has_text[self.column.codes[self.rows]]]
        return [x[rows][np.isfinite(x[rows])] for x in self.measurements]


def count_labels(column: Column, rows: Array, options: LabelOptions) -> Counter[str]:
    """The categories of `rows`, each in its most frequent spelling. "" is a missing value."""
    counts = np.bincount(column.codes[rows], minlength=len(column.texts))
    spellings: Spellings = defaultdict(Counter)
    written: dict[str, str] = {}  # by cleaned text
    missing = {clean_cell(cell).casefold() for cell in options.missing or ()}
    for index in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist():
        text = clean_cell(cell := column.texts[index])
        written.setdefault(text, " ".join(cell.split()))
        key = get_label_key(text)
        if options.missing is not None:
            key = "" if {key, text.casefold()} & missing else key or text.casefold()
        spellings[key][text] += int(counts[index])
    evidence = Evidence(column, rows, options.measurements if len(written) <= 200 else ())
    for text in list(spellings[""]) if options.missing is None else ():
        if not options.is_na_missing and _is_label(text, spellings, evidence):
            spellings[text.casefold()][text] = spellings[""].pop(text)

    labels = Counter({"": spellings.pop("", Counter()).total()})
    distinct_keys = set(spellings) if options.match_case else set()
    if options.match_case is None:
        distinct_keys = _find_distinct_keys(spellings, evidence)
    for key, variants in spellings.items():
        if key in distinct_keys:
            labels.update({written[text]: count for text, count in variants.items()})
        else:
            labels[written[variants.most_common(1)[0][0]]] = variants.total()
    return +labels


def _is_label(text: str, spellings: Spellings, evidence: Evidence) -> bool:
    """Whether a usual spelling of a missing value is a category: NA among EU and AS, or Nan."""
    peers = {key: variants.most_common(1)[0] for key, variants in spellings.items() if key}
    if not (peers and text.isalpha()) or text in ("NaN", "nan", "NULL"):
        return False
    if 4 * spellings[""][text] < get_median(count for _, count in peers.values()):
        return False
    has_case = str.isupper if text.isupper() else str.islower if text.islower() else str.istitle
    similar = [key for key, (peer, _) in peers.items() if key.isalpha() and has_case(peer)]
    if text.casefold() != "na":
        return bool(set(similar) - ANSWER_WORDS - {"yes"}) and evidence.is_clustered(text)
    has_codes = any(len(key) == 2 and key not in ANSWER_WORDS for key in similar)
    if not (has_codes or REGION_WORDS.intersection(peers)):
        return False
    largest_peer = max(peers.values(), key=lambda peer: peer[1])[0]
    return evidence.is_clustered(text) or not evidence.is_clustered(largest_peer)


def _find_distinct_keys(spellings: Spellings, evidence: Evidence) -> set[str]:
    """The keys whose spellings are different categories, as AA, Aa and aa, or 3.1 and 3.10 are."""
    # A second spelling that is rare is a typing error.
    varied = {
        key: [text for text, _ in top]
        for key, variants in spellings.items()
        if len(top := variants.most_common(2)) > 1 and top[1][1] >= max(2, top[0][1] / 10)
    }
    numbers = {key for key in varied if not np.isnan(parse_number(key))}
    # If most numbers come with and without leading zeros, formats were mixed.
    is_mixed = len(numbers) > 1 and 3 * len(numbers) > 2 * len(spellings)
    number_codes = {
        key
        for key in numbers
        if len({NUMBER_FORMATTING.sub("", text.replace(",", ".")) for text in varied[key]}) > 1
        and ("." in key or not is_mixed)
    }
    words = varied.keys() - numbers
    # Aa and mW are spelt on purpose. So are CO and Co, if the other codes have one spelling each.
    deliberate = {key for key in words if any(map(DELIBERATE_CASE.fullmatch, spellings[key]))}
    codes = {key for key in words - ANSWER_WORDS if len(key) <= 2 and key.isascii()}
    is_alphabet = sum(len(key) == 1 for key in codes) >= 10
    is_inconsistent = words != codes or not (2 * len(words) <= len(spellings) or is_alphabet)
    separated = {
        key
        for key in words
        if len(key) <= 4 and key != "yes" and evidence.is_difference_significant(*varied[key])
    }
    return number_codes | deliberate | separated | (set() if is_inconsistent else codes)
