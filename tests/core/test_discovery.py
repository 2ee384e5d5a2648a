"""A lab is its directory: adding or deleting one needs no other change."""

import shutil

import pytest
from package_copy import EXAMPLE_LAB, copy_package, run_python

from playgrad.core.discovery import PACKAGE_DIRECTORY, find_lab_directories, import_lab_module

# Prints the labs and the commands, after using every tab of every lab in Chinese.
SURVEY = """
from lab_helpers import walk_randomly
from playgrad.cli.parser import create_parser
from playgrad.core.discovery import list_labs, open_lab
from playgrad.sitegen import catalogues
from playgrad.sitegen.templates import load_templates
from playgrad.ui.page import Page

for name in list_labs():
    with catalogues.use_locale("zh", name):
        assert all(walk_randomly(Page(open_lab(name), load_templates(), "zh"), 0))
print(*list_labs())
print(create_parser("").format_help())
"""


@pytest.mark.parametrize("name", find_lab_directories())
def test_a_lab_works_when_all_others_are_deleted(name, tmp_path):
    package, directories = copy_package(tmp_path), find_lab_directories()
    for other in directories.keys() - {name}:
        shutil.rmtree(package / directories[other].relative_to(PACKAGE_DIRECTORY))
    labs, _, help_text = run_python(package, "-c", SURVEY).partition("\n")
    assert labs == name
    commands = {line.split()[0] for line in help_text.splitlines() if line.startswith("    ")}
    assert commands >= {"serve", "train", "fit" if name == "workbench" else name}
    assert not commands & (directories.keys() - {name})


def test_an_added_lab_brings_its_command_and_translations(tmp_path):
    package = copy_package(tmp_path)
    shutil.copytree(EXAMPLE_LAB, package / "games/centre")
    assert float(run_python(package, "-m", "playgrad", "centre")) == pytest.approx(5, abs=0.7)
    report = run_python(package, "-m", "playgrad.sitegen.catalogues", "centre")
    assert report == "centre (zh): 0 to translate\n"


@pytest.mark.parametrize("name", ["libsvm", "", "..", "bowling.lab", "os"])
def test_a_name_from_a_model_file_imports_only_a_lab(name):
    assert import_lab_module(name, "adapter") is None
