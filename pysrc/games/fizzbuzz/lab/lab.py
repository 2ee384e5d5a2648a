"""The FizzBuzz page: a range of numbers, the network's answers, and its learning curve."""

import math
from typing import Any, NamedTuple

import numpy as np

from ....core.i18n import tr
from ....files.loading import shipped
from ....files.models import Model
from ....learn.arrays import Array
from ....learn.nn.losses import compute_cross_entropy
from ....train.run import CLASSIC
from ....ui.chart import BASELINE, HELD_OUT, TRAINING, Chart, Line, create_accuracy_chart
from ....ui.descent import DescentLab
from ....ui.state import State, computed
from ..recipe import (
    SAMPLE_SIZE,
    FizzBuzzRun,
    FizzBuzzSettings,
    encode_numbers,
    get_mlp,
    get_number_sets,
    measure_accuracy,
)
from ..rules import (
    CLASS_FREQUENCIES,
    CLASSES,
    compute_labels,
    create_range,
    encode_bits,
    format_answer,
    format_range,
    parse_range,
)

PAGE_SIZE = 30  # answers
PRESETS = {CLASSIC: tr("Classic"), "champion": tr("Champion")}
LINE_STYLES = {tr("training"): TRAINING, tr("held out"): HELD_OUT, tr("larger"): "green"}
CLASS_NAMES = tr("number"), tr("fizz"), tr("buzz"), tr("fizzbuzz")


class Answer(NamedTuple):
    number: int
    class_name: str
    predicted: str
    expected: str

    @property
    def is_correct(self) -> bool:
        return self.predicted == self.expected


def create_answers(numbers: Array, predicted_labels: Array) -> list[Answer]:
    rows = np.c_[numbers, predicted_labels, compute_labels(numbers)].tolist()
    return [
        Answer(n, CLASSES[predicted], format_answer(n, predicted), format_answer(n, expected))
        for n, predicted, expected in rows
    ]


