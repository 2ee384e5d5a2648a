"""The Support vectors tab: those most similar to the position on the board, and their votes."""

from typing import Any

import numpy as np

from ....core.i18n import tr
from ....learn.svm.kernels import compute_kernel
from ....ui.panel import Panel
from ....ui.state import Derived
from ..fen import format_fen
from ..tablebase import BLACK
from .lab import EndgameLab

PAGE_SIZE = 7


class Nearest(Panel[EndgameLab]):
    name = "nearest"
    title = tr("Support vectors")

    first_index = Derived("lab.model_version", "lab.position", default=0)

    def on_vectors_page(self, first_index: str) -> None:
        if 0 <= int(first_index) < len(self.lab.svm.support_):
            self.first_index = int(first_index)

    def get_context(self) -> dict[str, Any]:
        lab, svm = self.lab, self.lab.svm
        if lab.position_error or lab.turn != BLACK or not len(svm.support_):
            return {"cards": []}
        squares = lab.ending.canonicalize(np.array([lab.position.squares]))
        X = lab.compute_inputs(squares)
        (K,) = compute_kernel(X, svm.support_vectors_, svm.gamma_)
        votes, cards = svm.dual_coef_[0] * K, []
        for i in (-K).argsort(stable=True)[self.first_index :][:PAGE_SIZE].tolist():
            position = lab.ending.create_position(lab.split.training[svm.support_[i]])
            cards.append((position, format_fen(position), float(K[i]), float(votes[i])))
        return {
            "cards": cards,
            "page_size": PAGE_SIZE,
            "position": lab.ending.create_position(squares[0]),
            "draw_votes": float(votes[votes > 0].sum()),
            "win_votes": float(votes[votes < 0].sum()),
            "bias": float(svm.intercept_[0]),
            "decision": svm.decision_function(X).item(),
        }
