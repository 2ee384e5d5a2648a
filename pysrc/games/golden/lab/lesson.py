"""The golden point lesson. Its text is in lessons/LANGUAGE/lesson.md."""

from collections.abc import Generator
from typing import Any, ClassVar, cast

import numpy as np

from ....core.i18n import tr
from ....learn.rl.qlearning import Update
from ....ui.course import Experiment, Step, StepResult
from ..players.learners import DQNPlayer, QPlayer
from ..players.match import INITIAL_G
from ..players.roster import CHAMPION, CLASSIC_BOTS, CLASSIC_FIELD, DQN, Q_LEARNING
from ..rules import compute_ranks
from .controller import MatchController

SMALL_FIELD = "Echo", "Thinker", "Ponderer", "Spoiler"  # against them, one action is best
HIGH_BID = 30  # a bid far above G


class MatchStep(Step[MatchController]):
    scroll_target = "standings"
    field: ClassVar[tuple[str, ...]] = CLASSIC_FIELD
    tab: ClassVar[str] = ""
    is_pretrained: ClassVar[bool] = False
    round_count: ClassVar[int] = 1000

    def set_up(self) -> None:
        self.lab.field = self.field
        (self.lab.on_restore if self.is_pretrained else self.lab.on_reset)()
        self.lab.on_tab(self.tab)

    def get_figures(self) -> dict[str, Any]:
        return {
            "rounds": self.round_count,
            "training_rounds": self.lab.shipped_model.settings["rounds"],
            "initial_g": INITIAL_G,
            "high": HIGH_BID,
        }

    def play_match(self) -> Generator[None, None, dict[str, int]]:
        """Returns everyone's points."""
        self.lab.max_steps_per_second = max(self.round_count / 2, 8)  # slowly enough to watch
        self.lab.take_steps(self.round_count)
        yield
        return self.lab.run.match.totals


class QTableStep(MatchStep):
    field = (Q_LEARNING, *SMALL_FIELD)
    tab = "qtable"
    scroll_target = "q-table"

    def measure_points(self, exploration: float) -> Generator[None, None, int]:
        """Q-learning's points in a new match, which it starts untrained."""
        self.lab.start_run(exploration=exploration)
        return (yield from self.play_match())[Q_LEARNING]

    @property
    def q_player(self) -> QPlayer:
        return cast(QPlayer, self.lab.run.learners[Q_LEARNING])


class FollowersStep(MatchStep):
    name = "sink"
    scroll_target = "panel"
    field = ("Follower",) * 10
    round_count = 20

    def set_up(self) -> None:
        """The learner first tries the game, against the default field."""

    def run_experiment(self) -> Experiment:
        super().set_up()
        self.scroll_target = "g-chart"
        yield from self.play_match()
        *_, before, golden = self.lab.recent_goldens
        return StepResult((golden < 10) + (golden < 0.001), golden=golden, factor=golden / before)


class MixedFieldStep(MatchStep):
    name = "crowd"
    field = CLASSIC_BOTS

    def run_experiment(self) -> Experiment:
        totals = yield from self.play_match()
        points = [totals[name] for name in ("Spoiler", "Thinker", "Averager")]
        mean_g = float(np.mean([outcome.golden for outcome in self.lab.rounds]))
        return StepResult(points.index(max(points)), totals=totals, mean_g=mean_g)


class UpdateStep(QTableStep):
    name = "update"
    round_count = 1

    def set_up(self) -> None:
        super().set_up()
        self.lab.start_run(rate=0.1)  # so that one step shows in the table

    def get_figures(self) -> dict[str, Any]:
        return {
            "initial_q": QPlayer().agent.Q[0, 0],
            "rate": self.lab.settings.rate,
            "discount": self.lab.settings.discount,
        }

    def run_experiment(self) -> Experiment:
        """Play until a round has the reward 0, as the question assumes."""
        agent = self.q_player.agent
        for _ in range(100):
            yield from self.play_match()
            if not (update := cast(Update, agent.latest)).reward:
                break
        choice = (update.after < update.before) + (update.after < update.before / 2)
        return StepResult(
            choice, update=update, target=update.reward + update.discount * update.future
        )


class LearningStep(QTableStep):
    name = "practice"

    def run_experiment(self) -> Experiment:
        at_random = yield from self.measure_points(1.0)
        learned = yield from self.measure_points(0.1)
        action = int(self.q_player.agent.Q.mean(axis=0).argmax())
        first, second = self.q_player.actions[action]
        return StepResult(
            (learned > 1.5 * at_random) + (learned > 4 * at_random),
            at_random=at_random,
            learned=learned,
            action=action + 1,
            first=first,
            second=second,
        )


class ExplorationStep(QTableStep):
    name = "explore"

    def run_experiment(self) -> Experiment:
        exploring = yield from self.measure_points(0.1)
        greedy = yield from self.measure_points(0.0)
        tried = (QPlayer().agent.Q != self.q_player.agent.Q).any(axis=0).sum()
        choice = (greedy <= exploring) + (greedy < exploring / 2)
        return StepResult(choice, exploring=exploring, greedy=greedy, tried=tried)


class DQNStep(MatchStep):
    name = "deep"
    field = (DQN, *SMALL_FIELD)
    tab = "dqn"
    scroll_target = "loss-chart"
    round_count = 1500

    def get_figures(self) -> dict[str, Any]:
        return super().get_figures() | {"agent": DQNPlayer().agent}

    def run_experiment(self) -> Experiment:
        yield from self.play_match()
        player = cast(DQNPlayer, self.lab.run.learners[DQN])
        loss = float(np.mean(list(player.agent.losses)[-50:] or [0]))
        rewards = player.agent.buffer.rewards[: len(player.agent.buffer)][-500:]
        return StepResult(
            (loss > 0.1) + (loss > 2), loss=loss, won=np.mean(rewards > 0), players=len(self.field)
        )


class LimitsStep(MatchStep):
    name = "limits"
    is_pretrained = True

    def run_experiment(self) -> Experiment:
        totals = yield from self.play_match()
        winner = max(totals, key=totals.__getitem__)
        return StepResult({Q_LEARNING: 0, DQN: 2}.get(winner, 1), totals=totals, winner=tr(winner))


class ChampionStep(MatchStep):
    name = "champion"
    field = (*CLASSIC_FIELD, CHAMPION)
    is_pretrained = True
    round_count = 100

    def run_experiment(self) -> Experiment:
        totals = yield from self.play_match()
        pushes = [outcome for outcome in self.lab.rounds if max(outcome.bids[-1]) > HIGH_BID]
        return StepResult(
            bool(pushes) + (len(pushes) > self.round_count / 10),
            pushes=len(pushes),
            won=sum(outcome.scores[-1] > 0 for outcome in pushes),
            points=totals[CHAMPION],
            rank=compute_ranks(totals)[CHAMPION],
            rival=max(total for name, total in totals.items() if name != CHAMPION),
        )


class SummaryStep(Step[MatchController]):
    name = "summary"
    scroll_target = "panel"


STEPS = (
    FollowersStep,
    MixedFieldStep,
    UpdateStep,
    LearningStep,
    ExplorationStep,
    DQNStep,
    LimitsStep,
    ChampionStep,
    SummaryStep,
)
