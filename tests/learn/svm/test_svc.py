"""The SVM, checked by the Karush-Kuhn-Tucker conditions, with an independent kernel."""

import tracemalloc
from itertools import islice

import numpy as np
import pytest
from gradcheck import estimate_gradient

from playgrad.core.errors import InputError, TrainingError
from playgrad.learn.arrays import HAS_BLAS
from playgrad.learn.svm import matrix, rounds, solver
from playgrad.learn.svm.dual import Dual
from playgrad.learn.svm.interior import take_interior_steps
from playgrad.learn.svm.kernels import RBFKernel
from playgrad.learn.svm.multiclass import count_votes
from playgrad.learn.svm.newton import DirectSolver, invert_symmetric
from playgrad.learn.svm.prediction import compute_rbf_sums, estimate_rbf_sums
from playgrad.learn.svm.svc import SVC
from playgrad.learn.svm.warm_start import MIN_BATCH_SIZE, take_pair_steps

pytestmark = pytest.mark.pyodide


def create_noisy_rows(row_count=120, column_count=3, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(row_count, column_count))
    return X, ((X[:, 0] * X[:, -1] + X[:, 0] > 0) ^ (rng.random(row_count) < 0.1)).astype(int)


def create_blobs(row_count=150, class_count=4):
    rng = np.random.default_rng(1)
    y = rng.integers(class_count, size=row_count)
    return rng.normal(size=(row_count, 3)) + 1.5 * rng.normal(size=(class_count, 3))[y], y


def compute_rbf(X, Z, gamma):
    return np.exp(-gamma * sum((x[:, None] - z) ** 2 for x, z in zip(X.T, Z.T, strict=True)))


def assert_optimal(svm, X, y, weights=None):
    """The Karush-Kuhn-Tucker conditions, for every pair of classes."""
    classes = len(svm.classes_)
    labels = np.searchsorted(svm.classes_, y)
    coef = np.zeros((classes - 1, len(X)))
    coef[:, svm.support_] = svm.dual_coef_
    C = svm.C * (np.ones(classes) if weights is None else np.asarray(weights))[labels]
    for i, j, bias in zip(*np.triu_indices(classes, 1), svm.intercept_, strict=True):
        rows = (labels == i) | (labels == j)
        beta = np.where(labels == i, coef[j - 1], coef[i])[rows]
        sign = np.where(labels[rows] == (j if classes == 2 else i), 1, -1)
        K = (
            X[rows] @ X[rows].T
            if svm.kernel == "linear"
            else compute_rbf(X[rows], X[rows], svm.gamma_)
        )
        alpha, margin = sign * beta, sign * (K @ beta + bias)
        assert ((alpha >= 0) & (alpha <= C[rows])).all()
        assert abs(beta.sum()) <= 1e-9 * alpha.sum()
        assert (margin[alpha < C[rows]] > 1 - 1.1 * svm.tol).all()
        assert (margin[alpha > 0] < 1 + 1.1 * svm.tol).all()


def test_linear_case_on_paper():
    # The margin runs from x = 1 to x = 3, so f(x) = x - 2, and w = 1 = 3 alpha - 1 alpha.
    svm = SVC(C=10, kernel="linear", tol=1e-9).fit([[3], [0], [1], [5]], ["b", "a", "a", "b"])
    assert svm.support_.tolist() == [2, 0]
    assert svm.support_vectors_.tolist() == [[1], [3]]
    assert svm.n_support_.tolist() == [1, 1]
    np.testing.assert_allclose(svm.dual_coef_, [[-0.5, 0.5]])
    np.testing.assert_allclose(svm.coef_, [[1]])
    np.testing.assert_allclose(svm.intercept_, [-2])
    np.testing.assert_allclose(svm.decision_function([[0], [6]]), [-2, 4])
    assert svm.predict([[1.9], [2.1]]).tolist() == ["a", "b"]


@pytest.mark.parametrize(("C", "alpha"), [(10, 2), (0.5, 0.5)])
def test_rbf_case_on_paper(C, alpha):
    # K between the two rows is ½, so f = ±alpha / 2 at them: alpha is 2, if C allows it.
    svm = SVC(C=C, gamma=np.log(2), tol=1e-9).fit([[0], [1]], [0, 1])
    np.testing.assert_allclose(svm.dual_coef_, [[-alpha, alpha]])
    np.testing.assert_allclose(svm.decision_function([[1], [2]]), [alpha / 2, alpha * 7 / 16])


