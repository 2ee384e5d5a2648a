"""From CSV to a saved model, as whole processes: `playgrad fit`, and pandas with scikit-learn.

Then held-out scores on the shared tables, on the same split.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from measure import SHARED, select_size
from workbench_peer import TABLES, compute_peer_scores

PEER = """
import json, pickle, sys, warnings
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

warnings.simplefilter("ignore")
path, kind, out = sys.argv[1:]
if kind == "linear":
    from sklearn.linear_model import LogisticRegression
    model = LogisticRegression()
elif kind == "mlp":
    from sklearn.neural_network import MLPClassifier
    model = MLPClassifier(early_stopping=True, random_state=0)
else:
    from sklearn.svm import SVC
    model = SVC()
X = pd.read_csv(path)
X, X_test, y, y_test = train_test_split(X, X.pop("y"), test_size=0.2, random_state=0)
columns = make_column_transformer(
    (OneHotEncoder(handle_unknown="ignore"), ["group"]),
    remainder=make_pipeline(SimpleImputer(strategy="median"), StandardScaler()),
)
model = make_pipeline(columns, model).fit(X, y)
print(json.dumps({"score": model.score(X_test, y_test)}))
pickle.dump(model, open(out, "wb"))
"""
# A child's peak memory counts its parent's, so a small process starts it.
MEMORY_WRAPPER = """
import resource, subprocess, sys
subprocess.check_call(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
CASES = {  # (rows, columns): models
    (1000, 20): ("linear", "mlp", "svm"),
    (10_000, 20): ("linear", "mlp", "svm"),
    (100_000, 20): ("linear", "mlp"),
    (100_000, 100): ("linear",),
}
SMOKE_CASES = {(200, 20): ("linear", "mlp", "svm")}


def write_table(path, rows, columns):
    """Numbers (one column with missing values), a category, and a nonlinear binary target."""
    rng = np.random.default_rng(0)
    X, group = rng.normal(size=(rows, columns - 1)), rng.integers(0, 5, rows)
    y = X[:, :6].sum(axis=1) + 2 * X[:, 0] * X[:, 1] + group - 2 + rng.normal(size=rows) > 0
    X[rng.random(rows) < 0.02, 2] = np.nan
    form = "%.5f," * (columns - 1) + "g%d,%d\n"
    with path.open("w") as file:
        file.write("".join(f"x{n}," for n in range(columns - 1)) + "group,y\n")
        for row in np.column_stack([X, group, y]).tolist():
            file.write((form % tuple(row)).replace("nan", ""))


def measure_process(*arguments):
    """Seconds, peak megabytes and the held-out score. A quick_settings process runs three times."""
    seconds = []
    while len(seconds) < select_size(3, smoke=1) and sum(seconds) < 3:
        start = time.perf_counter()
        command = [
            sys.executable,
            "-Sc",
            MEMORY_WRAPPER,
            sys.executable,
            *map(os.fspath, arguments),
        ]
        report, peak = subprocess.check_output(command).splitlines()
        seconds.append(time.perf_counter() - start)
    return (
        min(seconds),
        int(peak) / (1e6 if sys.platform == "darwin" else 1e3),
        json.loads(report)["score"],
    )


def compare_speed(directory):
    path, out = directory / "table.csv", directory / "model"
    print(
        "model     rows × columns    Playgrad: s    MB  score   scikit-learn: s    MB  score  speed"
    )
    for (rows, columns), models in select_size(CASES, SMOKE_CASES).items():
        write_table(path, rows, columns)
        for model in models:
            result = measure_process(
                "-m", "playgrad", "fit", path, "--model", model, "--out", out, "--json"
            )
            peer_result = measure_process("-c", PEER, path, model, out)
            both = "".join(
                f"{s:18.2f}{peak:6.0f}{score:7.3f}" for s, peak, score in (result, peer_result)
            )
            print(
                f"{model:7}{rows:7,} × {columns:<4}{both}{peer_result[0] / result[0]:6.1f}x",
                flush=True,
            )


def compare_scores():
    warnings.simplefilter("ignore")
    print("\nheld-out score, Playgrad / scikit-learn")
    for name in select_size(TABLES, smoke=list(TABLES)[:1]):
        scores = {
            model: compute_peer_scores(SHARED, name, model) for model in ("linear", "mlp", "svm")
        }
        cells = (
            f"{model} {result:.3f} / {peer_result:.3f}"
            for model, (result, peer_result) in scores.items()
        )
        print(f"{name:28}", *cells, sep="   ", flush=True)


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the peers come with their bytecode
    with tempfile.TemporaryDirectory() as scratch:
        compare_speed(Path(scratch))
    if SHARED.is_dir():
        compare_scores()
