"""The Share tab: a link to the lab's current state, and the HTML that embeds it."""

from html import escape
from typing import Any

from ..core.i18n import tr, translate
from . import links
from .panel import Panel
from .state import State
from .training import TrainingController

FRAME_SIZE = 'width="100%" height="760"'


class Share(Panel[TrainingController[Any]]):
    name = "share"
    title = tr("Share")
    template_directory = "ui/course"
    is_wide = True

    hidden_parts = State(frozenset[str]())
    opens_at = State("")

    def on_hide(self, name: str) -> None:
        self.hidden_parts ^= {name}

    def get_context(self) -> dict[str, Any]:
        lab, groups = self.lab, links.get_hideable_parts(self.lab)
        params = links.get_params(lab)
        if self.hidden_parts:
            names = dict.fromkeys(name for group in groups.values() for name in group)
            params["hide"] = ",".join(name for name in names if name in self.hidden_parts)
        tabs = {tab.name: tab.title for tab in lab.tabs if tab is not Share}
        fragment = f"#{self.opens_at}" if self.opens_at in tabs else ""
        frame_url = escape(lab.base_url + links.format_query(params | {"embed": "1"}) + fragment)
        title = escape(translate(lab.title))
        return {
            "link": lab.base_url + links.format_query(params) + fragment,
            "frame": f'<iframe src="{frame_url}" title="{title}" {FRAME_SIZE}></iframe>',
            "groups": groups,
            "tabs": {"": lab.main_tab_title} | tabs,
        }
