"""licences.txt, compared with what the shipped binaries say that they contain."""

import json
import re
import subprocess

import pytest

from playgrad.sitegen import bundles, tools
from playgrad.sitegen.licences import collect_licences

# "NAME VERSION", or a title with ", inside" or ", for". Licence texts have headings of their own.
HEADING = re.compile(r"^(\S+ [\d.]+|.+, (?:inside|for) .+)\n=+\n\n", re.MULTILINE)
# Prints the name and version of each library that reports a version at run time.
PRINT_VERSIONS = """
import ctypes, decimal, platform, pyexpat, sqlite3, sys, zlib
from compression import zstd

def call(name):
    return ctypes.CFUNCTYPE(ctypes.c_char_p)((name, ctypes.pythonapi))().decode()

print("CPython", platform.python_version())
print("Emscripten", ".".join(map(str, sys._emscripten_info.emscripten_version)))
print("Expat", pyexpat.EXPAT_VERSION.removeprefix("expat_"))
print("mpdecimal", decimal.__libmpdec_version__)
print("SQLite", sqlite3.sqlite_version)
print("zlib", zlib.ZLIB_VERSION)
print("Zstandard", zstd.zstd_version)
print("liblzma", call("lzma_version_string"))
print("bzip2", call("BZ2_bzlibVersion").split(",")[0])
"""


@pytest.fixture(scope="module")
def text():
    return collect_licences()


def find_section(text, title):
    """The text from the heading that starts with `title` to the next heading."""
    headings = list(HEADING.finditer(text))
    ends = [match.start() for match in headings[1:]] + [len(text)]
    for heading, end in zip(headings, ends, strict=True):
        if re.match(rf"{re.escape(title)}([ ,]|$)", heading[1], re.IGNORECASE):
            return text[heading.end() : end]
    raise AssertionError(f"licences.txt has no section {title!r}")


def test_each_shipped_package_has_its_licence(text):
    npm_packages = "@codemirror/view", "@lezer/python", "@pyscript/core", "numpy-ts", "zstddec"
    for name in *npm_packages, *bundles.BUNDLED_PACKAGES, "numpy":
        assert "copyright" in find_section(text, name).lower(), name
    assert "\ntypescript " not in text


def test_pyodide_has_its_licence_and_source(text):
    version = json.loads((tools.install_node_modules() / "pyodide/package.json").read_bytes())[
        "version"
    ]
    assert f"github.com/pyodide/pyodide/tree/{version}\n" in find_section(text, "Pyodide")
    assert "3.2. Distribution of Executable Form" in find_section(text, "Mozilla Public License")


def test_the_notices_are_for_the_versions_inside_pyodide(text, tmp_path):
    command = bundles.create_pyodide_command(tmp_path / "job.json", [], {}, PRINT_VERSIONS)
    titles = subprocess.check_output(command, text=True).splitlines()
    assert len(titles) == PRINT_VERSIONS.count("print(")
    for title in titles:
        assert re.search("copyright|public domain", find_section(text, title), re.IGNORECASE)


@pytest.mark.parametrize(
    ("title", "symbol", "expected"),
    [
        ("HACL*", b"Hacl_", "INRIA"),
        ("libffi", b"ffi_call", "Anthony Green"),
        ("mimalloc", b"mimalloc", "Daan Leijen"),
        ("hiwire", b"hiwire_new", "Mozilla Public License"),
        ("musl", b"__fpclassifyl", "Rich Felker"),
        ("LLVM", b"libcxxabi", "LLVM Exceptions"),
        ("MiniLZ4", b"MiniLZ4", "Pierre Curto"),
    ],
)
def test_unversioned_libraries_inside_pyodide_have_notices(text, title, symbol, expected):
    binaries = (tools.install_node_modules() / "pyodide").glob("pyodide.asm.*")
    assert any(symbol in path.read_bytes() for path in binaries)
    assert expected in find_section(text, title)


def test_each_crate_inside_python_calamine_has_its_notice(text):
    (wheel,) = (path for path in bundles.download_library_wheels() if "calamine" in path.name)
    files = bundles.read_zip(wheel.read_bytes())
    (sbom,) = (json.loads(content) for path, content in files.items() if "/sboms/" in path)
    crates = [crate for crate in sbom["components"] if crate["scope"] == "required"]
    assert "calamine" in [crate["name"] for crate in crates]
    for crate in crates:
        assert f"\n{crate['name']} {crate['version']} (" in find_section(text, "python_calamine")
        notice = find_section(text, f"{crate['name']}, inside python-calamine")
        assert re.search("Permission is|Used under the Apache", notice), crate["name"]
