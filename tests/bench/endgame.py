"""The SVM beside LIBSVM, scikit-learn and libsvm-js, and the endgame models' accuracy.

Arguments select parts by name: classic, agreement, sizes, accuracy, browser.
"""

import json
import sys
import tracemalloc
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import svm_problems
from libsvm import svmutil
from measure import IS_LONG, SHARED, has_shared_data, measure_best_time, open_peer_page, select_size
from sklearn import datasets, svm

from playgrad import SVC
from playgrad.games.endgame.recipe import (
    PRESETS,
    EndgameRun,
    EndgameSettings,
    Split,
    load_shipped_model,
)
from playgrad.games.endgame.tablebase import BLACK, ILLEGAL, WHITE, compute_depths
from playgrad.learn.cross_validation import assign_stratified_folds
from playgrad.learn.svm.search import iter_cells
from playgrad.train.grid import COARSE_GRID, Grid

C, GAMMA = 256.0, 2**-3.6
GRID = select_size(
    COARSE_GRID if IS_LONG else COARSE_GRID._replace(gammas=COARSE_GRID.gammas[2::6]),
    smoke=Grid([1.0, 4.0, 16.0, 64.0], [0.125, 0.25]),
)
REPEAT_COUNT = select_size(15, smoke=1)  # enough for the browser to optimise its WebAssembly
LIBSVM_OPTIONS = "-q -h 1 -m 200"

PYTHON_IN_BROWSER = """
import json, timeit
import numpy as np
from playgrad import SVC
from playgrad.learn.cross_validation import assign_stratified_folds
from playgrad.learn.svm.search import iter_cells

def measure_seconds(function, repeat_count):
    return min(timeit.repeat(function, "gc.enable()", number=1, repeat=repeat_count))

X, y, Z, expected, C, gamma, repeat_count, Cs, gammas = json.loads({!r})
X, y, Z, model = np.array(X), np.array(y), np.array(Z), SVC(C=C, gamma=gamma)
folds = assign_stratified_folds(y, 5, 0)
json.dumps({{
    "fit": measure_seconds(lambda: model.fit(X, y), repeat_count),
    "predict": measure_seconds(lambda: model.predict(Z), repeat_count),
    "correct": int((model.predict(Z) == expected).sum()),
    "grid": measure_seconds(lambda: [list(iter_cells(X, y, folds, Cs, g)) for g in gammas], 1),
}})
"""
PEER_IN_BROWSER = """async ([X, y, Z, expected, cost, gamma, repeatCount, cells]) => {
  const directory = "node_modules/libsvm-js/dist/browser/wasm/";
  const download = window.fetch;  // libsvm-js looks for its .wasm beside the page
  window.fetch = (name) => download(directory + String(name).split("/").pop());
  const module = { exports: {} };
  const source = await (await fetch("libsvm.js")).text();
  new Function("module", "exports", source)(module, module.exports);
  const SVM = await module.exports;
  const createModel = (cost, gamma) =>
    new SVM({ cost, gamma, shrinking: true, cacheSize: 200, quiet: true });
  const measureSeconds = (run, length) => Math.min(...Array.from({ length }, () => {
    const start = performance.now();
    run();
    return (performance.now() - start) / 1000;
  }));
  const model = createModel(cost, gamma);
  return {
    fit: measureSeconds(() => model.train(X, y), repeatCount),
    predict: measureSeconds(() => model.predict(Z), repeatCount),
    correct: model.predict(Z).filter((label, i) => label === expected[i]).length,
    grid: measureSeconds(() => cells.map((c) => createModel(...c).crossValidation(X, y, 5)), 1),
  };
}"""


def print_times(task, seconds, peer_seconds, peer):
    ratio = peer_seconds / seconds
    print(f"{task:52} {seconds:8.3f} s   {peer} {peer_seconds:8.3f} s   {ratio:5.2f}x", flush=True)


