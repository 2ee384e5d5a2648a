"""Finds the labs: each package in `playgrad.games`, and the workbench.

Listing them imports none, and importing a module of one lab imports no other lab.
"""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

PACKAGE_DIRECTORY = Path(__file__).parents[1]
WORKBENCH = "workbench"


def find_lab_directories() -> dict[str, Path]:
    """The directory of each lab, by name: the games in alphabetical order, then the workbench."""
    candidates = *sorted((PACKAGE_DIRECTORY / "games").iterdir()), PACKAGE_DIRECTORY / WORKBENCH
    return {path.name: path for path in candidates if _is_package(path)}


def list_labs() -> list[str]:
    return list(find_lab_directories())


def list_games() -> list[str]:
    return [name for name in list_labs() if name != WORKBENCH]


def import_lab_module(lab_name: str, module_name: str) -> ModuleType | None:
    """A module of a lab, such as "recipe". None if there is no such lab or module."""
    if lab_name not in list_labs():
        return None
    name = f"{_get_package_name(lab_name)}.{module_name}"
    return import_module(name) if find_spec(name) else None


def get_lab_class(name: str) -> Any:
    return import_module(f"{_get_package_name(name)}.lab").LAB


def open_lab(name: str) -> Any:
    """The controller of a lab's page, in its initial state."""
    return get_lab_class(name)()


def get_lab_name(module_name: str) -> str:
    """The lab that the module belongs to."""
    return module_name.removeprefix("playgrad.").removeprefix("games.").partition(".")[0]


def _get_package_name(lab_name: str) -> str:
    return f"playgrad.{lab_name}" if lab_name == WORKBENCH else f"playgrad.games.{lab_name}"


def _is_package(path: Path) -> bool:
    """The browser has bytecode in place of source."""
    return any(Path(path, f"__init__.{suffix}").exists() for suffix in ("py", "pyc"))
