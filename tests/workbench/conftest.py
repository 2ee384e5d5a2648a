import pytest

from playgrad.core.discovery import open_lab
from playgrad.ui import controller
from playgrad.ui.page import Page


@pytest.fixture
def page():
    from playgrad.sitegen.templates import load_templates  # Pyodide has no sitegen

    return Page(open_lab("workbench"), load_templates())


@pytest.fixture
def single_step(monkeypatch):
    """Each call of `run_time_slice` does one step, so tasks stay running between events."""
    monkeypatch.setattr(controller, "TIME_SLICE_SECONDS", -1)
