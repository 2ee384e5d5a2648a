"""The Classroom tab, on which a teacher enters each round's bids and reveals G."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from io import BytesIO
from typing import Any, NamedTuple

from ....core.errors import InputError, check_limit
from ....core.i18n import tr
from ....core.steps import run_steps
from ....files.text import read_text
from ....ui.panel import Panel
from ....ui.state import State, computed
from ....ui.tasks import Task
from ..classroom import MAX_ROUNDS, BidsByName, ClassGame, format_name, select_bidders
from ..formats.history import write_history
from ..formats.submissions import Selections, write_submissions
from ..formats.text import check_length
from ..formats.workbook import convert_workbook, is_workbook
from ..players.roster import CHAMPION, ROSTER
from ..rules import is_invalid
from . import column_picker
from .controller import MatchController
from .results import compute_standings, create_g_chart, find_extreme_names

FORMAT = 1
MAX_BOTS = 10
PROJECTOR_ANCHOR = "projector"
CORRECTION_OPEN = tr("A correction is open. Save or cancel it, and then reveal G.")


class UndoPoint(NamedTuple):
    label: str
    game: ClassGame
    round_text: str
    shown_index: int


class ClassroomPanel(Panel[MatchController]):
    name = "classroom"
    title = tr("Classroom")
    is_wide = True

    game = State(ClassGame(), is_stored=True)
    round_text = State("", name="sheet", is_stored=True)  # the next round's bids
    correction_text = State("", name="fix", is_stored=True)  # the bids of the round `shown_index`
    shown_index = State(-1, name="shown", is_stored=True)
    is_correcting = State(False, name="fixing", is_stored=True)
    selections = State[Selections]({}, name="columns", is_stored=True)
    bot_kind = State(CHAMPION, name="class_bot", label=tr("Bot"), choices=ROSTER.keys())
    is_confirming = State(False)  # whether "New game" awaits confirmation

    # A lesson step resets neither: one guards against lost work, the other hides unrevealed bids.
    undo_point: UndoPoint | None = None
    is_projecting = False

    def __init__(self, lab: MatchController) -> None:
        super().__init__(lab)
        self.game = ClassGame(lab.settings.seed)

    @property
    def anchor(self) -> str:
        """A projector that reloads must not show the bids."""
        return PROJECTOR_ANCHOR if self.is_projecting else self.name

    @computed("round_text", "game", "selections")
    def parse_result(self) -> BidsByName | InputError:
        try:
            return self.game.parse_bids(self.round_text, self.game.bids, self.selections)
        except InputError as error:
            return error

    @property
    def people(self) -> BidsByName:
        """The bids in `round_text`; none if it has an error."""
        return {} if isinstance(self.parse_result, InputError) else self.parse_result

    @property
    def ready_count(self) -> int:
        return sum(map(_has_valid_bids, self.people.values()))

    # The next round

    def read_sheet(self, text: str) -> None:
        self.clear_field("form")
        if text != self.round_text:
            self.undo_point = None
        self.round_text = text
        if isinstance(self.parse_result, InputError):
            raise self.parse_result

    def load_form(self, data: bytes, encoding: str | None = None) -> None:
        """The file's content goes into the text box, where it can be edited."""
        text = convert_workbook(data) if is_workbook(data) else read_text(BytesIO(data), encoding)
        check_length(text)
        if self.round_text.strip():
            raise InputError(tr("The box has bids in it. Clear it first, so that none is lost."))
        self.lab.enter_text("sheet", "\n".join(text.splitlines()))

    def on_clear_sheet(self) -> None:
        if self.round_text:
            with self._record_undo(tr("Undo the clearing")):
                self.lab.enter_text("sheet", "")

    def read_column(self, menu_name: str, value: str) -> None:
        text, max_bids = self._get_open_text()
        self.selections = column_picker.choose_column(
            self.selections, text, max_bids, menu_name, value
        )
        self._validate_texts()

    def read_class_bids(self, text: str) -> None:
        self._update_game(bids=self.lab.settings.replace_from_text("bids", text).bids)

    def on_add_bot(self) -> None:
        check_limit(len(self.game.bots) + 1, MAX_BOTS, tr("A class has at most {limit} bots."))
        self._update_game(bots=[*self.game.bots, self.bot_kind])

    def on_remove_bot(self, kind: str) -> None:
        if kind in (bots := list(self.game.bots)):
            bots.remove(kind)
            self._update_game(bots=bots)

    def on_reveal(self) -> None:
        message = tr("A game has at most {limit} rounds. Export it, and start anew.")
        check_limit(len(self.game.rounds) + 1, MAX_ROUNDS, message)
        if self.is_correcting:  # its round is displayed where the new G would be
            raise InputError(CORRECTION_OPEN)
        if self.ready_count:
            self.lab.task = Task(tr("Working out the round"), self._play_round())
        else:
            message = tr("Type a name and a bid on each line, like Ann 12.5.")
            self.lab.errors.setdefault("sheet", message)

    def _play_round(self) -> Iterator[float]:
        """Between two steps, a late bid may arrive, or another window may reveal the round."""
        rounds = self.game.rounds
        bot_bids = yield from self.game.compute_bot_bids(self.lab.shipped_model.players)
        if self.game.rounds == rounds and self.ready_count:
            with self._record_undo(tr("Undo the reveal")):
                bids = select_bidders(self.people) | bot_bids
                self.selections = column_picker.expire_round_choice(
                    self.selections, self.round_text
                )
                self.round_text = ""
                self._update_game(rounds=[*rounds, bids])
                self.on_show(str(len(rounds)))

    # Past rounds

    def on_show(self, index: str) -> None:
        if not self.is_correcting:
            self.shown_index = min(max(int(index), 0), len(self.game.rounds) - 1)

    def on_correct(self) -> None:
        if self.game.rounds and not self.is_correcting:
            self.is_correcting, self.is_projecting, self.is_confirming = True, False, False
            self.lab.enter_text("fix", write_submissions(self.game.get_people(self.shown_index)))

    def read_fix(self, text: str) -> None:
        self.correction_text = text
        if self.is_correcting:
            self.game.parse_bids(*self._get_open_text(), self.selections)

    def on_save_fix(self) -> None:
        if self.is_correcting and "fix" not in self.lab.errors:
            text, max_bids = self._get_open_text()
            people = self.game.parse_bids(text, max_bids, self.selections)
            self.selections = column_picker.expire_round_choice(self.selections, text)
            with self._record_undo(tr("Undo the correction")):
                self.on_cancel()
                self._update_game(rounds=self.game.replace_people(self.shown_index, people))
            self.lab.notice = tr("Corrected. G and all totals have been worked out again.")

    def on_delete_round(self) -> None:
        if self.is_correcting:
            rounds = list(self.game.rounds)
            del rounds[self.shown_index]
            self._replace_rounds(tr("Undo the deletion"), rounds, self.game.seed)

    def on_new_game(self) -> None:
        self.is_confirming = True

    def on_erase(self) -> None:
        self._replace_rounds(tr("Bring the last game back"), [], self.lab.settings.seed)

    def on_cancel(self) -> None:
        self.is_correcting, self.is_confirming, self.correction_text = False, False, ""

    def on_undo(self) -> None:
        if self.undo_point:
            (_, game, self.round_text, self.shown_index), self.undo_point = self.undo_point, None
            self.on_cancel()
            self._update_game(rounds=game.rounds, seed=game.seed)

    def on_project(self) -> None:
        self.is_projecting = not self.is_projecting

    def on_export(self) -> None:
        self.lab.download = "golden-class.csv", self.game.write_csv()

    def on_export_history(self) -> None:
        self.lab.download = "golden-class.txt", run_steps(write_history(self.game.outcomes))

    # Storage. Its format is JSON values, not the texts of `Panel.serialize_state`.

    def serialize_state(self) -> str:
        values = {state.name: getattr(self, state.attribute) for state in self._get_stored_states()}
        values["game"] = {field.name: getattr(self.game, field.name) for field in fields(self.game)}
        if not self.selections:
            del values["columns"]
        return json.dumps({"format": FORMAT} | values)

    def restore_state(self, text: str) -> None:
        try:
            stored = json.loads(text)
            if stored["format"] != FORMAT:
                raise ValueError(f"the format is not {FORMAT}")
            game, shown_index = ClassGame(**stored["game"]), int(stored["shown"])
            game.validate_fields()
            selections = column_picker.parse_selections(stored.get("columns") or {})
            texts = str(stored["sheet"]), str(stored["fix"])
            is_correcting = bool(stored["fixing"] and game.rounds)
        except ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError:
            raise InputError(
                tr(
                    "The saved class game is damaged, or from a newer Playgrad. "
                    "It is left as it is."
                )
            ) from None
        if game.rounds != self.game.rounds or texts[0] != self.round_text:
            self.undo_point = None
        self.game, self.selections, self.is_correcting = game, selections, is_correcting
        self.round_text, self.correction_text = texts
        self.shown_index = min(max(shown_index, 0), len(game.rounds) - 1)
        if self.lab.error_message == CORRECTION_OPEN and not is_correcting:
            self.lab.error_message = ""
        self._validate_texts()

    # Display

    def get_context(self) -> dict[str, Any]:
        game, people = self.game, self.people
        known_names = set(game.names)
        expected_names = game.get_people(-1) if game.rounds and people else {}
        context = {
            "game": game,
            "column_menus": column_picker.create_menus(self.selections, *self._get_open_text()),
            "excluded": [name[:30] for name, bids in people.items() if not _has_valid_bids(bids)],
            # A misspelt name is in both of these.
            "new": [
                name for name in select_bidders(people) if game.names and name not in known_names
            ],
            "missing": [name for name in expected_names if name not in people],
        }
        if not game.rounds:
            return context
        outcome = game.outcomes[self.shown_index]
        goldens = [past.golden for past in game.outcomes[: self.shown_index + 1]]
        totals = {format_name(name): total for name, total in game.totals[self.shown_index].items()}
        return context | {
            "golden": None if math.isnan(outcome.golden) else outcome.golden,
            **find_extreme_names(list(totals), outcome),
            "standings": compute_standings(totals, outcome),
            "g_chart": create_g_chart(tr("G so far"), range(1, len(goldens) + 1), goldens),
        }

    def _get_open_text(self) -> tuple[str, int]:
        """The content of the displayed text box, and the number of bids that it allows."""
        if not self.is_correcting:
            return self.round_text, self.game.bids
        # A past round may have been played with more bids than the game now allows.
        past_bids = self.game.rounds[self.shown_index].values()
        return self.correction_text, max([self.game.bids, *map(len, past_bids)])

    def _update_game(self, **changes: Any) -> None:
        self.game = replace(self.game, **changes)
        self._validate_texts()

    def _validate_texts(self) -> None:
        """Update the errors of both text boxes, which also depend on `game` and `selections`."""
        self.lab.enter_text("sheet", self.round_text)
        self.lab.enter_text("fix", self.correction_text)

    def _replace_rounds(self, undo_label: str, rounds: list[BidsByName], seed: int) -> None:
        with self._record_undo(undo_label):
            self.on_cancel()
            self.shown_index = len(rounds) - 1
            self._update_game(rounds=rounds, seed=seed)

    @contextmanager
    def _record_undo(self, label: str) -> Iterator[None]:
        """The enclosed change can be undone until the next change."""
        undo_point = UndoPoint(label, self.game, self.round_text, self.shown_index)
        yield
        self.undo_point = undo_point


def _has_valid_bids(bids: list[float]) -> bool:
    return bool(bids) and not is_invalid(bids)
