"""Rows a second of MLP training, natively and in Chromium.

Every library trains on FizzBuzz rows from fresh weights, on one thread. They take turns of equal
duration, and each one's rate is that of its median turn after a warm-up.
"""

import json
import math
import statistics
import time
from pathlib import Path

from measure import SMOKE, open_peer_page, select_size

HIDDEN_SIZES = select_size([(16,), (256, 128), (1024, 512)], smoke=[(16,)])
TURN_COUNT, TURN_SECONDS, ROW_COUNT = select_size((9, 0.3, 128_000), smoke=(1, 0.01, 1280))
BATCH_SIZE, WARM_UP_BATCHES = 128, 3
NPM_PINS = [
    *("@tensorflow/tfjs@4.22.0", "@tensorflow/tfjs-backend-wasm@4.22.0"),
    *("@jax-js/jax@0.1.25", "convnetjs@0.3.0"),
]
PEER_SCRIPTS = [
    "@tensorflow/tfjs/dist/tf.min.js",
    "@tensorflow/tfjs-backend-wasm/dist/tf-backend-wasm.min.js",
    "convnetjs/build/convnet.js",
]

SETUP = f"""
import numpy as np
from playgrad import MLPClassifier

numbers = np.random.default_rng(0).integers(1, 2**20, {ROW_COUNT})
X = (numbers[:, None] >> np.arange(20) & 1).astype(np.float32)
y = (numbers % 3 == 0) + 2 * (numbers % 5 == 0)

def create_trainer(hidden):
    steps = MLPClassifier(hidden, "adam", 5e-4, {BATCH_SIZE}, max_iter=1000).steps(X, y)
    next(steps)
    return lambda batch_count: float([next(steps) for _ in range(batch_count)][-1])
"""
CREATE_PEERS = """async (json) => {
  const { createTrainers } = await import("./mlp_peers.js");
  window.trainers = await createTrainers(...JSON.parse(json));
  return Object.keys(trainers);
}"""


def measure_batch_rate(train, batch_count):
    start = time.perf_counter()
    loss = train(batch_count)
    seconds = time.perf_counter() - start
    assert math.isfinite(loss), f"Training diverged: the loss is {loss}."
    return batch_count / seconds


def compare_trainers(hidden, trainers):
    """Prints each library's rows a second, and how many times as fast Playgrad is."""
    batch_rates = {name: [] for name in trainers}
    for name, train in trainers.items():
        train(1)  # compiles
        batch_rates[name].append(measure_batch_rate(train, WARM_UP_BATCHES))
    for _ in range(1 + TURN_COUNT):
        for name, train in trainers.items():
            batch_count = max(round(TURN_SECONDS * batch_rates[name][-1]), 1)
            batch_rates[name].append(measure_batch_rate(train, batch_count))
    rates = {name: BATCH_SIZE * statistics.median(turns[2:]) for name, turns in batch_rates.items()}
    own_rate = rates.pop("Playgrad")
    peers = (f"{name} {rate:,.0f} ({own_rate / rate:.2f}x)" for name, rate in rates.items())
    label = ", ".join(map(str, hidden))
    print(f"  {label:9}", f"Playgrad {own_rate:,.0f}", *peers, sep="  ", flush=True)


def create_torch_trainer(hidden, X, y, fused):
    import torch

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    layers = []
    for inputs, outputs in zip([20, *hidden], [*hidden, 4], strict=True):
        layers += [torch.nn.Linear(inputs, outputs), torch.nn.ReLU()]
    model = torch.nn.Sequential(*layers[:-1])
    adam = torch.optim.Adam(model.parameters(), 5e-4, fused=fused)
    X, y = torch.tensor(X, dtype=torch.float32), torch.tensor(y, dtype=torch.int64)

    def train(batch_count):
        for rows in torch.randint(len(X), (batch_count, BATCH_SIZE)):
            adam.zero_grad()
            loss = torch.nn.functional.cross_entropy(model(X[rows]), y[rows])
            loss.backward()
            adam.step()
        return loss.item()

    return train


def compare_natively(create_trainer, X, y):
    print("Natively, rows a second")
    for hidden in HIDDEN_SIZES:
        trainers = {"Playgrad": create_trainer(hidden)}
        if not SMOKE:  # PyTorch is a large download
            trainers["PyTorch"] = create_torch_trainer(hidden, X, y, fused=False)
            trainers["PyTorch, fused Adam"] = create_torch_trainer(hidden, X, y, fused=True)
        compare_trainers(hidden, trainers)


def compare_in_chromium(X, y):
    print("In Chromium, rows a second")
    with open_peer_page(*NPM_PINS) as page:
        for script in PEER_SCRIPTS:
            page.add_script_tag(url=f"node_modules/{script}")
        peers = Path(__file__).with_name("mlp_peers.js")
        page.route(f"**/{peers.name}", lambda route: route.fulfill(path=peers))
        page.run_python(SETUP)
        for hidden in HIDDEN_SIZES:
            page.run_python(f"train = create_trainer({hidden})")
            trainers = {"Playgrad": lambda n: page.run_python(f"train({n})")}
            arguments = json.dumps([hidden, BATCH_SIZE, X.ravel().tolist(), y.tolist()])
            for name in page.evaluate(CREATE_PEERS, arguments):
                trainers[name] = lambda n, name=name: page.evaluate(f"trainers['{name}']({n})")
            compare_trainers(hidden, trainers)


def main():
    namespace = {}
    exec(SETUP, namespace)
    compare_natively(namespace["create_trainer"], namespace["X"], namespace["y"])
    compare_in_chromium(namespace["X"], namespace["y"])


if __name__ == "__main__":
    main()