def sample_cells(gammas):
    """Evenly spaced cells of the grid for a peer, the factor for their time, and a description."""
    cells = list(product(GRID.Cs, gammas))
    stride = 13 if len(cells) > 200 else 8
    sample = cells[stride // 2 :: stride]
    return sample, len(cells) / len(sample), f"{len(cells)} cells (the peer's from {len(sample)})"


def load_classic_split():
    arrays = svm_problems.load_classic_split(SHARED)
    return [select_size(array, smoke=array[::20]) for array in arrays]


def compare_classic():
    X, y, Z, expected = load_classic_split()
    problem = svmutil.svm_problem(y.astype(float), X)

    def train_peer(C, gamma, options=""):
        with redirect_stdout(None):
            return svmutil.svm_train(problem, f"{LIBSVM_OPTIONS} -c {C} -g {gamma} {options}")

    seconds, model = measure_best_time(lambda: SVC(C=C, gamma=GAMMA).fit(X, y), 7)
    peer_seconds, peer = measure_best_time(lambda: train_peer(C, GAMMA), 7)
    print_times("One fit, classic split", seconds, peer_seconds, "LIBSVM")

    nodes = [svmutil.gen_svm_nodearray(row)[0] for row in Z]  # LIBSVM's input format, not timed
    seconds, predicted = measure_best_time(lambda: model.predict(Z), 7)
    predict_row = partial(svmutil.libsvm.svm_predict, peer)
    peer_seconds, labels = measure_best_time(lambda: list(map(predict_row, nodes)))
    print_times(f"Predicting {len(Z):,} rows", seconds, peer_seconds, "LIBSVM")
    jittered = Z + np.random.default_rng(0).normal(scale=0.01, size=Z.shape)
    seconds, _ = measure_best_time(lambda: model.predict(jittered))
    print_times("  as many with continuous values", seconds, peer_seconds, "LIBSVM")
    print(f"Correct: {sum(predicted == expected):,}; LIBSVM {sum(labels == expected):,}")

    peer_rows, peer_beta = np.array(peer.get_sv_indices()) - 1, np.array(peer.get_sv_coef())
    objective = svm_problems.compute_objective(model.support_vectors_, model.dual_coef_, GAMMA)
    peer_objective = svm_problems.compute_objective(X[peer_rows], peer_beta, GAMMA)
    print(
        f"Dual objective: {objective:.3f}; LIBSVM {peer_objective:.3f}; "
        f"relative difference {abs(objective / peer_objective - 1):.1e}"
    )

    (cells, factor, description), folds = (
        sample_cells(GRID.gammas),
        assign_stratified_folds(y, 5, 0),
    )
    seconds, _ = measure_best_time(
        lambda: [list(iter_cells(X, y, folds, GRID.Cs, gamma)) for gamma in GRID.gammas], 1
    )
    peer_seconds, _ = measure_best_time(lambda: [train_peer(*cell, "-v 5") for cell in cells], 1)
    print_times(f"Grid of {description}", seconds, factor * peer_seconds, "LIBSVM")


def compare_predictions():
    problems = {name: load(SHARED) for name, load in svm_problems.TABLE_LOADERS.items()}
    for seed in range(3):
        problems[f"random {seed}"] = create_problem(600, 8, 2 + seed, 0.1, seed)
    for name, (X, y) in problems.items():
        predicted, expected = (model(C=4).fit(X, y).predict(X) for model in (SVC, svm.SVC))
        print(f"Same as scikit-learn on {name}: {sum(predicted == expected)} of {len(y)}")


def create_problem(row_count, column_count=8, class_count=2, noise=0, seed=0):
    X, y = datasets.make_classification(
        row_count,
        column_count,
        n_informative=6,
        n_classes=class_count,
        flip_y=noise,
        class_sep=2,
        random_state=seed,
    )
    return svm_problems.standardise_columns(X), y


def load_digits(row_count):
    return [array[:row_count] for array in datasets.load_digits(return_X_y=True)]


def create_repeated_rows(row_count):
    """Eight binary columns."""
    X, y = create_problem(row_count, noise=0.05)
    return np.sign(X), y


def compare_sizes():
    noisy, wide = partial(create_problem, noise=0.3), partial(create_problem, column_count=300)
    ten_classes = partial(create_problem, column_count=20, class_count=10, noise=0.01)
    blobs = partial(datasets.make_blobs, n_features=5, centers=10, cluster_std=2, random_state=0)
    cases = {  # the function that makes the rows, the settings, and the row counts
        "digits": (load_digits, {}, (1200,)),
        "clean": (create_problem, {}, (200, 1000, 5000, 50_000)),
        "noisy labels": (noisy, {}, (200, 1000, 5000, 15_000)),
        "noisy labels, C 1,000": (noisy, {"C": 1000}, (1000,)),
        "300 columns": (partial(wide, noise=0.01), {}, (200, 1000, 5000)),
        "ten classes": (ten_classes, {}, (200, 1000, 5000, 15_000)),
        "ten classes, linear": (ten_classes, {"kernel": "linear"}, (200, 1000, 5000)),
        "ten classes, far apart": (blobs, {}, (1000, 5000)),
        "repeated rows": (create_repeated_rows, {}, (1000, 5000)),
    }
    for name, (create_rows, settings, row_counts) in cases.items():
        for row_count in select_size([n for n in row_counts if IS_LONG or n <= 5000], smoke=[200]):
            X, y = create_rows(row_count)
            repeat_count = 9 if row_count < 5000 else 3 if row_count == 5000 else 1
            fits = (partial(model(**settings).fit, X, y) for model in (SVC, svm.SVC))
            times = (measure_best_time(fit, repeat_count)[0] for fit in fits)
            print_times(f"Fit, {name}, {row_count:,} rows", *times, "scikit-learn")
    tracemalloc.start()
    SVC().fit(*create_problem(row_count := select_size(50_000, smoke=500)))
    print(f"Peak memory at {row_count:,} rows: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
    tracemalloc.stop()


def print_accuracy():
    for side, name in (WHITE, "White"), (BLACK, "Black"):
        table = compute_depths("P")[side]
        print(f"KPK, {name} to move: {(table >= 0).sum():,} wins of {(table != ILLEGAL).sum():,}")
    for preset in select_size(PRESETS, smoke=["champion"]):
        model = load_shipped_model(preset)
        settings = EndgameRun.get_settings(model)
        split = Split(*settings.split_args)
        X, Z = map(split.scaling.transform, (split.X, split.compute_features(split.held_out)))
        peer = svm.SVC(C=settings.C, gamma=settings.gamma).fit(X, split.y)
        print(
            f"Shipped {preset}: {EndgameRun.compute_scores(model)['accuracy']:.3%} of {len(Z):,} "
            f"held out; scikit-learn {peer.score(Z, split.ending.is_draw(split.held_out)):.3%}"
        )
    seeds = range(1, select_size(10, smoke=1) + 1)
    champion = EndgameSettings(**PRESETS["champion"], C=2.0**8, gamma=2.0**-3)
    pawn = EndgameRun.get_settings(load_shipped_model("pawn-champion"))
    for settings in [champion, pawn, replace(pawn, rows=10_000)] if IS_LONG else [champion]:
        runs = (EndgameRun(replace(settings, seed=seed)) for seed in seeds)
        scores = [run.run_to_end().scores["accuracy"] for run in runs]
        print(
            f"{settings.preset} from {settings.rows:,} rows, C {settings.C:.4g}, gamma "
            f"{settings.gamma:.3g}: mean of {len(seeds)} splits {np.mean(scores):.3%}, "
            f"worst {min(scores):.3%}"
        )


def compare_in_browser():
    X, y, Z, expected = load_classic_split()
    arrays = [array.tolist() for array in (X, y.astype(int), Z, expected.astype(int))]
    arguments, gammas = (
        [*arrays, C, GAMMA, REPEAT_COUNT],
        GRID.gammas[1::4] if IS_LONG else GRID.gammas,
    )
    cells, factor, description = sample_cells(gammas)
    with open_peer_page("libsvm-js@0.2.1") as page:
        code = PYTHON_IN_BROWSER.format(json.dumps([*arguments, GRID.Cs, gammas]))
        results = json.loads(page.run_python(code))
        peer = page.evaluate(PEER_IN_BROWSER, [*arguments, cells])
    print(f"Chromium, correct: {results['correct']:,}; libsvm-js {peer['correct']:,}")
    print_times("Chromium, one fit", results["fit"], peer["fit"], "libsvm-js")
    print_times("Chromium, prediction", results["predict"], peer["predict"], "libsvm-js")
    task = f"Chromium, grid of {description}"
    print_times(task, results["grid"], factor * peer["grid"], "libsvm-js")


PARTS = {
    "classic": compare_classic,
    "agreement": compare_predictions,
    "sizes": compare_sizes,
    "accuracy": print_accuracy,
    "browser": compare_in_browser,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        if name in ("sizes", "accuracy") or has_shared_data(name):
            PARTS[name]()
