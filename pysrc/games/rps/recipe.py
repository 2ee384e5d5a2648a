"""Three rates, learned from wins and losses against a scripted opponent."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ...core.i18n import tr
from ...files.models import Model
from ...train.run import Run
from ...train.settings import Settings, define_setting
from .match import compute_mean_gain, play_rounds
from .players import Classic
from .rules import NAMES
from .scripts import SCRIPTS, ScriptPlayer

HELD_OUT_COUNT = 10_000


@dataclass(frozen=True)
class RpsSettings(Settings):
    rate: float = define_setting(
        tr("Learning rate"), 0.01, (0.0001, 0.9), menu=(0.01, 0.05, 0.2, 0.9), is_live=True
    )
    opponent: str = define_setting(tr("Script"), "mostly rock", menu=tuple(SCRIPTS), is_live=True)
    throws: int = define_setting(tr("Throws"), 200, (1, 10_000_000))


class RpsRun(Run[RpsSettings]):
    """The classic bot, with a curve of its rates. Like any player, it acts and observes."""

    recipe = "rps"
    settings_type = RpsSettings

    def __init__(self, settings: RpsSettings, pretrained: Model | None = None) -> None:
        """With `pretrained`, continue from the end of that model's run."""
        super().__init__(settings)
        self.max_step_count = settings.throws
        self.bot = Classic(settings.seed, settings.rate)
        if pretrained:
            self.bot.learner.rates[:] = pretrained.players["rates"]
            self.curve.columns |= {name: list(column) for name, column in pretrained.curve.items()}
            self.step_count = int(pretrained.curve["step"][-1])
        self._record_rates()

    def update_settings(self, settings: RpsSettings) -> None:
        super().update_settings(settings)
        self.bot.learner.learning_rate = settings.rate

    def act(self) -> str:
        return self.bot.act()

    def observe(self, mine: str, theirs: str) -> None:
        self.bot.observe(mine, theirs)
        self.step_count += 1
        self._record_rates()

    def steps(self) -> Iterator[object]:
        script = ScriptPlayer(self.settings.opponent, self.settings.seed)
        yield from islice(play_rounds(self, script), self.settings.throws)
        self.model.scores = self.compute_scores(self.model)

    @classmethod
    def compute_scores(cls, model: Model) -> dict[str, float]:
        """The mean gain on new throws of the same script, with learning switched off."""
        settings = cls.get_settings(model)
        bot = Classic(settings.seed + 1, learning_rate=0)
        bot.learner.rates[:] = model.players["rates"]
        script = ScriptPlayer(settings.opponent, settings.seed + 1)
        return {"gain a throw": compute_mean_gain(bot, script, HELD_OUT_COUNT)}

    def _record_rates(self) -> None:
        rates = np.array(self.bot.learner.rates, float)  # an edit may keep them in a list
        self.model.players = {"rates": rates}
        self.curve.add_row(self.step_count, dict(zip(NAMES.values(), rates, strict=True)))


RECIPE = RpsRun
