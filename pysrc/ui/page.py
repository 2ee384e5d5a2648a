"""The Python end of a page: it passes events to a lab, and replies with the lab's HTML."""

import json
import time
from binascii import a2b_base64, b2a_base64
from collections import deque
from contextlib import nullcontext
from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from ..core import i18n
from ..core.errors import InputError
from ..core.i18n import tr
from .controller import PageController
from .tasks import Sweep

MIN_RENDER_INTERVAL = 0.25  # seconds, during a run at full speed
WORK_TO_RENDER_RATIO = 15  # such a run also gets at least this many times the time of a render
INTERRUPTING_EVENTS = "press", "enter", "upload", "restore", "sweep_error"  # may stop a run


class Page:
    def __init__(self, lab: PageController, templates: Environment, language: str = "en") -> None:
        self.lab, self.templates, self.language = lab, templates, language
        self.next_render_time = 0.0
        self.sent_sweep_serial = 0
        self.stored: dict[str, str | None] = {}  # by panel: what the browser holds
        self.unreadable_panels: set[str] = set()  # their stored work is never overwritten
        self.upload_chunks: list[bytes] = []

    def render_html(self) -> str:
        lab, panel, panel_html = self.lab, self.lab.panel, None
        if panel:
            path = f"{panel.template_directory or lab.name}/{panel.name}.html"
            panel_html = Markup(self._render_template(path, panel.get_context(), panel=panel))
        if panel and panel.is_wide:
            return self._render_template("ui/frame.html", {}, panel_html=panel_html)
        path = f"{lab.name}/page.html"
        return self._render_template(path, lab.get_context(), panel_html=panel_html)

    def handle_message(self, message: str) -> str:
        """Handle a JSON list of events, or run a time slice if it is empty. See python.js."""
        events = deque(json.loads(message))
        with self.lab.catch_user_errors():
            return self._create_reply(events, has_events=bool(events))
        return self._create_reply(events, has_events=True)  # the learner's code failed, and is off

    def _create_reply(self, events: deque[list[str]], has_events: bool) -> str:
        lab = self.lab
        while events:
            kind, name, value = events.popleft()
            with lab.track_user_action() if kind in INTERRUPTING_EVENTS else nullcontext():
                getattr(self, f"_on_{kind}")(name, value)
        delay = 0 if has_events else lab.run_time_slice()
        lab.finish_update()
        reply: dict[str, Any] = {"delay": delay if lab.is_busy else None}

        start = time.perf_counter()
        if has_events or delay or not lab.is_busy or start > self.next_render_time:
            html, address = self.render_html(), lab.get_address()
            reply["view"] = {"html": html, "address": address, "scrollTarget": lab.scroll_target}
            lab.scroll_target = ""
            end = time.perf_counter()
            interval = max(MIN_RENDER_INTERVAL, WORK_TO_RENDER_RATIO * (end - start))
            self.next_render_time = end + interval
        if lab.download:
            (name, data), lab.download = lab.download, None
            reply["download"] = name, b2a_base64(data, newline=False).decode()
        if isinstance(lab.task, Sweep):
            reply["sweep"] = lab.task.serial
            if self.sent_sweep_serial != lab.task.serial:
                reply["calls"], self.sent_sweep_serial = lab.task.calls, lab.task.serial
        return json.dumps(reply | {"store": self._collect_changed_work()})

    def _collect_changed_work(self) -> dict[str, str]:
        changes = {}
        for name, panel in self.lab.panels.items():
            text = panel.serialize_state()
            is_changed = text != self.stored.get(name, self.lab.initial_work[name])
            if text is not None and is_changed and name not in self.unreadable_panels:
                changes[name] = self.stored[name] = text
        return changes

    def _render_template(self, path: str, context: dict[str, Any], **values: Any) -> str:
        template = self.templates.get_template(path)
        return template.render(context, lab=self.lab, load_section=self._load_section, **values)

    def _load_section(self, file: str, section: str, figures: dict[str, Any] | None = None) -> Any:
        """A section of one of the lab's lesson files, with a macro for each of its parts."""
        path = f"{self.lab.name}/lessons/{self.language}/{file}/{section}"
        return self.templates.get_template(path).make_module(figures)

    # One method for each kind of event

    def _on_press(self, button: str, value: str) -> None:
        lab, previous_panel = self.lab, self.lab.panel
        lab.press_button(button, value)
        if lab.panel is not previous_panel and not lab.scroll_target:
            lab.scroll_target = "tabs"  # the button may have been far down the previous tab

    def _on_enter(self, field: str, text: str) -> None:
        self.lab.enter_text(field, text)

    def _on_upload(self, target: str, base64: str) -> None:
        """`target` is a field or, for a chunk of a large file, "field offset size"."""
        field, offset, size = [*target.split(), "0", "0"][:3]
        self.upload_chunks = [*(self.upload_chunks if int(offset) else ()), a2b_base64(base64)]
        if (received := sum(map(len, self.upload_chunks))) < int(size):
            self.lab.notice = tr("Receiving the file: {share:.0%}", share=received / int(size))
            return
        data, self.upload_chunks, self.lab.notice = b"".join(self.upload_chunks), [], ""
        self.lab.upload_file(field, data)

    def _on_file_name(self, field: str, name: str) -> None:
        self.lab.file_names[field] = name

    def _on_upload_error(self, field: str, limit: str) -> None:
        size_error = tr("The file is too large: the limit is {limit} MB.", limit=limit)
        self.lab.errors[field] = size_error if limit else tr("The file could not be read.")

    def _on_language(self, language: str, catalogue: str) -> None:
        self.language = language
        i18n.set_catalogue(json.loads(catalogue))

    def _on_base_url(self, url: str, _: str) -> None:
        self.lab.base_url = url

    def _on_link(self, query: str, tab: str) -> None:
        self.lab.open_link(query, tab)

    def _on_result(self, call_id: str, result: str) -> None:
        serial, index = map(int, call_id.split())
        self.lab.receive_result(serial, index, result)

    def _on_sweep_error(self, serial: str, cause: str) -> None:
        if isinstance(self.lab.task, Sweep) and self.lab.task.serial == int(serial):
            self.lab.task, self.lab.error_message = None, tr("The sweep stopped. {why}", why=cause)

    def _on_restore(self, name: str, text: str) -> None:
        if panel := self.lab.find_panel(name):
            try:
                panel.restore_state(text)
                self.stored[name] = panel.serialize_state()
                self.unreadable_panels.discard(name)
            except InputError as error:
                self.unreadable_panels.add(name)
                self.lab.error_message, self.lab.has_storage = str(error), False

    def _on_start(self, attempt: str, _: str) -> None:
        self.lab.handle_start(is_restart=attempt == "again")

    def _on_storage_error(self, *_: str) -> None:
        self.lab.has_storage = False
