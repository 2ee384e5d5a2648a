"""The Round robin tab: every bot and script against every other."""

from itertools import combinations
from typing import Any

from ....core.i18n import tr
from ....ui.panel import Panel
from ....ui.state import Derived, State
from ....ui.tasks import Sweep, Task
from ..habits import compute_lead_limit
from ..match import CUSTOM_BOT, LEAGUE, compute_standings, play_match
from .exercises import CUSTOM_BOT_CODE
from .lab import BOT_LABELS, RpsLab

ROUND_COUNTS = (100, 1000, 10_000)


def run_match_job(job: list[Any]) -> float:
    return play_match(*job)


class League(Panel[RpsLab]):
    name = "league"
    title = tr("Round robin")
    is_wide = True

    round_count = State(1000, name="league", label=tr("Throws"), choices=ROUND_COUNTS, in_url=True)
    results = Derived[dict[tuple[str, str], float] | None]("round_count", "lab.settings.seed")

    @property
    def players(self) -> tuple[str, ...]:
        return (CUSTOM_BOT, *LEAGUE) if CUSTOM_BOT_CODE.name in self.lab.edits.running else LEAGUE

    def on_league(self, text: str) -> None:
        """Discard the results, so that `finish_update` starts the matches."""
        self.round_count, self.results = League.round_count.parse_text(text), None

    def start_matches(self) -> dict[tuple[str, str], float]:
        """Returns the results, which fill up as the matches finish."""
        pairs, results = list(combinations(self.players, 2)), dict[tuple[str, str], float]()
        self.results = results
        self.lab.task = Sweep(
            tr("Playing the round robin"),
            run_match_job,
            [[*pair, self.round_count, self.lab.settings.seed] for pair in pairs],
            on_result=lambda index, result: results.update({pairs[index]: result}),
        )
        return results

    def finish_update(self) -> None:
        if self.results is None and not isinstance(self.lab.task, Task):  # a long run ends first
            self.start_matches()

    def get_context(self) -> dict[str, Any]:
        results, players = self.results or {}, self.players
        table = compute_standings(results)
        is_finished = 2 * len(results) == len(players) * (len(players) - 1)
        return {
            "round_counts": ROUND_COUNTS,
            "players": list(table) if is_finished else players,  # rows are sorted only at the end
            "labels": BOT_LABELS | {CUSTOM_BOT: CUSTOM_BOT},
            "custom_bot": CUSTOM_BOT if CUSTOM_BOT in players else None,
            "table": table,
            "is_finished": is_finished,
            "gain_limit": compute_lead_limit(self.round_count) / self.round_count,
        }
