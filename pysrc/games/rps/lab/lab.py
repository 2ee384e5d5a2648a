"""The main tab: the user, or a script on the user's side, against one of three bots."""

from dataclasses import replace
from typing import Any, NamedTuple

from ....core.i18n import tr
from ....train.curve import Curve
from ....ui.chart import BASELINE, Chart, Line
from ....ui.lab import GameLab
from ....ui.state import State, computed
from ....ui.tasks import Task
from ..habits import MatchStatistics, compute_lead_limit
from ..match import BOTS
from ..notation import parse_throws
from ..recipe import RpsRun
from ..rules import NAMES, Player, get_gain
from ..scripts import SCRIPTS, ReplayPlayer, ScriptPlayer
from .decisions import Decision, make_decision

STYLES = {"R": "blue", "P": "orange", "S": "green"}
BOT_LABELS = {"classic": tr("Classic"), "markov": tr("Markov"), "champion": tr("Champion")}
SEQUENCE_OPTION = tr("your sequence")  # in the menu of scripts
MAX_LINKED_THROWS = 2000


class Round(NamedTuple):
    user_throw: str
    decision: Decision  # the bot's
    user_gain: int
    previous_rates: list[float]
    learning_rate: float


class RpsLab(GameLab[RpsRun]):
    run_type = RpsRun
    order = 20
    title = tr("Rock, paper, scissors")
    topic = tr("Learning from reward")
    description = tr("Three numbers and one rule: do more of what wins.")
    names, styles, bot_labels = NAMES, STYLES, BOT_LABELS  # for the templates

    bot_name = State("classic", name="bot", label=tr("The bot"), choices=BOT_LABELS, in_url=True)
    sequence = State(  # the throws that replace the script, if any do
        "",
        format=lambda throws: throws if len(throws) <= MAX_LINKED_THROWS else "",
        in_url=True,
        affects_run=True,
    )
    is_peeking = State(False)
    # These two outlast a lesson step's reset.
    available_sequence = ""  # from a link or the Long runs tab; the menu of scripts offers it
    has_shortcuts = True  # the keys R, P and S throw

    @property
    def step_count(self) -> int:
        return self.run.step_count if self.bot is self.run else self.statistics.round_count

    @property
    def rates(self) -> list[float]:
        return self.model.players["rates"].tolist()

    @property
    def script_name(self) -> str:
        return SEQUENCE_OPTION if self.sequence else self.settings.opponent

    @computed("run_serial", "sequence", "settings.opponent")
    def script(self) -> Player:
        """The player of the user's side. A link can only start it together with the match."""
        is_late, is_long = self.statistics.round_count > 0, len(self.sequence) > MAX_LINKED_THROWS
        self.has_manual_changes |= is_late or is_long
        if self.sequence:
            return ReplayPlayer(self.sequence)
        return ScriptPlayer(self.settings.opponent, self.settings.seed)

    # Matches

    def set_run(self, run: RpsRun | None, is_pretrained: bool) -> None:
        super().set_run(run, is_pretrained)
        self.stop_long_run()
        is_classic = self.bot_name == "classic"
        self.bot = self.run if is_classic else BOTS[self.bot_name](self.settings.seed)
        self.next_decision = make_decision(self.bot)
        self.last_round: Round | None = None
        self.statistics, self.leads = MatchStatistics(), Curve()
        self.leads.add_row(0, {"lead": 0})

    def stop_long_run(self) -> None:
        if isinstance(self.task, Task):  # the round robin, a Sweep, continues
            self.on_stop()

    def take_steps(self, count: float, at_full_speed: bool = False) -> None:
        self.max_steps_per_second = 50 if self.lesson.experiment else 20
        super().take_steps(count, at_full_speed)

    def play_turn(self) -> None:
        script, bot_throw = self.script, self.next_decision.throw
        self.on_throw(user_throw := script.act())
        script.observe(user_throw, bot_throw)

    # Events

    def on_restore(self) -> None:
        """Continue the classic bot's shipped match, at the current rate and script."""
        was_classic, self.bot_name = self.bot_name == "classic", "classic"
        self.settings = replace(self.settings, seed=self.get_default_settings().seed)
        self.clear_field("seed")
        self.set_run(RpsRun(self.settings, self.shipped_model), is_pretrained=True)
        if not was_classic:
            self.notice = tr(
                "Only the classic bot has trained weights. The others learn as they play."
            )

    def on_bot(self, text: str) -> None:
        if (name := RpsLab.bot_name.parse_text(text)) != self.bot_name:
            self.bot_name = name
            self.on_reset()

    def read_sequence(self, text: str) -> None:
        self.sequence = self.available_sequence = text and parse_throws(text).throws

    def read_opponent(self, name: str) -> None:
        if name != SEQUENCE_OPTION:
            self.change_setting("opponent", name)
        self.sequence = self.available_sequence if name == SEQUENCE_OPTION else ""

    def on_peek(self) -> None:
        self.is_peeking = not self.is_peeking

    def on_shortcuts(self) -> None:
        self.has_shortcuts = not self.has_shortcuts

    def on_throw(self, user_throw: str) -> None:
        """The bot chose its throw before `user_throw` was known. It then chooses its next."""
        decision = self.next_decision
        gain = get_gain(user_throw, decision.throw)
        self.last_round = Round(user_throw, decision, gain, self.rates, self.settings.rate)
        self.bot.observe(decision.throw, user_throw)
        self.next_decision = make_decision(self.bot)
        self.statistics.add_round(user_throw, decision.throw)
        self.leads.add_row(self.statistics.round_count, {"lead": self.statistics.lead})

    # Rendering

    def get_context(self) -> dict[str, Any]:
        scripts = [SEQUENCE_OPTION, *SCRIPTS] if self.available_sequence else list(SCRIPTS)
        chart = self._create_rate_chart() if self.bot is self.run else self._create_lead_chart()
        return {"scripts": scripts, "chart": chart}

    def _create_rate_chart(self) -> Chart:
        curve = self.model.curve
        lines = [Line(name, curve[name], STYLES[throw]) for throw, name in NAMES.items()]
        lines.append(Line(tr("start"), [1] * len(curve["step"]), BASELINE))
        log = any(not 0.05 < rate < 20 for name in NAMES.values() for rate in curve[name])
        return Chart(tr("Rates"), tr("throw"), tr("rate"), curve["step"], lines, digits=3, log=log)

    def _create_lead_chart(self) -> Chart:
        rounds, leads = self.leads.columns["step"], self.leads.columns["lead"]
        limits = [round(compute_lead_limit(count), 1) for count in rounds]
        lines = [
            Line(tr("lead"), leads, "purple"),
            Line(tr("good luck"), limits, BASELINE),
            Line(tr("bad luck"), [0 - limit for limit in limits], BASELINE),
        ]
        return Chart(tr("Your lead"), tr("throw"), tr("wins less losses"), rounds, lines, digits=0)
