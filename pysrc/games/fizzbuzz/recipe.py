"""FizzBuzz: a multilayer perceptron from a number's 20 bits to one of four answers.

The classic is a deep stack of ReLUs. The champion is one layer of sines.
"""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...core.errors import TrainingError
from ...core.i18n import tr
from ...core.steps import run_steps
from ...files.models import Model
from ...learn.arrays import Array, iter_slices
from ...learn.checks import DIVERGENCE_MESSAGE
from ...learn.early_stopping import Checkpoint, EarlyStopping
from ...learn.estimator import compute_accuracy
from ...learn.nn.layers import ACTIVATIONS
from ...learn.nn.losses import compute_cross_entropy
from ...learn.nn.mlp import MLPClassifier
from ...learn.scaling import Scaling
from ...train.layers import parse_layers
from ...train.run import CLASSIC, Run, create_rng
from ...train.settings import Settings, define_setting
from .rules import BIT_COUNT, MAX_NUMBER, compute_labels, encode_bits, encode_digits, encode_size

TRAINING_COUNT = MAX_NUMBER * 4 // 5
SAMPLE_SIZE = 1000  # numbers of each set behind a point of the curve
MAX_VALIDATION_SIZE = 50_000  # training numbers on which a checkpoint is scored
MAX_CHECKPOINT_BYTES = 50_000_000
MAX_LOSS = 5  # four times the baseline's, as a mean over about the last thousand numbers

# Signs are bits that the model's scaling turns into -1 and +1.
ENCODINGS = {
    "bits": encode_bits,
    "signs": encode_bits,
    "digits": encode_digits,
    "size": encode_size,
}
SIGN_SCALING = Scaling(np.full(BIT_COUNT, 0.5, np.float32), np.full(BIT_COUNT, 0.5, np.float32))


