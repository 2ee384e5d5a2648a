"""The workbench's Data tab, and the state that all tabs share."""

import io
import re
from collections.abc import Generator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ...core.errors import InputError
from ...core.i18n import tr
from ...core.steps import run_steps
from ...files.loading import read_model
from ...files.models import Model
from ...files.tables.column import CATEGORY, DATE, DURATION, LIST, NUMBER
from ...files.tables.reader import is_model_file
from ...files.tables.table import Table
from ...ui.state import State, computed, reset_declared_state
from ..choices import CLASSIFICATION, GROUP, RANDOM, REGRESSION, TIME, Choices
from ..problem import Problem
from ..settings import FitSettings
from .dataset import Dataset, Source, read_dataset
from .history import ModelEntry, ModelHistory, Origin
from .samples import SAMPLES, create_sample_csv
from .scheduler import STOPS_TRAINING, Confirmation, Scheduler

COLUMNS_PER_PAGE = 20
UNUSED = "unused"
USES = {
    NUMBER: tr("number"),
    CATEGORY: tr("category"),
    DATE: tr("date"),
    DURATION: tr("duration or time"),
    LIST: tr("list"),
    UNUSED: tr("left out"),
}
TASKS = {CLASSIFICATION: tr("classification"), REGRESSION: tr("regression")}
BOOLEANS = {"yes": True, "no": False}
INFERRED = {"": tr("automatic")}
SPLITS = {RANDOM: tr("at random"), TIME: tr("the latest"), GROUP: tr("whole groups")}
MATCH_CASE_LABELS = INFERRED | {"yes": tr("different"), "no": tr("the same")}
READ_MENUS = {  # for each key of READ_CHOICES: its label, and those of its values
    "delimiter": (
        tr("Cells are separated by"),
        INFERRED
        | {"comma": tr("commas"), "semicolon": tr("semicolons"), "tab": tr("tabs")}
        | {"bar": tr("bars"), "space": tr("spaces")},
    ),
    "decimal": (tr("One and a half is"), INFERRED | {"point": "1.5", "comma": "1,5"}),
    "date_order": (
        tr("Dates are written"),
        INFERRED
        | {"dmy": tr("day, month, year"), "mdy": tr("month, day, year")}
        | {"ymd": tr("year, month, day")},
    ),
}


