"""The lesson's steps. Their text is in lessons/LANGUAGE/lesson.md."""

from bisect import bisect
from typing import Any

from ....ui.course import Experiment, Step, StepResult
from ..champion import EXPERT_COUNT
from ..habits import compute_lead_limit
from ..match import compute_standings
from ..rules import get_index
from .lab import RpsLab
from .league import ROUND_COUNTS, League


class MatchStep(Step[RpsLab]):
    """A new bot against a script. The choices: nearly every throw, well ahead, only luck."""

    scroll_target = "hands round"
    bot_name, script_name, rate, round_count = "classic", "always rock", 0.01, 100

    def set_up(self) -> None:
        self.lab.bot_name = self.bot_name
        self.lab.start_run(opponent=self.script_name, rate=self.rate)

    def get_figures(self) -> dict[str, Any]:
        return {"round_count": self.round_count, "expert_count": EXPERT_COUNT}

    def run_experiment(self) -> Experiment:
        self.scroll_target = "chart"
        self.lab.take_steps(self.round_count, at_full_speed=self.round_count > 100)
        yield
        return self.compute_result()

    def compute_result(self) -> StepResult:
        gains, lead_limit = self.lab.statistics.gains, compute_lead_limit(self.round_count)
        won, lost = gains[-1], gains[1]  # the statistics are of the user's side
        choice = 2 - bisect([lead_limit, 0.8 * self.round_count], won - lost)
        return StepResult(choice, won=won, lost=lost, lead_limit=round(lead_limit))


class Reward(MatchStep):
    name = "reward"

    def get_figures(self) -> dict[str, Any]:
        old, new, gain, eta = 1.0, 1.0, 0, self.lab.settings.rate
        if self.lab.bot_name == "classic" and (last := self.lab.last_round):
            old = last.previous_rates[get_index(last.decision.throw)]
            gain, eta = -last.user_gain, last.learning_rate
            new = old + eta * gain * old
        return super().get_figures() | {"old": old, "gain": gain, "eta": eta, "new": new}

    def compute_result(self) -> StepResult:
        rock, paper, scissors = self.lab.rates
        return StepResult(0 if rock > 1 else 1 if rock == 1 else 2, paper=paper, scissors=scissors)


class Exploration(MatchStep):
    name = "explore"

    def set_up(self) -> None:
        super().set_up()
        for _ in range(self.round_count):
            self.lab.play_turn()
        self.initial_win_count = self.lab.statistics.gains[-1]

    def compute_result(self) -> StepResult:
        count = self.lab.statistics.gains[-1] - self.initial_win_count  # only paper beats rock
        return StepResult(bisect([0.5, 0.9], count / self.round_count), paper_count=count)


class HighRate(MatchStep):
    name = "hasty"
    script_name, rate = "random", 0.9

    def get_figures(self) -> dict[str, Any]:
        up, down = 1 + self.rate, 1 - self.rate
        return super().get_figures() | {"eta": self.rate, "up": up, "down": down, "both": up * down}

    def compute_result(self) -> StepResult:
        largest, figures = max(self.lab.rates), super().compute_result().figures
        return StepResult(bisect([0.1, 10], largest), largest=largest, **figures)


class Cycle(MatchStep):
    name = "cycle"
    script_name = "in a cycle"


class Transitions(MatchStep):
    name = "counting"
    bot_name, script_name, round_count = "markov", "in a cycle", 60

    def run_experiment(self) -> Experiment:
        self.scroll_target = "transitions"
        self.lab.take_steps(self.round_count)
        yield
        leads = self.lab.leads.columns["lead"]
        last_failure = max((n for n in range(1, len(leads)) if leads[n] >= leads[n - 1]), default=0)
        return StepResult(bisect([6, 30], last_failure), first=last_failure + 1)


class ReactiveOpponent(MatchStep):
    name = "blind"
    bot_name, script_name = "markov", "beats the last throw"


class Experts(MatchStep):
    name = "experts"
    bot_name, script_name = "champion", "beats the last throw"


class RandomOpponent(MatchStep):
    name = "chance"
    bot_name, script_name, round_count = "champion", "random", 1000


class Tournament(Step[RpsLab]):
    name = "tournament"
    scroll_target = "hands round"

    def get_figures(self) -> dict[str, Any]:
        return {"round_count": ROUND_COUNTS[0]}

    def run_experiment(self) -> Experiment:
        self.scroll_target = "winner"
        self.lab.on_tab(League.name)
        league = self.lab.get_panel(League)
        league.round_count = ROUND_COUNTS[0]
        results = league.start_matches()
        yield
        ranking = list(compute_standings(results))
        rank, count = ranking.index("random") + 1, len(ranking)
        return StepResult(bisect([3, count - 1], rank), rank=rank, count=count)


STEPS = (
    Reward,
    Exploration,
    HighRate,
    Cycle,
    Transitions,
    ReactiveOpponent,
    Experts,
    RandomOpponent,
    Tournament,
)
