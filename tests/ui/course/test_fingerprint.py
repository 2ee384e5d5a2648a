"""A saved edit runs while the interface that it was written against is unchanged."""

import pytest

from playgrad.ui.course.fingerprint import create_fingerprint, hash_interface, matches_fingerprint

pytestmark = pytest.mark.pyodide

HELPERS = """
import math

class Buffer:
    def __init__(self, size):
        self.items = []

    def add(self, item): ...

    def clear(self): ...

def clip(x, limit): ...
"""
ORIGINAL = '''
class Agent:
    """Learns."""

    def __init__(self, rate: float) -> None:
        self.rate, self.buffer = rate, Buffer(10)

    def learn(self, reward: float) -> float:
        self.buffer.add(reward)  # for later
        return clip(self.rate * reward, 1)
'''
EDIT = ORIGINAL.replace("self.rate * reward", "math.tanh(reward)")
SAVED_FINGERPRINT = "d3f6ed89 Agent Buffer clip math"  # as format 2 has stored it


def load_release(old="", new=""):
    """The interface and the globals of a release whose source has `new` in place of `old`."""
    assert old in HELPERS + ORIGINAL
    namespace, original = {"__name__": "playgrad.example"}, ORIGINAL.replace(old, new)
    exec(HELPERS.replace(old, new) + original, namespace)
    return hash_interface(original, namespace), namespace


def test_the_fingerprint_is_the_same_in_every_release_and_interpreter():
    interface, namespace = load_release()
    assert create_fingerprint(interface, EDIT, namespace) == SAVED_FINGERPRINT


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# for later", "# another comment"),
        ("Learns.", "Another docstring."),
        ("return clip(self.rate * reward, 1)", "self._step = reward\n        return clip(1, 2)"),
        ("def clear", "def remove_all"),
        ("import math", "import math; reward = 0"),
    ],
)
def test_a_compatible_change_still_matches(old, new):
    assert matches_fingerprint(SAVED_FINGERPRINT, *load_release(old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Agent", "Player"),
        ("def learn", "def update"),
        ("reward: float)", "reward: float, state)"),
        ("-> float", "-> tuple[float, float]"),
        ("self.rate", "self.learning_rate"),
        ("add", "append"),
        ("(self, size)", "(self, width, size)"),
        ("clip(x, limit)", "clip(limit, x)"),
        ("import math", ""),
    ],
)
def test_an_incompatible_change_no_longer_matches(old, new):
    assert not matches_fingerprint(SAVED_FINGERPRINT, *load_release(old, new))


@pytest.mark.parametrize(
    "source",
    [
        "def f(:",
        "\0",
        "'\ud800'",
        "(" * 9999,
        "-" * 9999 + "x",
        "x+" * 9999 + "x",
        "x." * 9999 + "x",
    ],
    ids=lambda source: ascii(source[:4]),
)
def test_any_text_has_a_fingerprint(source):
    assert create_fingerprint("0", f"np\n{source}", ["np"]) == "0 np"
