"""Every template of the site. A lab's templates and lessons have names that start with LAB/."""

from functools import cache

from jinja2 import ChoiceLoader, DictLoader, Environment, FileSystemLoader, PrefixLoader

from ..core.discovery import find_lab_directories
from ..ui.templates import create_environment
from .lessons import create_lesson_templates
from .tools import WEB_DIRECTORY


@cache
def load_templates() -> Environment:
    lab_loaders = {
        name: ChoiceLoader(
            [FileSystemLoader(path / "templates"), DictLoader(create_lesson_templates(path))]
        )
        for name, path in find_lab_directories().items()
    }
    loaders = [FileSystemLoader(WEB_DIRECTORY / "templates"), PrefixLoader(lab_loaders)]
    return create_environment(ChoiceLoader(loaders))
