"""Translations: a gettext file for each part of the site, in each language.

Each lab is a part, with its files in locale/LANGUAGE.po. The parts "library" (the packages below
`ui`) and "site" (the rest) are in web/locale/LANGUAGE.
`python -m playgrad.sitegen.catalogues [PART...]` brings them up to date with every tr("...").
"""

import ast
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from ..core import i18n
from ..core.discovery import PACKAGE_DIRECTORY, find_lab_directories, list_games, list_labs
from .tools import WEB_DIRECTORY

LOCALE_DIRECTORY = WEB_DIRECTORY / "locale"
SHARED_PARTS = "library", "site"
LIBRARY_PACKAGES = "learn", "files", "train"
EXTRACTORS = {".html": "jinja2.ext:babel_extract", ".js": "javascript"}


def list_languages() -> list[str]:
    """The languages other than English."""
    return sorted(path.name for path in LOCALE_DIRECTORY.iterdir())


def get_catalogue_path(language: str, part: str) -> Path:
    if part in SHARED_PARTS:
        return LOCALE_DIRECTORY / language / f"{part}.po"
    return find_lab_directories()[part] / "locale" / f"{language}.po"


def collect_messages() -> dict[str, set[str]]:
    """The messages that each part's source asks to have translated."""
    owners = {directory: name for name, directory in find_lab_directories().items()}
    owners |= {PACKAGE_DIRECTORY / package: "library" for package in LIBRARY_PACKAGES}
    paths = [*PACKAGE_DIRECTORY.rglob("*.py"), *PACKAGE_DIRECTORY.rglob("*.html")]
    paths += [*WEB_DIRECTORY.glob("templates/**/*.html"), *WEB_DIRECTORY.glob("js/**/*.js")]
    parts: dict[str, set[str]] = defaultdict(set)
    for path in paths:
        part = next((owners[parent] for parent in path.parents if parent in owners), "site")
        parts[part].update(_extract_messages(path))
    return parts


def _extract_messages(path: Path) -> Iterator[str]:
    if path.suffix == ".py":  # Babel overlooks some calls inside calls
        nodes = ast.walk(ast.parse(path.read_bytes()))
        calls = (node for node in nodes if isinstance(node, ast.Call))
        arguments = (call.args[0] for call in calls if ast.unparse(call.func) == "tr")
        return (str(node.value) for node in arguments if isinstance(node, ast.Constant))
    entries = extract_from_file(
        EXTRACTORS[path.suffix], path, {"tr": None}, options={"silent": "no"}
    )
    return (message for _, message, _, _ in entries if isinstance(message, str))


@cache
def load_translations(language: str) -> dict[str, dict[str, str]]:
    """For each part, English -> `language`."""
    parts = {}
    for part in *list_labs(), *SHARED_PARTS:
        if language != "en" and (path := get_catalogue_path(language, part)).exists():
            with path.open("rb") as file:
                entries = (entry for entry in read_po(file) if entry.id and entry.string)
                parts[part] = {str(entry.id): str(entry.string) for entry in entries}
    return parts


def create_catalogue(language: str, page: str) -> dict[str, str]:
    """The translations that `page` needs. Where parts differ, as on "draw", its own applies."""
    parts = load_translations(language)
    others = [] if page in list_games() else parts  # any other page may name any game
    order = [*others, *SHARED_PARTS, page]
    return {english: text for part in order for english, text in parts.get(part, {}).items()}


@contextmanager
def use_locale(language: str, page: str) -> Iterator[dict[str, str]]:
    """Translate phrases into `language`. Yields the translations that `page` must embed."""
    catalogue = create_catalogue(language, page)
    i18n.set_catalogue(catalogue)
    try:
        yield load_translations(language).get("site", {}) if page == "index" else catalogue
    finally:
        i18n.set_catalogue({})


def update_catalogue(language: str, part: str, messages: set[str]) -> int:
    """Returns how many of `messages` still have no translation."""
    known, entries = create_catalogue(language, "") | create_catalogue(language, part), Catalog()
    for message in sorted(messages):
        entries.add(message, known.get(message, "")).flags.clear()
    (path := get_catalogue_path(language, part)).parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        file.write(b'msgid ""\nmsgstr "Content-Type: text/plain; charset=utf-8\\n"\n\n')
        write_po(file, entries, width=0, omit_header=True)
    return len(messages - known.keys())


if __name__ == "__main__":
    for part, messages in sorted(collect_messages().items()):
        for language in list_languages() if part in (sys.argv[1:] or [part]) else []:
            print(f"{part} ({language}): {update_catalogue(language, part, messages)} to translate")
