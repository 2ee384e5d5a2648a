"""The Replay tab: saves the match as a history file, and adds a player to a recorded match."""

from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import Any

from ....core.errors import InputError
from ....core.i18n import tr
from ....files.text import read_text
from ....ui.panel import Panel
from ....ui.state import Derived, State
from ....ui.tasks import Task
from ..formats.history import write_history
from ..players.roster import CHAMPION, ROSTER, parse_kind
from ..replay import Recording, Replay, read_recording
from ..rules import Round
from .controller import MatchController
from .results import compute_standings, create_g_chart, create_points_chart


class ReplayPanel(Panel[MatchController]):
    name = "history"
    title = tr("Replay")
    is_wide = True

    kind = State(CHAMPION, name="guest", label=tr("Our player"), choices=ROSTER.keys())
    shown_index = State[int | None](None)  # of the round on the number line; None for the latest
    upload: Recording | None = None  # the user's file, which outlasts edits and lesson steps
    replay = Derived[Replay | None]("kind")

    def load_recording(self, data: bytes, encoding: str | None = None) -> None:
        steps = self._read_upload(read_text(BytesIO(data), encoding))
        self.lab.task = Task(tr("Reading the history"), self.lab.report_errors("recording", steps))

    def on_replay_match(self) -> None:
        self._start_replay(self._get_match_rounds())
        self.upload = None
        self.clear_field("recording")

    def read_guest(self, text: str) -> None:
        previous, self.kind = self.replay, parse_kind(text)
        if self.upload:
            self.on_replay()
        elif previous:
            self._start_replay(previous.recorded)

    def on_replay(self) -> None:
        if self.upload:
            self._start_replay(self.upload.rounds)

    def on_show_round(self, index: str) -> None:
        if self.replay:
            self.shown_index = min(max(int(index), 0), len(self.replay.rounds) - 1)

    def on_save_match(self) -> None:
        self._start_download("golden-match.txt", self._get_match_rounds())

    def on_save_replay(self) -> None:
        if self.replay:
            self._start_download("golden-replay.txt", self.replay.rounds)

    def get_context(self) -> dict[str, Any]:
        if not (replay := self.replay) or not replay.rounds:
            return {"replay": None}
        index = len(replay.rounds) - 1 if self.shown_index is None else self.shown_index
        curve, colours = replay.curve.columns, {replay.kind: "purple"}
        steps = curve["step"][1:]
        later_scores = [outcome.scores for outcome in replay.rounds[index + 1 :]]
        totals = {
            name: total - sum(scores[position] for scores in later_scores)
            for position, (name, total) in enumerate(replay.totals.items())
        }
        return {
            "replay": replay,
            "index": index,
            "colours": colours,
            "standings": compute_standings(totals, replay.rounds[index]),
            "chart": create_points_chart(curve, replay.rivals, colours),
            "g_chart": create_g_chart(
                "G", steps, [replay.rounds[int(s) - 1].golden for s in steps]
            ),
        }

    def _get_match_rounds(self) -> list[Round]:
        if not self.lab.rounds:
            raise InputError(tr("The match has no rounds yet. Play some on the Game tab."))
        return list(self.lab.rounds)

    def _read_upload(self, text: str) -> Iterator[float]:
        self.upload = yield from read_recording(text)
        self.on_replay()

    def _start_replay(self, rounds: Sequence[Round]) -> None:
        self.replay = replay = Replay(rounds, self.kind, self.lab.settings.seed)
        self.shown_index = None
        self.lab.task = Task(tr("Replaying with {kind}", kind=self.kind), replay.steps())

    def _start_download(self, file_name: str, rounds: Sequence[Round]) -> None:
        def write_file() -> Iterator[float]:
            self.lab.download = file_name, (yield from write_history(rounds))

        self.lab.task = Task(tr("Writing the history"), write_file())
