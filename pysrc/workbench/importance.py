"""Permutation importance: shuffle a column among the held-out rows, and measure the lost score."""

from collections.abc import Generator

import numpy as np

from ..core.steps import scale_progress
from ..files.table_model.model import get_batch_size
from ..train.run import create_rng
from .fit import Fit
from .learners import predict_in_batches
from .metrics import compute_score

MAX_ROWS = 1000
MAX_BATCHES = 150  # of prediction, beyond which fewer rows are used


def compute_importances(fit: Fit) -> Generator[float, None, dict[str, float]]:
    """Each input's loss of score, the largest first. Yields the fraction that is done."""
    schema, rng = fit.data.schema, create_rng(fit.settings.seed, "importance")
    feature_count, held_out_count = len(schema.features), len(fit.outputs)
    row_count = min(max(MAX_BATCHES * get_batch_size(fit.estimator) // feature_count, 50), MAX_ROWS)
    if row_count > held_out_count:  # few rows are repeated, as one shuffle would be mostly chance
        row_count -= row_count % held_out_count
    rows = np.arange(row_count) % held_out_count
    X, y = fit.data.X_held_out[rows], fit.data.y_held_out[rows]
    full_score, losses = compute_score(fit.outputs[rows], y), {}
    for index, (name, inputs) in enumerate(zip(schema.inputs, schema.slices, strict=True)):
        original = X[:, inputs].copy()
        X[:, inputs] = rng.permutation(original)
        steps = predict_in_batches(fit.estimator, X)
        outputs = yield from scale_progress(
            steps, index / feature_count, (index + 1) / feature_count
        )
        losses[name] = full_score - compute_score(outputs, y)
        X[:, inputs] = original
    return dict(sorted(losses.items(), key=lambda item: -item[1]))
