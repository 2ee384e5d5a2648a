"""Decoding users' text files. The encoding is declared or UTF-8, and is never detected."""

import codecs
import io
from typing import IO, TYPE_CHECKING

from ..core.errors import InputError
from ..core.i18n import tr

if TYPE_CHECKING:
    from webencodings import Encoding

MAX_BYTES = 50_000_000
BOMS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
PDF_SIGNATURE = b"%PDF-"  # unlike other binary formats, a PDF may contain no NUL byte
# Python registers these as text encodings, but they are not encodings of files.
ESCAPE_CODECS = "charmap", "idna", "punycode", "raw-unicode-escape", "undefined", "unicode-escape"
NOT_TEXT = tr(
    "The file is not text. Save it as plain text or CSV. "
    "If it is UTF-16 without a byte order mark, add --encoding utf-16le."
)


class EncodingError(InputError):
    """`data` is not valid in the encoding that was used. Another may decode it."""

    def __init__(self, message: str, data: bytes = b"", line_number: int = 1) -> None:
        super().__init__(message)
        self.data, self.line_number = data, line_number


def read_text(file: IO[bytes], encoding: str | None = None) -> str:
    """Read and decode `file`, which may have up to MAX_BYTES."""
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        size = f"{file.seek(0, io.SEEK_END):,}" if file.seekable() else f"> {MAX_BYTES:,}"
        message = tr(
            "The file is too large: it has {size} bytes, and the limit is {limit} MB.",
            size=size,
            limit=MAX_BYTES // 10**6,
        )
        raise InputError(message)
    return decode_text(data, encoding)


def decode_text(data: bytes, encoding: str | None = None) -> str:
    """Decode `data` by its byte order mark (BOM), else by `encoding`, else as UTF-8."""
    import webencodings  # imported here, so that a page fetches it on first use

    codec = lookup_encoding("utf-8" if encoding is None else encoding)
    if data.startswith(PDF_SIGNATURE):
        raise InputError(NOT_TEXT)
    try:
        text, _ = webencodings.decode(data, codec, errors="strict")
    except UnicodeDecodeError as error:
        raise _create_decode_error(data, codec.name, error) from None
    if "\0" in text:
        raise EncodingError(NOT_TEXT, data)
    return text


def lookup_encoding(name: str) -> Encoding:
    """Resolve a WHATWG label or a Python codec name.

    WHATWG's meaning has priority, because it is the superset that Windows writes.
    """
    import webencodings

    try:
        codec = codecs.lookup(name.strip())
    except LookupError, ValueError:
        codec = None
    for label in name, codec.name if codec else "":
        encoding = webencodings.lookup(label) if label.isascii() else None
        if encoding and encoding.name not in ("replacement", "x-user-defined"):
            return encoding
    if codec is None or not codec._is_text_encoding or codec.name in ESCAPE_CODECS:
        message = tr(
            "“{name}” is not a known text encoding. Examples are utf-8, gbk and cp1252.", name=name
        )
        raise InputError(message)
    return webencodings.Encoding(codec.name, codec)


def _create_decode_error(data: bytes, encoding: str, error: UnicodeDecodeError) -> InputError:
    valid_text = error.object[: error.start].decode(error.encoding, "replace")
    line_number = max(valid_text.count("\n"), valid_text.count("\r")) + 1
    if data.startswith(BOMS):  # the BOM overrides `encoding`, so no other encoding can help
        message = tr(
            "Line {line:,} is not valid {encoding}, the encoding that the file declares. "
            "The file is damaged, or mixes encodings.",
            line=line_number,
            encoding=error.encoding.upper(),
        )
        return InputError(message)
    message = tr(
        "Line {line:,} is not valid {encoding}. Save the file as UTF-8, or name its encoding: "
        "--encoding gbk for Chinese Windows, --encoding cp1252 for Western Windows "
        '(in Python, encoding="gbk").',
        line=line_number,
        encoding=encoding.upper(),
    )
    return EncodingError(NOT_TEXT if b"\0" in data else message, data, line_number)
