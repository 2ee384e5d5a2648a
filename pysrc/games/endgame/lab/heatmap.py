"""The Grid search tab: cross-validated accuracy by C and gamma, shipped or computed on the pool."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

from ....core.i18n import tr
from ....learn.svm.search import Cell, select_best_cell
from ....train.grid import CELL_COUNT, iter_grids
from ....ui.course import live
from ....ui.panel import Panel
from ....ui.state import State, computed
from ....ui.tasks import Sweep
from ..recipe import EndgameRun, EndgameSettings, run_search_job
from .lab import EndgameLab

TASK_LABELS = tr("Cross-validating the coarse grid"), tr("Cross-validating the fine grid")


class Search(NamedTuple):
    settings: EndgameSettings
    cells: list[Cell]  # it grows while the search runs


class HeatMap(Panel[EndgameLab]):
    name = "heatmap"
    title = tr("Grid search")

    stage = State(0, choices={0: tr("Coarse"), 1: tr("Fine")})

    @computed()
    def searches(self) -> dict[str, Search]:
        """The latest live search for each preset, with the code that is running."""
        return {}

    @property
    def search(self) -> Search:
        """The one that is shown. The shipped cells are valid only for the original code."""
        model = self.lab.shipped_model
        shipped = Search(EndgameRun.get_settings(model), [] if live.active_edits else model.grid)
        return self.searches.get(self.lab.settings.preset, shipped)

    def on_search(self, rows: str) -> None:
        search = Search(self.lab.settings.replace_from_text("rows", rows), [])
        self.searches[search.settings.preset] = search
        self.lab.on_pause()
        self._run_stage(search, 0, self.lab.model_version)

    def _run_stage(self, search: Search, stage: int, initial_version: object) -> None:
        """After the last grid, train the best cell, unless the user has chosen a run meanwhile."""
        lab, (settings, cells) = self.lab, search
        if stage < len(TASK_LABELS):
            self.stage, grid = stage, list(iter_grids(cells))[stage]
            lab.task = Sweep(
                TASK_LABELS[stage],
                run_search_job,
                [(settings.split_args, grid.Cs, gamma) for gamma in grid.gammas],
                on_result=lambda _, column: cells.extend(Cell(*cell) for cell in column),
                on_done=lambda: self._run_stage(search, stage + 1, initial_version),
            )
        elif lab.model_version == initial_version and not lab.is_running:
            best = select_best_cell(cells)
            lab.start_training(replace(settings, C=best.C, gamma=best.gamma))
        else:
            lab.notice = tr("The search has finished. The machine that you chose stays.")

    def on_offline(self) -> None:
        self.searches.pop(self.lab.settings.preset, None)
        self.stage = 0
        self.lab.on_stop()

    def on_cell(self, values: str) -> None:
        C, gamma = values.split()
        settings = self.search.settings.replace_from_text("C", C)
        self.lab.start_training(settings.replace_from_text("gamma", gamma))

    def get_context(self) -> dict[str, Any]:
        cells, current = self.search.cells, self.lab.settings
        grids = list(iter_grids(cells))
        stage = min(self.stage, len(grids) - 1)
        accuracies = {_get_key(C, gamma): accuracy for C, gamma, accuracy in cells}
        rows = [
            [Cell(C, gamma, accuracies.get(_get_key(C, gamma))) for gamma in grids[stage].gammas]
            for C in reversed(grids[stage].Cs)
        ]
        visible = [cell for row in rows for cell in row]
        scores = [cell.accuracy for cell in visible if cell.accuracy is not None]
        low, high = min(scores, default=0.0), max(scores, default=1.0)
        current_key = _get_key(current.C, current.gamma)
        return {
            "is_live": current.preset in self.searches,
            "cell_count": CELL_COUNT,
            "stage": stage,
            "stage_count": len(grids),
            "rows": rows,
            "score_range": (low, high) if scores else None,
            "best": select_best_cell(cells) if any(cell.accuracy for cell in cells) else None,
            "best_visible": select_best_cell(visible) if scores else None,
            "current_cell": next((c for c in visible if _get_key(*c[:2]) == current_key), None),
            "compute_shade": lambda accuracy: _compute_shade(accuracy, low, high),
            "format_exponent": _format_exponent,
        }


def _get_key(C: float, gamma: float) -> tuple[str, str]:
    """Rounded exponents, because the last digits of 2 ** 0.5 differ between platforms."""
    return _format_exponent(C), _format_exponent(gamma)


def _format_exponent(value: float) -> str:
    return f"{round(math.log2(value), 2) + 0:g}".replace("-", "−")


def _compute_shade(accuracy: float | None, low: float, high: float) -> float | None:
    """From 0 to 1, by the logarithm of the error rate, so that 99% and 99.5% look different."""
    if accuracy is None:
        return None
    worst, value, best = (math.log(1.0002 - score) for score in (low, accuracy, high))
    return (worst - value) / (worst - best) if high > low else 0
