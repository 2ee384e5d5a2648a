"""The Code tab, and the edits that a lab is running."""

from binascii import crc32
from typing import Any

from ...core.i18n import tr
from ..panel import Panel
from ..training import TrainingController
from . import live
from .running import Failure, Output
from .saved_code import SavedCode, parse_edits, serialize_edits


class Edits(Panel[TrainingController[Any]]):
    """Exported work leaves out names that start with a dot, so a file never runs code by itself."""

    name = ".edits"

    def __init__(self, lab: TrainingController[Any]) -> None:
        super().__init__(lab)
        self.editable_code = {code.name: code for code in lab.editable_code}
        # An exercise's signature never changes, so its answer is always compatible.
        self.answer_code = {code.name: code for item in lab.exercises if (code := item.replaces)}
        self.saved: dict[str, SavedCode] = {}
        self.output = Output()
        self.failure: Failure | None = None
        self.has_outdated_edits = False  # some that ran at the last visit no longer do

    @property
    def running(self) -> dict[str, str]:
        """The source of each active edit, by name."""
        return {edit.name: edit.source for edit in live.active_edits}

    def apply_sources(self, sources: dict[str, str]) -> None:
        """Run and save `sources`, which maps names of editable code to the learner's versions."""
        self.failure, self.output.text, self.has_outdated_edits = None, "", False
        for code in self.editable_code.values() if sources else ():
            _ = code.interface  # cached before the first edit changes the definitions
        all_code = self.editable_code | self.answer_code
        edited = {name: code for name, code in all_code.items() if name in sources}
        self.saved = {
            name: SavedCode.from_source(sources[name], code) for name, code in edited.items()
        }
        live.apply_edits([code.create_edit(sources[name]) for name, code in edited.items()])

    def start_saved_edits(self, is_restart: bool) -> None:
        """Run the compatible ones, unless Python was stopped. The Code tab keeps the others."""
        sources, has_outdated_edits = {}, False
        for name, edit in self.saved.items():
            if name in self.answer_code or edit.is_compatible(self.editable_code.get(name)):
                sources[name] = edit.source
            elif self.editable_code:
                self.lab.get_panel(Code).add_outdated(name, edit)
                has_outdated_edits = True
        if self.saved:
            self.apply_sources({} if is_restart else sources)
        self.has_outdated_edits = has_outdated_edits

    def on_original(self) -> None:
        self.apply_sources({})
        self.lab.on_stop()
        self.lab.on_reset()
        self.lab.notice = tr("The original code is running. Your text is kept.")

    def report_failure(self, error: BaseException) -> None:
        printed = self.output.text
        self.on_original()
        self.failure, self.output.text = Failure.from_error(error), printed
        self.lab.error_message = tr(
            "Your code failed, so the original is running. See the Code tab."
        )
        if self.failure.name in self.answer_code:
            self.lab.error_message = tr(
                "Your answer to an exercise failed, so the lab goes on without it. {why}",
                why=self.failure.message,
            )
        if self.editable_code:
            self.lab.get_panel(Code).on_piece(self.failure.name)
        self.lab.scroll_target = "code-error"

    def serialize_state(self) -> str:
        return serialize_edits("sources", self.saved)

    def restore_state(self, text: str) -> None:
        self.saved, _ = parse_edits(text, "sources")


class Code(Panel[TrainingController[Any]]):
    """An edit that was written against another interface is outdated: it is shown, and not run.

    It is stored among the drafts as "NAME@CHECKSUM", so a new draft of NAME does not replace it.
    """

    name = "code"
    title = tr("Code")
    template_directory = "ui/course"

    def __init__(self, lab: TrainingController[Any]) -> None:
        super().__init__(lab)
        self.editable_code = {code.name: code for code in lab.editable_code}
        self.selected = lab.editable_code[0]
        self.drafts: dict[str, str] = {}
        self.outdated: dict[str, SavedCode] = {}

    def on_piece(self, name: str = "") -> None:
        self.selected = self.editable_code.get(name, self.selected)

    def read_code(self, name: str, source: str) -> None:
        if code := self.editable_code.get(name):
            self.drafts[name] = source
            if source == code.source:
                del self.drafts[name]

    def on_run_code(self) -> None:
        self._apply_draft()
        self.lab.on_play()

    def on_reset_code(self) -> None:
        self.drafts.pop(self.selected.name, None)
        self._apply_draft()

    def add_outdated(self, name: str, edit: SavedCode) -> None:
        checksum = crc32(edit.source.encode(errors="surrogatepass"))
        self.outdated[f"{name}@{checksum:08x}"] = edit

    def on_edit_outdated(self, key: str) -> None:
        if key in self.outdated and self.selected.name not in self.drafts:
            self.read_code(self.selected.name, self.outdated[key].source)
            self.lab.scroll_target = "editor"

    def on_delete_outdated(self, key: str) -> None:
        self.outdated.pop(key, None)
        self.lab.get_panel(Edits).has_outdated_edits &= bool(self.outdated)

    def get_context(self) -> dict[str, Any]:
        edits, code = self.lab.get_panel(Edits), self.selected
        source = self.drafts.get(code.name, code.source)
        is_own_failure = edits.failure and edits.failure.name in ("", code.name)
        outdated = [(key, _get_name(key), edit.source) for key, edit in self.outdated.items()]
        return {
            "code": code,
            "source": source,
            "is_running": source == edits.running.get(code.name, code.source),
            "failure": edits.failure if is_own_failure else None,
            "printed": edits.output.text,
            "outdated_names": {name for _, name, _ in outdated},
            "outdated": [row for row in outdated if row[1] == code.name],
            "removed": [row for row in outdated if row[1] not in self.editable_code],
        }

    def serialize_state(self) -> str:
        drafts = {
            name: SavedCode.from_source(source, self.editable_code[name])
            for name, source in self.drafts.items()
        }
        return serialize_edits("drafts", drafts | self.outdated, piece=self.selected.name)

    def restore_state(self, text: str) -> None:
        edits, work = parse_edits(text, "drafts")
        self.drafts, self.outdated = {}, {}
        for key, edit in sorted(edits.items(), key=lambda item: "@" in item[0]):
            name = _get_name(key)
            if name not in self.drafts and edit.is_compatible(self.editable_code.get(name)):
                self.drafts[name] = edit.source
            else:
                self.add_outdated(name, edit)
        self.on_piece(str(work.get("piece")))

    def _apply_draft(self) -> None:
        name, edits = self.selected.name, self.lab.get_panel(Edits)
        sources = edits.running
        sources.pop(name, None)
        self.lab.on_stop()
        edits.apply_sources(sources | ({name: self.drafts[name]} if name in self.drafts else {}))
        self.lab.on_reset()


def _get_name(key: str) -> str:
    return key.partition("@")[0]
