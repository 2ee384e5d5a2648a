"""The licences of the third-party work that the site ships.

Each is read from its package. Code that is compiled into a package without its notice has that
notice in notices/, copied verbatim from its own source. Review those files when a pin changes.
"""

import json
import re
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path, PurePosixPath

from . import bundles, tools

NOTICES = Path(__file__).with_name("notices")
BUILD_TOOLS = "esbuild", "@esbuild/", "@types/"  # installed, and no part of the site
LICENCE = re.compile("LICEN[CS]E|COPYING|NOTICE", re.IGNORECASE)
PYODIDE = """\
Pyodide is under the Mozilla Public License 2.0, which follows. Its source code, with the patches
and build scripts for all that is compiled into it, is at
https://github.com/pyodide/pyodide/tree/{version}
This site ships that release's JavaScript and WebAssembly unmodified, its Python modules as
bytecode, and a snapshot of its memory. One file of PyScript, esm/interpreter/_nativefs.js in the
npm package polyscript, is derived from Pyodide and under the same licence."""
CHESS_PIECES = """\
By Cburnett and Rfc1394 (Wikimedia Commons), adapted by shaack for cm-chessboard.
CC BY-SA 3.0: https://creativecommons.org/licenses/by-sa/3.0/"""


def collect_licences() -> str:
    version = tools.get_pyodide_version()
    sections = [
        _format_section(f"Pyodide {version}", PYODIDE.format(version=version)),
        (NOTICES / "pyodide.txt").read_text("utf-8"),
        *map(_describe_wheel, [tools.download_numpy_wheel(), *bundles.download_library_wheels()]),
        (NOTICES / "python_calamine.txt").read_text("utf-8"),
        *map(_describe_installed_package, bundles.COPIED_PACKAGES),
        *_describe_npm_packages(),
        _format_section("Chess pieces", CHESS_PIECES),
    ]
    return "\n\n".join(sections)


def _format_section(title: str, *paragraphs: str) -> str:
    return "\n\n".join([f"{title}\n{'=' * len(title)}", *paragraphs]).rstrip() + "\n"


def _describe_wheel(wheel: Path) -> str:
    """The licence files of `wheel`, and the libraries that its CycloneDX SBOM lists, if any."""
    name, version, *_ = wheel.name.split("-")
    paragraphs = []
    for path, content in bundles.read_zip(wheel.read_bytes()).items():
        if PurePosixPath(path).full_match("*.dist-info/licenses/**"):
            paragraphs.append(content.decode())
        elif PurePosixPath(path).full_match("*.dist-info/sboms/*.json"):
            paragraphs += ["It is built from these libraries:", "\n".join(_list_libraries(content))]
    return _format_section(f"{name} {version}", *paragraphs)


def _list_libraries(sbom: bytes) -> Iterator[str]:
    """A line for each component of `sbom`, except build dependencies."""
    for component in json.loads(sbom)["components"]:
        if component["scope"] == "required":
            licence = " AND ".join(entry["expression"] for entry in component["licenses"])
            links = component.get("externalReferences", [])
            source = next((link["url"] for link in links if link["type"] == "vcs"), "")
            yield f"{component['name']} {component['version']} ({licence}) {source}".rstrip()


def _describe_installed_package(name: str) -> str:
    package = distribution(name)
    texts = (file.read_text("utf-8") for file in package.files or [] if LICENCE.match(file.name))
    return _format_section(f"{package.name} {package.version}", *texts)


def _describe_npm_packages() -> Iterator[str]:
    lock = json.loads((tools.WEB_DIRECTORY / "package-lock.json").read_bytes())
    for path, entry in lock["packages"].items():
        name = path.rpartition("node_modules/")[2]
        if name in ("", "pyodide") or entry.get("dev") or name.startswith(BUILD_TOOLS):
            continue
        directory = tools.install_node_modules().parent / path
        files = sorted(file for file in directory.glob("*") if LICENCE.match(file.name))
        yield _format_section(
            f"{name} {entry['version']}",
            f"{entry['license']}. Source: the npm package {name}",
            *(file.read_text("utf-8") for file in files),
        )
