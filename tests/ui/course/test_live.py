"""Applying and undoing a learner's edit of a class, natively and in Pyodide."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from playgrad.core.discovery import list_games, open_lab
from playgrad.learn.nn import layers
from playgrad.learn.rl import qlearning
from playgrad.ui.course import live

pytestmark = pytest.mark.pyodide


DOUBLING_LAYER = """{header}
class ReLU{type_parameters}(Layer):
    {member}

    def forward(self, x: NeverImported) -> NeverImported:
        self.x = x
        return 2 * x

    def backward(self, dy):
        return 2 * dy
"""


def get_class_attributes(code):
    definitions = (vars(sys.modules[code.module])[name] for name in code.names)
    return [dict(vars(definition)) for definition in definitions]


@pytest.mark.parametrize("header", ["", "from __future__ import annotations"])
@pytest.mark.parametrize("name", list_games())
def test_undoing_an_edit_restores_every_class_attribute(name, header):
    for code in open_lab(name).editable_code:
        expected = get_class_attributes(code)
        live.apply_edits([code.create_edit(f"{header}\n{code.source}")])
        live.apply_edits([])
        assert get_class_attributes(code) == expected


@pytest.mark.parametrize(
    "header",
    ["", "from __future__ import annotations", "import dataclasses\n@dataclasses.dataclass"],
)
@pytest.mark.parametrize("type_parameters", ["", "[T]"])
@pytest.mark.parametrize("member", ["", "scale: NeverImported = 2", "__slots__ = ('x',)"])
def test_an_edit_may_add_annotations_type_parameters_and_slots(header, type_parameters, member):
    code, layer = live.EditableCode("activation", "", layers.ReLU), layers.ReLU()
    expected = get_class_attributes(code)
    source = DOUBLING_LAYER.format(header=header, type_parameters=type_parameters, member=member)
    live.apply_edits([code.create_edit(source)])
    assert layer.forward(np.array([[-1.0, 3.0]])).tolist() == [[-2, 6]]
    live.apply_edits([])
    assert layer.forward(np.array([[-1.0, 3.0]])).tolist() == [[0, 3]]
    assert get_class_attributes(code) == expected


def test_a_generic_class_stays_subscriptable_if_an_edit_drops_its_type_parameters():
    base = live.EditableCode("base", "", qlearning.Agent)
    subclass = live.EditableCode("subclass", "", qlearning.TabularAgent)
    assert "Agent[State]" in base.source
    assert "Agent[int]" in subclass.source
    source = base.source.replace("Agent[State]", "Agent") + "    marker = 7\n"
    live.apply_edits([base.create_edit(source), subclass.create_edit(subclass.source)])
    assert qlearning.QLearning.marker == 7


@pytest.mark.skipif(sys.platform == "emscripten", reason="Pyodide has no subprocesses")
@pytest.mark.parametrize("hash_seed", range(3))
def test_edits_do_not_depend_on_the_hash_seed(hash_seed):
    files = __file__, Path(__file__).with_name("test_patching.py")
    command = sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", "not hash_seed"
    environment = os.environ | {
        "PYTHONHASHSEED": str(hash_seed),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    assert subprocess.call([*command, *files], env=environment) == 0