def test_residual_is_the_negative_gradient_and_the_objective_falls():
    X, labels = create_noisy_rows(40)
    y, K = 2.0 * labels - 1, compute_rbf(X, X, 0.5)
    problem = Dual.create(y, np.full(40, 5.0))
    newton = rounds.NewtonSolver(problem, matrix.KernelMatrix(RBFKernel(X, 0.5)))

    def objective():
        return problem.beta @ K @ problem.beta / 2 - y @ problem.beta

    values = [objective() for _ in newton.solve(1e-6)]
    assert values[-1] < values[0] == 0
    assert (np.diff(values) < 1e-12).all()
    np.testing.assert_allclose(-problem.g, estimate_gradient(objective, problem.beta), atol=1e-6)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("C", [1e-12, 1e-3, 1, 1e3, 1e7])
@pytest.mark.parametrize("create_rows", [create_noisy_rows, create_blobs])
def test_optimal_at_any_C(create_rows, kernel, C):
    X, y = create_rows()
    assert_optimal(SVC(C=C, kernel=kernel).fit(X, y), X, y)


@pytest.mark.parametrize("gamma", [1e-15, 1e-5, 50, 1e7, 1e20])
@pytest.mark.parametrize("C", [0.1, 1e5])
def test_optimal_at_any_gamma(gamma, C):
    X, y = create_noisy_rows()
    assert_optimal(SVC(C=C, gamma=gamma).fit(X, y), X, y)


def create_degenerate_problem(name):
    X, y = create_noisy_rows(60)
    return {
        "every row twice, with opposite labels": (np.vstack([X, X]), np.r_[y, 1 - y]),
        "some rows twice, with opposite labels": (np.vstack([X, X[:9]]), np.r_[y, 1 - y[:9]]),
        "few distinct rows": (np.sign(X), y),
        "all rows equal": (np.ones((60, 2)), y),
        "a class with one row": (X, np.arange(60) == 7),
        "a third class with one row": (X, np.r_[2, y[1:]]),
        "constant columns": (np.column_stack([X, np.zeros(60), np.full(60, 7)]), y),
        "one far outlier": (np.vstack([X, [300, 0, 0]]), np.r_[y, 0]),
        "more columns than rows": create_noisy_rows(10, 50),
    }[name]


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("C", [1, 1e4])
@pytest.mark.parametrize(
    "name",
    [
        "every row twice, with opposite labels",
        "some rows twice, with opposite labels",
        "few distinct rows",
        "all rows equal",
        "a class with one row",
        "a third class with one row",
        "constant columns",
        "one far outlier",
        "more columns than rows",
    ],
)
def test_optimal_on_degenerate_problems(name, C, kernel):
    X, y = create_degenerate_problem(name)
    assert_optimal(SVC(C=C, kernel=kernel).fit(X, y), X, y)


@pytest.mark.parametrize("max_size", [300, 10_000])
def test_optimal_with_many_free_rows(monkeypatch, max_size):
    monkeypatch.setattr(rounds, "MAX_WORKING_SET_BYTES", 8 * max_size**2)
    X, y = create_noisy_rows(600, 8)
    svm = SVC(C=50, gamma=0.3).fit(X, y)
    assert (np.abs(svm.dual_coef_) < 50).sum() > 300
    assert_optimal(svm, X, y)


@pytest.mark.parametrize("cached_row_count", [1, 40, 150])
def test_optimal_when_few_kernel_rows_are_cached(monkeypatch, cached_row_count):
    monkeypatch.setattr(matrix, "MAX_CACHE_BYTES", cached_row_count * 400 * 8)
    monkeypatch.setattr(solver, "MAX_PRECOMPUTED_BYTES", 0)
    X, y = create_noisy_rows(400)
    assert_optimal(SVC(C=100).fit(X, y), X, y)


