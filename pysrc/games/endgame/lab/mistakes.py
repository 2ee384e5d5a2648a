"""The Mistakes tab: the held-out positions that the model misclassifies."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ....core.i18n import tr
from ....learn.arrays import Array
from ....ui.panel import Panel
from ....ui.state import Derived, State
from ....ui.tasks import Task
from ..fen import format_fen
from ..recipe import OUTCOMES
from .lab import EndgameLab

ERROR_TYPES = ("draws missed", "false draws")
PAGE_SIZE = 8


class Mistakes(Panel[EndgameLab]):
    name = "mistakes"
    title = tr("Mistakes")

    error_type = State(ERROR_TYPES[0], choices=ERROR_TYPES)
    positions = Derived[dict[str, Array] | None]("lab.model_version")  # by error type
    has_started = Derived("lab.model_version", default=False)  # so that Stop is not overridden
    first_index = Derived("lab.model_version", "error_type", default=0)

    def finish_update(self) -> None:
        if not (self.has_started or self.lab.is_running or self.lab.task):
            self.on_find()

    def on_find(self) -> None:
        self.has_started = True
        self.lab.on_pause()
        self.lab.task = Task(tr("Testing every held-out position"), self._find_mistakes())

    def _find_mistakes(self) -> Iterator[float]:
        version, split, outcomes = self.lab.model_version, self.lab.split, np.zeros(0, np.intp)
        for batch in split.iter_test_outcomes(self.lab.model):
            outcomes = np.append(outcomes, batch)
            yield len(outcomes) / len(split.held_out)
            if self.lab.model_version != version:
                return
        positions = {name: split.held_out[outcomes == OUTCOMES.index(name)] for name in ERROR_TYPES}
        self.positions = positions
        self.error_type = max(ERROR_TYPES, key=lambda name: len(positions[name]))

    def on_mistakes_page(self, first_index: str) -> None:
        if self.positions and 0 <= int(first_index) < len(self.positions[self.error_type]):
            self.first_index = int(first_index)

    def get_context(self) -> dict[str, Any]:
        if not self.positions:
            return {}
        lab, cards = self.lab, []
        for squares in self.positions[self.error_type][self.first_index :][:PAGE_SIZE]:
            position = lab.ending.create_position(squares)
            decision = lab.svm.decision_function(lab.compute_inputs(squares[None])).item()
            cards.append((position, format_fen(position), decision))
        return {"cards": cards, "page_size": PAGE_SIZE}