@dataclass(frozen=True)
class FizzBuzzSettings(Settings):
    layers: str = define_setting(tr("Hidden layers"), "256,128")
    activation: str = define_setting(tr("Activation"), "relu", menu=tuple(ACTIVATIONS))
    encoding: str = define_setting(tr("Encoding"), "bits", menu=tuple(ENCODINGS))
    optimiser: str = define_setting(tr("Optimiser"), "adam", menu=("adam", "sgd"))
    rate: float = define_setting(
        tr("Learning rate"),
        5e-4,
        (1e-7, 100),
        menu=(1e-5, 5e-4, 2e-3, 0.01, 0.1, 1.0, 10.0),
        is_live=True,
    )
    boost: float = define_setting(
        tr("First layer’s rate ×"), 1.0, (0.01, 100), menu=(1.0, 3.0, 10.0)
    )
    fade: float = define_setting(tr("Share with falling rate"), 0.0, (0, 1), menu=(0.0, 0.2, 1.0))
    batch: int = define_setting(tr("Batch size"), 128, (1, 4096), menu=(32, 128, 256, 512))
    epochs: int = define_setting(tr("Epochs"), 100, (1, 10_000), menu=(1, 10, 100, 1000))
    rows: int = define_setting(
        tr("Most training numbers"),
        TRAINING_COUNT,
        (100, TRAINING_COUNT),
        menu=(1000, 20_000, 200_000, TRAINING_COUNT),
    )
    largest: int = define_setting(
        tr("Only numbers up to"), MAX_NUMBER, (255, MAX_NUMBER), menu=(1023, 65_535, MAX_NUMBER)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        parse_layers(self.layers)

    @property
    def hidden_sizes(self) -> list[int]:
        return parse_layers(self.layers)


CHAMPION = {
    **{"layers": "64", "activation": "sine", "encoding": "signs", "batch": 256},
    **{"rate": 0.01, "boost": 10.0, "fade": 0.2, "rows": 200_000, "epochs": 1},
}


@lru_cache(maxsize=1)
def split_numbers(seed: int) -> tuple[Array, Array]:
    """All the numbers, shuffled: four fifths to train on, and a fifth held out."""
    numbers = create_rng(seed, "split").permutation(MAX_NUMBER).astype(np.int32) + 1
    return numbers[:TRAINING_COUNT], numbers[TRAINING_COUNT:]


@lru_cache(maxsize=1)
def select_number_sets(seed: int, row_count: int, largest: int) -> dict[str, Array]:
    """The training and held-out numbers up to `largest`, and any held-out numbers above it."""
    training, held_out = split_numbers(seed)
    number_sets = {
        "training": training[training <= largest][:row_count],
        "held out": held_out[held_out <= largest],
    }
    if len(larger := held_out[held_out > largest]):
        number_sets["larger"] = larger
    return number_sets


def get_number_sets(model: Model) -> dict[str, Array]:
    settings = FizzBuzzRun.get_settings(model)
    return select_number_sets(settings.seed, settings.rows, settings.largest)


def get_mlp(model: Model) -> MLPClassifier:
    assert isinstance(model.estimator, MLPClassifier)
    return model.estimator


def encode_numbers(model: Model, numbers: Array) -> Array:
    """The network's inputs for each number."""
    return model.scaling.transform(ENCODINGS[FizzBuzzRun.get_settings(model).encoding](numbers))


def predict_in_batches(model: Model, numbers: Array) -> Generator[float, None, Array]:
    """Returns the labels. It yields the fraction that is done, so that a page stays responsive."""
    mlp, labels = get_mlp(model), np.zeros(len(numbers), np.uint8)
    batch_size = max(20_000_000 // max(mlp.network_.weights.size, 5000), 1)
    for rows in iter_slices(len(numbers), batch_size):
        labels[rows] = mlp.predict(encode_numbers(model, numbers[rows]))
        yield min(rows.stop / len(numbers), 1)
    return labels


def predict_labels(model: Model, numbers: Array) -> Array:
    return run_steps(predict_in_batches(model, numbers))


def measure_accuracy(model: Model, numbers: Array) -> float:
    return compute_accuracy(predict_labels(model, numbers), compute_labels(numbers))


class FizzBuzzRun(Run[FizzBuzzSettings]):
    """It yields within long measurements too, so that a page stays responsive."""

    recipe = "fizzbuzz"
    settings_type = FizzBuzzSettings
    presets = {CLASSIC: {}, "champion": CHAMPION}  # noqa: RUF012
    max_step_count: int
    restore_count = 0  # of checkpoints
    measured_step_count = 0  # it lags `step_count` until that step's row and checkpoint are added

    def __init__(self, settings: FizzBuzzSettings) -> None:
        self.number_sets = select_number_sets(settings.seed, settings.rows, settings.largest)
        training = self.number_sets["training"]
        self.steps_per_epoch = math.ceil(len(training) / settings.batch)
        self.max_step_count = settings.epochs * self.steps_per_epoch
        super().__init__(settings, stride=min(math.ceil(self.max_step_count / 40), 200))
        self.checkpoint_interval = max(math.ceil(self.max_step_count / 100), 4 * self.curve.stride)
        # Scoring a checkpoint should cost little beside the training that led to it.
        size = self.checkpoint_interval * settings.batch // 16
        self.validation_numbers = training[: np.clip(size, SAMPLE_SIZE, MAX_VALIDATION_SIZE)]
        # The loss of a checkpoint is its error rate. Only on the largest sample does 0 end a run.
        can_stop_early = len(self.validation_numbers) == MAX_VALIDATION_SIZE
        self.stopping = EarlyStopping(
            target_loss=0 if can_stop_early else -math.inf, max_bytes=MAX_CHECKPOINT_BYTES
        )

        self.model.estimator = self.mlp = MLPClassifier(
            settings.hidden_sizes,
            solver=settings.optimiser,
            learning_rate_init=settings.rate,
            batch_size=settings.batch,
            max_iter=settings.epochs,
            random_state=settings.seed,
            activation=settings.activation,
            first_layer_boost=settings.boost,
            fade=settings.fade,
        )
        # A few numbers give the initial weights and a rough first point, so Reset is quick.
        self._start_training(np.arange(1, 16))
        run_steps(self._add_curve_row(0, sample_size=50))

    def extend_training(self) -> None:
        """Give an ended run as many epochs again. Restore a checkpoint before `steps`."""
        self.max_step_count = self.step_count + self.settings.epochs * self.steps_per_epoch
        self._start_training(self.number_sets["training"])

    def update_settings(self, settings: FizzBuzzSettings) -> None:
        super().update_settings(settings)
        self.mlp.learning_rate_init = settings.rate

    def update_curve(self) -> None:
        if self.curve.columns["step"][-1] < self.step_count:
            run_steps(self._add_curve_row(self.step_count))

    def steps(self) -> Iterator[object]:
        """Ends on the best checkpoint."""
        if not self.step_count:
            self._start_training(self.number_sets["training"])
            yield from self._add_curve_row(0)
        recent_loss = 0.0
        for loss in self._losses:
            self.step_count = step = self.step_count + 1
            recent_loss += min(self.settings.batch / 1000, 1) * (loss - recent_loss)
            if recent_loss > self._max_loss or self.curve.is_due(step):
                yield from self._add_curve_row(step)
            if recent_loss > self._max_loss:
                raise TrainingError(DIVERGENCE_MESSAGE)
            is_checkpoint = step % self.checkpoint_interval == 0 or step == self.max_step_count
            if is_checkpoint:
                yield from self.save_checkpoint(step)
            self.measured_step_count = step
            if is_checkpoint and self.stopping.should_stop:
                break
            yield None
        self.restore_checkpoint(self.stopping.best)
        accuracy = yield from self._measure_accuracy(self.number_sets["held out"])
        self.model.scores = {"accuracy": accuracy}

    def save_checkpoint(self, step: int) -> Iterator[float]:
        """Yields the fraction that is done."""
        accuracy = yield from self._measure_accuracy(self.validation_numbers)
        self.stopping.add_checkpoint(step, 1 - accuracy, self.mlp.network_.weights)

    def restore_checkpoint(self, checkpoint: Checkpoint) -> None:
        """Training can continue from its weights."""
        self.mlp.network_.weights = checkpoint.weights
        self.restore_count += 1
        self.model.scores = {}
        run_steps(self._add_curve_row(self.step_count))

    @classmethod
    def compute_scores(cls, model: Model) -> dict[str, float]:
        return {"accuracy": measure_accuracy(model, get_number_sets(model)["held out"])}

    def _start_training(self, numbers: Array) -> None:
        X = ENCODINGS[self.settings.encoding](numbers)
        self.model.scaling = Scaling.create_identity(X.shape[1])  # X stays small: it is not applied
        if self.settings.encoding == "signs":
            self.model.scaling, X = SIGN_SCALING, SIGN_SCALING.transform(X)
        self._losses = self.mlp.steps(X, compute_labels(numbers))
        self._max_loss = max(MAX_LOSS, 3 * next(self._losses))  # an edited loss has another scale

    def _add_curve_row(self, step: int, sample_size: int = SAMPLE_SIZE) -> Generator[None]:
        row = {"epoch": step / self.steps_per_epoch}
        for name, numbers in self.number_sets.items():
            labels = compute_labels(sample := numbers[:sample_size])
            logits = self.mlp.compute_outputs(encode_numbers(self.model, sample))
            row[name] = compute_accuracy(logits.argmax(axis=1), labels)
            row[f"{name} loss"], _ = compute_cross_entropy(logits, labels.astype(int))
            yield
        self.curve.add_row(step, row)

    def _measure_accuracy(self, numbers: Array) -> Generator[float, None, float]:
        """It starts again if a checkpoint is restored meanwhile."""
        restore_count = self.restore_count
        labels = yield from predict_in_batches(self.model, numbers)
        if self.restore_count != restore_count:
            return (yield from self._measure_accuracy(numbers))
        return compute_accuracy(labels, compute_labels(numbers))


RECIPE = FizzBuzzRun
