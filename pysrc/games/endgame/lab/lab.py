"""The Board tab: a position, with the SVM's prediction beside the tablebase's result."""

import math
from dataclasses import asdict
from functools import cached_property, partialmethod
from typing import Any, NamedTuple
from urllib.parse import parse_qs

import numpy as np

from ....core.errors import InputError
from ....core.i18n import tr
from ....files.libsvm import write_libsvm, write_range
from ....files.models import Model
from ....learn.arrays import Array
from ....learn.svm.prediction import compute_rbf_sums
from ....learn.svm.svc import SVC
from ....ui.chart import create_accuracy_chart
from ....ui.course import live
from ....ui.lab import Lab
from ....ui.state import State, computed
from .. import board, recipe, rules
from ..endings import ENDINGS, Ending
from ..features import compute_features
from ..fen import format_fen, parse_fen
from ..recipe import EndgameRun, EndgameSettings, Split
from ..rules import Position
from ..tablebase import BLACK, DRAW, ILLEGAL, WHITE

PIECES = ("king", "piece", "black")  # in the order of Position.squares
INITIAL_POSITIONS = {
    "krk": parse_fen("8/8/5k2/4R3/8/8/2K5/8"),
    "kpk": parse_fen("8/8/4k3/8/8/4P3/4K3/8"),
}


class Prediction(NamedTuple):
    decision: float
    is_actual_draw: bool

    @property
    def is_draw(self) -> bool:
        return self.decision >= 0

    @property
    def is_wrong(self) -> bool:
        return self.is_draw != self.is_actual_draw


def _define_square(default: int, label: str = "") -> State[int]:
    return State(
        default, label=label, parse=board.parse_square, format=board.SQUARE_NAMES.__getitem__
    )


