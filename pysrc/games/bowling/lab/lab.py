"""The main tab: a score sheet, and a linear model's prediction of its score."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from ....core.errors import InputError
from ....core.i18n import tr
from ....files.loading import shipped
from ....files.models import Model
from ....ui.chart import BASELINE, HELD_OUT, TRAINING, Chart, Line
from ....ui.descent import DescentLab
from ....ui.state import State
from ..bowlers import BOWLERS, simulate_sheets
from ..notation import format_game, parse_ball, parse_game
from ..recipe import BowlingRun, predict_scores
from ..rules import Game
from .sheet import lay_out_frames, replace_ball

CURVE_STYLES = {tr("training"): TRAINING, tr("held out"): HELD_OUT, tr("least squares"): BASELINE}


class BowlingLab(DescentLab[BowlingRun]):
    run_type = BowlingRun
    order = 10
    title = tr("Bowling")
    topic = tr("Linear regression")
    description = tr("Can a weighted sum of the pins learn to keep score?")
    main_tab_title = tr("Score sheet")

    game = State(
        parse_game("X 7/ 9- 53 -8 8/ -6 72 X 81"),
        label=tr("Or type a game"),
        parse=parse_game,
        format=format_game,
        in_url=True,
    )
    cursor = State(0)  # the index of the ball that the keypad writes

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(0)

    @cached_property
    def champion(self) -> Model:
        return shipped(BowlingRun.get_weights_name("champion"))

    @property
    def prediction(self) -> float:
        return float(predict_scores(self.model, self.game.sheet[None])[0])

    @property
    def weights_and_bias(self) -> tuple[list[float], float]:
        assert self.model.estimator
        weights = self.model.estimator.get_weights()
        return weights["coef"].tolist(), float(weights["intercept"])

    # Training

    def set_run(self, run: BowlingRun | None, is_pretrained: bool) -> None:
        super().set_run(run, is_pretrained)
        self.step_size = self.settings.steps_per_epoch

    def get_safe_rate(self) -> float:
        assert self.run
        return self.run.get_safe_rate()

    def run_time_slice(self) -> float:
        # The loss falls fastest in the first epochs, so they are shown slowly.
        epochs_per_second = 4 * math.sqrt(self.step_count / self.step_size + 1)
        self.max_steps_per_second = epochs_per_second * self.step_size
        return super().run_time_slice()

    # The score sheet

    def set_game(self, game: Game, cursor: int = 0) -> None:
        self.game, self.cursor = game, min(cursor, len(game.balls) - game.is_over)

    def read_game(self, text: str) -> None:
        game = parse_game(text)
        self.set_game(game, 0 if game.is_over else len(game.balls))

    def on_box(self, index: str) -> None:
        self.set_game(self.game, int(index))

    def on_pins(self, mark: str) -> None:
        """Write a ball at the cursor."""
        prefix = Game(self.game.balls[: self.cursor])
        try:
            pins = prefix.standing_pins if mark == "all" else parse_ball(mark, prefix)
            self.set_game(replace_ball(self.game, self.cursor, pins), self.cursor + 1)
        except InputError as error:
            self.errors["game"] = str(error)

    def on_undo(self) -> None:
        """Erase the ball at the cursor or, if there is none, the ball before it."""
        balls = self.game.balls
        if self.cursor >= len(balls) - 1:
            self.set_game(Game(balls[:-1]), len(balls))
        else:  # a sheet has no gaps, so the ball becomes a miss
            index = self.cursor if balls[self.cursor] else max(self.cursor - 1, 0)
            self.set_game(replace_ball(self.game, index, 0), index)

    def on_clear(self) -> None:
        self.set_game(Game())

    def on_roll(self, bowler: str) -> None:
        self.set_game(Game.from_sheet(simulate_sheets(1, self.rng, bowler)[0]))

    # Rendering

    def get_context(self) -> dict[str, Any]:
        (weights, bias), chart = self.weights_and_bias, self._create_chart()
        # Enough decimals to show one step, within the five digits that fit on a phone.
        epoch, step_decimals = chart.x[-1], math.ceil(math.log10(self.step_size))
        decimal_count = min(step_decimals, max(5 - len(str(int(epoch))), 0))
        return {
            "frames": lay_out_frames(self.game),
            "prefix": Game(self.game.balls[: self.cursor]),
            "bowlers": BOWLERS,
            "weights": weights,
            "frame_weights": [weights[i : i + 2] for i in range(0, 18, 2)] + [weights[18:]],
            "weight_scale": max(*map(abs, weights), 3),
            "bias": bias,
            "epoch": f"{round(epoch, decimal_count):,.12g}",
            "loss": self.model.curve["held out"][-1],
            "chart": chart,
        }

    def _create_chart(self) -> Chart:
        curve, is_edited = self.model.curve, self.has_edited_curve
        lines = [
            Line(name, np.round(curve[name], 2).tolist(), style)
            for name, style in CURVE_STYLES.items()
        ]
        # The first loss is a hundred times the last: including it would flatten all the rest.
        y_max = max(0 if is_edited else 150, *(1.5 * curve[name][-1] for name in CURVE_STYLES))
        return Chart(
            tr("Your loss") if is_edited else tr("Loss"),
            tr("epoch"),
            tr("your loss") if is_edited else tr("mean squared error"),
            [step / self.step_size for step in curve["step"]],
            lines,
            y_range=(0, y_max) if 0 < y_max < math.inf else None,
        )
