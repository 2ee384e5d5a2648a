"""Synthetic sample tables, as the text of CSV files."""

from collections.abc import Sequence

import numpy as np

from ...core.i18n import tr
from ...learn.arrays import Array

ROW_COUNT = 400


def generate_rents(rng: np.random.Generator) -> dict[str, Array]:
    """The price of area depends on the district, which a linear model cannot represent."""
    district, floor = rng.integers(0, 3, ROW_COUNT), rng.integers(0, 12, ROW_COUNT)
    area, lift = rng.uniform(25, 140, ROW_COUNT).round(), rng.random(ROW_COUNT) < 0.5
    rent = area * np.array([19, 12, 8])[district] + floor * np.where(lift, 15, -15) + 300
    return {
        "id": np.arange(1001, 1001 + ROW_COUNT),
        "district": np.array(["centre", "river", "suburb"])[district],
        "area": area.astype(int),
        "floor": np.where(rng.random(ROW_COUNT) < 0.02, "NA", floor.astype(str)),
        "lift": np.where(lift, "yes", "no"),
        "door": rng.choice(["red", "green", "white"], ROW_COUNT),
        "rent": rng.normal(rent, 70).astype(int),
    }


def generate_fruit(rng: np.random.Generator) -> dict[str, Array]:
    kind = rng.integers(0, 3, ROW_COUNT)
    width = rng.normal(np.array([7.6, 6.6, 5.8])[kind], 0.55)
    height = width * rng.normal(np.array([0.95, 1.3, 1.35])[kind], 0.1)
    yellow = rng.random(ROW_COUNT) < np.array([0.2, 0.4, 0.9])[kind]
    return {
        "width": width.round(1),
        "height": height.round(1),
        "colour": np.where(yellow, "yellow", "green"),
        "fruit": np.array(["apple", "pear", "lemon"])[kind],
    }


def generate_spirals(rng: np.random.Generator) -> dict[str, Array]:
    arm, radius = rng.integers(0, 2, ROW_COUNT), rng.uniform(0.1, 1, ROW_COUNT)
    angle = 2.5 * np.pi * radius + np.pi * arm
    x, y = rng.normal(radius * np.array([np.cos(angle), np.sin(angle)]), 0.04).round(3)
    return {"x": x, "y": y, "arm": np.array(["A", "B"])[arm]}


SAMPLES = {
    "rents": (tr("Rents"), generate_rents),
    "fruit": (tr("Fruit"), generate_fruit),
    "spirals": (tr("Spirals"), generate_spirals),
}


def create_sample_csv(name: str) -> str:
    columns = SAMPLES[name][1](np.random.default_rng(1))
    rows: list[Sequence[object]] = [list(columns), *zip(*columns.values(), strict=True)]
    return "\n".join(",".join(map(str, row)) for row in rows)
