"""A table as the page holds it: where it came from, and how it was read."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

from ...core.errors import InputError
from ...core.i18n import tr
from ...core.steps import scale_progress
from ...files.tables.options import create_read_options
from ...files.tables.reader import read_table
from ...files.tables.table import SchemaHints, Table
from ..choices import Choices
from ..columns import Profile, profile_table
from ..problem import Problem
from ..targets import get_default_target

MAX_TARGETS_TRIED = 20  # before a table is refused as unusable


@dataclass(frozen=True)
class Source:
    """A file's bytes, or the text of a sample or of pasted rows, with the options to read it."""

    data: bytes | str
    name: str
    sample: str = ""  # a key of SAMPLES
    encoding: str | None = None
    header: bool | None = None
    sheet: str | None = None
    options: Mapping[str, str] = field(default_factory=dict)  # for keys of READ_CHOICES

    @property
    def is_pasted(self) -> bool:
        return isinstance(self.data, str) and not self.sample


@dataclass(eq=False)
class Dataset:
    source: Source
    table: Table
    profiles: dict[str, Profile]
    id: int = field(default_factory=count(1).__next__)

    @property
    def label(self) -> str:
        name, sheets = self.source.name, self.table.sheet_names
        if len(sheets) > 1:
            name = tr("{name}, sheet “{sheet}”", name=name, sheet=sheets[0])
        return tr("{name} ({rows:,} rows)", name=name, rows=len(self.table))

    @cached_property
    def default_choices(self) -> Choices:
        return Choices(get_default_target(self.table, self.profiles).name)

    def create_problem(self, choices: Choices) -> Problem:
        return Problem(self.table, self.profiles, choices)


def read_dataset(source: Source) -> Generator[float, None, Dataset]:
    """Yields progress. Raises InputError unless some choice of columns can be trained on.

    If `source` names no sheet and the default one is unusable, the first usable sheet is read.
    """
    dataset = yield from _read_sheet(source)
    if (error := (yield from _find_error(dataset))) is None:
        return dataset
    for sheet in () if source.sheet else dataset.table.sheet_names[1:]:
        try:
            return (yield from read_dataset(replace(source, sheet=sheet)))
        except InputError:
            continue
    raise error


def _read_sheet(source: Source) -> Generator[float, None, Dataset]:
    yield 0
    options = {"encoding": source.encoding, "header": source.header, "sheet": source.sheet}
    steps = read_table(
        source.data, create_read_options({**options, **source.options}, SchemaHints())
    )
    table = yield from scale_progress(steps, 0, 0.8)
    return Dataset(source, table, (yield from scale_progress(profile_table(table), 0.8, 1)))


def _find_error(dataset: Dataset) -> Generator[float, None, InputError | None]:
    """The error of the default choices, unless other choices of target or inputs have none."""
    default, names = dataset.default_choices, dataset.table.names
    varying = (column.name for column in dataset.table.columns if len(column.sample) > 1)
    all_inputs = replace(default, inputs=[name for name in varying if name != default.target])
    errors = []
    for choices in default, all_inputs, *map(Choices, names[::-1][:MAX_TARGETS_TRIED]):
        try:
            dataset.create_problem(choices)
        except InputError as error:
            errors.append(error)
            yield 1
        else:
            return None
    return errors[0]
