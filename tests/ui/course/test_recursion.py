"""Endless recursion in a learner's code raises RecursionError, natively and in Pyodide."""

import pytest

from playgrad.ui.course.running import Failure, compile_source

pytestmark = pytest.mark.pyodide


# Each recurses on line 2. `n < 20_000` bounds the memory use if the limit is not enforced.
RECURSIVE_SOURCES = {
    "positional": "def f(n):\n    return n < 20_000 and f(n + 1)",
    "keyword": "def f(n):\n    return n < 20_000 and f(n=n + 1)",
    "star": "def f(*args):\n    return args[0] < 20_000 and f(*[args[0] + 1])",
    "double_star": "def f(n):\n    return n < 20_000 and f(**{'n': n + 1})",
    "lambda": "f = (\n    lambda n: n < 20_000 and f(*[n + 1]))",
    "method": "class A:\n    def m(self, n): return n < 20_000 and A.m(*[self, n + 1])\nf = A().m",
    "constructor": "class f:\n    def __init__(self, n): f(n)",
    "property": "class A:\n    p = property(lambda self: self.p)\nf = lambda n: A().p",
    "call": "class A:\n    def __call__(self, n): self(n)\nf = A()",
    "getattr": "class A:\n    def __getattr__(self, name): self.x\nf = lambda n: A().x",
    "map": "def f(n):\n    return list(map(f, [n]))",
    "generator": "def f(n):\n    return sum(f(n) for _ in [0])",
}


@pytest.mark.parametrize("kind", RECURSIVE_SOURCES)
def test_endless_recursion_is_reported_with_its_line(kind):
    namespace = {}
    exec(compile_source(RECURSIVE_SOURCES[kind], "code"), namespace)
    with pytest.raises(RecursionError) as raised:
        namespace["f"](0)
    assert Failure.from_error(raised.value)[:2] == ("code", 2)


def test_calls_that_unpack_their_arguments_keep_their_meaning():
    source = """
class Base:
    def add(self, *values, start=0): return sum(values, start)
class Child(Base):
    total = max(*[1, 2])
    def add(self, *values, **options): return super(*[]).add(*values, **options)
callee = 5
result = Child(*[]).add(*[callee, Child.total], **dict(**{"start": 10}))
"""
    namespace = {}
    exec(compile_source(source, "code"), namespace)
    assert namespace["result"] == 17
