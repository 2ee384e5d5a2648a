"""The encodings that a page offers for a file that is not UTF-8. The user chooses by preview."""

import re
from collections.abc import Generator, Mapping, Sequence
from typing import NamedTuple

from ..core.errors import InputError
from ..core.i18n import tr
from ..files.text import decode_text, lookup_encoding

LEGACY_ENCODINGS = {
    "gb18030": tr("GBK (Simplified Chinese)"),  # a superset of GBK
    "cp1252": tr("Windows-1252 (Western European)"),
    "big5": tr("Big5 (Traditional Chinese)"),
    "shift_jis": tr("Shift JIS (Japanese)"),
    "cp1251": tr("Windows-1251 (Cyrillic)"),
    "euc-kr": tr("EUC-KR (Korean)"),
    "cp1250": tr("Windows-1250 (Central European)"),
    "cp1254": tr("Windows-1254 (Turkish)"),
    "cp1253": tr("Windows-1253 (Greek)"),
    "cp1255": tr("Windows-1255 (Hebrew)"),
    "cp1256": tr("Windows-1256 (Arabic)"),
    "cp1257": tr("Windows-1257 (Baltic)"),
    "cp874": tr("Windows-874 (Thai)"),
    "macintosh": tr("Mac Roman (Western European)"),
}
UTF16_ENCODINGS = {"utf-16le": "UTF-16LE", "utf-16be": "UTF-16BE"}
MAX_EXCERPTS = 1000  # that are compared
PREVIEW_LINES = 3
CONTEXT_BYTES = 16  # of ASCII, before an excerpt's first non-ASCII byte
# From a non-ASCII byte to a byte below 0x30, which is never part of a multibyte character.
NON_ASCII_RUN = re.compile(rb"[\x80-\xff][^\r\n]{0,24}[\x30-\xff]{0,200}")
PRIVATE_USE = re.compile("[\ue000-\uf8ff]")  # an option that gives these is listed last


class EncodingOption(NamedTuple):
    name: str
    label: str
    preview: list[str]


class EncodingPrompt(NamedTuple):
    """An upload to `field` that waits for the user to choose its encoding."""

    field: str
    data: bytes
    message: str
    options: list[EncodingOption]


def find_encoding_options(data: bytes) -> Generator[float, None, list[EncodingOption]]:
    """The encodings that decode all of `data`, one for each distinct text. Yields progress."""
    is_utf16 = b"\0" in data  # no other encoding gives text for a NUL byte
    labels = UTF16_ENCODINGS if is_utf16 else LEGACY_ENCODINGS
    names_by_hash: dict[int, str] = {}
    for index, name in enumerate(labels):
        yield index / len(labels)
        try:
            names_by_hash.setdefault(hash(decode_text(data, name)), name)
        except InputError:
            continue
    excerpts = [data[:80]] if is_utf16 else _find_excerpts(data)
    decoded = {}
    for name in names_by_hash.values():
        decode = lookup_encoding(name).codec_info.decode
        decoded[name] = [decode(excerpt, "ignore")[0] for excerpt in excerpts]
    indices = _select_excerpts(decoded, len(excerpts))
    options = [
        EncodingOption(name, labels[name], [lines[index] for index in indices])
        for name, lines in decoded.items()
    ]
    return sorted(options, key=lambda option: any(map(PRIVATE_USE.search, option.preview)))


def _find_excerpts(data: bytes) -> list[bytes]:
    """Distinct parts of lines that have non-ASCII bytes, where encodings differ."""
    excerpts, previous_end = [], 0
    for _, match in zip(range(MAX_EXCERPTS), NON_ASCII_RUN.finditer(data), strict=False):
        start = max(previous_end, match.start() - CONTEXT_BYTES)
        excerpts.append(data[start : match.end()].splitlines()[-1])
        previous_end = match.end()
    return list(dict.fromkeys(excerpts))


def _select_excerpts(decoded: Mapping[str, Sequence[str]], excerpt_count: int) -> list[int]:
    """Greedily select the indices of the excerpts that tell the most encodings apart."""
    indices: list[int] = []

    def count_previews(index: int) -> int:
        return len({tuple(lines[i] for i in (*indices, index)) for lines in decoded.values()})

    for _ in range(min(PREVIEW_LINES, excerpt_count)):
        candidates = (index for index in range(excerpt_count) if index not in indices)
        indices.append(max(candidates, key=count_previews))
    return sorted(indices)
