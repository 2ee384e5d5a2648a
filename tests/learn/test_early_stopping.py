import numpy as np

from playgrad.learn.early_stopping import EarlyStopping


def add_checkpoints(stopping, losses):
    """Returns `should_stop` after each. One array of 8 bytes is overwritten between them."""
    weights, decisions = np.zeros(1), []
    for step, loss in enumerate(losses):
        weights[:] = step
        stopping.add_checkpoint(step, loss, weights)
        decisions.append(stopping.should_stop)
    return decisions


def test_an_improvement_within_the_tolerance_counts_as_a_stall():
    stopping = EarlyStopping(max_stalled_steps=2, relative_tolerance=0.1)
    assert add_checkpoints(stopping, [4, 5, 3, 2.9, 2.8]) == [False] * 4 + [True]
    assert stopping.best.weights.tolist() == [2]
    assert list(stopping.checkpoints) == [2, 4]


def test_reaching_the_target_loss_stops():
    assert add_checkpoints(EarlyStopping(target_loss=0), [1, 0.001, 0]) == [False, False, True]


def test_the_worst_checkpoints_are_deleted_and_the_later_one_wins_a_tie():
    stopping = EarlyStopping(max_bytes=24)
    add_checkpoints(stopping, [2, 1, 5, 2, 1, 9])
    assert (list(stopping.checkpoints), stopping.best.step) == ([1, 4, 5], 4)
    stopping.add_checkpoint(5, 0, np.zeros(1))
    assert stopping.checkpoints[5].loss == 9
