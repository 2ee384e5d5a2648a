"""Applies a learner's version of the package's functions and classes, and removes it again."""

import ast
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cached_property
from importlib import import_module
from typing import Any, NamedTuple

from ...core.i18n import tr
from ..state import invalidate_derived_values
from .fingerprint import hash_interface
from .patching import Super, copy_definition, patch_class, patch_function
from .running import CodeError, compile_source


class Edit(NamedTuple):
    name: str  # of its EditableCode
    module: str
    names: Sequence[str]  # of the definitions that it replaces in `module`
    source: str


class EditableCode:
    """Top-level classes and undecorated functions of one module, which are edited together.

    Saved edits become outdated when the definitions' interface changes. Increase `revision` after a
    change of meaning that no name or signature shows, such as a sum that becomes a mean.
    """

    def __init__(
        self, name: str, about: str, *definitions: Callable[..., Any], revision: int = 0
    ) -> None:
        self.name, self.about = name, about  # edits are saved under `name`
        self.revision = revision
        (self.module,) = {definition.__module__ for definition in definitions}
        self.names = [definition.__name__ for definition in definitions]

    @property
    def path(self) -> str:
        return self.module.replace("playgrad", "pysrc").replace(".", "/") + ".py"

    @cached_property
    def source(self) -> str:
        """The browser runs bytecode, so the build puts each source file beside it."""
        module: Any = sys.modules[self.module]
        text = module.__spec__.loader.get_data(module.__file__.replace(".pyc", ".source")).decode()
        lines, sources = text.splitlines(), {}
        for node in ast.parse(text).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                first_line = min(part.lineno for part in (node, *node.decorator_list))
                sources[node.name] = "\n".join(lines[first_line - 1 : node.end_lineno])
        return "\n\n\n".join(sources[name] for name in self.names) + "\n"

    @property
    def namespace(self) -> dict[str, Any]:
        return vars(sys.modules[self.module])

    @cached_property
    def interface(self) -> str:
        """A checksum, which must first be read while no edit is active."""
        checksum = hash_interface(self.source, self.namespace)
        return f"{checksum}.{self.revision}" if self.revision else checksum

    def create_edit(self, source: str) -> Edit:
        return Edit(self.name, self.module, self.names, source)


active_edits: list[Edit] = []
_undo = ExitStack()


def apply_edits(edits: Sequence[Edit]) -> None:
    """Replace the active edits with `edits`. After an exception, call it again with none."""
    _undo.close()
    invalidate_derived_values()
    active_edits[:] = edits
    for edit in edits:
        _apply_edit(edit)


def _apply_edit(edit: Edit) -> None:
    module = vars(import_module(edit.module))
    originals = {name: module[name] for name in edit.names}
    copies = {name: copy_definition(original) for name, original in originals.items()}
    # The edit sees its module's globals, but its own helpers and imports are private to it.
    namespace = module | copies | {"super": Super}
    exec(compile_source(edit.source, edit.name), namespace)
    for name, original in originals.items():
        replacement, is_class = namespace.get(name), isinstance(original, type)
        is_valid = isinstance(replacement, type) if is_class else callable(replacement)
        if not is_valid or replacement is original or replacement is copies[name]:
            raise CodeError(
                edit.name, 0, tr("The lab needs {name}, and your code lacks it.", name=name)
            )
        if isinstance(replacement, type) and is_class:
            patch_class(original, replacement, _undo)
            namespace[name] = original  # the edit and the lab share instances and class attributes
        else:
            patch_function(original, replacement, _undo)
    for name, value in module.items():
        is_constant = name.isupper() and not callable(value)
        if is_constant and namespace.get(name, value) is not value:
            _undo.callback(module.__setitem__, name, value)
            module[name] = namespace[name]
