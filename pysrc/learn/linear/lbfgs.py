"""L-BFGS: descent that learns the loss's curvature from its last few steps.

Newton's method would step along -H⁻¹ g, for the gradient g and the matrix H of second derivatives.
A step s that changed the gradient by d shows that H s ≈ d, and a few such pairs stand in for H.
"""

from collections import deque
from collections.abc import Callable, Generator

import numpy as np

from ..arrays import Array

MAX_PAIRS, MAX_HISTORY_BYTES = 30, 200 << 20


class LBFGS:
    """The state of a minimisation of a convex loss: the weights `w`, their loss and gradient."""

    def __init__(self, precondition: Callable[[Array], Array], w: Array) -> None:
        """`precondition` is a first estimate of H⁻¹, which the pairs correct."""
        self.precondition, self.w = precondition, w
        pair_count = min(max(MAX_HISTORY_BYTES // (2 * w.nbytes), 3), MAX_PAIRS)
        self.pairs: deque[tuple[Array, Array, float]] = deque(maxlen=pair_count)  # s, d, s·d

    def set_objective(
        self, compute_loss: Callable[[Array], Generator[None, None, tuple[float, Array]]]
    ) -> Generator[None]:
        """`compute_loss` returns the loss and its gradient. Earlier pairs are kept."""
        self.compute_loss = compute_loss
        self.loss, self.gradient = yield from compute_loss(self.w)

    def step(self) -> Generator[None, None, bool]:
        """Lower the loss. Yields where it can pause. Returns False if rounding prevents it."""
        step = -self._estimate_newton_step()
        for attempt in range(60):
            self.was_step_shortened = attempt > 0
            if not (slope := np.vdot(step, self.gradient)) < 0:
                return False
            loss, gradient = yield from self.compute_loss(self.w + step)
            # The loss is convex, so a slope that is still negative proves a decrease too. Near the
            # optimum, only that proof survives rounding.
            if loss < self.loss + 1e-4 * slope or np.vdot(step, gradient) < 0:
                break
            step /= 2 if loss < 2 * self.loss else 8
        else:
            return False
        change = gradient - self.gradient
        if (curvature := float(np.vdot(step, change))) > 0:
            self.pairs.append((step, change, curvature))
        self.w, self.loss, self.gradient = self.w + step, loss, gradient
        return True

    def _estimate_newton_step(self) -> Array:
        """H⁻¹ g, by the two loops of Nocedal (1980)."""
        q, factors = self.gradient.copy(), []
        for s, d, curvature in reversed(self.pairs):
            factors.append(np.vdot(s, q) / curvature)
            q -= factors[-1] * d
        q = self.precondition(q)
        if self.pairs:
            _, d, curvature = self.pairs[-1]
            q *= curvature / np.vdot(d, self.precondition(d))
        for (s, d, curvature), factor in zip(self.pairs, reversed(factors), strict=True):
            q += (factor - np.vdot(d, q) / curvature) * s
        return q
