"""The match on the page, in which the user is a player."""

import math
from collections import deque
from typing import Any

from ....core.errors import InputError, check_limit
from ....core.i18n import tr
from ....files.loading import shipped
from ....ui.chart import Chart
from ....ui.lab import GameLab
from ....ui.state import Derived, State
from ..players.champion import Champion
from ..players.match import INITIAL_G
from ..players.roster import CHAMPION, CLASSIC_FIELD, DQN, Q_LEARNING, YOURS, parse_kind
from ..recipe import CLASSIC_PRESET, YOU, GoldenRun
from ..rules import ABSENT, Round, parse_bid
from .results import (
    compute_standings,
    create_g_chart,
    create_points_chart,
    create_rank_chart,
    find_extreme_names,
)

WARM_UP_ROUNDS = 20  # that the bots play before the user joins; they score nothing
MAX_STORED_ROUNDS = 10_000
MAX_BOTS = 40
CHARTS = {"points": tr("Points"), "rank": tr("Rank"), "golden": tr("All of G")}
COLOURS = {Q_LEARNING: "blue", DQN: "orange", CHAMPION: "purple"}


def parse_field(text: str) -> tuple[str, ...]:
    names = text.replace(",", " ").split()
    if not names:
        raise InputError(tr("A field needs a bot. Add another before you remove this one."))
    check_limit(len(names), MAX_BOTS, tr("A field holds at most {limit} bots."))
    return tuple(map(parse_kind, names))


def define_bid() -> State[float | None]:
    return State(
        None, parse=parse_bid, format=lambda bid: str(bid or ""), in_url=True, affects_run=True
    )


class MatchController(GameLab[GoldenRun]):
    run_type = GoldenRun
    order = 50
    title = tr("Golden point")
    topic = tr("Q-learning and DQN")
    description = tr("Guess 0.618 times everyone’s average guess, against bots that learn.")

    field = State[tuple[str, ...]](CLASSIC_FIELD, format=",".join, in_url=True)
    first, second = define_bid(), define_bid()
    chart = State("points", choices=CHARTS)
    uses_current_code = Derived[bool | None]()  # None once the code has changed in mid-match

    @property
    def bid_fields(self) -> list[str]:
        return ["first", "second"][: self.settings.bids]

    @property
    def has_bid_error(self) -> bool:
        return any(name in self.errors for name in self.bid_fields)

    # Starting a match

    def on_restore(self) -> None:
        """The settings stay. With `optimism` 0, the weights are those of the classic preset."""
        model = self.shipped_model
        if self.settings.optimism == 0:
            model = shipped(GoldenRun.get_weights_name(CLASSIC_PRESET))
        self.set_run(GoldenRun(self.settings, model, "match", self.field), is_pretrained=True)
        if not all(
            learner.can_use_weights(model.players) for learner in self.run.learners.values()
        ):
            self.notice = tr("The trained weights do not fit your network, so it starts untrained.")

    def on_reset(self) -> None:
        self.set_run(GoldenRun(self.settings, field=self.field), is_pretrained=False)

    def restart_match(self, notice: str = "") -> None:
        """Start a new match, whose learners are trained if those of the current match were."""
        (self.on_restore if self.is_pretrained else self.on_reset)()
        self.notice = self.notice or notice

    def read_field(self, text: str) -> None:
        self.field = parse_field(text)
        self.restart_match(tr("The field changed, so a new match starts."))

    def change_setting(self, name: str, text: str) -> None:
        """Before the first round even a live setting restarts the match, as the warm-up uses it."""
        spec = self.settings.get_specs()[name]
        if spec.is_live and self.step_count:
            super().change_setting(name, text)
        elif (settings := self.settings.replace_from_text(name, text)) != self.settings:
            self.settings = settings
            self.restart_match(tr("{setting} changed, so a new match starts.", setting=spec.label))

    def finish_update(self) -> None:
        if YOURS in self.field and not self.uses_current_code:  # a new answer to `my_bids` passed
            self.restart_match()
        super().finish_update()

    def set_run(self, run: GoldenRun | None, is_pretrained: bool) -> None:
        super().set_run(run, is_pretrained)
        match, self.uses_current_code = self.run.match, True
        # A champion takes longer than all other players together, and would delay the click.
        round_count = 1 if CHAMPION in self.field else WARM_UP_ROUNDS
        if self.lesson.step:  # it shows a match from its very first round
            round_count, self.has_manual_changes = 0, True
        initial_round = Round([ABSENT] * len(match.totals), INITIAL_G, [])
        warm_up = [match.play_round() for _ in range(round_count)] or [initial_round]
        match.totals = dict.fromkeys(match.totals, 0)
        self.last_round = warm_up[-1]._replace(scores=[0] * len(match.totals))
        self.recent_goldens = deque((outcome.golden for outcome in warm_up), maxlen=60)
        self.rounds: deque[Round] = deque(maxlen=MAX_STORED_ROUNDS)

    # Playing

    def read_second(self, text: str) -> None:
        if not self.fields["first"].strip():
            self.errors.pop("first", None)  # the request for a bid, from `on_bid`
        self.second = parse_bid(text)

    def on_bid(self) -> None:
        if not any(self.fields[name].strip() for name in self.bid_fields):
            one = tr("Type a bid above 0 and below 100.")
            two = tr("Type one or two bids, each above 0 and below 100.")
            self.errors["first"] = two if self.settings.bids == 2 else one
        if not self.has_bid_error:
            self.play_turn()
            self.record_steps(1)

    def on_play(self) -> None:
        self.max_steps_per_second = 10
        super().on_play()

    def on_long_run(self, round_count: str) -> None:
        self.max_steps_per_second = int(round_count)  # it lasts a second, so that it can be seen
        self.take_steps(int(round_count))

    def play_turn(self) -> None:
        """Play a round with the user's bids, or without the user if a bid's text is invalid."""
        self.run.human.bids = self.first or math.nan, self.second or math.nan
        if (self.first or self.second) and self.has_bid_error:
            self.run.human.bids, self.has_manual_changes = ABSENT, True
        self.last_round = self.run.play_round()
        self.recent_goldens.append(self.last_round.golden)
        self.rounds.append(self.last_round)

    # Display

    def get_context(self) -> dict[str, Any]:
        recent_steps = range(self.step_count - len(self.recent_goldens) + 1, self.step_count + 1)
        colours = self._assign_colours()
        return {
            "golden": self.last_round.golden,
            "standings": compute_standings(self.run.match.totals, self.last_round),
            **find_extreme_names(list(self.run.match.players), self.last_round),
            "colours": colours,
            "charts": CHARTS,
            "chart": self._create_chart(colours),
            "g_chart": create_g_chart(tr("G, lately"), recent_steps, self.recent_goldens),
        }

    def _assign_colours(self) -> dict[str, str]:
        """The colours of the user, and of as many learning players as there are colours."""
        players = self.run.match.players
        colours = {YOU: "green"} | {name: c for name, c in COLOURS.items() if name in players}
        unused = [
            colour for colour in (*COLOURS.values(), "gold") if colour not in colours.values()
        ]
        champions = [name for name, player in players.items() if isinstance(player, Champion)]
        others = [name for name in (*self.run.learners, *champions) if name not in colours]
        return colours | dict(zip(others, unused, strict=False))

    def _create_chart(self, colours: dict[str, str]) -> Chart:
        curve = self.model.curve
        if self.chart == "golden":
            return create_g_chart(tr("G, all match"), curve["step"][1:], curve["G"][1:])
        create_chart = create_rank_chart if self.chart == "rank" else create_points_chart
        return create_chart(curve, list(self.run.match.players), colours)
