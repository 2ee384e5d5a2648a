"""The source of a function and of all that it uses in this package, as one module."""

import ast
import re
from functools import cache
from importlib.util import find_spec, resolve_name
from typing import Any

type Definition = tuple[str, str]  # a module's name, and a name in it


@cache
def link_source(module_name: str, name: str) -> tuple[list[str], str]:
    """The external imports and the definitions that `name` needs, with dependencies first."""
    linker = Linker()
    linker.include_name(module_name, name)
    return sorted(linker.imports), linker.format_modules()


class Linker:
    def __init__(self) -> None:
        self.modules: dict[str, tuple[list[str], ast.Module]] = {}  # with dependencies first
        self.included: set[ast.stmt] = set()
        self.visited: set[Definition] = set()
        self.imports: set[str] = set()

    def include_name(self, module_name: str, name: str) -> None:
        if (module_name, name) in self.visited:
            return
        self.visited.add((module_name, name))
        for statement in self._parse_module(module_name).body:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                self._include_import(module_name, statement, name)
            elif name in _get_defined_names(statement):
                self.included.add(statement)
                for node in ast.walk(statement):
                    if isinstance(node, ast.Name):
                        self.include_name(module_name, node.id)

    def format_modules(self) -> str:
        sections = []
        for lines, tree in self.modules.values():
            texts, start = [], 0
            for statement in tree.body:  # each with the comments and blank lines above it
                if statement in self.included:
                    texts += lines[start : statement.end_lineno]
                start = statement.end_lineno or 0
            if texts:
                title = (ast.get_docstring(tree) or "").partition("\n")[0]
                sections.append(f"# ---- {title}\n\n" + "\n".join(texts).strip())
        return "\n\n\n".join(sections)

    def _include_import(
        self, module_name: str, statement: ast.Import | ast.ImportFrom, name: str
    ) -> None:
        for alias in statement.names:
            if (alias.asname or alias.name) != name:
                continue
            if isinstance(statement, ast.Import):
                self.imports.add(f"import {ast.unparse(alias)}")
            elif statement.level:
                self.include_name(_resolve_import(module_name, statement), alias.name)
            else:
                self.imports.add(f"from {statement.module} import {ast.unparse(alias)}")

    def _parse_module(self, name: str) -> ast.Module:
        if name not in self.modules:
            spec: Any = find_spec(name)
            # In the browser, a module is bytecode with its source beside it.
            source = spec.loader.get_data(re.sub(r"\.pyc$", ".source", spec.origin)).decode()
            tree = ast.parse(source)
            for statement in tree.body:
                if isinstance(statement, ast.ImportFrom) and statement.level:
                    self._parse_module(_resolve_import(name, statement))
            self.modules[name] = source.splitlines(), tree
        return self.modules[name][1]


def _resolve_import(module_name: str, statement: ast.ImportFrom) -> str:
    return resolve_name(
        "." * statement.level + str(statement.module), module_name.rpartition(".")[0]
    )


def _get_defined_names(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    targets = getattr(statement, "targets", None) or [getattr(statement, "target", ast.Pass())]
    return {
        node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)
    }
