"""The Sweep and Claims tabs, which play many matches on the pool of workers."""

from typing import Any, NamedTuple

from ....core.i18n import tr
from ....ui.panel import Panel
from ....ui.state import Derived, State
from ....ui.tasks import Sweep
from .. import experiments
from ..experiments import SEED_COUNT, TUNED_SETTINGS, Job
from ..recipe import CLASSIC_PRESET, PRESET_LABELS
from .controller import MatchController

ROUND_COUNTS = {count: f"{count:,}" for count in (1000, 3000, 10_000)}
ADOPTED_SETTINGS = *TUNED_SETTINGS, "optimism"


class SweepResults(NamedTuple):
    jobs: list[Job]
    scores: dict[int, float]  # by index in `jobs`
    gains: dict[int, float]  # of the best job, on other seeds

    @property
    def best_index(self) -> int | None:
        return max(sorted(self.scores), key=self.scores.__getitem__, default=None)


class SweepPanel(Panel[MatchController]):
    name = "sweep"
    title = tr("Sweep")
    is_wide = True

    round_count = State(3000, name="sweep_rounds", label=tr("Rounds a match"), choices=ROUND_COUNTS)
    results = Derived[SweepResults | None]()

    def on_sweep(self) -> None:
        self.results = results = self._create_results()
        self.lab.task = Sweep(
            tr("Running 64 experiments"),
            experiments.measure_score,
            results.jobs,
            results.scores.__setitem__,
            lambda: self._validate_best(results),
        )

    def on_adopt(self, index: str) -> None:
        if self.results:
            job = self.results.jobs[int(index)]
            self.lab.start_run(**{name: job[name] for name in ADOPTED_SETTINGS})
            self.lab.on_tab()
            self.lab.notice = tr(
                "The learners start from scratch with that cell’s settings. Press Play."
            )

    def get_context(self) -> dict[str, Any]:
        jobs, scores, gains = results = self.results or self._create_results()
        low, high = min(scores.values(), default=0), max(scores.values(), default=0)
        is_validated = len(gains) == SEED_COUNT
        return {
            "jobs": jobs,
            "scores": scores,
            "shares": {index: (score - low) / (high - low or 1) for index, score in scores.items()},
            "best": results.best_index,
            "gain": experiments.compute_interval([*gains.values()]) if is_validated else None,
            "can_adopt": not any(map(self.lab.is_hidden, ADOPTED_SETTINGS)),
        }

    def _create_results(self) -> SweepResults:
        settings = self.lab.settings
        jobs = experiments.create_grid_jobs(settings.seed, self.round_count, settings.optimism)
        return SweepResults(jobs, {}, {})

    def _validate_best(self, results: SweepResults) -> None:
        """The best score of 64 is biased upwards, so that job is measured on other seeds."""
        self.lab.task = Sweep(
            tr("Trying the best on fresh seeds"),
            experiments.measure_gain,
            experiments.create_seed_jobs(results.jobs[results.best_index or 0]),
            results.gains.__setitem__,
        )


class ClaimResults(NamedTuple):
    preset_label: str
    round_count: int
    measures: dict[int, dict[str, float]]  # by index of the seed


class ClaimsPanel(Panel[MatchController]):
    name = "claims"
    title = tr("Claims")
    is_wide = True

    preset = State(CLASSIC_PRESET, name="claim_preset", label=tr("Recipe"), choices=PRESET_LABELS)
    round_count = State(1000, name="claim_rounds", label=tr("Rounds a match"), choices=ROUND_COUNTS)
    results = Derived[ClaimResults | None]()

    def on_test_claims(self) -> None:
        self.results = results = ClaimResults(PRESET_LABELS[self.preset], self.round_count, {})
        jobs = experiments.create_claim_jobs(self.lab.settings.seed, self.round_count, self.preset)
        label = tr("Playing five matches for each of {seeds} seeds", seeds=len(jobs))
        self.lab.task = Sweep(label, experiments.measure_claims, jobs, results.measures.__setitem__)

    def get_context(self) -> dict[str, Any]:
        measures = list(self.results.measures.values()) if self.results else []
        is_complete = len(measures) == SEED_COUNT
        return {
            "claims": experiments.CLAIMS,
            "seed_count": SEED_COUNT,
            "done_count": len(measures),
            "intervals": experiments.summarize_claims(measures) if is_complete else {},
        }
