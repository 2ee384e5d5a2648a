"""What python-calamine does not report, taken from a workbook's XML."""

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from xml.etree import ElementTree

from .limits import MAX_WORKBOOK_BYTES, check_byte_count

type Cell = tuple[int, int]  # the row and the column, from 0
type CellRange = tuple[Cell, Cell]

BLOCK_BYTES = 1 << 22
FORMULA = re.compile(rb"<f\b[^<>]*(?:/>|>[^<]*</f>)\s*(?:<v>([^<]*)</v>)?")
ADDRESS = rb' r="([A-Z]+)(\d+)"'
BUILT_IN_FORMATS = {"2": "0.00", "9": "0%", "10": "0.00%"}
# An .xls FORMULA record whose result is the empty text, which xlwt writes for every formula.
EMPTY_XLS_FORMULA = re.compile(rb"(?s)\x06\x00.{8}\x03\0{5}\xff\xff")
ODF_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


class WorkbookXml:
    """An .xls file has no XML, so its methods report nothing."""

    def __init__(self, data: bytes) -> None:
        self.archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        members = self.archive.infolist() if self.archive else []
        check_byte_count(sum(member.file_size for member in members), MAX_WORKBOOK_BYTES)
        self.paths = {member.filename for member in members}
        self.is_ods = "content.xml" in self.paths
        self.has_empty_xls_formulas = not self.archive and bool(EMPTY_XLS_FORMULA.search(data))

    def find_unsaved_formulas(self, sheet_name: str) -> list[Cell]:
        """The cells whose formulas a library wrote, and nothing calculated.

        openpyxl saves no value for one. XlsxWriter saves 0, and asks for a full calculation.
        """
        is_unverified = b"fullCalcOnLoad" in self._read_member("xl/workbook.xml")
        empty: list[Cell] = []
        zero: list[Cell] = []
        has_results = False
        for block in self._read_sheet_blocks(sheet_name):
            for match in FORMULA.finditer(block):
                tag = block[block.rfind(b"<c", 0, match.start()) : match.start()]
                is_zero = match[1] == b"0" and is_unverified
                if not is_zero and (match[1] or b't="str"' in tag):  # a text result may be empty
                    has_results = True
                elif address := re.search(ADDRESS, tag):
                    (zero if is_zero else empty).append(_parse_address(address))
        return empty if has_results else zero + empty

    def read_number_formats(self, sheet_name: str) -> dict[int, list[tuple[int, str]]]:
        """By row, the column and format of each number shown with zeros or a % sign."""
        if not (data := self._read_member("xl/styles.xml")):
            return {}
        styles = ElementTree.fromstring(data)
        codes = BUILT_IN_FORMATS | {
            x.get("numFmtId", ""): x.get("formatCode", "") for x in styles.iterfind("{*}numFmts/*")
        }
        formats = {
            str(index).encode(): code
            for index, style in enumerate(styles.iterfind("{*}cellXfs/*"))
            if re.fullmatch(
                r"0{1,20}(\.0{1,15})?%?", code := codes.get(style.get("numFmtId", ""), "")
            )
            and code != "0"
        }
        cell = re.compile(rb'<c%b s="(%b)"(?: t="n")?>' % (ADDRESS, b"|".join(formats)))
        by_row = defaultdict(list)
        for block in self._read_sheet_blocks(sheet_name) if formats else ():
            for match in cell.finditer(block):
                row, column = _parse_address(match)
                by_row[row].append((column, formats[match[3]]))
        return by_row

    def read_ods_merged_ranges(self, sheet_name: str) -> list[CellRange]:
        """The first column of each merged range that spans rows."""
        content = self._read_member("content.xml")
        if not re.search(rb'rows-spanned="(?!1")', content):
            return []
        ranges, row_index, current_name = [], 0, None
        for event, element in ElementTree.iterparse(io.BytesIO(content), ("start", "end")):
            if event == "start" and element.tag == f"{ODF_TABLE}table":
                current_name = element.get(f"{ODF_TABLE}name")
            elif event == "end" and element.tag == f"{ODF_TABLE}table-row":
                column_index = 0
                for cell in element if current_name == sheet_name else ():
                    if (span := _get_count(cell, "rows-spanned")) > 1:
                        ranges.append(
                            ((row_index, column_index), (row_index + span - 1, column_index))
                        )
                    column_index += _get_count(cell, "columns-repeated")
                row_index += _get_count(element, "rows-repeated") * (current_name == sheet_name)
                element.clear()
        return ranges

    def _read_member(self, path: str) -> bytes:
        return self.archive.read(path) if self.archive and path in self.paths else b""

    def _read_sheet_blocks(self, sheet_name: str) -> Iterator[bytes]:
        """The XML of an .xlsx sheet, in parts that end between cells."""
        if self.archive and (path := self._find_sheet_path(sheet_name)) in self.paths:
            with self.archive.open(path) as member:
                remainder = b""
                while data := member.read(BLOCK_BYTES):
                    block, _, remainder = (remainder + data).rpartition(b"</c>")
                    yield block

    def _find_sheet_path(self, sheet_name: str) -> str | None:
        if not self.archive or "xl/workbook.xml" not in self.paths:
            return None
        sheets = ElementTree.fromstring(self.archive.read("xl/workbook.xml")).iterfind(
            ".//{*}sheet"
        )
        attributes = next(sheet.attrib for sheet in sheets if sheet.get("name") == sheet_name)
        ids = [value for key, value in attributes.items() if key.endswith("}id")]
        relations = ElementTree.fromstring(self.archive.read("xl/_rels/workbook.xml.rels"))
        targets = [
            relation.get("Target", "") for relation in relations if relation.get("Id") in ids
        ]
        return posixpath.join("xl", *targets[:1]).lstrip("/")


def _parse_address(match: re.Match[bytes]) -> Cell:
    column = 0
    for letter in match[1]:
        column = 26 * column + letter - ord("A") + 1
    return int(match[2]) - 1, column - 1


def _get_count(element: ElementTree.Element, name: str) -> int:
    return int(element.get(f"{ODF_TABLE}number-{name}", 1))
