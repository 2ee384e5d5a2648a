"""A table from a file. The content determines the format, and the name is not used."""

import gzip
import io
import zipfile
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import BinaryIO

from ...core.errors import InputError
from ...core.i18n import tr
from ..text import decode_text
from .limits import MAX_BYTES, check_byte_count
from .table import ReadOptions, Table
from .text_table import read_lines, split_lines

OLE_SIGNATURE, ZIP_SIGNATURE, GZIP_SIGNATURE = b"\xd0\xcf\x11\xe0", b"PK\x03\x04", b"\x1f\x8b"
WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def read_bytes(file: BinaryIO) -> bytes:
    if file.seekable():
        start = file.tell()
        check_byte_count(file.seek(0, io.SEEK_END) - start)
        file.seek(start)
        return file.read()
    return file.read(MAX_BYTES + 1)


def read_table(
    data: bytes | str, options: ReadOptions | None = None
) -> Generator[float, None, Table]:
    """Yields the fraction that is done."""
    options = options or ReadOptions()
    check_byte_count(len(data))
    if isinstance(data, bytes):
        if is_model_file(data):
            raise InputError(tr("This is a model, where a table of data belongs."))
        with catch_archive_errors():
            data = data if _is_workbook(data) else _decompress_file(data)
            is_workbook = _is_workbook(data)
        if is_workbook:
            from .workbook import read_workbook  # imported here, as it loads a compiled library

            with catch_archive_errors():
                return (yield from read_workbook(data, options))
        data = decode_text(data, options.encoding)
        yield 0
    lines = split_lines(data)
    del data
    yield 0
    return (yield from read_lines(lines, options))


def is_model_file(data: bytes) -> bool:
    """Playgrad's format, whose first array is its card, or LIBSVM's."""
    return data.startswith(b"svm_type ") or (data[:2] == b"PK" and data[30:38] == b"card.npy")


@contextmanager
def catch_archive_errors(message: str = "") -> Iterator[None]:
    """Turn a library's failure into an InputError, with `message` if one is given."""
    try:
        yield
    except InputError, MemoryError, KeyboardInterrupt, GeneratorExit:
        raise
    except BaseException as error:  # each library has its own types; a Rust panic is no Exception
        message = message or tr("The file is damaged or truncated ({error}).", error=error)
        raise InputError(message) from None


def _is_workbook(data: bytes) -> bool:
    if data.startswith(ZIP_SIGNATURE):
        return not WORKBOOK_MEMBERS.isdisjoint(zipfile.ZipFile(io.BytesIO(data)).namelist())
    return data.startswith(OLE_SIGNATURE)


def _decompress_file(data: bytes) -> bytes:
    """The file inside a .gz or a .zip, or else `data` itself."""
    if data.startswith(GZIP_SIGNATURE):
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    elif data.startswith(ZIP_SIGNATURE):
        archive = zipfile.ZipFile(io.BytesIO(data))
        members = [m for m in archive.infolist() if m.file_size and "MACOSX" not in m.filename]
        if len(members) != 1:
            raise InputError(tr("The archive must hold one table, and nothing else."))
        check_byte_count(members[0].file_size)
        data = archive.read(members[0])
    check_byte_count(len(data))
    return data