def test_memory_does_not_grow_as_rows_squared(monkeypatch):
    monkeypatch.setattr(matrix, "MAX_CACHE_BYTES", 1 << 20)
    X = np.random.default_rng(0).normal(size=(10_000, 2))
    tracemalloc.start()
    try:
        SVC(C=100).fit(X, X[:, 0] > 0).predict(X)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < len(X) ** 2 / 4


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_moving_the_data_changes_nothing(kernel):
    X, y = create_noisy_rows()
    near, far = (SVC(gamma=1, kernel=kernel, tol=1e-6).fit(X + shift, y) for shift in (0, 1e6))
    np.testing.assert_allclose(far.decision_function(X + 1e6), near.decision_function(X), atol=1e-3)


@pytest.mark.parametrize("settings", [{"C": 1e18}, {"C": 1e300}, {"tol": 1e-18}])
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_a_gap_below_the_rounding_error_is_an_error(settings, kernel):
    X, y = create_degenerate_problem("some rows twice, with opposite labels")
    svm = SVC(kernel=kernel, **settings)
    with pytest.raises(TrainingError, match="did not converge"):
        svm.fit(X, y)
    with pytest.raises(InputError, match="not fitted"):
        svm.predict(X)


def test_tiny_C_with_a_fine_tolerance():
    X, y = create_blobs()
    assert_optimal(SVC(C=1e-7, tol=1e-9).fit(X, y), X, y)


def test_huge_C_is_fine_where_the_classes_can_be_separated():
    X, _ = create_noisy_rows()
    y = X[:, 0] > 0
    assert_optimal(SVC(C=1e300).fit(X, y), X, y)


@pytest.mark.parametrize("create_rows", [create_noisy_rows, create_blobs])
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_stepping_equals_fitting(create_rows, kernel):
    X, y = create_rows()
    stepped, gaps, scores = SVC(C=3, kernel=kernel), [], []
    for gap in stepped.steps(X, y):
        gaps.append(gap)
        scores.append(stepped.score(X, y))
    assert gaps[0] == 2
    assert gaps[-1] < stepped.tol <= min(gaps[:-1])
    assert scores[0] < scores[-1]
    for name, array in SVC(C=3, kernel=kernel).fit(X, y).get_weights().items():
        np.testing.assert_array_equal(stepped.get_weights()[name], array)


def test_sign_follows_the_sorted_labels_and_not_the_first_row():
    X, y = create_noisy_rows()
    expected = SVC(tol=1e-7).fit(X, y).decision_function(X)
    assert expected[y == 1].mean() > 0 > expected[y == 0].mean()
    for order in y.argsort(), y.argsort()[::-1]:
        svm = SVC(tol=1e-7).fit(X[order], y[order])
        np.testing.assert_allclose(svm.decision_function(X), expected, atol=1e-5)
    renamed = SVC(tol=1e-7).fit(X, np.array(["win", "draw"])[y])
    np.testing.assert_allclose(renamed.decision_function(X), -expected, atol=1e-5)


