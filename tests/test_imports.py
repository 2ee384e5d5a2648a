"""Imports point one way."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from playgrad.core.discovery import PACKAGE_DIRECTORY, list_games

LAYERS = {"core": 0, "learn": 1, "files": 2, "train": 3, "ui": 4}
LAYERS |= {"games": 5, "workbench": 5, "sitegen": 6, "cli": 7}
PATHS = {
    ".".join(("playgrad", *path.relative_to(PACKAGE_DIRECTORY).with_suffix("").parts)).removesuffix(
        ".__init__"
    ): path
    for path in PACKAGE_DIRECTORY.rglob("*.py")
}


def find_imports(module):
    """Every module that `module` names: also inside functions, and for annotations."""
    package = module if PATHS[module].stem == "__init__" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(PATHS[module].read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            names = (f"{base}.{alias.name}" for alias in node.names)
            yield from (name if name in PATHS else base for name in names)


IMPORTS = {module: set(find_imports(module)) for module in PATHS}
EDGES = [
    (module.split(".")[1:], imported.split(".")[1:])
    for module in PATHS.keys() - {"playgrad", "playgrad.__main__"}
    for imported in sorted(IMPORTS[module] & PATHS.keys())
]


def test_a_package_imports_only_lower_layers():
    assert len(EDGES) > 100
    assert [(a, b) for a, b in EDGES if a[0] != b[0] and LAYERS[a[0]] <= LAYERS[b[0]]] == []


def test_no_game_imports_another():
    assert [(a, b) for a, b in EDGES if a[0] == b[0] == "games" and a[1] != b[1]] == []


def test_only_a_lab_page_imports_page_code():
    page_imports = [(a, b) for a, b in EDGES if a[0] in ("games", "workbench") and "lab" not in a]
    assert [
        (a, b) for a, b in page_imports if "lab" in b or (b[0] == "ui" and b[1] != "commands")
    ] == []


def test_modules_have_no_import_cycle():
    order = TopologicalSorter(IMPORTS).static_order()  # raises CycleError, which names the cycle
    assert set(order) >= PATHS.keys()


def test_models_use_only_numpy_and_the_standard_library():
    modules = [module for module in PATHS if module.startswith(("playgrad.learn", "playgrad.core"))]
    packages = {name.partition(".")[0] for module in modules for name in IMPORTS[module]}
    assert packages - sys.stdlib_module_names == {"numpy", "playgrad"}


@pytest.mark.parametrize("name", list_games())
def test_opening_a_lab_imports_no_other(name):
    code = f"import sys, playgrad.core.discovery as d; d.open_lab({name!r}); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    labs = {module.split(".")[2] for module in modules if module.startswith("playgrad.games.")}
    assert labs == {name}
    assert "playgrad.workbench" not in modules
