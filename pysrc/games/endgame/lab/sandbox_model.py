"""The Sandbox's classification problem, its text in a link, and the SVM that solves it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ....core.errors import InputError
from ....core.i18n import tr
from ....learn.arrays import Array
from ....learn.svm.dual import Dual
from ....learn.svm.kernels import check_result, compute_kernel
from ....learn.svm.prediction import compute_decisions
from ....learn.svm.smo import run_smo
from ....learn.svm.svc import SVC
from ....train.settings import Settings, define_setting

PLANE_SIZE = 10  # x and y run from 0 to this
EXAMPLES = {"apart": tr("Apart"), "overlap": tr("Overlap"), "ring": tr("Ring")}
TOLERANCE = 1e-3
MAX_POINTS = 150
MAX_MANUAL_STEPS = 300
MAX_SMO_STEPS = 5000  # a large C can take millions


class Point(NamedTuple):
    x: float
    y: float
    is_blue: bool


type Points = tuple[Point, ...]


@dataclass(frozen=True)
class SandboxSettings(Settings):
    kernel: str = define_setting(tr("Kernel"), "rbf", menu=("rbf", "linear"))
    C: float = define_setting("C", 10.0, menu=(0.01, 0.1, 1.0, 10.0, 100.0, 1000.0))
    gamma: float = define_setting(
        tr("Gamma"), 0.03, menu=(0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
    )


@cache
def create_example(name: str) -> Points:
    rng, is_blue = np.random.default_rng(1), np.arange(40) % 2 == 1
    angle, noise = rng.uniform(0, 2 * math.pi, 40), rng.normal(size=(2, 40))
    sign, radius = np.where(is_blue, 1, -1), np.where(is_blue, 1, 3.6)
    offsets = {
        "apart": 1.9 * sign + 0.9 * noise,
        "overlap": 0.9 * sign + 1.4 * noise,
        "ring": radius * np.array([np.cos(angle), np.sin(angle)]) + 0.35 * noise,
    }[name]
    x, y = (offsets + PLANE_SIZE / 2).clip(0, PLANE_SIZE).round(3).tolist()  # short, for links
    return tuple(map(Point, x, y, is_blue.tolist(), strict=True))


def parse_points(rows: Iterable[Any]) -> Points:
    """Each of `rows` is (x, y, is_blue). Raises ValueError or TypeError if they are invalid."""
    points = tuple(Point(float(x), float(y), bool(is_blue)) for x, y, is_blue in rows)
    if len(points) > MAX_POINTS or not all(0 <= v <= PLANE_SIZE for p in points for v in p):
        raise ValueError(f"Expected at most {MAX_POINTS} points, each within 0 to {PLANE_SIZE}.")
    return points


class Problem(NamedTuple):
    points: Points = create_example("apart")
    settings: SandboxSettings = SandboxSettings()
    step_count: int = 0  # of SMO; 0 means as many as it needs


def format_problem(problem: Problem) -> str:
    """Kernel, C, gamma, step count, and an example's name or points: rbf,1.0,0.3,0,b1.5_2,o7_3."""
    points, settings, step_count = problem
    items = [name for name in EXAMPLES if create_example(name) == points]
    items = items or [f"{'ob'[is_blue]}{x}_{y}" for x, y, is_blue in points]
    values = settings.kernel, settings.C, settings.gamma, step_count, *items
    return "" if problem == Problem() else ",".join(map(str, values))


def parse_problem(text: str) -> Problem:
    """The inverse of `format_problem`. Raises ValueError if `text` is invalid."""
    if not text:
        return Problem()
    kernel, C, gamma, step_count, *items = text.split(",")
    if len(items) == 1 and items[0] in EXAMPLES:
        points = create_example(items[0])
    else:
        points = parse_points((*item[1:].split("_"), "ob".index(item[:1])) for item in items)
    settings = SandboxSettings(kernel=kernel, C=float(C), gamma=float(gamma))
    return Problem(points, settings, range(MAX_MANUAL_STEPS + 1).index(int(step_count)))


class PairStep(NamedTuple):
    i: int  # the point whose beta rose
    j: int  # the point whose beta fell
    slope: float
    curvature: float
    size: float


class SandboxModel:
    """An SVM trained by `run_smo`. If that does not converge in MAX_SMO_STEPS, `SVC` takes over."""

    def __init__(self, problem: Problem) -> None:
        points, settings, step_count = problem
        if len({point.is_blue for point in points}) < 2:
            raise InputError(tr("Place a point of each kind to see a boundary."))
        self.X = X = np.array([point[:2] for point in points])
        self.y = y = np.array([1.0 if point.is_blue else -1.0 for point in points])
        self.gamma = settings.gamma if settings.kernel == "rbf" else None
        self.beta, self.bias, self.needs_fast_solver = np.zeros(len(y)), 0.0, False
        self.steps: list[PairStep] = []
        K = compute_kernel(X, X, self.gamma)
        states = run_smo(K.copy(), y.copy(), settings.C, TOLERANCE)
        for index, (beta, bias) in enumerate(islice(states, (step_count or MAX_SMO_STEPS) + 1)):
            beta = check_result("run_smo", beta, len(y)).copy()
            if step_count and index:
                d, g = beta - self.beta, y - K @ self.beta
                i, j = int(d.argmax()), int(d.argmin())
                curvature = K[i, i] + K[j, j] - 2 * K[i, j]
                self.steps.append(PairStep(i, j, g[i] - g[j], curvature, d[i]))
            self.beta, self.bias, self.needs_fast_solver = beta, bias, index == MAX_SMO_STEPS
        if self.needs_fast_solver:
            svm = SVC(settings.C, settings.gamma, TOLERANCE, settings.kernel).fit(X, y)
            self.beta, self.bias = np.zeros(len(y)), svm.intercept_[0]
            self.beta[svm.support_] = svm.dual_coef_[0]
        dual = Dual.create(y, np.full(len(y), settings.C))
        dual.beta, dual.g = self.beta, y - K @ self.beta
        dual.update_gap()  # measured here, since an edited solver may stop anywhere
        self.is_optimal = dual.gap.item() < TOLERANCE
        self.support = np.flatnonzero(self.beta)
        self.hinge_losses = np.maximum(0, 1 - y * self.decision_function(X))
        self.violation_count = int((self.hinge_losses[self.support] > 2 * TOLERANCE).sum())
        self.error_count = int((self.hinge_losses >= 1).sum())

    def decision_function(self, Z: Array) -> Array:
        support = self.support
        return compute_decisions(self.beta[support], self.bias, self.X[support], Z, self.gamma)
