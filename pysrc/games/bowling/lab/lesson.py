"""The lesson's steps. Their text is in lessons/LANGUAGE/lesson.md."""

import math
from typing import Any

import numpy as np

from ....files.models import Model
from ....ui.course import Experiment, Step, StepResult
from ..features import FEATURE_NAMES
from ..recipe import BowlingRun, compute_mse, encode_splits
from .errors import Errors
from .features import Features
from .lab import BowlingLab


class BowlingStep(Step[BowlingLab]):
    scroll_target = "guess sheet"

    def get_figures(self) -> dict[str, Any]:
        lab = self.lab
        return {
            "game": {"prediction": lab.prediction, "score": lab.game.current_score},
            "w": lab.weights_and_bias[0],
            "settings": lab.settings,
            "defaults": lab.shipped_model.settings,
            "last_update": lab.run and lab.run.last_update,
            "has_edited_curve": lab.has_edited_curve,
        }


class WeightedSum(BowlingStep):
    name = "sum"

    def run_experiment(self) -> Experiment:
        self.lab.read_game("-- " * 10)
        yield
        y_hat = self.lab.prediction
        return StepResult(2 if y_hat < -5 else 1 if y_hat > 5 else 0, prediction=y_hat)


class FirstUpdate(BowlingStep):
    name = "downhill"

    def set_up(self) -> None:
        self.lab.start_run()

    def run_experiment(self) -> Experiment:
        lab = self.lab
        (initial_weights, _), initial_prediction = lab.weights_and_bias, lab.prediction
        lab.take_steps(1)
        yield
        increased_count = int(np.greater(lab.weights_and_bias[0], initial_weights).sum())
        return StepResult(
            0 if increased_count > 16 else 1 if increased_count > 5 else 2,
            increased_count=increased_count,
            update=lab.run and lab.run.last_update,
            predictions=(initial_prediction, lab.prediction),
        )


class Epochs(BowlingStep):
    name = "epochs"
    scroll_target = "chart"

    def set_up(self) -> None:
        self.lab.start_run(epochs=100)

    def run_experiment(self) -> Experiment:
        run = self.lab.run
        assert run
        first = compute_split_errors(run.model)["held out"]
        self.lab.on_play()
        yield
        last, (X, y) = compute_split_errors(run.model)["held out"], run.splits["held out"]
        return StepResult(
            0 if last < 1 else 1 if last < 1000 else 2,
            first=first,
            last=last,
            rmse=math.sqrt(last),
            baseline=compute_mse(run.least_squares.predict(X), y),
        )


class Divergence(BowlingStep):
    name = "rate"
    scroll_target = "chart"

    def set_up(self) -> None:
        self.lab.start_run(rate=0.01, epochs=100)

    def run_experiment(self) -> Experiment:
        lab, predictions = self.lab, [self.lab.prediction]
        for _ in range(3):
            lab.take_steps(1)
            yield
            predictions.append(lab.prediction)
        lab.on_play()
        yield
        mse = compute_split_errors(lab.model)["held out"]
        choice = 2 if lab.offered_rate else 0 if mse < 100 else 1
        return StepResult(choice, predictions=predictions, update_count=lab.step_count)


class Overfitting(BowlingStep):
    name = "few"
    scroll_target = "chart"

    def set_up(self) -> None:
        self.lab.start_run(games=30, rate=0.001, epochs=200)

    def run_experiment(self) -> Experiment:
        self.lab.on_play()
        yield
        few, many = map(compute_split_errors, (self.lab.model, self.lab.shipped_model))
        return StepResult(sum(few[split] < many[split] for split in few), few=few, many=many)


class ConsecutiveStrikes(BowlingStep):
    name = "strikes"

    def set_up(self) -> None:
        self.lab.read_game("X -- X -- X -- X -- X --")

    def run_experiment(self) -> Experiment:
        apart = self.get_figures()["game"]
        self.lab.read_game("X X X X X -- -- -- -- --")
        yield
        together = self.get_figures()["game"]
        change = {name: together[name] - apart[name] for name in apart}
        slope = change["prediction"] / change["score"]
        choice = 2 if slope > 0.75 else 1 if slope > 0.25 else 0
        return StepResult(choice, apart=apart, together=together)


class BetterInputs(BowlingStep):
    name = "features"
    scroll_target = "feature-table"

    def set_up(self) -> None:
        self.lab.on_tab(Features.name)

    def run_experiment(self) -> Experiment:
        panel, errors = self.lab.get_panel(Features), []
        for count in range(1, len(FEATURE_NAMES) + 1):
            panel.selected = frozenset(range(count))
            regression, (mse, *_) = panel.feature_fit
            errors.append(mse)
            yield
        choice = 2 if mse < 1e-9 else 1 if mse < errors[0] / 5 else 0
        return StepResult(choice, errors=errors, weights=regression.coef_.tolist())


class Network(BowlingStep):
    name = "network"
    scroll_target = "comparison"

    def set_up(self) -> None:
        self.lab.get_panel(Features).selected = frozenset(range(len(FEATURE_NAMES)))
        self.lab.on_tab(Features.name)

    def run_experiment(self) -> Experiment:
        panel = self.lab.get_panel(Features)
        panel.on_train_network()
        yield
        random, _, professional = panel.network_errors or [math.inf] * 3
        choice = 2 if professional < 0.1 else 1 if professional < 3 * random else 0
        linear = panel.ball_errors[0]
        return StepResult(choice, random=random, professional=professional, linear=linear)


class Summary(BowlingStep):
    name = "summary"
    scroll_target = "scatter"

    def set_up(self) -> None:
        self.lab.get_panel(Errors).tested_on = "professional"
        self.lab.on_tab(Errors.name)


def compute_split_errors(model: Model) -> dict[str, float]:
    """The mean squared error on the model's training games and on its held-out games."""
    splits = encode_splits(BowlingRun.get_settings(model))
    return {name: compute_mse(model.predict(X), y) for name, (X, y) in splits.items()}


STEPS = (
    WeightedSum,
    FirstUpdate,
    Epochs,
    Divergence,
    Overfitting,
    ConsecutiveStrikes,
    BetterInputs,
    Network,
    Summary,
)
