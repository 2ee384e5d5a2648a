"""Decoding bytes: a BOM, else the given encoding, else UTF-8."""

import io
import random

import pytest

from playgrad.core.errors import InputError
from playgrad.files import text
from playgrad.files.text import EncodingError, decode_text, read_text

pytestmark = pytest.mark.pyodide


TABLE = "city,price\n北京,12 €\nKöln,7\n"


@pytest.mark.parametrize("encoding", [None, "gbk", "cp1252"])
@pytest.mark.parametrize("actual_encoding", ["utf-8", "utf-16le", "utf-16be"])
def test_bom_overrides_encoding(actual_encoding, encoding):
    assert decode_text(("\ufeff" + TABLE).encode(actual_encoding), encoding) == TABLE


@pytest.mark.parametrize(
    ("names", "data", "expected"),
    [
        ([None, "utf_8", "UTF8", "utf-8-sig", " utf-8 "], TABLE.encode(), TABLE),
        (["gbk", "cp936", "GB2312", "gb18030"], b"\xb1\xb1\xe9F", "北镕"),
        (["gb18030"], "𠮷ö".encode("gb18030"), "𠮷ö"),
        (["cp1252", "windows-1252", "latin-1", "latin_1", "ISO-8859-1"], b"K\xf6ln \x80", "Köln €"),
        (["cp850", "IBM850"], b"K\x94ln", "Köln"),
        (["shift_jis", "sjis", "cp932"], "東京①".encode("cp932"), "東京①"),
        (["big5", "cp950"], "臺北".encode("big5"), "臺北"),
        (["mac_roman", "macintosh"], b"K\x9aln", "Köln"),
        (["utf-16", "utf_16_le"], TABLE.encode("utf-16le"), TABLE),
        (["iso-2022-kr"], "서울".encode("iso2022_kr"), "서울"),
        ([None, "gbk"], b"", ""),
    ],
)
def test_python_names_and_whatwg_labels(names, data, expected):
    assert [decode_text(data, name) for name in names] == [expected] * len(names)


@pytest.mark.parametrize(
    "name",
    ["", "gkb", "中文", "a\0", "\udc80", "base64", "rot13", "unicode_escape", "idna"],
)
def test_unknown_and_non_text_codecs_are_refused(name):
    with pytest.raises(InputError, match="not a known text encoding") as raised:
        decode_text(b"abc", name)
    assert not isinstance(raised.value, EncodingError)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("invalid_line", "encoding"),
    [("北京".encode("gbk"), None), (b"K\xf6ln", None), (b"\xff", "gbk"), (b"\x81", "cp1252")],
)
def test_error_names_line_and_flags(invalid_line, encoding, newline):
    with pytest.raises(EncodingError, match=r"Line 3 .*--encoding gbk.*cp1252") as raised:
        decode_text(f"a,b{newline}1,2{newline}".encode() + invalid_line, encoding)
    assert raised.value.line_number == 3


@pytest.mark.parametrize("actual_encoding", ["utf-16le", "utf-16be"])
@pytest.mark.parametrize("content", [TABLE, "a,b\n1,2\n", "石头 布 剪刀"])
def test_utf16_without_bom_is_an_encoding_error(content, actual_encoding):
    with pytest.raises(EncodingError, match="--encoding utf-16le") as raised:
        decode_text(content.encode(actual_encoding))
    assert decode_text(raised.value.data, actual_encoding) == content


@pytest.mark.parametrize("encoding", [None, "cp1251"])
@pytest.mark.parametrize(
    "data",
    [
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff\xfe\x81",
        b"\xff\xd8\xff\xe0\0\x10JFIF\0\x01\x01\0\0\x01",
        b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n1 0 obj",
        b"%PDF-1.4\n1 0 obj",
        bytes(100),
        random.Random(0).randbytes(5000),
    ],
    ids=["png", "jpeg", "pdf", "ascii-pdf", "zeros", "random"],
)
def test_binary_files_are_not_text(data, encoding):
    with pytest.raises(InputError, match="not text"):
        decode_text(data, encoding)


@pytest.mark.parametrize("data", [b"\xef\xbb\xbfa\n\xf6", "上\nb".encode("utf-16")[:-1]])
def test_no_encoding_is_suggested_for_a_file_with_a_bom(data):
    with pytest.raises(InputError, match=r"Line 2 .* declares") as raised:
        decode_text(data)
    assert not isinstance(raised.value, EncodingError)


def test_size_limit_names_size_and_limit(monkeypatch):
    monkeypatch.setattr(text, "MAX_BYTES", 10**6)
    assert len(read_text(io.BytesIO(b"\xf6" * 10**6), "cp1252")) == 10**6
    with pytest.raises(InputError, match="1,500,000 bytes, and the limit is 1 MB"):
        read_text(io.BytesIO(b"a" * 1_500_000))
