"""The endgame lesson. Its text is in lessons/LANGUAGE/lesson.md."""

import math
from bisect import bisect
from typing import Any

import numpy as np

from ....core.errors import InputError
from ....learn.svm.search import select_best_cell
from ....ui.course import Experiment, Step, StepResult
from ..board import compute_king_distance
from ..recipe import EndgameRun, load_shipped_model
from .heatmap import HeatMap
from .lab import EndgameLab
from .sandbox import Sandbox
from .sandbox_model import MAX_MANUAL_STEPS, Problem, SandboxModel, SandboxSettings, create_example

SMALL_ROW_COUNT = 1000  # for the steps whose result does not need a full training set


def count_errors(scores: dict[str, float]) -> int:
    return int(scores["false draws"] + scores["draws missed"])


class Baseline(Step[EndgameLab]):
    name = "baseline"
    scroll_target = "position"

    def get_figures(self) -> dict[str, Any]:
        return {"baseline": load_shipped_model("classic").scores["majority baseline"]}

    def run_experiment(self) -> Experiment:
        self.scroll_target = "report"
        self.lab.start_run(C=0.25, rows=SMALL_ROW_COUNT)
        self.lab.on_play()
        yield
        scores = self.lab.scores
        choice = 2 - bisect([0.1, 0.7], scores["recall on draws"])
        found, missed = int(scores["draws found"]), int(scores["draws missed"])
        return StepResult(choice, accuracy=scores["accuracy"], found=found, draws=found + missed)


class SandboxStep(Step[EndgameLab]):
    scroll_target = "plane"
    problem: Problem

    @property
    def sandbox(self) -> Sandbox:
        return self.lab.get_panel(Sandbox)

    @property
    def model(self) -> SandboxModel:
        """The Sandbox's or, if the learner has removed a class, that of the step's own problem."""
        try:
            return self.sandbox.model
        except InputError:
            return SandboxModel(self.problem)

    def set_up(self) -> None:
        self.lab.on_tab(Sandbox.name)
        self.sandbox.show_problem(self.problem)


class Margin(SandboxStep):
    name = "margin"
    problem = Problem(create_example("apart"), SandboxSettings(kernel="linear"))

    def run_experiment(self) -> Experiment:
        before = self.model
        points = tuple(self.problem.points[i] for i in before.support)
        self.sandbox.show_problem(self.problem._replace(points=points))
        yield
        X = before.X
        shift = np.abs(self.model.decision_function(X) - before.decision_function(X)).max()
        choice = bisect([0.01, 0.5], shift)
        return StepResult(choice, support_count=len(points), removed_count=len(X) - len(points))


class Penalty(SandboxStep):
    name = "price"
    problem = Problem(create_example("overlap"), SandboxSettings(kernel="linear", C=100.0))
    low_C = 0.01

    def get_figures(self) -> dict[str, Any]:
        C, hinge = self.sandbox.problem.settings.C, self.model.hinge_losses.sum()
        return {"C": C, "hinge": hinge, "high": self.problem.settings.C, "low": self.low_C}

    def run_experiment(self) -> Experiment:
        before = len(self.model.support)
        self.sandbox.change_setting("C", str(self.low_C))
        yield
        after = len(self.model.support)
        choice = 0 if after < before else 1 if after > before else 2
        return StepResult(choice, before=before, after=after)


class Kernel(SandboxStep):
    name = "kernel"
    problem = Problem(create_example("ring"), SandboxSettings(kernel="linear", gamma=0.1))

    def run_experiment(self) -> Experiment:
        before = self.model.error_count
        self.sandbox.change_setting("kernel", "rbf")
        yield
        after = self.model.error_count
        choice = 2 if after == 0 else 1 if after < 0.75 * before else 0
        return StepResult(choice, before=before, after=after, support_count=len(self.model.support))


