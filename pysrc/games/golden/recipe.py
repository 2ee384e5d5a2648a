"""Golden point: a match in which Q-learning and DQN learn as they play."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from ...core.i18n import tr
from ...files.models import Model
from ...train.run import Run, create_rng
from ...train.settings import Settings, define_setting
from .players.learners import OPTIMISM, DQNPlayer, Learner, QPlayer
from .players.match import INITIAL_G, HumanPlayer, Match
from .players.roster import CLASSIC_BOTS, CLASSIC_FIELD, create_players
from .rules import Round

TEST_ROUND_COUNT = 1000
YOU = tr("You")
SPOILER_FIELD = ("Q-spoiler", "DQN-spoiler", *CLASSIC_BOTS)
CLASSIC_PRESET = "classic"
OPTIMISTIC_PRESET = "optimistic"
PRESET_LABELS = {CLASSIC_PRESET: tr("Classic"), OPTIMISTIC_PRESET: tr("Optimistic")}


@dataclass(frozen=True)
class GoldenSettings(Settings):
    rate: float = define_setting(
        tr("Q-table’s learning rate"), 0.01, (0.0001, 1), menu=(0.001, 0.01, 0.1, 1.0), is_live=True
    )
    exploration: float = define_setting(
        tr("Exploration"), 0.1, (0, 1), menu=(0.0, 0.1, 0.3, 1.0), is_live=True
    )
    discount: float = define_setting(
        tr("Discount"), 0.9, (0, 0.999), menu=(0.0, 0.5, 0.9, 0.99), is_live=True
    )
    optimism: float = define_setting(tr("Q-table’s optimism"), 0.0, (0, 100), menu=(0.0, OPTIMISM))
    update_interval: int = define_setting(
        tr("Rounds per DQN update"), 1, (1, 1000), menu=(1, 4, 16, 256), is_live=True
    )
    bids: int = define_setting(tr("Bids each"), 2, menu=(1, 2))
    rounds: int = define_setting(tr("Rounds"), 10_000, (1, 1_000_000))


class GoldenRun(Run[GoldenSettings]):
    """A match. The first player is the user, who takes part only when given bids."""

    recipe = "golden"
    settings_type = GoldenSettings
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        CLASSIC_PRESET: {},
        OPTIMISTIC_PRESET: {"optimism": OPTIMISM, "update_interval": 4},
    }

    def __init__(
        self,
        settings: GoldenSettings,
        initial_model: Model | None = None,
        purpose: str = "training",
        field: Sequence[str] = CLASSIC_FIELD,
    ) -> None:
        """With `initial_model`, the learners begin with that model's weights."""
        super().__init__(settings)
        self.max_step_count = settings.rounds
        self.human = HumanPlayer()
        weights = initial_model.players if initial_model else None
        bots = create_players(field, create_rng(settings.seed, purpose), weights)
        self.match = Match({YOU: self.human} | bots, settings.bids)
        self.learners: dict[str, Learner[Any]] = {
            name: bot for name, bot in bots.items() if isinstance(bot, Learner)
        }
        self.update_settings(settings)
        for learner in self.learners.values():
            if isinstance(learner, QPlayer) and not initial_model:
                learner.reset_table(settings.optimism)  # it depends on the discount too
            self.model.players |= learner.get_weights()
        self.curve.add_row(0, self.match.totals | {"G": INITIAL_G})

    @classmethod
    def get_weights_name(cls, preset: str) -> str:
        """The page, its links and the commands use `golden`, which is the optimistic preset."""
        return cls.recipe if preset == OPTIMISTIC_PRESET else f"{cls.recipe}-{preset}"

    @classmethod
    def get_settings(cls, model: Model) -> GoldenSettings:
        """A model file without `optimism` and `update_interval` has the optimistic values."""
        return GoldenSettings(**{**cls.presets[OPTIMISTIC_PRESET], **model.settings})

    def update_settings(self, settings: GoldenSettings) -> None:
        super().update_settings(settings)
        for learner in self.learners.values():
            learner.agent.exploration = settings.exploration
            learner.agent.discount = settings.discount
            if isinstance(learner, QPlayer):
                learner.agent.learning_rate = settings.rate
            elif isinstance(learner, DQNPlayer):
                learner.agent.update_interval = settings.update_interval

    def play_round(self) -> Round:
        outcome = self.match.play_round()
        self.step_count += 1
        self.curve.add_row(self.step_count, self.match.totals | {"G": outcome.golden})
        return outcome

    def steps(self) -> Iterator[None]:
        """The learners with spoiler actions train in a second match, against the same bots."""
        second = GoldenRun(self.settings, field=SPOILER_FIELD)
        for _ in range(self.settings.rounds):
            self.play_round()
            second.match.play_round()
            yield
        for learner in *self.learners.values(), *second.learners.values():
            self.model.players |= learner.get_weights()
        self.model.scores = self.compute_scores(self.model)

    @classmethod
    def compute_scores(cls, model: Model) -> dict[str, float]:
        """Each learner's points a round in a fresh match, with learning switched off."""
        scores = {}
        for field in CLASSIC_FIELD, SPOILER_FIELD:
            run = cls(cls.get_settings(model), model, "held out", field)
            for learner in run.learners.values():
                learner.set_weights(model.players)  # raises if they do not fit
                learner.is_learning = False
            for _ in range(TEST_ROUND_COUNT):
                run.match.play_round()
            for name in run.learners:
                scores[f"{name} points a round"] = run.match.totals[name] / TEST_ROUND_COUNT
        return scores


RECIPE = GoldenRun
