"""Any correct rewrite of a definition takes effect everywhere, and is undone completely."""

import sys
from types import ModuleType

import pytest

from playgrad.ui.course import live

pytestmark = pytest.mark.pyodide

MODULE = """
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields

FACTOR = 2

def add_one(x):
    return x + 1

def scale(x, offset=0):
    return FACTOR * x + offset

def count(n):
    yield from range(n)

class Base[T](ABC):
    def __init__(self, value):
        self.value = value

    @abstractmethod
    def apply(self, x): ...

class Scale(Base[int]):
    def __init__(self, value):
        super().__init__(value)

    def apply(self, x):
        return self.value * x

class Shifted(Scale):
    def apply(self, x):
        return super().apply(x) + sum([1])

class Plain:
    def __init__(self, value):
        self.value = value

    def apply(self, x):
        return self.value * x

@dataclass(eq=False)
class Model:
    value: int = 2

    def apply(self, x):
        return self.value * x

REGISTRY = {"scale": scale, "Scale": Scale, "Plain": Plain, "Model": Model}
"""

# Each gives 15 for x = 5, where the original gives 10.
FUNCTION_REWRITES = {
    "plain": "def scale(x, offset=0): return 3 * x",
    "default": "def scale(x, factor=3, *, offset=0): return factor * x + offset",
    "lambda": "scale = lambda x: 3 * x",
    "alias": "def triple(x): return 3 * x\nscale = triple",
    "builtin": "scale = (3).__mul__",
    "closure": "def create(k):\n return lambda x: k * x\nscale = create(3)",
    "partial": "import functools, operator\nscale = functools.partial(operator.mul, 3)",
    "library decorator": "from functools import cache\n@cache\ndef scale(x): return 3 * x",
    "own decorator": "def wrap(f): return lambda *a: f(*a) + 5\n@wrap\ndef scale(x): return 2 * x",
    "callable object": "class F:\n def __call__(self, x): return 3 * x\nscale = F()",
    "recursive": "def scale(x): return 3 + scale(x - 1) if x else 0",
    "wraps the original": "original = scale\ndef scale(x): return original(x) + x",
    "function attribute": "def scale(x): return scale.k * x\nscale.k = 3",
    "global variable": "k = 0\ndef scale(x):\n global k\n k = 3\n return k * x",
    "constant": "FACTOR = 3\ndef scale(x): return FACTOR * x",
    "shadowing helpers": "sum = add_one = lambda x: 3 * x\ndef scale(x): return add_one(x)",
}
APPLY = "\n def apply(self, x): return"
CLASS_REWRITES = {
    "plain": f"class NAME:\n def __init__(self, value): self.value = value{APPLY} 3 * x",
    "subclass of the original": f"class NAME(NAME):{APPLY} super().apply(x) + x",
    "calls the original": f"Old = NAME\nclass NAME(Old):{APPLY} Old.apply(self, x) + x",
    "new base classes": f"""
class A:
 def __init__(self, value):
  super().__init__()
  self.value = value{APPLY} self.value * x
class B(A):{APPLY} super().apply(x) + 2
class C(A):{APPLY} super().apply(x) + 2
class NAME(B, C):
 def __init__(self, value): super(NAME, self).__init__(value){APPLY} super().apply(x) + 1
""",
    "alias": f"class Mine(NAME):{APPLY} 3 * x\nNAME = Mine",
    "decorator": "def add(cls):\n cls.apply = lambda self, x: 3 * x\n return cls\n"
    "@add\nclass NAME(NAME): pass",
    "class attribute": "class NAME(NAME):\n def apply(self, x):\n  NAME.k = 3\n  return self.k * x",
    "descriptors": f"""
from functools import cached_property
class A(NAME):
 @classmethod
 def get_one(cls): return 1
class NAME(A):
 @classmethod
 def get_one(cls): return super().get_one()
 @staticmethod
 def multiply(a, b): return a * b
 @cached_property
 def factor(self): return self.get_one() + 2{APPLY} self.multiply(self.factor, x)
""",
    "dataclass": f"""
from dataclasses import dataclass, field
@dataclass(slots=True)
class NAME:
 value: int
 extra: list = field(default_factory=list)
 def __post_init__(self): self.extra.append(5){APPLY} self.value * x + self.extra[0]
""",
    "helper subclass": f"""
class NAME(NAME):
 def triple(self, x): return super().apply(x) + x{APPLY} Helper(2).triple(x)
class Helper(NAME):
 def __init__(self, value): self.value = value
""",
    "__new__": f"class NAME(NAME):\n def __new__(cls, value): return object.__new__(cls){APPLY} 15",
}


