"""The Better inputs tab: least squares on chosen features, beside two models of the raw balls."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from ....core.i18n import tr
from ....learn.arrays import Array
from ....learn.linear.regression import LinearRegression
from ....learn.nn.mlp import MLPRegressor
from ....learn.scaling import Scaling
from ....ui.panel import Panel
from ....ui.state import Derived, State, computed
from ....ui.tasks import Task
from ..features import FEATURE_NAMES, compute_features, flatten_balls
from ..recipe import compute_mse, generate_dataset
from .lab import BowlingLab

TRAINING_COUNT, TEST_COUNT, SEED = 10_000, 2000, 0
LAYER_SIZES, EPOCH_COUNT, BATCH_SIZE = (64, 64), 20, 64  # of the network
TEST_BOWLERS = ("random", "league", "professional")
DIGITS = "1234"  # a link's name for each feature


class Features(Panel[BowlingLab]):
    name = "features"
    title = tr("Better inputs")
    is_wide = True

    selected = State(
        frozenset({0}),  # indexes into FEATURE_NAMES
        name="features",
        parse=lambda digits: frozenset(map(DIGITS.index, digits)),
        format=lambda indexes: "".join(DIGITS[index] for index in sorted(indexes)),
        in_url=True,
    )
    network_errors = Derived[list[float] | None]()

    @computed()
    def ball_errors(self) -> list[float]:
        return fit_least_squares(flatten_balls)[1]

    @computed("selected")
    def feature_fit(self) -> tuple[LinearRegression, list[float]]:
        # A feature that is off becomes a column of zeros, so the bias can also be fitted alone.
        mask = [index in self.selected for index in range(len(FEATURE_NAMES))]
        return fit_least_squares(lambda sheets: compute_features(sheets) * mask)

    def reset_state(self) -> None:
        super().reset_state()
        self.network_errors = None

    def on_feature(self, index: str) -> None:
        self.selected ^= {int(index)}

    def on_train_network(self) -> None:
        self.lab.task = Task(tr("Training the network"), self._train_network())

    def get_context(self) -> dict[str, Any]:
        (regression, errors), indexes = self.feature_fit, sorted(self.selected)
        (values,) = compute_features(self.lab.game.sheet[None])
        return {
            "regression": regression,
            "feature_errors": errors,
            "names": FEATURE_NAMES,
            "values": values.tolist(),
            "prediction": values[indexes] @ regression.coef_[indexes] + regression.intercept_,
            "bowlers": TEST_BOWLERS,
            "training_count": TRAINING_COUNT,
            "test_count": TEST_COUNT,
            "layer_sizes": LAYER_SIZES,
        }

    def _train_network(self) -> Iterator[float]:
        """Train on standardised balls and scores. Yields the fraction that is done."""
        sheets, scores = generate_dataset(TRAINING_COUNT, SEED, "training")
        X, y = flatten_balls(sheets), scores[:, None]
        x_scaling, y_scaling = Scaling.fit_standard(X), Scaling.fit_standard(y)
        mlp = MLPRegressor(LAYER_SIZES, "adam", 0.005, BATCH_SIZE, EPOCH_COUNT, SEED, fade=0.5)
        for step, _ in enumerate(mlp.steps(x_scaling.transform(X), y_scaling.transform(y)[:, 0])):
            yield step / (EPOCH_COUNT * math.ceil(len(X) / BATCH_SIZE))

        def predict_scores(sheets: Array) -> Array:
            outputs = mlp.predict(x_scaling.transform(flatten_balls(sheets)))
            return outputs * y_scaling.scale + y_scaling.mean

        self.network_errors = compute_test_errors(predict_scores)


def fit_least_squares(encode: Callable[[Array], Array]) -> tuple[LinearRegression, list[float]]:
    """A model of the inputs `encode(sheets)`, and its test errors."""
    sheets, scores = generate_dataset(TRAINING_COUNT, SEED, "training")
    regression = LinearRegression().fit(encode(sheets), scores)
    return regression, compute_test_errors(lambda sheets: regression.predict(encode(sheets)))


def compute_test_errors(predict: Callable[[Array], Array]) -> list[float]:
    """The mean squared error for each of TEST_BOWLERS."""
    datasets = (generate_dataset(TEST_COUNT, SEED, "test", bowler) for bowler in TEST_BOWLERS)
    return [compute_mse(predict(sheets), scores) for sheets, scores in datasets]
