"""The Sandbox tab: an SVM on two features, whose boundary and margin can be drawn."""

import json
import math
import re
import unicodedata
from functools import partialmethod
from typing import Any

import numpy as np

from ....core.errors import InputError, check_limit
from ....core.i18n import tr
from ....learn.arrays import Array
from ....ui.panel import Panel
from ....ui.state import State, computed
from .contours import find_contours
from .lab import EndgameLab
from .sandbox_model import (
    EXAMPLES,
    MAX_MANUAL_STEPS,
    MAX_POINTS,
    MAX_SMO_STEPS,
    PLANE_SIZE,
    Point,
    Points,
    Problem,
    SandboxModel,
    create_example,
    format_problem,
    parse_points,
    parse_problem,
)

TICKS = np.linspace(-0.125, PLANE_SIZE + 0.125, 83)  # of the contours' grid, just past the edges
HIT_RADIUS = 0.25  # a click within it removes a point
FORMAT = 1


class Sandbox(Panel[EndgameLab]):
    """Only `own_points` are stored. An example, a lesson or a link shows a separate set."""

    name = "sandbox"
    title = tr("Sandbox")
    is_wide = True

    problem = State(
        Problem(), name="sandbox", parse=parse_problem, format=format_problem, in_url=True
    )
    own_points = State(Problem().points, is_stored=True)
    is_editing_own = State(True)  # whether a change to the points also changes `own_points`
    history = State[tuple[tuple[Points, Points, bool], ...]](())  # arguments of _set_points
    colour = State("blue", choices={"blue": tr("● Blue"), "orange": tr("■ Orange")})
    new_point = State("", label=tr("Or type x and y"))

    @computed("problem")
    def model(self) -> SandboxModel:
        return SandboxModel(self.problem)

    @computed("problem")
    def contour_paths(self) -> dict[int, str]:
        """The SVG path of the boundary and of each margin, by its value of f."""
        grid = np.stack(np.meshgrid(TICKS, TICKS), axis=-1).reshape(-1, 2)
        f = self.model.decision_function(grid).reshape(len(TICKS), -1)
        return {level: _format_path(f, level) for level in (-1, 0, 1) if len(self.model.support)}

    # Settings and steps

    def change_setting(self, name: str, text: str) -> None:
        settings = self.problem.settings.replace_from_text(name, text)
        self.problem = self.problem._replace(settings=settings)

    read_sandbox_kernel = partialmethod(change_setting, "kernel")
    read_sandbox_C = partialmethod(change_setting, "C")
    read_sandbox_gamma = partialmethod(change_setting, "gamma")

    def on_pair_steps(self, count: str) -> None:
        step_count = min(self.problem.step_count + int(count), MAX_MANUAL_STEPS)
        self.problem = self.problem._replace(step_count=step_count)

    def on_solve(self) -> None:
        self.problem = self.problem._replace(step_count=0)

    # Choosing the points

    def show_problem(self, problem: Problem, is_editing_own: bool = False) -> None:
        self._push_points(problem.points, self.own_points, is_editing_own)
        self.problem = problem

    def read_sandbox(self, text: str) -> None:
        """Apply a link. After a reload, that is the page's own address, with `own_points`."""
        problem = Sandbox.problem.parse_text(text)
        self.show_problem(problem, is_editing_own=problem.points == self.own_points)

    def reset_state(self) -> None:
        self.show_problem(Problem(self.own_points), is_editing_own=True)

    def on_example(self, name: str) -> None:
        has_no_own_points = self.own_points == Sandbox.own_points.default
        self._push_points(create_example(name), self.own_points, has_no_own_points)

    def on_show_own(self) -> None:
        self._push_points(self.own_points, self.own_points, True)

    def on_keep_points(self) -> None:
        self._push_points(self.problem.points, self.problem.points, True)

    def on_undo(self) -> None:
        if self.history:
            self._set_points(*self.history[-1])
            self.history = self.history[:-1]

    def _push_points(self, points: Points, own_points: Points, is_editing_own: bool) -> None:
        """Like `_set_points`, but Undo can revert it."""
        if (points, own_points) != (self.problem.points, self.own_points):
            self.history += ((self.problem.points, self.own_points, self.is_editing_own),)
        self._set_points(points, own_points, is_editing_own)

    def _set_points(self, points: Points, own_points: Points, is_editing_own: bool) -> None:
        self.problem = self.problem._replace(points=points)
        self.own_points, self.is_editing_own = own_points, is_editing_own

    # Editing the points

    def on_point(self, position: str) -> None:
        """`position` is "x y" from the top left, as fractions of the picture's size."""
        x, y = map(float, position.split())
        self._toggle_point(PLANE_SIZE * x, PLANE_SIZE * (1 - y))

    def on_add_point(self) -> None:
        text = unicodedata.normalize("NFKC", self.new_point).strip("()[] ")
        try:
            ((x, y, _),) = parse_points([(*re.split(r"[\s,;]+", text), False)])
        except ValueError:
            message = tr("Give x and y, each from 0 to {size}, like 2.5 7.", size=PLANE_SIZE)
            self.lab.errors["new_point"] = message
        else:
            self._toggle_point(x, y)

    def on_remove_point(self, index: str) -> None:
        self._edit_points(tuple(p for i, p in enumerate(self.problem.points) if i != int(index)))

    def on_clear_points(self) -> None:
        self._edit_points(())

    def _toggle_point(self, x: float, y: float) -> None:
        """Remove the point at (x, y), or else add one."""
        points = self.problem.points
        distances = [math.dist(point[:2], (x, y)) for point in points]
        if min(distances, default=math.inf) < HIT_RADIUS:
            self.on_remove_point(str(np.argmin(distances)))
        else:
            message = tr("The sandbox holds {limit} points. Click one to remove it.")
            check_limit(len(points) + 1, MAX_POINTS, message)
            x, y = (round(min(max(value, 0.0), PLANE_SIZE), 3) for value in (x, y))
            self._edit_points((*points, Point(x, y, self.colour == "blue")))

    def _edit_points(self, points: Points) -> None:
        own_points = points if self.is_editing_own else self.own_points
        self._push_points(points, own_points, self.is_editing_own)

    def serialize_state(self) -> str:
        return json.dumps({"format": FORMAT, "points": self.own_points})

    def restore_state(self, text: str) -> None:
        try:
            stored = json.loads(text)
            if stored["format"] != FORMAT:
                raise ValueError(f"Expected format {FORMAT}.")
            points = parse_points(stored["points"])
        except ValueError, TypeError, KeyError, OverflowError, RecursionError:
            raise InputError(tr("The sandbox’s stored points cannot be read.")) from None
        shown_points = points if self.is_editing_own else self.problem.points
        self._set_points(shown_points, points, self.is_editing_own)
        self.history = ()  # or Undo would overwrite the restored points

    def get_context(self) -> dict[str, Any]:
        context = {
            "plane_size": PLANE_SIZE,
            "examples": EXAMPLES,
            "max_manual_steps": MAX_MANUAL_STEPS,
            "max_smo_steps": MAX_SMO_STEPS,
        }
        try:
            return context | {"model": self.model}
        except InputError as error:
            return context | {"model": None, "fit_error": str(error)}


def _format_path(f: Array, level: float) -> str:
    """The contours of `f`, which is sampled at TICKS, as an SVG path."""
    start, step = float(TICKS[0]), float(TICKS[1] - TICKS[0])
    return "".join(
        "M" + " ".join(f"{start + step * x:.3f},{start + step * y:.3f}" for x, y in contour) + "Z"
        for contour in find_contours(f, level)
    )
