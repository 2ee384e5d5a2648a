"""The whole site as one page, which opens from disk. web/js/onefile has its script."""

import re
import shutil
import tempfile
from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from . import tools
from .assets import Assets
from .policy import add_policy
from .server import Handler

FILE_NAME = "playgrad-offline.html"
ENTRY_POINTS = "main", "worker"


def create_one_file(
    pages: Mapping[str, str], assets: Assets, runtime: list[dict[str, Any]], templates: Environment
) -> bytes:
    """It opens on the first of `pages` after the home page."""

    def read_asset(name: str) -> bytes:
        return assets.files[assets.urls[name]]

    def inline_asset(name: str) -> str:
        return _create_data_url(name, read_asset(name))

    def remove_asset_urls(page: str) -> str:
        page = re.sub(r'<script id="runtime".*?</script>', "", page)
        return re.sub(rf"(\.\./)*{assets.urls['logo.svg']}", inline_asset("logo.svg"), page)

    script, worker = _bundle_scripts()
    # PyScript's files are omitted, and the worker's own script replaces the interpreter.
    embedded = [
        asset | {"url": inline_asset(asset["name"])}
        for asset in runtime
        if not asset["name"].endswith(".js")
    ]
    embedded.append({"name": "interpreter.js", "url": _create_data_url("worker.js", worker)})
    style = re.sub(
        r"\./([\w-]+\.woff2)", lambda font: inline_asset(font[1]), read_asset("site.css").decode()
    )
    html = templates.get_template("onefile.html").render(
        pages={name: remove_asset_urls(page) for name, page in pages.items()},
        default_page=next(name for name in pages if name != "index.html"),
        runtime=embedded,
        logo=inline_asset("logo.svg"),
        style=Markup(style),
        script=Markup(script.decode()),
    )
    return add_policy(html, source="data:").encode()


def _bundle_scripts() -> list[bytes]:
    with tempfile.TemporaryDirectory() as temporary:
        directory = shutil.copytree(tools.WEB_DIRECTORY / "js", Path(temporary, "js"))
        for replacement in directory.glob("onefile/*.js"):
            if (original := directory / replacement.name).exists():
                original.write_text(f'export * from "./onefile/{original.name}";', encoding="utf-8")
        return [tools.bundle_script(directory / f"onefile/{name}.js") for name in ENTRY_POINTS]


def _create_data_url(name: str, data: bytes) -> str:
    mime_type = Handler.extensions_map.get(Path(name).suffix, "application/octet-stream")
    return f"data:{mime_type};base64,{b64encode(data).decode()}"
