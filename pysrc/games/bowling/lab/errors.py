"""The Errors tab: a model's residuals, by bowler and by number of strikes."""

from typing import Any

from ....core.i18n import tr
from ....learn.arrays import Array
from ....ui.chart import BASELINE, TRAINING, Chart, Line
from ....ui.panel import Panel
from ....ui.state import State
from ..bowlers import BOWLERS
from ..recipe import compute_mse, generate_dataset, predict_scores
from ..rules import FRAME_COUNT, PIN_COUNT
from .games import UserGames
from .lab import BowlingLab

TEST_COUNT, PLOTTED_COUNT = 2000, 300
MODELS = {"classic": tr("the classic"), "champion": tr("the champion")}
SIMULATED_SETS = {bowler: tr("{skill} bowlers", skill=bowler) for bowler in BOWLERS}
TEST_SETS = SIMULATED_SETS | {"yours": tr("your own list")}


class Errors(Panel[BowlingLab]):
    name = "errors"
    title = tr("Errors")

    model_name = State("classic", name="judged", label=tr("Test"), choices=MODELS, in_url=True)
    tested_on = State("random", label=tr("On the games of"), choices=TEST_SETS, in_url=True)

    def finish_update(self) -> None:
        self.lab.get_panel(UserGames).finish_update()

    def get_context(self) -> dict[str, Any]:
        lab, user_games = self.lab, self.lab.get_panel(UserGames)
        test_sets = TEST_SETS if any(game.is_over for game in user_games.games) else SIMULATED_SETS
        test_set = self.tested_on if self.tested_on in test_sets else "random"
        if test_set in SIMULATED_SETS:
            sheets, scores = generate_dataset(TEST_COUNT, lab.settings.seed, "test", test_set)
        else:
            sheets, scores = user_games.dataset
        model = lab.model if self.model_name == "classic" else lab.champion
        predictions = predict_scores(model, sheets)
        residuals = predictions - scores
        strikes = (sheets[:, :FRAME_COUNT, 0] == PIN_COUNT).sum(axis=1)
        return {
            "test_sets": test_sets,
            "test_set": test_set,
            "game_count": len(scores),
            "mean_score": scores.mean(),
            "mse": compute_mse(predictions, scores),
            "mean_error": residuals.mean(),
            "scatter": create_scatter_chart(scores[:PLOTTED_COUNT], predictions[:PLOTTED_COUNT]),
            "by_strikes": [
                (n, int((strikes == n).sum()), residuals[strikes == n].mean())
                for n in sorted(set(strikes.tolist()))
            ],
        }


def create_scatter_chart(scores: Array, predictions: Array) -> Chart:
    order = scores.argsort(kind="stable")
    x = scores[order].tolist()
    dots = Line(tr("a game"), predictions[order].round(1).tolist(), TRAINING, dots=True)
    return Chart(
        tr("Guess against truth"),
        tr("exact score"),
        tr("the model’s guess"),
        x,
        [dots, Line(tr("exact"), x, BASELINE)],
        show_latest=False,
    )
