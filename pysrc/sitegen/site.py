"""The whole site: assets, and each page in each language, with its initial state prerendered."""

import inspect
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from ..core.discovery import list_games, list_labs, open_lab
from ..learn.nn.layers import Dense
from ..ui.page import Page
from . import catalogues, onefile, tools
from .assets import Assets, add_page_assets, add_runtime_assets, read_sprites
from .licences import collect_licences
from .publish import publish_files
from .release import create_release
from .templates import load_templates

# Each language's directory, its tag in HTML, and its own name.
LANGUAGES = {"en": ("", "en", "English"), "zh": ("zh/", "zh-Hans", "中文")}


def build_site(output_directory: Path) -> None:
    """Nothing in `output_directory` changes until every file has been generated."""
    assets = Assets()
    with tools.console.status(""):
        add_page_assets(assets)
        runtime = add_runtime_assets(assets, load_templates())
    tools.console.print("Rendering the pages ...")
    pages = dict(_render_pages(assets, runtime)) | {"licences.txt": collect_licences()}
    one_file = onefile.create_one_file(pages, assets, runtime, load_templates())
    publish_files({onefile.FILE_NAME: one_file} | create_release(pages, assets), output_directory)


def _render_pages(assets: Assets, runtime: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    labs = sorted(map(open_lab, list_labs()), key=lambda lab: lab.order)
    shared = {"pages": labs, "labs": [lab for lab in labs if lab.name in list_games()]}
    for language, (directory, _, _) in LANGUAGES.items():
        root = "../" * directory.count("/")
        locale_values = {
            "language": language,
            "languages": LANGUAGES,
            "root": root,
            "urls": {name: root + url for name, url in assets.urls.items()},
            "runtime": [asset | {"url": root + asset["url"]} for asset in runtime],
            "sprites": read_sprites(),
        }
        for name, lab in {"index": None, **{lab.name: lab for lab in labs}}.items():
            with catalogues.use_locale(language, name) as catalogue:
                content = (
                    Markup(Page(lab, load_templates(), language).render_html())
                    if lab
                    else _highlight_code_sample()
                )
            with catalogues.use_locale(language, "index"):  # the frame names every page
                template = load_templates().get_template("lab.html" if lab else "index.html")
                values = {"name": name, "lab": lab, "content": content, "catalogue": catalogue}
                yield f"{directory}{name}.html", template.render(shared | locale_values | values)


def _highlight_code_sample() -> Markup:
    """The source of Dense's methods, for the home page."""
    methods = Dense.forward, Dense.compute_gradients, Dense.backward
    source = "\n".join(textwrap.dedent(inspect.getsource(method)) for method in methods)
    return Markup(highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)))
