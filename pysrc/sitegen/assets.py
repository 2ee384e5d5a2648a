"""Everything in the site except its pages.

An asset's path holds a hash of its content, so a browser never mixes two releases.
"""

import json
import tempfile
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from ..core.discovery import find_lab_directories
from . import packs, tools
from .tools import WEB_DIRECTORY


class Assets:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}  # path in the site -> content
        self.urls: dict[str, str] = {}  # plain name -> path in the site

    def add_group(self, group: Mapping[str, bytes]) -> None:
        """Add files that refer to each other by name, and so share a directory."""
        directory = f"assets/{tools.compute_digest(chain(*group.items()))}"
        for name, data in group.items():
            self.urls[name] = f"{directory}/{name}"
            self.files[self.urls[name]] = data


def add_page_assets(assets: Assets) -> None:
    """Add what a page needs before Python: its scripts, styles, fonts and images."""
    modules = tools.install_node_modules()
    with tempfile.TemporaryDirectory() as source, tempfile.TemporaryDirectory() as output:
        (style_sheet := Path(source, "site.css")).write_text(_create_style_sheet(), "utf-8")
        tools.run_tool(
            *("node", modules / "esbuild/bin/esbuild", "js/host.js", "js/home.js", style_sheet),
            *("--bundle", "--splitting"),
            *("--minify", "--format=esm", "--loader:.woff2=file", "--entry-names=[name]"),
            *("--loader:.svg=dataurl", "--asset-names=[name]", f"--outdir={output}"),
            cwd=WEB_DIRECTORY,
            env={"NODE_PATH": str(modules)},
        )
        assets.add_group({path.name: path.read_bytes() for path in sorted(Path(output).iterdir())})
    images = "logo.svg", "icon-192.png", "icon-512.png"
    assets.add_group({name: (WEB_DIRECTORY / name).read_bytes() for name in images})


def _create_style_sheet() -> str:
    """Imports the shared styles, and then each lab's own."""
    paths = [WEB_DIRECTORY / "css/site.css"]
    for directory in find_lab_directories().values():
        paths += sorted(directory.glob("css/*.css"))
    return "".join(f"@import {json.dumps(path.as_posix(), ensure_ascii=False)};" for path in paths)


def read_sprites() -> Markup:
    """The chess pieces, for any page to show with <use href="#wk">."""
    svg = (tools.install_node_modules() / "cm-chessboard/assets/pieces/standard.svg").read_text(
        "utf-8"
    )
    return Markup(svg[svg.index("<svg") :])


def add_runtime_assets(assets: Assets, templates: Environment) -> list[dict[str, Any]]:
    """Add what Python needs. Returns the list that a page downloads: see Asset in download.js."""
    pyscript = tools.install_node_modules() / "@pyscript/core/dist"
    pyscript_files = [
        pyscript / "core.js",
        *pyscript.glob("core-*.js"),
        *pyscript.glob("error-*.js"),
    ]
    pack_data = packs.create_packs(templates)
    lazy_names = {f"{name}.pack" for name in pack_data if name not in packs.EAGER_PACKS}
    groups = [
        {path.name: path.read_bytes() for path in pyscript_files},
        {"interpreter.js": tools.bundle_script(WEB_DIRECTORY / "js/interpreter.js")},
        {"worker.py": (WEB_DIRECTORY / "worker.py").read_bytes()},
        *({f"{name}.pack": data} for name, data in pack_data.items()),
    ]
    for group in groups:
        assets.add_group(group)
    return [
        {
            "name": name,
            "url": assets.urls[name],
            "size": len(data),
            "isEager": name not in lazy_names,
        }
        for group in groups
        for name, data in group.items()
    ]
