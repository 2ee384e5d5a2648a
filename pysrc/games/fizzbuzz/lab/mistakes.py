"""The Mistakes tab: the network's errors on a held-out sample or, on request, on every number."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ....core.i18n import tr
from ....learn.arrays import Array
from ....ui.chart import BASELINE, HELD_OUT, Chart, Line
from ....ui.panel import Panel
from ....ui.state import Derived, computed
from ....ui.tasks import Task
from ..recipe import SAMPLE_SIZE, get_number_sets, predict_in_batches, predict_labels
from ..rules import BIT_COUNT, CLASS_FREQUENCIES, MAX_NUMBER, compute_labels
from .lab import CLASS_NAMES, FizzBuzzLab, create_answers

PAGE_SIZE = 20  # errors


class ErrorReport:
    def __init__(self, numbers: Array, predicted: Array) -> None:
        expected = compute_labels(numbers)
        is_error = predicted != expected
        self.tested_count = len(numbers)
        self.confusion = np.bincount(4 * expected + predicted, minlength=16).reshape(4, 4).tolist()
        self.numbers, self.predicted = numbers[is_error], predicted[is_error]  # of the errors
        self.page_start = 0  # the index of the first error that is shown


class FullErrorReport(ErrorReport):
    def __init__(self, numbers: Array, predicted: Array, training_numbers: Array) -> None:
        """`numbers` are all, from 1 to MAX_NUMBER."""
        super().__init__(numbers, predicted)
        is_error = predicted != compute_labels(numbers)
        self.training_error_count = int(is_error[training_numbers - 1].sum())
        lengths = list(range(4, BIT_COUNT + 1))
        error_rates = [is_error[2 ** (n - 1) - 1 : 2**n - 1].mean() for n in lengths]
        baseline = [100 * CLASS_FREQUENCIES[0]] * len(lengths)
        lines = [
            Line(tr("right"), [round(100 - 100 * rate, 2) for rate in error_rates], HELD_OUT),
            Line(tr("always “{answer}”", answer=CLASS_NAMES[0]), baseline, BASELINE),
        ]
        labels = tr("By size"), tr("bits in the number"), tr("% right")
        self.chart = Chart(*labels, lengths, lines, y_range=(0, 104), show_latest=False)


class Mistakes(Panel[FizzBuzzLab]):
    name, title = "mistakes", tr("Mistakes")
    full_report = Derived[FullErrorReport | None]("lab.model_version")

    @computed("lab.model_version")
    def sample_report(self) -> ErrorReport:
        numbers = np.sort(get_number_sets(self.lab.model)["held out"][:SAMPLE_SIZE])
        return ErrorReport(numbers, predict_labels(self.lab.model, numbers))

    @property
    def report(self) -> ErrorReport:
        return self.full_report or self.sample_report

    def on_test_all(self) -> None:
        self.lab.on_pause()
        label = tr("Asking about all {count:,} numbers", count=MAX_NUMBER)
        self.lab.task = Task(label, self._test_all_numbers())

    def on_error_page(self, start: str) -> None:
        if 0 <= int(start) < len(self.report.numbers):
            self.report.page_start = int(start)

    def on_inspect(self, number: str) -> None:
        self.lab.on_numbers(number)
        self.lab.on_tab()

    def get_context(self) -> dict[str, Any]:
        report = self.report
        page = slice(report.page_start, report.page_start + PAGE_SIZE)
        return {
            "report": report,
            "class_names": CLASS_NAMES,
            "max_number": MAX_NUMBER,
            "answers": create_answers(report.numbers[page], report.predicted[page]),
            "page_size": PAGE_SIZE,
        }

    def _test_all_numbers(self) -> Iterator[float]:
        model, numbers = self.lab.model, np.arange(1, MAX_NUMBER + 1, dtype=np.int32)
        predicted = yield from predict_in_batches(model, numbers)
        self.full_report = FullErrorReport(numbers, predicted, get_number_sets(model)["training"])
