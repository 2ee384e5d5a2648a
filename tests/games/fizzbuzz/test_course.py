"""What the FizzBuzz lesson claims, and the solutions of the exercises."""

import numpy as np
import pytest
from gradcheck import estimate_gradient
from lab_helpers import run_lesson_step

from playgrad.games.fizzbuzz.lab import exercises
from playgrad.games.fizzbuzz.recipe import TRAINING_COUNT, get_number_sets
from playgrad.games.fizzbuzz.rules import CLASS_FREQUENCIES, encode_bits
from playgrad.learn.nn.losses import compute_cross_entropy
from playgrad.learn.nn.optimisers import Adam
from playgrad.ui.course import AnswerError
from playgrad.ui.course.running import Output


def run_step(name, expected_choice):
    lab, choice, figures = run_lesson_step("fizzbuzz", name)
    assert choice == expected_choice
    return lab, figures


def test_the_classic_generalises_after_many_epochs():
    _, figures = run_step("bits", 0)
    assert (figures["fizzbuzz_count"], figures["correct_count"]) == (0, 20)
    assert figures["accuracy"] > 0.999
    assert figures["epochs"] > 20


def test_the_first_adam_step_ignores_the_size_of_a_gradient():
    _, figures = run_step("adam", 2)
    assert abs(figures["large"]["g"] / figures["small"]["g"]) == pytest.approx(1000, rel=0.01)
    for weight in figures["large"], figures["small"]:
        assert weight["change"] == pytest.approx(-figures["rate"] * np.sign(weight["g"]), rel=0.005)
    assert figures["selected"]["loss"] == pytest.approx(-np.log(figures["selected"]["probability"]))


def test_it_first_learns_the_baseline_and_no_one_bit_tells_more():
    lab, _ = run_step("lazy", 2)
    for number in range(1, 31):
        lab.on_select(str(number))
        assert list(lab.get_context()["probabilities"].values()) == pytest.approx(
            CLASS_FREQUENCIES, abs=0.15
        )
    assert lab.model.curve["held out"][-1] > 0.5
    numbers = np.arange(1, 2**20)
    for divisor in 3, 5:
        np.testing.assert_allclose(
            encode_bits(numbers[divisor - 1 :: divisor]).mean(0), 0.5, atol=0.001
        )


def test_a_thousand_numbers_are_memorised():
    lab, figures = run_step("memorising", 0)
    assert figures["training"] > 0.98
    assert figures["weight_count"] > len(get_number_sets(lab.model)["training"]) == 1000
    assert lab.model.curve["held out loss"][-1] > 2 * lab.model.curve["held out loss"][0]


def test_digits_reveal_5_but_not_3():
    lab, _ = run_step("digits", 1)
    assert [answer.class_name for answer in lab.get_context()["answers"]] == (
        ["number"] * 4 + ["buzz"]
    ) * 6


def test_sines_need_far_less():
    lab, figures = run_step("sines", 2)
    has_found_5 = (
        np.abs(np.subtract(lab.model.curve["held out"], 2 / 3)) < 0.03
    )  # 3 alone gives 4/5
    assert has_found_5.sum() > 5
    assert figures["example_count"] == pytest.approx(TRAINING_COUNT / 4, rel=0.05)
    assert figures["classic"]["weight_count"] > 20 * figures["champion"]
    assert figures["classic"]["example_count"] > 100 * figures["example_count"]


def test_one_unit_turns_by_each_bits_remainder():
    _, figures = run_step("inside", 0)
    assert figures["classic"] < 0.5
    np.testing.assert_allclose(figures["thirds"], [2**bit % 3 for bit in range(20)], atol=0.04)


def test_small_numbers_teach_nothing_of_large_ones():
    _, figures = run_step("larger", 2)
    assert figures["held_out"] > 0.999


def test_the_solutions_agree_with_finite_differences_and_with_the_library():
    rng = np.random.default_rng(0)
    logits, labels = exercises.EXERCISES[0].arguments(rng)
    losses = exercises.softmax_loss, compute_cross_entropy
    np.testing.assert_allclose(*(np.append(*loss(logits, labels)) for loss in losses))
    x, W, b, dy = exercises.EXERCISES[1].arguments(rng)
    for gradient, array in zip(exercises.layer_backward(x, W, b, dy), (W, b, x), strict=True):
        expected = estimate_gradient(lambda: np.sum(dy * np.maximum(x @ W + b, 0)), array)
        np.testing.assert_allclose(gradient, expected, atol=1e-6)
    w = rng.normal(size=3)
    adam, m, v = Adam(w.copy()), 0, 0
    for t, g in enumerate(rng.normal(size=(5, len(w))), 1):
        adam.step(g, 0.1)
        w, m, v = exercises.adam_step(w, g, m, v, t, 0.1)
    np.testing.assert_allclose(w, adam.w)


@pytest.mark.parametrize(
    ("weights", "hint"),
    [
        ("[-2 * math.pi * 2 ** (19 - i) / divisor for i in range(20)]", None),
        ("2 * np.pi * 2 ** np.arange(20) / divisor", "reversed"),
        ("2 ** np.arange(20)[::-1] / divisor", "radians"),
        ("np.pi * 2 ** np.arange(20)[::-1] / divisor", "not π"),
        ("2 * np.pi * 2 ** np.arange(20)[::-1] / 3", "whole turn."),
        ("np.zeros(20)", "whole turn."),
    ],
)
def test_any_weights_that_find_the_multiples_pass(weights, hint):
    source = f"def remainder_weights(divisor):\n    return {weights}"
    checking = exercises.EXERCISES[-1].check_answer(source, 1, Output())
    if hint:
        with pytest.raises(AnswerError) as raised:
            list(checking)
        assert hint in raised.value.hint
    else:
        assert list(checking)
