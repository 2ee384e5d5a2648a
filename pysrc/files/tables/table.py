"""A table that has been read, and the options of reading one."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ...core.errors import InputError
from ...core.i18n import tr
from .cells import format_list, normalize_name
from .column import Column
from .grid import Grid


@dataclass(frozen=True)
class SchemaHints:
    """What is expected of a table. It decides only what the file leaves ambiguous."""

    names: Collection[str] = ()  # of columns
    categories: Collection[str] = ()  # normalized
    decimal_comma: bool | None = None


@dataclass(frozen=True)
class ReadOptions:
    """The user's choices. None means that the reader infers the value."""

    encoding: str | None = None  # None is UTF-8
    sheet: str | None = None
    header: bool | None = None
    delimiter: str | None = None
    decimal_comma: bool | None = None
    date_order: str | None = None
    hints: SchemaHints = SchemaHints()

    @cached_property
    def expected_names(self) -> set[str]:
        return set(map(normalize_name, self.hints.names))


@dataclass(eq=False)
class Table:
    columns: list[Column]
    header: list[str] | None = None  # as written
    is_sparse: bool = False  # LIBSVM's format: the label is first, and absent values are 0
    grid: Grid | None = None
    notes: list[str] = field(default_factory=list)  # what was inferred or skipped
    sheet_names: list[str] = field(default_factory=list)  # of a workbook; the first was read

    def __len__(self) -> int:
        return len(self.columns[0])

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def has_header(self) -> bool:
        return self.header is not None

    @property
    def extra_cells(self) -> dict[int, list[str]]:
        """By row index, the cells beyond the last column."""
        return self.grid.extra_cells if self.grid else {}

    def get_rows(self, rows: slice) -> list[list[str]]:
        """The cells as written."""
        if self.grid:
            return [row[: len(self.columns)] for row in self.grid.split_rows(self.grid.lines[rows])]
        return list(map(list, zip(*(c.get_cells(rows) for c in self.columns), strict=True)))

    def load_cells(self, columns: Iterable[Column]) -> None:
        """Load the text of numeric columns, in one pass over the rows."""
        pending = {column for column in columns if column.encoded_cells is None}
        if self.grid:
            indexes = [index for index, column in enumerate(self.columns) if column in pending]
            for index, cells in zip(indexes, self.grid.encode_columns(indexes), strict=True):
                self.columns[index].encoded_cells = cells

    def find_column(self, name: str) -> Column | None:
        """By its exact name or, failing that, a name or alias in any case and spacing."""
        exact, normalized = self._columns_by_name
        return exact[name] if name in exact else normalized.get(normalize_name(name))

    def get_column(self, reference: str | int) -> Column:
        """By its name, or by its number from 1."""
        text = str(reference).strip()
        if (column := self.find_column(text)) is not None:
            return column
        if text.isdecimal() and len(text) < 9 and 1 <= int(text) <= len(self.columns):
            return self.columns[int(text) - 1]
        message = tr(
            "There is no column “{name}”. Give a number up to {count:,}, or a name: {names}",
            name=text,
            count=len(self.columns),
            names=format_list(self.names, 30),
        )
        raise InputError(message)

    @cached_property
    def _columns_by_name(self) -> tuple[dict[str, Column], dict[str, Column]]:
        columns = self.columns[::-1]  # the first of a name has priority
        normalized = {normalize_name(alias): c for c in columns for alias in c.aliases}
        normalized |= {normalize_name(column.name): column for column in columns}
        return {column.name: column for column in columns}, normalized


def create_unique_names(header: Sequence[str]) -> list[str]:
    """A blank name becomes "column 3", and a second "x" becomes "x (2)"."""
    names: dict[str, None] = {}
    copy_numbers: dict[str, int] = {}
    for number, cell in enumerate(header, 1):
        name = base = " ".join(cell.split()) or f"column {number}"
        while name in names:
            copy_numbers[base] = copy_numbers.get(base, 1) + 1
            name = f"{base} ({copy_numbers[base]})"
        names[name] = None
    return list(names)
