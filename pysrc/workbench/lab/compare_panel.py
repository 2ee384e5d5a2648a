"""The tab that compares the three models, and searches for better settings."""

from collections.abc import Generator
from dataclasses import dataclass, field, replace
from typing import Any

from ...core.errors import InputError
from ...core.i18n import tr
from ...core.steps import scale_progress
from ...ui.panel import Panel
from ..fit import Fit
from ..problem import Problem
from ..search import Search
from ..settings import MODELS, FitSettings
from .controller import WorkbenchController
from .history import ModelEntry, Origin
from .train_panel import TrainPanel, switch_model


@dataclass
class Comparison:
    """One run of each kind of model, on the same rows."""

    problem: Problem
    origin: Origin
    settings: FitSettings
    entries: dict[str, ModelEntry] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    at_baseline: list[str] = field(default_factory=list)  # the models that do not beat it

    @property
    def scores(self) -> dict[str, float]:
        """Each trained model's held-out score, and the baseline that they share."""
        scores = {}
        for name, entry in self.entries.items():
            scores[name] = entry.model.scores[self.problem.metric]
            scores["baseline"] = entry.model.scores["baseline"]
        return scores


class ComparePanel(Panel[WorkbenchController]):
    """Results outlive a change of choices or settings, and are then marked as stale."""

    name, title, is_wide = "compare", tr("Compare and tune"), True

    def __init__(self, lab: WorkbenchController) -> None:
        super().__init__(lab)
        self.comparison: Comparison | None = None
        self.searches: dict[str, tuple[Search, Origin]] = {}  # the latest for each kind of model

    @property
    def has_results(self) -> bool:
        return bool(self.comparison or self.searches)

    def on_compare(self) -> None:
        lab = self.lab
        comparison = Comparison(lab.require_problem(), lab.origin, lab.settings)

        def start_comparison() -> None:
            self.comparison, lab.history.is_awaiting_model = comparison, True
            lab.start_training_task(tr("Training all three"), self._train_models(comparison))

        lab.request_training(start_comparison, ("compare", lab.origin, lab.settings))

    def _train_models(self, comparison: Comparison) -> Generator[float]:
        """The model with the best score so far is selected."""
        history = self.lab.history
        for index, name in enumerate(MODELS):
            try:
                fit = Fit(comparison.problem, switch_model(comparison.settings, name))
                model = yield from scale_progress(
                    fit.steps(), index / len(MODELS), (index + 1) / len(MODELS)
                )
            except InputError as error:
                comparison.failures[name] = str(error)
                continue
            comparison.at_baseline += [name] * bool(fit.verdict)
            comparison.entries[name] = history.add_trained(model, comparison.origin)
            if name == max(comparison.entries, key=comparison.scores.__getitem__):
                history.select_entry(comparison.entries[name])

    def on_search(self) -> None:
        lab, origin = self.lab, self.lab.origin
        search = Search(lab.require_problem(), lab.settings)

        def start_search() -> None:
            self.searches[search.settings.model] = search, origin
            lab.start_training_task(tr("Searching"), search.steps())

        lab.request_training(start_search, ("search", origin, lab.settings))

    def on_use_best(self) -> None:
        search, is_stale = self._get_search()
        if search and search.best_cell and not is_stale:
            self.lab.get_panel(TrainPanel).request_run(search.get_settings(search.best_cell))

    def get_context(self) -> dict[str, Any]:
        comparison, (search, is_search_stale) = self.comparison, self._get_search()
        scores = [x for x in search.scores.values() if x is not None] if search else []
        problem = comparison.problem if comparison else self.lab.problem
        return {
            "models": MODELS,
            "is_classification": bool(problem and problem.classes),
            "comparison": comparison,
            "is_comparison_stale": comparison and self._is_stale(comparison),
            "search": search,
            "is_search_stale": is_search_stale,
            "min_score": min(scores, default=0),
            "max_score": max(scores, default=0),
        }

    def _get_search(self) -> tuple[Search | None, bool]:
        """The search for the chosen model, and whether it is stale."""
        lab = self.lab
        if lab.settings.model not in self.searches:
            return None, False
        search, origin = self.searches[lab.settings.model]
        searched = {name: getattr(search.settings, name) for name in search.grid}
        return search, lab.is_stale(origin, search.settings, replace(lab.settings, **searched))

    def _is_stale(self, comparison: Comparison) -> bool:
        used, current = comparison.settings, self.lab.settings
        return any(
            self.lab.is_stale(comparison.origin, switch_model(used, x), switch_model(current, x))
            for x in MODELS
        )