class EndgameLab(Lab[EndgameRun]):
    run_type = EndgameRun
    order = 40
    title = tr("Chess endgame")
    topic = tr("Support vector machine")
    description = tr("Win or draw? A machine that knows no chess judges from six numbers.")
    main_tab_title = tr("Board")
    max_steps_per_second = 6

    settings: EndgameSettings = EndgameSettings()

    king = _define_square(INITIAL_POSITIONS["krk"].king, tr("White king"))
    piece = _define_square(INITIAL_POSITIONS["krk"].piece)  # its label depends on the ending
    black = _define_square(INITIAL_POSITIONS["krk"].black, tr("Black king"))
    turn = State(
        BLACK,
        label=tr("To move"),
        choices={BLACK: tr("Black"), WHITE: tr("White")},
        format="bw".__getitem__,
    )
    selected_piece = State("black")  # the one that a click on an empty square moves
    solver_version = State(2, name="solver", choices=(2,), in_url=True)  # whose steps a link counts

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(0)

    def open_link(self, query: str, tab: str) -> None:
        """A link with `v` but no `solver` counts the steps of solver 1, whose fits ended sooner."""
        super().open_link(query, tab)
        if self.target_step > 2 and parse_qs(query).keys() & {"v", "solver"} == {"v"}:
            self.take_steps(math.inf, at_full_speed=True)

    # The position

    @property
    def ending(self) -> Ending:
        return ENDINGS[self.settings.ending]

    @property
    def position(self) -> Position:
        return Position(self.king, self.piece, self.black, self.ending.piece_type, self.turn)

    @position.setter
    def position(self, position: Position) -> None:
        self.king, self.piece, self.black, _, self.turn = position

    @property
    def position_error(self) -> str:
        """Why the position is illegal, or "" if it is legal."""
        try:
            rules.validate_position(self.position)
        except InputError as error:
            return str(error)
        return ""

    def format_value(self, name: str) -> str:
        return format_fen(self.position) if name == "fen" else super().format_value(name)

    def clear_field(self, name: str) -> None:
        super().clear_field(name)
        if name in (*PIECES, "turn"):
            super().clear_field("fen")

    def read_fen(self, text: str) -> None:
        position = parse_fen(text)
        if position.piece_type != self.ending.piece_type:
            if self.is_hidden("ending"):
                piece = rules.PIECE_NAMES[self.ending.piece_type]
                raise InputError(tr("On this page, White’s piece must be a {piece}.", piece=piece))
            self.read_ending(f"k{position.piece_type.lower()}k")
        self.position = position

    def on_square(self, name: str) -> None:
        """Select the piece on the square `name`, or else move the selected piece there."""
        square = board.parse_square(name)
        if piece := dict(zip(self.position.squares, PIECES, strict=True)).get(square):
            self.selected_piece = piece
        else:
            setattr(self, self.selected_piece, square)

    def on_random(self) -> None:
        self.position = self.ending.create_position(self.rng.choice(self.ending.positions))

    def on_mirror(self, symmetry: str) -> None:
        squares = board.apply_symmetry(np.array(self.position.squares), int(symmetry))
        self.king, self.piece, self.black = squares.tolist()

    def on_show(self, fen: str) -> None:
        self.read_fen(fen)
        self.on_tab()

    def get_url_params(self) -> dict[str, str]:
        """The ending and the features come first, because they select the shipped weights."""
        position, ending = self.position, self.settings.ending
        if len(set(position.squares)) < 3:  # FEN cannot express two pieces on one square
            position = INITIAL_POSITIONS[ending]
        fen = " ".join(format_fen(position).split()[:2])
        params = {"ending": ending, "features": self.settings.features, "fen": fen}
        return params | super().get_url_params()

    # The model

    @property
    def shipped_model(self) -> Model:
        return recipe.load_shipped_model(self.settings.preset)

    @property
    def svm(self) -> SVC:
        return recipe.get_svm(self.model)

    @property
    def scores(self) -> dict[str, float]:
        """On every held-out position once training has ended, and until then on a sample."""
        return self.run.sample_scores if self.run and not self.model.scores else self.model.scores

    @computed("settings.split_args")
    def split(self) -> Split:
        return Split(*self.settings.split_args)

    def _change_preset(self, name: str, text: str) -> None:
        """Change the setting `name` and load that preset, but keep a link's hidden settings."""
        settings = self.settings.replace_from_text(name, text)
        if settings != self.settings:
            if name == "ending":
                self.position = INITIAL_POSITIONS[settings.ending]
            custom_names = self.find_changed_settings(self.get_default_settings())
            fixed_values = {n: getattr(settings, n) for n in custom_names if self.is_hidden(n)}
            self.settings = settings
            self.on_restore()
            if fixed_values:
                self.start_run(**fixed_values)
            elif self.is_pretrained:
                self.notice = tr("This is the trained machine for these features and this ending.")

    read_ending = partialmethod(_change_preset, "ending")
    read_features = partialmethod(_change_preset, "features")

    def on_restore(self) -> None:
        super().on_restore()
        if live.active_edits:
            self.on_reset()
            self.notice = tr("The trained weights fit only the original code. Press Play.")

    def reset_state(self) -> None:
        self.settings = EndgameSettings()  # selects the classic preset
        super().reset_state()

    def start_training(self, settings: EndgameSettings) -> None:
        self.start_run(**asdict(settings))
        self.on_play()

    def on_save_model(self) -> None:
        svm, vectors = self.svm, self.svm.support_vectors_
        if not len(vectors):
            raise InputError(tr("This machine has learned nothing yet. Press Play first."))
        sample = vectors[:50]
        expected = compute_rbf_sums(svm.dual_coef_, vectors, sample, svm.gamma_)[0] + svm.intercept_
        if not np.allclose(svm.decision_function(sample), expected, atol=1e-4):
            raise InputError(tr("LIBSVM cannot run your code. Bring back the original to save."))
        self.download = f"endgame-{self.settings.preset}.model", write_libsvm(svm).encode()

    def on_save_range(self) -> None:
        name = f"endgame-{self.settings.preset}.model.range"
        self.download = name, write_range(self.model.scaling).encode()

    def compute_inputs(self, positions: Array) -> Array:
        """The SVM's scaled input rows. `positions` need not be canonical."""
        canonical = self.ending.canonicalize(positions)
        X = compute_features(canonical, self.ending.piece_type, self.settings.features)
        return self.model.scaling.transform(X)

    def _predict_squares(self) -> dict[int, Prediction]:
        """A prediction for each legal square of the selected piece, if Black is to move."""
        if self.turn != BLACK or not len(self.svm.support_):
            return {}
        positions = np.tile(self.position.squares, (64, 1))
        positions[:, PIECES.index(self.selected_piece)] = board.SQUARES
        depths = self.ending.get_depths(positions).tolist()
        decisions = self.svm.decision_function(self.compute_inputs(positions)).tolist()
        squares = (square for square in range(64) if depths[square] != ILLEGAL)
        return {square: Prediction(decisions[square], depths[square] == DRAW) for square in squares}

    def get_context(self) -> dict[str, Any]:
        curve, baseline = self.model.curve, self.scores["majority baseline"]
        chart = create_accuracy_chart(curve, tr("round"), curve["step"], (tr("win"), baseline), 0)
        chart.y_range = round(100 * baseline, -1) - 20, 101  # the first rounds lie far below
        chart.title = tr("Accuracy, on samples of up to {count:,}", count=recipe.CURVE_SAMPLE_SIZE)
        counts = [int(self.scores[outcome]) for outcome in recipe.OUTCOMES]
        predictions = {} if self.panel else self._predict_squares()
        selected_square = getattr(self, self.selected_piece)
        return {
            "piece_label": tr("White {piece}", piece=rules.PIECE_NAMES[self.ending.piece_type]),
            "selected_square": selected_square,
            "predictions": predictions,
            "prediction": predictions.get(selected_square),
            "symmetries": board.SYMMETRIES,
            "confusion": [counts[:2], counts[2:]],
            "test_count": sum(counts),
            "can_move": not self.position_error and bool(rules.list_legal_moves(self.position)),
            "chart": chart,
        }