class FizzBuzzLab(DescentLab[FizzBuzzRun]):
    run_type = FizzBuzzRun
    order = 30
    title = tr("FizzBuzz")
    topic = tr("Neural network")
    description = tr("A network that was never told about division works it out from 20 bits.")
    main_tab_title = tr("Answers")

    preset = State(CLASSIC, choices=PRESETS, in_url=True)
    numbers = State(
        range(1, 31),
        label=tr("A number or a range"),
        parse=parse_range,
        format=format_range,
        in_url=True,
    )
    selected_number = State(15, name="picked", in_url=True)  # one of `numbers`
    plot = State("accuracy", choices=("accuracy", "loss"), in_url=True)

    @computed("preset")
    def shipped_model(self) -> Model:
        return shipped(FizzBuzzRun.get_weights_name(self.preset))

    @property
    def model_version(self) -> tuple[object, ...]:
        return *super().model_version, self.run and self.run.restore_count

    @property
    def is_running(self) -> bool:
        """The last step to be taken includes its measurements."""
        return bool(self.run and self.steps and self.run.measured_step_count < self.target_step)

    @property
    def held_out_accuracy(self) -> float:
        if self.edits.running and not self.run:
            return self._sample_accuracy  # the shipped score is that of the original code
        return self.model.scores.get("accuracy", self.model.curve["held out"][-1])

    @computed("model_version")
    def _sample_accuracy(self) -> float:
        return measure_accuracy(self.model, get_number_sets(self.model)["held out"][:SAMPLE_SIZE])

    def set_run(self, run: FizzBuzzRun | None, is_pretrained: bool) -> None:
        super().set_run(run, is_pretrained)
        self.on_stop()  # any task is about the previous weights
        self.step_size = run.curve.stride if run else 0

    def get_safe_rate(self) -> float:
        settings = self.settings
        usual_rate = 0.01 if settings.optimiser == "sgd" or settings.activation == "sine" else 5e-4
        return min(usual_rate, settings.rate / 10)

    def on_preset(self, text: str) -> None:
        self.preset = FizzBuzzLab.preset.parse_text(text)
        self.on_restore()

    def on_numbers(self, text: str) -> None:
        self.numbers = parse_range(text)
        self.selected_number = self.numbers[0]

    def on_picked(self, text: str) -> None:
        self.on_select(str(parse_range(text)[0]))

    def on_select(self, number: str) -> None:
        """Select the nearest number of the range. The page of answers follows it."""
        self.selected_number = min(max(int(number), self.numbers[0]), self.numbers[-1])

    def on_flip(self, bit: str) -> None:
        number = self.selected_number ^ (1 << int(bit))
        if number not in self.numbers:
            self.numbers = create_range(number, number)  # it refuses 0
        self.selected_number = number

    def get_context(self) -> dict[str, Any]:
        curve, epochs = self.model.curve, np.round(self.model.curve["epoch"], 4).tolist()
        create_chart = {"loss": self._create_loss_chart, "accuracy": self._create_accuracy_chart}
        presets = [FizzBuzzSettings(**values) for values in FizzBuzzRun.presets.values()]
        context = {
            "page_size": PAGE_SIZE,
            "sample_size": SAMPLE_SIZE,
            "epoch": self.step_count / self.run.steps_per_epoch if self.run else curve["epoch"][-1],
            "chart": create_chart[self.plot](epochs),
            "presets": PRESETS,
            "preset_changes": self.find_changed_settings(*presets),
        }
        if not self.panel:
            page_index = (self.selected_number - self.numbers[0]) // PAGE_SIZE
            context |= self.describe_numbers(self.numbers[page_index * PAGE_SIZE :][:PAGE_SIZE])
        return context

    def describe_numbers(self, numbers: range) -> dict[str, Any]:
        """The answers for `numbers`, and the bits and probabilities of the selected one."""
        array, index = np.array(numbers), numbers.index(self.selected_number)
        probabilities = get_mlp(self.model).predict_proba(encode_numbers(self.model, array))
        answers = create_answers(array, probabilities.argmax(axis=1))
        return {
            "answers": answers,
            "selected": answers[index],
            "bits": encode_bits(array)[index].tolist(),
            "probabilities": dict(zip(CLASSES, probabilities[index].tolist(), strict=True)),
        }

    def _create_accuracy_chart(self, epochs: list[float]) -> Chart:
        curve, baseline = self.model.curve, (CLASSES[0], CLASS_FREQUENCIES[0])
        chart = create_accuracy_chart(curve, tr("epoch"), epochs, baseline, lowest=0)
        if "larger" in curve:
            percentages = [round(100 * accuracy, 2) for accuracy in curve["larger"]]
            chart.lines = [*chart.lines, Line(tr("larger"), percentages, LINE_STYLES["larger"])]
        return chart

    def _create_loss_chart(self, epochs: list[float]) -> Chart:
        curve = self.model.curve
        lines = [
            Line(name, np.round(curve[f"{name} loss"], 4).tolist(), style)
            for name, style in LINE_STYLES.items()
            if name in curve
        ]
        label, baseline = tr("cross-entropy"), -sum(p * math.log(p) for p in CLASS_FREQUENCIES)
        if self.has_edited_curve:
            label, baseline = tr("your loss"), self._baseline_loss
        lines.append(Line(tr("blind guess"), [round(baseline, 4)] * len(epochs), BASELINE))
        return Chart(tr("Loss"), tr("epoch"), label, epochs, lines, digits=3)

    @computed()
    def _baseline_loss(self) -> float:
        """The running loss of outputs that give each class its frequency, whatever the number."""
        labels = compute_labels(np.arange(SAMPLE_SIZE)).astype(int)
        logits = np.tile(np.log(CLASS_FREQUENCIES), (SAMPLE_SIZE, 1))
        return float(compute_cross_entropy(logits, labels)[0])
