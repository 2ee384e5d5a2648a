"""The golden point exercises. Their text is in lessons/LANGUAGE/exercises.md."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np

from ....core.i18n import tr
from ....learn.arrays import Array
from ....ui.course import AnswerError, EditableCode, Exercise
from ....ui.course.checking import Function
from ....ui.course.running import Output
from ..players import custom
from ..rules import Bids
from .bot_exercise import BotExercise

DRAW_COUNT = 2000
TOLERANCE = 0.055  # five standard errors of a frequency among DRAW_COUNT


def q_update(Q: Array, s: int, a: int, r: float, s_next: int, rate: float, discount: float) -> Any:
    y = r + discount * Q[s_next].max()
    return Q[s, a] + rate * (y - Q[s, a])


def _sample_transition(rng: np.random.Generator) -> Sequence[Any]:
    states, actions = int(rng.integers(2, 4)), int(rng.integers(4, 6))
    s, s_next = rng.choice(states, 2, replace=False).tolist()
    table, a = rng.uniform(1, 15, (states, actions)).round(1), int(rng.integers(actions))
    rate, discount = rng.uniform([0.05, 0.6], [0.45, 0.95]).round(2).tolist()
    return table, s, a, float(rng.choice([-2, 0, 11])), s_next, rate, discount


def _create_update(future: Function) -> Function:
    """The update, with `future(Q, s, a, s_next, discount)` as the value of the next state."""
    return lambda Q, s, a, r, n, rate, d: Q[s, a] + rate * (r + future(Q, s, a, n, d) - Q[s, a])


UPDATE = Exercise(
    q_update,
    _sample_transition,
    returns=("Q[s, a]",),
    common_errors={
        _create_update(lambda Q, s, a, n, d: 0): tr(
            "The target is only the reward. Add what the next state is worth."
        ),
        _create_update(lambda Q, s, a, n, d: Q[n].max()): tr(
            "The discount is missing. It multiplies the best next Q."
        ),
        _create_update(lambda Q, s, a, n, d: d * Q[s].max()): tr(
            "You took the best of this state’s row. The future is in the row of s_next."
        ),
        _create_update(lambda Q, s, a, n, d: d * Q.max()): tr(
            "You took the best of the whole table. Only the row of s_next can be reached."
        ),
        _create_update(lambda Q, s, a, n, d: d * Q[n, a]): tr(
            "You assumed the same action again. Take the best action of the next state."
        ),
        _create_update(lambda Q, s, a, n, d: d * Q[n].argmax()): tr(
            "argmax tells which action is best. You need its value: max."
        ),
        _create_update(lambda Q, s, a, n, d: d * Q[n].max() + Q[s, a]): tr(
            "Q would grow for ever. The step is the rate times the gap: target minus the old Q."
        ),
        lambda Q, s, a, r, n, rate, d: r + d * Q[n].max(): tr(
            "That is the target itself. Go only part of the way to it, by the rate."
        ),
        lambda Q, s, a, r, n, rate, d: rate * (r + d * Q[n].max() - Q[s, a]): tr(
            "That is the step alone. Add it to the old Q."
        ),
    },
)


def epsilon_greedy(q: Array, epsilon: float, rng: np.random.Generator) -> Any:
    if rng.random() < epsilon:  # explore
        return rng.integers(len(q))
    best = [a for a in range(len(q)) if q[a] == q.max()]  # several, if there is a tie
    return best[rng.integers(len(best))]


def _compute_shares(
    q: Array, epsilon: float, greedy: Array, exploring: Array | None = None
) -> Array:
    """The probability of each action, given masks of the greedy and the exploring actions."""
    exploring = np.ones(len(q)) if exploring is None else exploring
    return (1 - epsilon) * greedy / greedy.sum() + epsilon * exploring / exploring.sum()


@dataclass(frozen=True)
class Policy:
    """A policy that is defined by the probability that it gives each action."""

    compute_shares: Callable[[Array, float], Array]

    def __call__(self, q: Array, epsilon: float, rng: np.random.Generator) -> Any:
        return self.compute_shares(q, epsilon).cumsum()[:-1].searchsorted(rng.random())


def _sample_row(rng: np.random.Generator) -> Sequence[Any]:
    return np.append(rng.permutation([12.5, 11.0, 9.5]), 10.5), 0.8


class PolicyExercise(Exercise):
    """A random choice is judged by how often it takes each action."""

    def judge_answer(
        self, answer: Function, rng: np.random.Generator, output: Output
    ) -> Iterator[float | str]:
        q, epsilon = self.arguments(rng)
        cases = (q, epsilon), (q, 0.2), (np.minimum(q, np.sort(q)[-2]), 0.0)
        for case_index, (q, epsilon) in enumerate(cases):
            given, shares = f"q = {q}\nepsilon = {epsilon:g}", np.zeros(len(q))
            for draw in range(DRAW_COUNT):
                with (Output() if draw else output).capture_streams():  # show one call's output
                    action = answer(q.copy(), epsilon, rng)
                if not isinstance(action, int | np.integer) or not 0 <= action < len(q):
                    message = tr(
                        "It returned {value}, which is not an action.", value=repr(action)[:60]
                    )
                    hint = tr(
                        "Return an index of q, a whole number from 0 to len(q) - 1, "
                        "not a value of q."
                    )
                    raise AnswerError(message, hint, given)
                shares[action] += 1 / DRAW_COUNT
                if draw % 100 == 0:
                    yield (case_index + draw / DRAW_COUNT) / len(cases)
            self._compare_shares(shares, q, epsilon, given)
        yield tr(
            "Over {draws:,} choices it took each action as often as it should.",
            draws=DRAW_COUNT * len(cases),
        )

    def _compare_shares(self, shares: Array, q: Array, epsilon: float, given: str) -> None:
        expected = _compute_shares(q, epsilon, q == q.max())
        worst = np.abs(shares - expected).argmax()
        if abs(shares - expected)[worst] > TOLERANCE:
            errors = {
                hint: abs(shares - policy.compute_shares(q, epsilon)).max()
                for policy, hint in self.common_errors.items()
                if isinstance(policy, Policy)
            }
            hint = min(errors, key=errors.__getitem__)
            message = tr(
                "Action {action} should be taken {expected:.0%} of the time, "
                "and yours takes it {actual:.0%}.",
                action=worst,
                expected=expected[worst],
                actual=shares[worst],
            )
            raise AnswerError(message, hint if errors[hint] < TOLERANCE else "", given)


CHOICE = PolicyExercise(
    epsilon_greedy,
    _sample_row,
    returns=("action",),
    common_errors={
        Policy(lambda q, e: _compute_shares(q, e, np.arange(len(q)) == q.argmax())): tr(
            "argmax always takes the first of a tie. Pick among all the best at random."
        ),
        Policy(lambda q, e: _compute_shares(q, 0, q == q.max())): tr(
            "It never explores. Compare rng.random() with epsilon."
        ),
        Policy(lambda q, e: _compute_shares(q, 1 - e, q == q.max())): tr(
            "The comparison is the wrong way round: epsilon is the chance of exploring."
        ),
        Policy(lambda q, e: _compute_shares(q, e, q == q.max(), q < q.max())): tr(
            "Exploring picks among all actions, the best one too."
        ),
        Policy(
            lambda q, e: _compute_shares(q, e, q == q.max(), np.arange(len(q)) < len(q) - 1)
        ): tr("The last action is never explored. rng.integers(n) already stops short of n."),
        Policy(lambda q, e: _compute_shares(q, e, q == q.min())): tr(
            "It takes the lowest Q. Q is points: more is better."
        ),
    },
)


def dqn_targets(rewards: Array, q_next: Array, goes_on: Array, discount: float) -> Array:
    return rewards[:, 0] + discount * goes_on * q_next.max(axis=1)


def _sample_batch(rng: np.random.Generator) -> Sequence[Any]:
    n, actions = int(rng.integers(4, 6)), int(rng.integers(2, 4))
    rewards, q_next = rng.choice([-2.0, 0, 11], (n, 1)), rng.uniform(1, 15, (n, actions)).round(1)
    return rewards, q_next, rng.permutation(n).clip(max=1.0), round(rng.uniform(0.6, 0.95), 2)


TARGETS = Exercise(
    dqn_targets,
    _sample_batch,
    returns=("targets",),
    common_errors={
        lambda r, q, on, d: r + d * on * q.max(axis=1): tr(
            "A column (n, 1) plus a row (n,) broadcasts to a table (n, n), with no error. "
            "Every reward met every round’s future. Use rewards[:, 0]."
        ),
        lambda r, q, on, d: r[:, 0] + d * q.max(axis=1): tr(
            "Where goes_on is 0 the game is over, and the target is the reward alone."
        ),
        lambda r, q, on, d: r[:, 0] + d * (1 - on) * q.max(axis=1): tr(
            "goes_on is 1 where there is a future, so multiply by it as it is."
        ),
        lambda r, q, on, d: on * (r[:, 0] + d * q.max(axis=1)): tr(
            "The last round’s reward still counts. goes_on multiplies only the future."
        ),
        lambda r, q, on, d: r[:, 0] + d * on * q.max(): tr(
            "You took the best of the whole batch. Each row needs its own: axis=1."
        ),
        lambda r, q, on, d: r[:, 0] + on * q.max(axis=1): tr(
            "The discount is missing. It multiplies the best next Q."
        ),
    },
)


def my_bids(past: Sequence[float], rng: Random) -> Bids:
    G = 0.9 * sum(past) / len(past)  # the usual G, without our own bids of 99
    if rng.random() < 0.25:
        # A bid of 99 raises the mean of the 20 bids. The second bid is the G that results.
        return 99, G + 0.618 * (99 - G) / 20
    return 0.83 * G, G


BOT = BotExercise(
    my_bids, lambda rng: (), ("first", "second"), replaces=EditableCode("yours", "", custom.my_bids)
)

EXERCISES = (UPDATE, CHOICE, TARGETS, BOT)
