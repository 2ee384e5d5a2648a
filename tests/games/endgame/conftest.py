import pytest

from playgrad.train import grid


@pytest.fixture
def small_grids(monkeypatch):
    monkeypatch.setattr(grid, "COARSE_GRID", grid.Grid([1.0, 64.0], [0.03, 0.25]))
    monkeypatch.setattr(grid, "FINE_FACTORS", [0.8, 1.2])


@pytest.fixture
def one_cell_grids(monkeypatch):
    monkeypatch.setattr(grid, "COARSE_GRID", grid.Grid([4.0], [0.25]))
    monkeypatch.setattr(grid, "FINE_FACTORS", [1.2])
