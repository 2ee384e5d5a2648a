"""The tab that trains one model, and shows its scores."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import Any

from ...core.i18n import tr
from ...core.steps import scale_progress
from ...ui.panel import Panel
from ..fit import Fit
from ..importance import compute_importances
from ..settings import AUTO, MODELS, FitSettings
from .controller import WorkbenchController
from .history import ModelEntry, Origin, format_title
from .monitor import FitMonitor, create_score_chart

AUTOMATIC = "C", "gamma", "epochs"  # the settings for which 0 lets training choose


def switch_model(settings: FitSettings, model: str) -> FitSettings:
    """C returns to automatic, as its best value for one model says nothing about another."""
    return settings if model == settings.model else replace(settings, model=model, C=AUTO)


@dataclass(eq=False)
class TrainingRun:
    monitor: FitMonitor
    origin: Origin
    entry: ModelEntry | None = None  # its model, once that is trained


class TrainPanel(Panel[WorkbenchController]):
    name, title, is_wide = "train", tr("Train"), True

    run: TrainingRun | None = None  # the latest one

    @property
    def has_results(self) -> bool:
        return self.run is not None

    def on_model(self, model: str) -> None:
        self.lab.settings = switch_model(self.lab.settings, model)

    def read_setting(self, name: str, text: str) -> None:
        self.lab.settings = self.lab.settings.replace_from_text(name, text)

    def on_train(self, model: str = "") -> None:
        self.request_run(switch_model(self.lab.settings, model or self.lab.settings.model))

    def request_run(self, settings: FitSettings) -> None:
        lab = self.lab
        run = TrainingRun(FitMonitor(Fit(lab.require_problem(), settings)), lab.origin)

        def start_run() -> None:
            self.run, lab.settings, lab.history.is_awaiting_model = run, settings, True
            for name in settings.get_specs():  # the fields then show the values that are used
                lab.clear_field(f"setting:{name}")
            lab.start_training_task(tr("Training"), self._train_model(run))

        lab.on_tab(self.name)
        lab.request_training(start_run, ("train", run.origin, settings))

    def get_context(self) -> dict[str, Any]:
        lab, run = self.lab, self.run
        problem = run.monitor.fit.problem if run else lab.problem
        is_classification = bool(problem and problem.classes)
        context = {
            "models": MODELS,
            "menus": {x: self._create_menu(x) for x in lab.settings.active_values if x != "model"},
            "is_classification": is_classification,
            "chart": create_score_chart(run.monitor if run else None, is_classification),
        }
        if not run:
            return context | dict.fromkeys(("monitor", "result", "entry", "is_stale"))
        fit = run.monitor.fit
        return context | {
            "monitor": run.monitor,
            "result": fit if run.monitor.is_finished else None,
            "run_title": format_title(fit.settings.model, fit.problem.target.name),
            "entry": run.entry if run.entry in lab.history.entries else None,
            "is_stale": lab.is_stale(run.origin, fit.settings, lab.settings),
        }

    def _train_model(self, run: TrainingRun) -> Generator[float]:
        monitor, history = run.monitor, self.lab.history
        yield from scale_progress(monitor.steps(), 0, 0.9)
        run.entry = history.add_trained(monitor.fit.model, run.origin)
        history.select_entry(run.entry)
        monitor.importances = yield from scale_progress(compute_importances(monitor.fit), 0.9, 1)

    def _create_menu(self, name: str) -> dict[Any, str]:
        """The label of each value. It is empty for a setting that is typed."""
        values, current = FitSettings.get_specs()[name].menu, getattr(self.lab.settings, name)
        return {
            value: tr("automatic") if value == AUTO and name in AUTOMATIC else f"{value:g}"
            for value in (sorted({*values, current}) if values else ())
        }
