"""The Field tab, on which the user chooses the bots."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ....core.i18n import tr
from ....train.run import create_rng
from ....ui.panel import Panel
from ....ui.state import State
from ..players.roster import CHAMPION, CLASSIC_FIELD, FAMILIES, sample_field
from .controller import MatchController


class FieldPanel(Panel[MatchController]):
    name = "field"
    title = tr("Field")

    sample_count = State(0)

    def on_add(self, kind: str) -> None:
        self._set_field([*self.lab.field, kind])

    def on_remove(self, kind: str) -> None:
        if kind in (field := list(self.lab.field)):
            field.remove(kind)
            self._set_field(field)

    def on_classic_field(self) -> None:
        self._set_field(CLASSIC_FIELD)

    def on_champion_field(self) -> None:
        self._set_field([*CLASSIC_FIELD, CHAMPION])

    def on_random_field(self) -> None:
        self.sample_count += 1
        rng = create_rng(self.lab.settings.seed, f"field {self.sample_count}")
        self._set_field(sample_field(rng))

    def get_context(self) -> dict[str, Any]:
        return {"families": FAMILIES, "counts": Counter(self.lab.field)}

    def _set_field(self, field: Sequence[str]) -> None:
        self.lab.read_field(",".join(field))
