"""The FizzBuzz lesson. Its text is in lessons/."""

import math
from bisect import bisect_left
from typing import Any

import numpy as np

from ....learn.arrays import Array
from ....ui.course import Experiment, Step, StepResult
from ..recipe import encode_numbers, get_mlp, get_number_sets, predict_labels
from ..rules import BIT_COUNT, CLASS_FREQUENCIES, CLASSES, compute_labels
from .inside import Inside
from .lab import FizzBuzzLab

SMALL_NETWORK = {"layers": "128", "rate": 0.01}  # it trains in about a second


class FizzBuzzStep(Step[FizzBuzzLab]):
    scroll_target = "chart"

    def get_figures(self) -> dict[str, Any]:
        lab, model, number = self.lab, self.lab.model, np.array([self.lab.selected_number])
        (log_probabilities,) = get_mlp(model).predict_log_proba(encode_numbers(model, number))
        log_p = log_probabilities[compute_labels(number)].item()
        return {
            "selected": {"number": number.item(), "probability": math.exp(log_p), "loss": -log_p},
            "weight_count": get_mlp(model).network_.weights.size,
            "settings": lab.settings,
            "baseline": CLASS_FREQUENCIES[0],
        }

    def get_latest(self, name: str) -> float:
        """The last value in a column of the curve."""
        return self.lab.model.curve[name][-1]

    def predict_sample(self) -> tuple[Array, Array]:
        """The predicted and the expected labels of some held-out numbers."""
        numbers = get_number_sets(self.lab.model)["held out"][:300]
        return predict_labels(self.lab.model, numbers), compute_labels(numbers)


class Bits(FizzBuzzStep):
    name = "bits"
    scroll_target = "bits predicted"

    def run_experiment(self) -> Experiment:
        lab = self.lab
        neighbours = lab.selected_number ^ (1 << np.arange(BIT_COUNT))
        predicted = predict_labels(lab.model, neighbours)
        lab.on_flip("4")
        yield
        fizzbuzz_count = int(np.sum(predicted == CLASSES.index("fizzbuzz")))
        return StepResult(
            0 if fizzbuzz_count < 5 else 1 if fizzbuzz_count < 15 else 2,
            fizzbuzz_count=fizzbuzz_count,
            correct_count=int(np.sum(predicted == compute_labels(neighbours))),
            accuracy=self.lab.held_out_accuracy,
            epochs=self.get_latest("epoch"),
        )


class FirstStep(FizzBuzzStep):
    name = "adam"
    scroll_target = "predicted"

    def set_up(self) -> None:
        self.lab.start_run()

    def run_experiment(self) -> Experiment:
        before = get_mlp(self.lab.model).network_.weights.copy()
        self.lab.take_steps(1)
        yield
        network = get_mlp(self.lab.model).network_
        gradient = network.pack_gradients()
        magnitudes, updates = np.abs(gradient), network.weights - before
        pair = [magnitudes.argmax(), np.abs(magnitudes - magnitudes.max() / 1000).argmin()]
        large, small = ({"g": float(gradient[i]), "change": float(updates[i])} for i in pair)
        thresholds = [factor * abs(small["change"]) for factor in (2, 300)]
        choice = 2 - bisect_left(thresholds, abs(large["change"]))
        return StepResult(choice, large=large, small=small, rate=self.lab.settings.rate)


class Baseline(FizzBuzzStep):
    name = "lazy"
    scroll_target = "answers"
    BATCH_COUNT = 200

    def set_up(self) -> None:
        self.lab.start_run()

    def run_experiment(self) -> Experiment:
        self.lab.take_steps(self.BATCH_COUNT)
        yield
        predicted, _ = self.predict_sample()
        fizz_count, buzz_count = np.sum(predicted == 1), np.sum(predicted == 2)
        choice = 2 if not predicted.any() else 0 if fizz_count > buzz_count else 1
        return StepResult(choice, example_count=self.BATCH_COUNT * self.lab.settings.batch)


class Memorising(FizzBuzzStep):
    name = "memorising"

    def set_up(self) -> None:
        self.lab.start_run(**SMALL_NETWORK, rows=1000)

    def run_experiment(self) -> Experiment:
        self.lab.on_play()
        yield
        training, held_out = self.get_latest("training"), self.lab.held_out_accuracy
        choice = 2 if held_out > 0.9 else 1 if held_out > CLASS_FREQUENCIES[0] - 0.05 else 0
        return StepResult(choice, training=training, held_out=held_out)


class Digits(FizzBuzzStep):
    name = "digits"
    scroll_target = "answers"

    def set_up(self) -> None:
        self.lab.start_run(**SMALL_NETWORK, encoding="digits", rows=20_000, epochs=1)

    def run_experiment(self) -> Experiment:
        self.lab.on_play()
        yield
        predicted, expected = self.predict_sample()
        three, five = (np.mean(predicted & rule == expected & rule) > 0.95 for rule in (1, 2))
        choice = 2 if three and five else 1 if five else 0 if three else 3
        return StepResult(choice, held_out=self.lab.held_out_accuracy)


class Sines(FizzBuzzStep):
    name = "sines"

    def set_up(self) -> None:
        self.classic = {
            "weight_count": get_mlp(self.lab.model).network_.weights.size,
            "example_count": self.get_latest("epoch") * self.lab.settings.rows,
        }
        self.lab.on_preset("champion")
        self.lab.start_run()

    def run_experiment(self) -> Experiment:
        self.lab.on_play()
        yield
        accuracy = self.lab.held_out_accuracy
        return StepResult(
            2 if accuracy > 0.999 else 1 if accuracy > 0.6 else 0,
            accuracy=accuracy,
            held_out_count=len(get_number_sets(self.lab.model)["held out"]),
            classic=self.classic,
            champion=self.get_figures()["weight_count"],
            example_count=self.lab.settings.rows,
        )


class Remainders(FizzBuzzStep):
    name = "inside"
    scroll_target = "found-3"

    def set_up(self) -> None:
        self.lab.on_tab(Inside.name)

    def run_experiment(self) -> Experiment:
        panel = self.lab.get_panel(Inside)
        classic, _ = panel.statistics.detectors
        self.lab.on_preset("champion")
        champion, _ = panel.statistics.detectors
        yield
        # A bit goes from -1 to +1, so it turns the angle by twice its weight. The lowest is last.
        angles = 2 * get_mlp(self.lab.model).coefs_[0][::-1, champion.unit]
        return StepResult(
            2 - bisect_left([0.5, 0.9], champion.explained_variance),
            classic=classic.explained_variance,
            champion=champion.explained_variance,
            thirds=(angles / (math.tau / 3) % 3).tolist(),
        )


class Larger(FizzBuzzStep):
    name = "larger"

    def set_up(self) -> None:
        self.lab.on_preset("champion")
        self.lab.start_run(largest=65_535, epochs=4)
        self.lab.on_numbers("65521-65550")

    def run_experiment(self) -> Experiment:
        self.lab.on_play()
        yield
        larger = self.get_latest("larger")
        choice = 0 if larger > 0.99 else 1 if larger > CLASS_FREQUENCIES[0] else 2
        return StepResult(choice, larger=larger, held_out=self.lab.held_out_accuracy)


class Summary(FizzBuzzStep):
    name = "summary"
    scroll_target = "network design-fields"

    def set_up(self) -> None:
        self.lab.on_preset("champion")
        self.lab.on_tab("design")


STEPS = (Bits, FirstStep, Baseline, Memorising, Digits, Sines, Remainders, Larger, Summary)
