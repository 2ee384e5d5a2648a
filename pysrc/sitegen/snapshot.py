"""Python's memory after its imports, which a page restores. web/js/memory.js explains how."""

import ast
import json
import sys
import tempfile
from pathlib import Path

from . import bundles, tools
from .bundles import Files

SCRIPT = Path(__file__).with_name("snapshot.mjs")
MEMORY_MODULE = tools.WEB_DIRECTORY / "js" / "memory.js"
SNAPSHOT_FILES = "memory.bin", "symbols.json"

# Besides the standard modules that Playgrad names. Some are imported by others, on first use.
IMPORTS = (
    *("numpy", "numpy.random", "numpy.typing", "jinja2", "encodings.cp437"),
    *("importlib.readers", "importlib.resources._adapters", "html", "base64", "_ast_unparse"),
    # A change to these, or to what they import, costs the build a new snapshot.
    *(
        "playgrad.core.discovery",
        "playgrad.ui.lab",
        "playgrad.ui.page",
        "playgrad.ui.templates",
        "playgrad.ui.chart",
    ),
)
# Playgrad imports these inside functions, so their own imports are on demand too.
ON_DEMAND = "tables/workbook_xml.py", "table_model/script_main.py", "table_model/linker.py"
IMPORT_SCRIPT = """
def import_modules(names):
    import gc, importlib, json, sys, types
    for name in names:
        importlib.import_module(name)
    sys.modules["pyscript"] = types.ModuleType("pyscript")  # see web/worker.py
    sys.path_importer_cache.clear()  # the page has other files
    gc.collect()
    gc.freeze()  # later collections need not scan any of this
    paths = (getattr(module, "__file__", None) or "" for module in list(sys.modules.values()))
    return json.dumps([path.removeprefix("/lib/python3.14/") for path in paths])
globals().pop("import_modules")({})
"""


def list_linked_libraries(files: Files) -> list[str]:
    """The shared libraries that IMPORTS load. Python links any other on its first import."""
    lazy_prefixes = "numpy/fft/", "numpy/linalg/lapack_lite", *bundles.WHEEL_PINS
    return sorted(
        name for name in files if name.endswith(".so") and not name.startswith(lazy_prefixes)
    )


def take_snapshot(files: Files) -> tuple[Files, set[str]]:
    """The snapshot, and which of `files` it holds."""
    code = IMPORT_SCRIPT.format(sorted({*IMPORTS, *_find_standard_imports()}))

    def write_snapshot(directory: Path) -> None:
        job = {
            "pyodide": (tools.install_node_modules() / "pyodide").as_uri(),
            "memoryModule": MEMORY_MODULE.as_uri(),
            "files": list(files),
            "libraries": list_linked_libraries(files),
            "code": code,
        }
        with tempfile.TemporaryDirectory(dir=directory) as temporary:
            for name, data in {**files, "../job.json": json.dumps(job).encode()}.items():
                (path := Path(temporary, "files", name)).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
            tools.run_tool("node", SCRIPT, "job.json", cwd=Path(temporary), env={"TZ": "UTC"})
            for name in *SNAPSHOT_FILES, "modules.json":
                Path(temporary, name).rename(directory / name)

    scripts = SCRIPT.read_bytes(), MEMORY_MODULE.read_bytes()
    key: list[bytes | str] = [code, *scripts, tools.get_pyodide_version(), *files, *files.values()]
    directory = tools.fill_cache_entry("Taking a snapshot of Python", key, write_snapshot)
    loaded = json.loads((directory / "modules.json").read_bytes())
    return {name: (directory / name).read_bytes() for name in SNAPSHOT_FILES}, set(loaded)


def _find_standard_imports() -> set[str]:
    """What Playgrad's modules import at their top. An import inside a function is on demand."""
    names = set()
    for path, source in bundles.read_browser_sources().items():
        for node in () if path.endswith(ON_DEMAND) else ast.parse(source, path).body:
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.add(node.module)
    return {name for name in names if name.partition(".")[0] in sys.stdlib_module_names}
