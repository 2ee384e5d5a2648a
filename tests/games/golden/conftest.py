import pytest

from playgrad.core.discovery import open_lab


@pytest.fixture
def lab():
    return open_lab("golden")