def test_several_classes_vote_in_pairs():
    X, y = create_blobs()
    svm, votes = SVC(gamma=0.5, tol=1e-7).fit(X, y), np.zeros((len(X), 4))
    for i, j in zip(*np.triu_indices(4, 1), strict=True):
        rows = (y == i) | (y == j)
        votes[np.arange(len(X)), SVC(gamma=0.5, tol=1e-7).fit(X[rows], y[rows]).predict(X)] += 1
    np.testing.assert_array_equal(svm.predict(X), votes.argmax(axis=1))
    np.testing.assert_array_equal(svm.decision_function(X).round(), votes)
    np.testing.assert_array_equal(y[svm.support_], np.arange(4).repeat(svm.n_support_))


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize(
    "max_values", [1, 50_000, 10**7], ids=["one by one", "in batches", "at once"]
)
def test_optimal_with_ten_classes(monkeypatch, kernel, max_values):
    monkeypatch.setattr(solver, "MAX_BATCH_VALUES", max_values)
    monkeypatch.setattr(solver, "MAX_INTERIOR_ROWS", max_values // 50)
    X, y = create_blobs(250, 10)
    assert_optimal(SVC(kernel=kernel).fit(X, y), X, y)


def create_batch(count, row_count, C):
    X, y = map(
        np.array,
        zip(*(create_noisy_rows(row_count, seed=seed) for seed in range(count)), strict=True),
    )
    is_row = np.arange(row_count) < row_count - np.arange(count)[:, None]
    return X, Dual.create(2.0 * y - 1, C * is_row * (1.0 + y))


@pytest.mark.parametrize("count", [1, 3 * MIN_BATCH_SIZE])
def test_pair_steps_alone_solve_easy_problems(count):
    X, dual = create_batch(count, 60, C=0.05)
    K = np.array([compute_rbf(rows, rows, 1) for rows in X])
    list(take_pair_steps(dual, K, 1e-3))
    np.testing.assert_allclose(dual.g, dual.y - np.matvec(K, dual.beta), atol=1e-12)
    dual.update_gap()
    assert (dual.gap < 1e-3).all()


@pytest.mark.parametrize("size", [1, 40, 97, 301])
def test_block_inverse_equals_that_of_lapack(size):
    X, _ = create_noisy_rows(size)
    K = compute_rbf(X, X, 0.5) + 0.1 * np.eye(size)
    np.testing.assert_allclose(invert_symmetric(K), np.linalg.inv(K), atol=1e-8)


def test_an_inaccurate_inverse_is_not_used():
    X, y = create_noisy_rows(400)
    K, g = compute_rbf(X, X, 0.01), y - 0.5
    DirectSolver(K, g, 1e-6).solve(d := np.zeros(400), np.ones(400, bool))
    assert np.ptp(g - K @ d - 1e-6 * d) < 1e-5


def test_a_reused_inverse_solves_the_system_of_the_remaining_variables():
    (X, y), is_free = create_noisy_rows(200), np.arange(200) % 4 > 0
    K = compute_rbf(X, X, 0.5)
    reused = DirectSolver(K, y - 0.5, 0.1)
    reused.solve(d := np.zeros(200), np.ones(200, bool))
    d[~is_free] = 0.3
    reused.solve(d, is_free)
    assert reused.has_inverse
    assert (d[~is_free] == 0.3).all()
    assert abs(d.sum()) < 1e-9
    assert np.ptp((y - K @ d - 0.1 * d)[is_free]) < 1e-6  # each is the bias


@pytest.mark.parametrize("C", [1e-3, 1, 1e3])
def test_interior_points_alone_solve_linear_problems(C):
    X, dual = create_batch(4, 100, C)
    list(take_interior_steps(dual, X, (X**2).sum(axis=2).max(), 1e-3))
    np.testing.assert_allclose(dual.g, dual.y - np.matvec(X @ X.mT, dual.beta), atol=1e-8)
    dual.update_gap()
    assert (dual.gap < 1e-3).all()


@pytest.mark.parametrize("seed", range(12))
def test_optimal_with_a_linear_kernel_unscaled_columns_and_large_C(seed):
    X, y = create_noisy_rows(100, 12, seed)
    X *= 10 ** np.random.default_rng(seed).uniform(-3, 2.5, 12)
    assert_optimal(SVC(C=1e7, kernel="linear", tol=0.1).fit(X, y), X, y)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_copies_of_a_row_share_its_beta(kernel):
    X, y = create_blobs(40, 3)
    source = np.random.default_rng(0).integers(40, size=300)
    svm = SVC(C=0.1, kernel=kernel, class_weight={1: 0.7}).fit(X[source], y[source])
    assert_optimal(svm, X[source], y[source], [1, 0.7, 1])
    shares = np.column_stack([source[svm.support_], svm.dual_coef_.T])
    assert len(np.unique(shares, axis=0)) == len(np.unique(shares[:, 0])) < len(shares)


@pytest.mark.skipif(not HAS_BLAS, reason="The browser solves only small systems directly.")
def test_slow_conjugate_gradients_are_replaced_by_a_direct_solve():
    X, y = create_noisy_rows(800, 8)
    y = np.random.default_rng(0).permutation(y)
    svm = SVC(C=1e9, gamma=0.003)
    assert sum(1 for _ in islice(svm.steps(X, y), 8000)) < 8000
    assert_optimal(svm, X, y)


@pytest.mark.parametrize("create_rows", [create_noisy_rows, create_blobs])
@pytest.mark.parametrize("C", [1, 1e3])
def test_rows_next_to_the_boundary_get_the_class_of_float64(create_rows, C):
    X, y = create_rows(300)
    svm = SVC(C=C).fit(X, y)

    def select_classes(f):
        return f[0] >= 0 if len(f) == 1 else count_votes(f, len(svm.classes_)).argmax(axis=0)

    def predict_exactly(Z):
        return select_classes(svm._compute_decisions(Z))

    inside, outside = np.random.default_rng(0).normal(size=(2, 3000, 3))
    for _ in range(30):  # bisection
        middle = (inside + outside) / 2
        same = (predict_exactly(middle) == predict_exactly(inside))[:, None]
        inside, outside = np.where(same, middle, inside), np.where(same, outside, middle)
    assert (predict_exactly(inside) != predict_exactly(outside)).mean() > 0.3
    for Z in inside, outside:
        np.testing.assert_array_equal(svm.predict(Z), predict_exactly(Z))


@pytest.mark.parametrize("gamma", [1e-40, 1e-3, 0.3, 30, 1e40])
@pytest.mark.parametrize("size", [1e-60, 1, 1e3])
def test_estimated_sums_are_within_their_bounds(gamma, size):
    rng = np.random.default_rng(0)
    X, Z = (100 + rng.normal(size=(rows, 5)) for rows in (100, 900))
    weights = size * rng.normal(size=(2, 100))
    sums, errors = estimate_rbf_sums(weights, X, Z, gamma).swapaxes(0, 1)
    assert (np.abs(sums - weights @ compute_rbf(X, Z, gamma)) <= errors + 1e-10 * size).all()


def test_class_weights_scale_the_bounds():
    X, y = create_blobs()
    assert_optimal(SVC(class_weight={0: 5, 2: 0.1}).fit(X, y), X, y, [5, 1, 0.1, 1])
    assert_optimal(SVC(class_weight="balanced").fit(X, y), X, y, len(y) / (4 * np.bincount(y)))


def test_named_gammas():
    X, y = [[0, 0], [4, 4]], [0, 1]
    assert SVC(gamma="scale").fit(X, y).gamma_ == 1 / 8
    assert SVC(gamma="auto").fit(X, y).gamma_ == 1 / 2


@pytest.mark.parametrize("create_rows", [create_noisy_rows, create_blobs])
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_weights_round_trip(create_rows, kernel):
    X, y = create_rows()
    svm, copy = SVC(kernel=kernel).fit(X, y), SVC()
    assert all(array.dtype != object for array in svm.get_weights().values())
    copy.set_weights(svm.get_weights())
    np.testing.assert_array_equal(copy.decision_function(X), svm.decision_function(X))
    np.testing.assert_array_equal(copy.support_, svm.support_)
    np.testing.assert_array_equal(copy.n_support_, svm.n_support_)


def test_five_arrays_make_a_two_class_model():
    svm = SVC()
    svm.set_weights(
        {
            "support_vectors": np.array([[1.0], [0.0]]),
            "dual_coef": np.array([[2.0, -2.0]]),
            "intercept": np.array([0.25]),
            "gamma": np.array(np.log(2)),
            "classes": np.array(["draw", "win"]),
        }
    )
    np.testing.assert_allclose(svm.decision_function([[0], [1]]), [-0.75, 1.25])
    assert svm.predict([[0], [1]]).tolist() == ["draw", "win"]


@pytest.mark.parametrize("jitter", [0, 1e-3], ids=["on a board", "anywhere"])
def test_sums_over_many_rows(jitter):
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(50, 5)), rng.normal(size=(2, 50))
    Z = rng.integers(4, size=(1500, 5)) + jitter * rng.normal(size=(1500, 5))
    np.testing.assert_allclose(
        compute_rbf_sums(weights, X, Z, 0.3), weights @ compute_rbf(X, Z, 0.3), atol=1e-12
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"C": 0}, "C must"),
        ({"gamma": -1}, "gamma must"),
        ({"gamma": "wide"}, "scale, auto"),
        ({"gamma": 1e308}, "too large"),
        ({"tol": np.nan}, "tol must"),
        ({"kernel": "poly"}, "rbf, linear"),
        ({"class_weight": "even"}, "balanced"),
        ({"class_weight": {5: 1}}, "not a class"),
        ({"class_weight": {0: -1}}, "class_weight must"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        SVC(**settings).fit(*create_noisy_rows())


@pytest.mark.parametrize("settings", [{}, {"gamma": 1}, {"kernel": "linear", "gamma": 1}])
def test_numbers_that_would_overflow_are_refused(settings):
    X, y = create_noisy_rows()
    with pytest.raises(InputError, match="too large"):
        SVC(**settings).fit(X * 1e200, y)
