"""Gives an existing function or class the behaviour of another, reversibly.

Other modules, lookup tables, subclasses and instances hold references to the original object,
so it is patched and never replaced.
"""

import sys
from contextlib import ExitStack
from inspect import isgeneratorfunction
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType
from typing import Any, Generic

# A patched class keeps its own values of these attributes. They cannot be copied one by one:
# assigning __annotations__ deletes __annotate_func__, and __module__ deletes __firstlineno__.
CLASS_METADATA = {
    *("__annotate__", "__annotate_func__", "__annotations__", "__annotations_cache__"),
    *("__firstlineno__", "__module__", "__slots__", "__static_attributes__", "_abc_impl"),
    *("__orig_bases__", "__parameters__", "__type_params__"),
}
# __dict__, __weakref__ and slots apply only to instances of the class that created them.
LAYOUT_DESCRIPTORS = GetSetDescriptorType, MemberDescriptorType

_replacements: dict[type, type] = {}  # patched class -> the class whose members it has


def copy_definition(original: Any) -> Any:
    """Return a function or class that keeps the behaviour of `original` after it is patched."""
    if isinstance(original, type):
        members = _get_members(original) | {"__module__": original.__module__}
        for name in "__orig_bases__", "__type_params__":
            if name in vars(original):
                members[name] = vars(original)[name]
        return type(original)(original.__name__, original.__bases__, members)
    return FunctionType(
        original.__code__,
        original.__globals__,
        argdefs=original.__defaults__,
        kwdefaults=original.__kwdefaults__,
    )


def patch_function(original: FunctionType, replacement: Any, undo: ExitStack) -> None:
    """Make `original`, which has no closure, call `replacement`, which may be any callable."""
    # CPython deprecates assigning a generator's code to a plain function, and the reverse.
    delegate = _yield_from_replacement if isgeneratorfunction(original) else _call_replacement
    values = {
        "__code__": delegate.__code__,
        "__defaults__": None,
        "__kwdefaults__": {"_replacement": replacement},
    }
    for name, value in values.items():
        undo.callback(setattr, original, name, getattr(original, name))
        setattr(original, name, value)


def patch_class(original: type, replacement: type, undo: ExitStack) -> None:
    """Give `original` the members of `replacement`, including those from any new base class.

    The members are copied because CPython cannot change the bases of a direct subclass of object.
    """
    owners = {name: cls for cls in reversed(replacement.__mro__) for name in _get_members(cls)}
    shared_bases = {*original.__mro__, Generic}
    members = {name: vars(cls)[name] for name, cls in owners.items() if cls not in shared_bases}
    old_members = _get_members(original)
    special_data = {  # such as __dataclass_fields__, which library code reads
        name: value
        for name, value in old_members.items()
        if name.endswith("__") and not callable(value) and name != "__hash__"
    }
    undo.callback(_set_members, original, old_members)
    _set_members(original, special_data | members)
    _replacements[original] = replacement
    undo.callback(_replacements.pop, original, None)


class Super:
    """`super` for the methods of a replacement, whose `self` is an instance of the patched class.

    The builtin would reject that instance, and would skip the replacement's new base classes.
    """

    def __init__(self, *arguments: Any) -> None:
        if not arguments:
            frame = sys._getframe(1)
            arguments = frame.f_locals["__class__"], frame.f_locals[frame.f_code.co_varnames[0]]
        self._arguments = arguments

    def __getattribute__(self, name: str) -> Any:
        owner, target = object.__getattribute__(self, "_arguments")
        instance, target_type = (
            (None, target) if isinstance(target, type) else (target, type(target))
        )
        classes = _get_patched_mro(target_type)
        start = classes.index(owner if owner in classes else _replacements[owner]) + 1
        for cls in classes[start:]:
            if name in vars(cls):
                member = vars(cls)[name]
                is_descriptor = hasattr(member, "__get__")
                return member.__get__(instance, target_type) if is_descriptor else member
        raise AttributeError(f"'super' object has no attribute {name!r}")


def _call_replacement(*args: Any, _replacement: Any, **kwargs: Any) -> Any:
    return _replacement(*args, **kwargs)


def _yield_from_replacement(*args: Any, _replacement: Any, **kwargs: Any) -> Any:
    return (yield from _replacement(*args, **kwargs))


def _get_patched_mro(cls: type) -> list[type]:
    """Return the method resolution order of `cls`, with each patched class replaced."""
    for index, base in enumerate(cls.__mro__):
        if base in _replacements:
            mixins = [other for other in cls.__mro__[index:] if other not in base.__mro__]
            inherited = _get_patched_mro(_replacements[base])[:-1]
            return [*cls.__mro__[:index], *inherited, *mixins, object]
    return list(cls.__mro__)


def _get_members(cls: type) -> dict[str, Any]:
    """Return the attributes that define the behaviour of `cls`, in definition order."""
    return {
        name: value
        for name, value in vars(cls).items()
        if name not in CLASS_METADATA and not isinstance(value, LAYOUT_DESCRIPTORS)
    }


def _set_members(cls: type, members: dict[str, Any]) -> None:
    for name in _get_members(cls):
        if name == "__new__":  # after its deletion, CPython would reject constructor arguments
            members = {name: staticmethod(lambda cls, *_, **__: object.__new__(cls))} | members
        elif name not in members:
            delattr(cls, name)
    for name, value in members.items():
        setattr(cls, name, value)
