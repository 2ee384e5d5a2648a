"""A fit as the page shows it: its learning curve, and then its errors."""

import time
from collections.abc import Generator

import numpy as np

from ...core.i18n import tr
from ...files.table_model.model import get_batch_size
from ...files.tables.column import DATE, DURATION
from ...files.tables.durations import format_duration
from ...ui.chart import BASELINE, HELD_OUT, TRAINING, Chart, Line
from ..fit import Fit
from ..metrics import compute_score

MAX_CURVE_ROWS = 1000  # of each part of the split, for one point of the curve
TRAINING_TIME_RATIO = 3  # the least time of training for each unit of time spent on the curve
MAX_RESIDUALS, MAX_CLASSES = 400, 20  # the most that are drawn


class FitMonitor:
    def __init__(self, fit: Fit) -> None:
        self.fit, self.is_finished = fit, False
        self.curve: dict[str, list[float]] = {"step": [], "training": [], "held out": []}
        self.importances: dict[str, float] = {}

    def steps(self) -> Generator[float]:
        fit, network = self.fit, None
        step, next_step, next_time = 0, 0.0, 0.0
        for fraction in fit.steps():
            if hasattr(fit.estimator, "n_features_in_") and fraction < fit.TRAINED_FRACTION:
                if network is not (network := getattr(fit.estimator, "network_", None)):
                    step, next_step = (
                        0,
                        0,
                    )  # the second run, on all training rows, is the score that gives the model
                    self.curve = {name: [] for name in self.curve}
                if step >= next_step and ((start := time.perf_counter()) > next_time or step < 3):
                    self._record_scores(step)
                    next_step, end = 1.03 * step + 1, time.perf_counter()
                    next_time = end + TRAINING_TIME_RATIO * (end - start)
                step += 1
            yield fraction
        self._record_scores(step)
        self.curve["held out"][-1] = fit.model.scores[fit.problem.metric]
        fit.model.curve, self.is_finished = self.curve, True

    def _record_scores(self, step: int) -> None:
        estimator, data = self.fit.estimator, self.fit.data
        rows = slice(int(np.clip(get_batch_size(estimator), 100, MAX_CURVE_ROWS)))
        parts = {"training": (data.X, data.y), "held out": (data.X_held_out, data.y_held_out)}
        self.curve["step"].append(step)
        for name, (X, y) in parts.items():
            with np.errstate(all="ignore"):  # divergence is reported by the estimator
                score = compute_score(estimator.predict(X[rows]), y[rows])
            self.curve[name].append(round(score, 4))

    def compute_confusion_matrix(self) -> tuple[list[str], list[list[int]]]:
        """The most frequent classes, and counts[true class][predicted class] among them."""
        classes, truth = self.fit.problem.classes, self.fit.data.y_held_out
        counts = np.zeros((len(classes), len(classes)), np.int64)
        np.add.at(counts, (truth, self.fit.outputs), 1)
        indexes = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:MAX_CLASSES])
        return [classes[n] for n in indexes], counts[np.ix_(indexes, indexes)].tolist()

    def create_residual_chart(self) -> Chart:
        fit = self.fit
        predictions = fit.data.schema.target.decode_outputs(fit.outputs[:MAX_RESIDUALS])
        order, errors = (
            predictions.argsort(),
            fit.problem.y[fit.held_out[:MAX_RESIDUALS]] - predictions,
        )
        lines = [
            Line(tr("a held-out row"), errors[order].tolist(), HELD_OUT, dots=True),
            Line(tr("no error"), [0] * len(predictions), BASELINE),
        ]
        labels = tr("Residuals"), tr("prediction"), tr("truth − prediction")
        return Chart(*labels, predictions[order].tolist(), lines, show_latest=False)

    def format_mean_error(self) -> str:
        target = self.fit.data.schema.target
        error = float(np.abs(self.fit.outputs - self.fit.data.y_held_out).mean() * target.scale)
        if target.kind == DURATION:
            return format_duration(error, target.notation)
        text = f"{error:,.0f}" if error >= 1000 else f"{error:.3g}"
        return tr("{count} days", count=text) if target.kind == DATE else text


def create_score_chart(monitor: FitMonitor | None, is_classification: bool) -> Chart:
    curve = monitor.curve if monitor else {}
    steps, factor = curve.get("step", []), 100 if is_classification else 1
    baseline = monitor.fit.baseline if monitor and steps else 0
    lines = [
        Line(tr("training"), [factor * score for score in curve.get("training", ())], TRAINING),
        Line(tr("held out"), [factor * score for score in curve.get("held out", ())], HELD_OUT),
        Line(tr("baseline"), [factor * baseline] * len(steps), BASELINE),
    ]
    if is_classification:
        return Chart(
            tr("Accuracy"), tr("step"), tr("% right"), steps, lines, 2, "%", y_range=(0, 102)
        )
    return Chart(tr("Fit (R²)"), tr("step"), "R²", steps, lines, 3, y_range=(-0.2, 1.02))
