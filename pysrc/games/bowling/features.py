"""A model's inputs. Each function takes sheets of shape (n, 11, 2)."""

import numpy as np

from ...core.i18n import tr
from ...learn.arrays import Array
from .rules import PIN_COUNT

FEATURE_NAMES = (
    tr("all pins"),
    tr("spare × next ball"),
    tr("strike × next frame’s pins"),
    tr("strike × next strike × the ball after it"),
)


def flatten_balls(sheets: Array) -> Array:
    """(n, 22): the pins of each ball."""
    return sheets.reshape(len(sheets), -1).astype(float)


def compute_features(sheets: Array) -> Array:
    """(n, 4), in the order of FEATURE_NAMES. The last three sum over frames 1 to 9."""
    first, pins = sheets[..., 0], sheets.sum(axis=2)
    strike = first == PIN_COUNT
    spare = (pins == PIN_COUNT) & ~strike
    current, following, after = slice(0, 9), slice(1, 10), slice(2, 11)
    terms = [
        pins,
        spare[:, current] * first[:, following],
        strike[:, current] * pins[:, following],
        strike[:, current] * strike[:, following] * first[:, after],
    ]
    return np.column_stack([term.sum(axis=1) for term in terms]).astype(float)