class WorkbenchController(Scheduler):
    order = 100
    packed_directories = ("files/tables/", "files/table_model/")
    title = tr("Workbench")
    topic = tr("Your own data")
    description = tr("Train the same models on a table of yours, and take the result away.")
    main_tab_title = tr("Data")

    # The user's choices about `dataset`. None is inferred, and a new dataset resets them all.
    target = State[str | None](None)
    task_type = State[str | None](None, label=tr("Task"), choices=TASKS)
    split = State[str | None](None, label=tr("Hold out rows"), choices=SPLITS)
    group = State[str | None](None)
    column_uses = State[Mapping[str, str]]({})  # a key of USES, by column name
    missing = State("", label=tr("Missing values, such as NA, -999"))
    match_case = State("", label=tr("“Aa” and “AA” are"), choices=MATCH_CASE_LABELS)
    first_column = State(0)  # the index of the first one that is shown

    def __init__(self) -> None:
        super().__init__()
        self.settings = FitSettings()
        self.history = ModelHistory()
        self.dataset = run_steps(read_dataset(_create_sample_source("rents")))

    @property
    def choices(self) -> Choices:
        missing = [cell.strip() for cell in re.split("[,，]", self.missing)]
        return Choices(
            self.target or self.dataset.default_choices.target,
            ignore=tuple(sorted(name for name, use in self.column_uses.items() if use == UNUSED)),
            kinds={name: use for name, use in self.column_uses.items() if use != UNUSED},
            task=self.task_type,
            split=self.split,
            group=self.group,
            missing=missing if self.missing.strip() else None,
            match_case=BOOLEANS.get(self.match_case),
        )

    @computed("dataset", "choices")
    def _problem_and_error(self) -> tuple[Problem | None, str]:
        try:
            return self.dataset.create_problem(self.choices), ""
        except InputError as error:
            return None, str(error)

    @property
    def problem(self) -> Problem | None:
        """None while the choices are invalid."""
        return self._problem_and_error[0]

    @property
    def table(self) -> Table:
        return self.dataset.table

    @property
    def model(self) -> Model | None:
        return self.history.selected.model if self.history.selected else None

    @property
    def has_unsaved_work(self) -> bool:
        """Whether closing the page would lose a model of the user's own table."""
        entries = self.history.entries
        return any(x.is_unsaved and x.origin and not x.origin.is_sample for x in entries)

    @property
    def origin(self) -> Origin:
        """That of a model that would be trained now."""
        dataset = self.dataset
        return Origin(dataset.id, dataset.label, bool(dataset.source.sample), self.choices)

    def require_problem(self) -> Problem:
        problem, error = self._problem_and_error
        if problem is None:
            raise InputError(error)
        return problem

    def is_stale(self, origin: Origin, used: FitSettings, current: FitSettings) -> bool:
        """Whether a result from `origin` and the settings `used` would differ with `current`."""
        return origin != self.origin or used.active_values != current.active_values

    def format_value(self, name: str) -> str:
        if name.startswith("setting:"):
            return str(getattr(self.settings, name.removeprefix("setting:")))
        return super().format_value(name)

    def get_file_name(self, field: str) -> str:
        return self.file_names.get(field) or tr("your file")

    def load_table(self, data: bytes, encoding: str | None = None) -> None:
        if is_model_file(data):
            self.open_model(data, "table")
        else:
            self._read_source(Source(data, self.get_file_name("table"), encoding=encoding), "table")

    def load_model(self, data: bytes) -> None:
        self.open_model(data, "model")

    def open_model(self, data: bytes, field: str) -> None:
        model = read_model(io.BytesIO(data), tr("This file"))
        model.get_estimator()  # refuses a model that only plays a game
        entry = ModelEntry(model, file_name=self.get_file_name(field))

        def list_consequences() -> list[str]:
            if not ((current := self.history.selected) and current.is_unsaved):
                return []
            return [tr("{model} is not saved. It will stay in the list.", model=current.title)]

        def select_entry() -> None:
            self.history.select_entry(entry)
            self.on_tab("take")

        question = tr("This is a model file: {name}. Switch to it?", name=entry.file_name)
        self.request_action(
            Confirmation(field, question, tr("Switch"), list_consequences, select_entry)
        )

    def on_select_model(self, entry_id: str) -> None:
        if entry := self.history.find_entry(entry_id):
            self.history.select_entry(entry)
            self.on_tab("take")

    def read_pasted(self, text: str) -> None:
        self.cancel_field("pasted")
        if text.strip() and text != self.dataset.source.data:
            self._read_source(Source(text, tr("pasted rows")), "pasted")

    def on_sample(self, name: str) -> None:
        if name != self.dataset.source.sample:
            self._read_source(_create_sample_source(name), "table")

    def read_sheet(self, title: str) -> None:
        self.cancel_field("sheet")
        if title in self.table.sheet_names[1:]:
            self._read_source(replace(self.dataset.source, header=None, sheet=title), "sheet")

    def read_header(self, text: str) -> None:
        self.cancel_field("header")
        source, has_header = self.dataset.source, BOOLEANS.get(text, self.table.has_header)
        if not source.sample and has_header != self.table.has_header:
            sheet = next(iter(self.table.sheet_names), None)
            self._read_source(replace(source, header=has_header, sheet=sheet), "header")

    def read_option(self, name: str, value: str) -> None:
        self.cancel_field("header")
        source = self.dataset.source
        is_changed = value in READ_MENUS[name][1] and value != source.options.get(name, "")
        if is_changed and not source.sample:
            options = {key: x for key, x in {**source.options, name: value}.items() if x}
            self._read_source(replace(source, options=options), "header")

    # A menu's value is assigned only if it differs from the inferred one that is shown.

    def read_target(self, index: str) -> None:
        if (name := self._get_column_name(index)) != self.choices.target:
            self.target, self.task_type = name, None

    def read_task_type(self, task_type: str) -> None:
        if task_type in TASKS and task_type != self._get_task_type():
            self.task_type = task_type

    def read_split(self, method: str) -> None:
        if method in SPLITS and method != self._get_split_method():
            self.split, self.group = method, None

    def read_group(self, index: str) -> None:
        if index:
            self.split, self.group = GROUP, self._get_column_name(index)

    def read_use(self, index: str, use: str) -> None:
        name = self._get_column_name(index)
        if use in USES and use != self._get_use(name):
            self.column_uses = {**self.column_uses, name: use}

    def on_columns(self, first_index: str) -> None:
        if 0 <= int(first_index) < len(self.table.columns):
            self.first_column = int(first_index)

    def on_tab(self, name: str = "") -> None:
        self.errors.pop("table", None)  # every tab shows it, and it has been seen
        super().on_tab(name)

    def get_context(self) -> dict[str, Any]:
        table, (problem, error) = self.table, self._problem_and_error
        columns = list(enumerate(table.columns))[self.first_column :][:COLUMNS_PER_PAGE]
        first_rows = table.get_rows(slice(4))
        group = problem.split.column if problem else None
        return {
            "samples": {name: title for name, (title, _) in SAMPLES.items()},
            "source": self.dataset.source,
            "uses": USES,
            "tasks": TASKS,
            "splits": SPLITS,
            "split": self._get_split_method(),
            "group": group.name if group else self.group,
            "read_menus": READ_MENUS,
            "page_size": COLUMNS_PER_PAGE,
            "target_index": table.names.index(str(self.choices.target)),
            "task_type": self._get_task_type(),
            "choices_error": error,
            "notes": (problem or table).notes,
            "columns": [
                {
                    "index": index,
                    "name": column.name,
                    "use": self._get_use(column.name),
                    "cells": [row[index][:40] for row in first_rows],
                    "missing_count": int(column.is_missing.sum()),
                }
                for index, column in columns
            ],
        }

    def _read_source(self, source: Source, field: str) -> None:
        """Nothing changes until `source` has been fully read, validated and confirmed."""

        def read_and_request() -> Generator[float]:
            dataset = yield from read_dataset(source)
            question = tr("Replace the table with {table}?", table=dataset.label)
            list_losses = partial(self._list_losses, source)
            action = partial(self._set_dataset, dataset)
            self.request_action(Confirmation(field, question, tr("Replace"), list_losses, action))

        self.start_file_task(tr("Reading the table"), read_and_request(), field)

    def _list_losses(self, source: Source) -> list[str]:
        """What replacing the dataset with that of `source` would discard."""
        current = self.dataset.source
        is_same_input = source.data is current.data or (source.is_pasted and current.is_pasted)
        closes_table = tr("The present table will be closed: {table}.", table=self.dataset.label)
        has_choices = self.choices != self.dataset.default_choices
        has_results = any(getattr(panel, "has_results", False) for panel in self.panels.values())
        losses = {
            closes_table: not (current.sample or is_same_input),
            tr("Your choices of target and columns will be reset."): has_choices,
            tr("The results will be cleared. Your models will stay."): has_results,
            STOPS_TRAINING: self.training_task is not None,
        }
        return [loss for loss, applies in losses.items() if applies]

    def _set_dataset(self, dataset: Dataset) -> None:
        self.dataset, self.confirmation = dataset, None
        reset_declared_state(self)
        self.stop_training_task()
        self.panels.clear()  # this frees their results, and with them the old table
        for field in "pasted", "sheet", "header":
            self.errors.pop(field, None)
        self.on_tab()

    def _get_column_name(self, index: str) -> str:
        """After a restart, the page may still send an index of the table that was lost."""
        names = {str(n): name for n, name in enumerate(self.table.names)}
        return names.get(index, str(self.choices.target))

    def _get_use(self, name: str) -> str:
        if self.problem:
            return self.problem.kinds.get(name, UNUSED)
        profile = self.dataset.profiles[name]
        return self.column_uses.get(name, UNUSED if profile.exclusion else profile.kind)

    def _get_task_type(self) -> str | None:
        return self.problem.task if self.problem else self.task_type

    def _get_split_method(self) -> str:
        return self.problem.split.method if self.problem else self.split or RANDOM


def _create_sample_source(name: str) -> Source:
    return Source(create_sample_csv(name), SAMPLES[name][0], sample=name)
