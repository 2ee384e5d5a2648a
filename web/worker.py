"""What PyScript runs in a worker: a lab or, without one, the calls of sweeps."""

import sys

from polyscript import config, xworker

# PyScript's own start-up imports `pyscript`, which is slow to compile and is not needed here.
# The snapshot holds an empty module of that name for it. A later import gets the real package.
del sys.modules["pyscript"]

if config.lab:
    from jinja2 import ModuleLoader

    from playgrad.core.discovery import PACKAGE_DIRECTORY, open_lab
    from playgrad.ui.page import Page
    from playgrad.ui.templates import create_environment

    templates = create_environment(ModuleLoader(PACKAGE_DIRECTORY / "ui/compiled"))
    xworker.sync.answer = Page(open_lab(config.lab), templates).handle_message
else:
    from playgrad.ui.tasks import run_call

    xworker.sync.answer = run_call
