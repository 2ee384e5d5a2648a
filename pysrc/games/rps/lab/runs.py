"""The Long runs tab: many rounds of a script, or of throws that the user pastes or opens."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

from ....core.errors import InputError
from ....core.i18n import join_phrases, tr
from ....files.text import read_text
from ....ui.panel import Panel
from ....ui.state import State
from ....ui.tasks import Task
from ..notation import ParsedThrows, check_length, parse_throws
from ..rules import NAMES
from .lab import RpsLab

NO_THROWS = ParsedThrows("", [])
BATCH_SIZE = 10  # rounds between two reports of progress


class Runs(Panel[RpsLab]):
    name = "runs"
    title = tr("Long runs")

    pasted = State("", is_stored=True)  # valid or not
    file_text = State("", is_stored=True)  # not in the field: browsers are slow on long values
    column = State("", label=tr("Column, if it is a table"), is_stored=True)
    parsed = NO_THROWS

    def restore_state(self, text: str) -> None:
        """The throws become available. The link decides whether they replace the script."""
        super().restore_state(text)
        self._update_throws(is_selected=bool(self.lab.sequence))

    def read_pasted(self, text: str) -> None:
        check_length(text)
        self.pasted = text
        self._update_throws()

    def read_column(self, text: str) -> None:
        self.column = text
        self._update_throws()

    def load_file(self, data: bytes, encoding: str | None = None) -> None:
        check_length(text := read_text(BytesIO(data), encoding))
        self.pasted, self.file_text = "", text
        self._update_throws()

    def on_clear_throws(self) -> None:
        self.pasted = self.file_text = ""
        self._update_throws()

    def on_run(self, round_count: str) -> None:
        if "pasted" not in self.lab.errors:
            self._start_long_run(int(round_count))

    def on_once(self) -> None:
        if (throws := self.lab.available_sequence) and "pasted" not in self.lab.errors:
            self.lab.sequence = throws
            self._start_long_run(len(throws))

    def get_context(self) -> dict[str, Any]:
        throws = self.lab.available_sequence
        preview = join_phrases(NAMES[throw] for throw in throws[:5])
        return {
            "throws": throws,
            "is_from_link": throws not in ("", self.parsed.throws),
            "preview": tr("{throws} and so on", throws=preview) if throws[5:] else preview,
        }

    def _update_throws(self, is_selected: bool = True) -> None:
        """The current match never continues with throws that the fields no longer hold."""
        lab, text = self.lab, self.pasted if self.pasted.strip() else self.file_text
        lab.clear_field("file")
        lab.clear_field("pasted")
        try:
            self.parsed = parse_throws(text, self.column.strip()) if text.strip() else NO_THROWS
        except InputError as error:
            self.parsed, lab.errors["pasted"] = NO_THROWS, str(error)
        lab.available_sequence = self.parsed.throws
        if is_selected and (lab.sequence or lab.available_sequence):
            lab.on_pause()
            lab.stop_long_run()
            lab.sequence = lab.available_sequence

    def _start_long_run(self, round_count: int) -> None:
        self.lab.on_reset()
        label = tr("Playing {count:,} throws", count=round_count)
        self.lab.task = Task(label, self._play_rounds(round_count))

    def _play_rounds(self, round_count: int) -> Iterator[float]:
        for start in range(0, round_count, BATCH_SIZE):
            for _ in range(count := min(BATCH_SIZE, round_count - start)):
                self.lab.play_turn()
            self.lab.record_steps(count)
            yield start / round_count
