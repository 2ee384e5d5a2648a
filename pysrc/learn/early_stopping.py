"""Early stopping: save copies of the weights during training, and end on the best one."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from .arrays import Array


class Checkpoint(NamedTuple):
    step: int
    loss: float  # lower is better. It is never measured on held-out rows
    weights: Array


@dataclass
class EarlyStopping:
    target_loss: float = -math.inf
    max_stalled_steps: float = math.inf  # after the best checkpoint
    # A new best checkpoint must lower the loss by the sum of these two.
    relative_tolerance: float = 0
    absolute_tolerance: float = 0
    max_bytes: int = 0  # for all checkpoints. The best and the latest are kept regardless
    checkpoints: dict[int, Checkpoint] = field(default_factory=dict)  # by step

    def add_checkpoint(self, step: int, loss: float, weights: Array) -> None:
        """A step keeps its first checkpoint. Beyond `max_bytes`, the worst one is deleted."""
        if step in self.checkpoints:
            return
        self.latest = Checkpoint(step, loss, weights.copy())
        if not self.checkpoints or self._is_improvement(loss):
            self.best = self.latest
        others = [other for other in self.checkpoints.values() if other is not self.best]
        self.checkpoints[step] = self.latest
        if others and len(self.checkpoints) * weights.nbytes > self.max_bytes:
            del self.checkpoints[max(others, key=lambda other: (other.loss, -other.step)).step]

    @property
    def should_stop(self) -> bool:
        is_stalled = self.latest.step - self.best.step >= self.max_stalled_steps
        return is_stalled or self.latest.loss <= self.target_loss

    def _is_improvement(self, loss: float) -> bool:
        return loss <= (1 - self.relative_tolerance) * self.best.loss - self.absolute_tolerance
