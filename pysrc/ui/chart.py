"""A line chart as data. The page's <line-chart> element draws it."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..core.i18n import tr, translate

# A line's colour and dashes. The styles are in web/css/chart.css.
TRAINING, HELD_OUT, BASELINE = "blue", "orange", "grey"


@dataclass
class Line:
    label: str
    values: Sequence[float | None]
    style: str
    dots: bool = False  # a scatter plot: x must still be in order


@dataclass
class Chart:
    title: str
    x_label: str
    y_label: str
    x: Sequence[float]
    lines: Sequence[Line]
    digits: int = 1  # decimals in the legend
    unit: str = ""
    log: bool = False
    y_range: tuple[float, float] | None = None
    show_latest: bool = True  # in the legend

    def format_latest(self, line: Line) -> str:
        present_values = (value for value in reversed(line.values) if value is not None)
        value = next(present_values, None) if self.show_latest else None
        if value is None:
            return ""
        return format(value, f",.{self.digits}f" if abs(value) < 1e7 else ".1e") + self.unit

    def to_json(self) -> str:
        lines = [
            vars(line)
            | {"label": translate(line.label), "values": _replace_non_finite(line.values)}
            for line in self.lines
        ]
        chart = {name: translate(value) for name, value in vars(self).items()} | {"lines": lines}
        return json.dumps(chart, separators=(",", ":"), ensure_ascii=False)


def _replace_non_finite(values: Sequence[float | None]) -> list[float | None]:
    """JSON has no NaN, which a learner's code may give."""
    return [value if value is not None and math.isfinite(value) else None for value in values]


def create_accuracy_chart(
    curve: Mapping[str, Sequence[float]],
    x_label: str,
    x: Sequence[float],
    baseline: tuple[str, float],
    lowest: float,
) -> Chart:
    """Training and held-out accuracy, above that of always giving the most common answer."""
    answer, baseline_accuracy = baseline
    lines = [
        Line(tr("training"), [round(100 * a, 2) for a in curve["training"]], TRAINING),
        Line(tr("held out"), [round(100 * a, 2) for a in curve["held out"]], HELD_OUT),
        Line(
            tr("always “{answer}”", answer=tr(answer)),
            [round(100 * baseline_accuracy, 2)] * len(x),
            BASELINE,
        ),
    ]
    lowest = min(lowest, 100 * min(*curve["training"], *curve["held out"]))
    y_range = lowest, 100 + (100 - lowest) / 50  # room for a line at 100
    return Chart(tr("Accuracy"), x_label, tr("% right"), x, lines, 2, "%", y_range=y_range)
