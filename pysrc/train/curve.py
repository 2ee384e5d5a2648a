"""Measurements over a run of any length, in bounded memory."""

from collections.abc import Mapping

MAX_POINTS = 400


class Curve:
    """Named columns of numbers, with a row every `stride` steps, and one for the latest step."""

    def __init__(self, stride: int = 1) -> None:
        self.stride = stride
        self.columns: dict[str, list[float]] = {}

    def is_due(self, step: int) -> bool:
        return step % self.stride == 0

    def add_row(self, step: int, values: Mapping[str, float]) -> None:
        steps = self.columns.setdefault("step", [])
        if steps and (steps[-1] % self.stride or steps[-1] == step):
            for column in self.columns.values():
                column.pop()
        if len(steps) == MAX_POINTS:
            self.stride *= 2
            for column in self.columns.values():
                del column[1::2]
        steps.append(step)
        for name, value in values.items():
            self.columns.setdefault(name, []).append(float(value))
