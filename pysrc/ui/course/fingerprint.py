"""What an edit was written against, which tells a later release whether it is still compatible.

A fingerprint is a checksum of the original's interface, followed by the globals of its module that
the edit mentions. The original's comments, docstrings and logic are no part of it. Fingerprints are
stored with users' work, so a change to the checksum's computation makes every edit outdated.
"""

import ast
import inspect
import re
from binascii import crc32
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from types import FunctionType
from typing import Any


def hash_interface(source: str, namespace: Mapping[str, Any]) -> str:
    """Hash what the definitions in `source` provide, and what they use of this package.

    `namespace` has the globals of their module, with no edit applied.
    """
    tree = ast.parse(source)
    nodes = list(ast.walk(tree))
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    provided = {node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    used = {node.id for node in nodes if isinstance(node, ast.Name)} - provided
    lines = {
        f"{node.name} -> {ast.unparse(node.returns)}"
        for node in nodes
        if isinstance(node, ast.FunctionDef) and node.returns and _is_public(node.name)
    }
    for name in provided:
        lines.update(_describe_definition(name, namespace[name]))
    for name in used:
        if _is_in_package(definition := namespace.get(name)):
            lines.update(_describe_definition(name, definition, {*attributes, "__init__"}))
    return f"{crc32(' '.join(sorted(lines)).encode()):08x}"


def create_fingerprint(interface: str, source: str, global_names: Collection[str]) -> str:
    return " ".join([interface, *(name for name in _find_names(source) if name in global_names)])


def matches_fingerprint(fingerprint: str, interface: str, global_names: Collection[str]) -> bool:
    saved_interface, *names = fingerprint.split(" ")
    return saved_interface == interface and all(name in global_names for name in names)


@lru_cache(maxsize=64)  # saved work is serialized after every time slice
def _find_names(source: str) -> list[str]:
    """Python's parser is not used, since deeply nested text can overflow the browser's stack."""
    return sorted(set(re.findall(r"(?<![\w.])\w+", re.sub(r"#.*", "", source))))


def _describe_definition(
    name: str, definition: Any, used_members: Collection[str] = ()
) -> Iterator[str]:
    """A class is described by its public members, or by `used_members` if they are given."""
    if not isinstance(definition, type):
        yield name + _describe_parameters(definition)
        return
    for cls in filter(_is_in_package, definition.__mro__) if used_members else [definition]:
        for member in (*vars(cls), *vars(cls).get("__static_attributes__", ())):
            if member in used_members if used_members else _is_public(member):
                yield f"{name}.{member}{_describe_parameters(vars(cls).get(member))}"


def _describe_parameters(member: Any) -> str:
    if not isinstance(function := inspect.unwrap(member), FunctionType):
        return ""
    code = function.__code__
    return f"({', '.join(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])})"


def _is_public(name: str) -> bool:
    return not name.startswith("_") or name in ("__init__", "__call__")


def _is_in_package(definition: Any) -> bool:
    return callable(definition) and getattr(definition, "__module__", "").startswith("playgrad.")