class Update(SandboxStep):
    name = "update"
    problem = Problem(create_example("apart"), step_count=1)

    def get_figures(self) -> dict[str, Any]:
        model = self.model if self.model.steps else SandboxModel(self.problem)
        step = model.steps[-1]
        ideal = step.slope / max(step.curvature, 1e-9)  # two points may coincide
        return step._asdict() | {"ideal": ideal, "number": len(model.steps), "count": len(model.X)}

    def run_experiment(self) -> Experiment:
        self.sandbox.on_pair_steps(str(MAX_MANUAL_STEPS))
        yield
        steps = self.model.steps
        self.sandbox.show_problem(self.problem._replace(step_count=len(steps)))
        unchanged_count = len(self.problem.points) - len({i for step in steps for i in step[:2]})
        choice = bisect([20, 200], len(steps))
        return StepResult(choice, step_count=len(steps), unchanged_count=unchanged_count)


class Overfitting(Step[EndgameLab]):
    name = "memory"
    scroll_target = "chart"
    gamma = 4.0

    def set_up(self) -> None:
        self.lab.start_run(gamma=self.gamma, rows=SMALL_ROW_COUNT)

    def get_figures(self) -> dict[str, Any]:
        return {"gamma": self.gamma, "rows": SMALL_ROW_COUNT}

    def run_experiment(self) -> Experiment:
        self.lab.on_play()
        yield
        scores = self.lab.scores
        accuracy, baseline = scores["accuracy"], scores["majority baseline"]
        return StepResult(
            2 - bisect([baseline + 0.02, 0.99], accuracy),
            training=self.lab.model.curve["training"][-1],
            accuracy=accuracy,
            baseline=baseline,
            support_count=len(self.lab.svm.support_),
        )


class Search(Step[EndgameLab]):
    name = "search"
    scroll_target = "grid searched"

    def set_up(self) -> None:
        self.lab.on_reset()
        self.lab.on_tab(HeatMap.name)
        self.lab.get_panel(HeatMap).on_offline()

    def get_figures(self) -> dict[str, Any]:
        classic = load_shipped_model("classic")
        best = select_best_cell(classic.grid).accuracy
        return {"cells": len(classic.grid), "best": best, "rows": classic.settings["rows"]}

    def run_experiment(self) -> Experiment:
        self.scroll_target = "report"
        self.lab.take_steps(math.inf, at_full_speed=True)
        yield
        scores = self.lab.scores
        change = scores["accuracy"] - self.get_figures()["best"]
        choice = 0 if change > 0.001 else 1 if change < -0.001 else 2
        return StepResult(choice, accuracy=scores["accuracy"], error_count=count_errors(scores))


class Features(Step[EndgameLab]):
    name = "features"
    scroll_target = "report"

    def get_figures(self) -> dict[str, Any]:
        return {"classic": count_errors(load_shipped_model("classic").scores)}

    def run_experiment(self) -> Experiment:
        self.lab.start_training(EndgameRun.get_settings(load_shipped_model("champion")))
        yield
        error_count = count_errors(self.lab.scores)
        choice = bisect([1, self.get_figures()["classic"] / 2], error_count)
        return StepResult(2 - choice, error_count=error_count, accuracy=self.lab.scores["accuracy"])


class Rule(Step[EndgameLab]):
    name = "rule"
    scroll_target = "position"

    def set_up(self) -> None:
        self.lab.enter_text("features", "distances")

    def get_figures(self) -> dict[str, Any]:
        return {"champion": count_errors(load_shipped_model("champion").scores)}

    def run_experiment(self) -> Experiment:
        lab = self.lab
        positions = lab.split.held_out
        king, rook, black = positions.T
        is_attacked = compute_king_distance(black, rook) == 1
        is_capture = is_attacked & (compute_king_distance(king, rook) > 1)
        errors = positions[is_capture != lab.ending.is_draw(positions)]
        lab.position = lab.ending.create_position(errors[0])
        yield
        choice = bisect([self.get_figures()["champion"], 100], len(errors))
        pawn = load_shipped_model("pawn-champion").scores["accuracy"]
        return StepResult(2 - choice, error_count=len(errors), pawn=pawn)


STEPS = (Baseline, Margin, Penalty, Kernel, Update, Overfitting, Search, Features, Rule)