@pytest.fixture
def module(monkeypatch):
    module = ModuleType("editable")
    monkeypatch.setitem(sys.modules, "editable", module)
    exec(MODULE, vars(module))
    return module


def apply_sources(module, **sources):
    live.apply_edits(
        [live.Edit(name, module.__name__, [name], text) for name, text in sources.items()]
    )


@pytest.mark.parametrize("rewrite", FUNCTION_REWRITES)
def test_a_rewritten_function_reaches_existing_references(module, rewrite):
    scale, expected_globals = module.REGISTRY["scale"], dict(vars(module))
    apply_sources(module, scale=FUNCTION_REWRITES[rewrite])
    assert scale(5) == 15
    assert (module.add_one(1), module.Shifted(2).apply(5)) == (2, 11)
    apply_sources(module)
    assert (scale(5), scale(5, offset=1), vars(module)) == (10, 11, expected_globals)


@pytest.mark.parametrize("name", ["Scale", "Plain", "Model"])
@pytest.mark.parametrize("rewrite", CLASS_REWRITES)
def test_a_rewritten_class_reaches_existing_references_and_subclasses(module, name, rewrite):
    cls = module.REGISTRY[name]
    expected_members = dict(vars(cls))
    apply_sources(module, **{name: CLASS_REWRITES[rewrite].replace("NAME", name)})
    assert cls(2).apply(5) == 15
    assert type(cls(2)) is getattr(module, name) is cls
    assert module.Shifted(2).apply(5) == (16 if name == "Scale" else 11)
    apply_sources(module)
    assert (cls(2).apply(5), module.Shifted(2).apply(5)) == (10, 11)
    assert {key: value for key, value in vars(cls).items() if key != "__new__"} == expected_members


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("body", ["yield from (n, n)", "return iter([n, n])"])
def test_a_generator_may_be_rewritten_as_any_function_that_returns_an_iterator(module, body):
    apply_sources(module, count=f"def count(n): {body}")
    assert list(module.count(3)) == [3, 3]


def test_a_class_and_its_subclass_are_rewritten_together(module):
    source = f"""
class Scale(Base[int]):
 def __init__(self, value): super().__init__(value + 1){APPLY} self.value * x
class Shifted(Scale):
 def __init__(self, value): super().__init__(value + 1){APPLY} super().apply(x) + 100
"""
    existing = module.Shifted(2)
    live.apply_edits([live.Edit("both", "editable", ["Scale", "Shifted"], source)])
    assert (module.Scale(2).apply(5), module.Shifted(2).apply(5)) == (15, 120)
    assert existing.apply(5) == 110


def test_two_edits_of_one_module_may_have_helpers_of_the_same_name(module):
    apply_sources(
        module,
        scale="def helper(x): return 3 * x\ndef scale(x): return helper(x)",
        add_one="def helper(x): return x + 7\ndef add_one(x): return helper(scale(x))",
    )
    assert (module.scale(5), module.add_one(5)) == (15, 22)


def test_a_changed_constant_reaches_the_rest_of_its_module(module):
    apply_sources(module, add_one="FACTOR = 3\ndef add_one(x): return x + 1")
    assert module.scale(5) == 15


def test_an_added_dataclass_field_is_a_field_of_the_original(module):
    apply_sources(module, Model="@dataclass\nclass Model:\n value: int = 2\n momentum: float = 0.9")
    assert [field.name for field in module.fields(module.Model())] == ["value", "momentum"]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("scale", "def scael(x): return x"),
        ("scale", "from editable import scale"),
        ("scale", "del scale"),
        ("Plain", "Plain.apply = None"),
        ("Plain", "def Plain(value): pass"),
    ],
)
def test_a_missing_definition_is_an_error_and_changes_nothing(module, name, source):
    with pytest.raises(live.CodeError, match=f"needs {name}"):
        apply_sources(module, **{name: source})
    assert (module.scale(5), module.Plain(2).apply(5)) == (10, 10)
