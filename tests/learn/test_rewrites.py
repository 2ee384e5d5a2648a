"""Any correct rewrite of an editable definition learns the same, and a wrong one does not."""

import os
import subprocess
import sys
from functools import cache

import numpy as np
import pytest

from playgrad import LinearRegression, MLPClassifier, MLPRegressor
from playgrad.learn.descent import iter_minibatches
from playgrad.learn.linear.regression import LinearDescent, compute_loss_and_gradient
from playgrad.learn.nn.layers import Dense, ReLU, Sine, Tanh
from playgrad.learn.nn.losses import (
    compute_cross_entropy,
    compute_log_softmax,
    compute_squared_error,
)
from playgrad.learn.nn.network import Network
from playgrad.learn.nn.optimisers import SGD, Adam
from playgrad.learn.rl.dqn import DQN, compute_q_loss, create_q_network
from playgrad.learn.rl.experts import Hedge
from playgrad.learn.rl.preferences import Preferences
from playgrad.learn.rl.qlearning import QLearning, choose_epsilon_greedy
from playgrad.ui.course import live

pytestmark = pytest.mark.pyodide

X = np.random.default_rng(0).normal(size=(48, 6))
LABELS, AMOUNTS = np.digitize(X[:, 0] + X[:, 1], [-0.5, 0.5]), X @ np.arange(6.0)
X.flags.writeable = LABELS.flags.writeable = AMOUNTS.flags.writeable = False


def flatten_weights(model):
    return np.concatenate(list(model.get_weights().values()), axis=None)


def train_classifier(hidden=(7, 5), solver="adam", rate=0.01, **params):
    params = {"batch_size": 20, "max_iter": 3} | params
    model = MLPClassifier(hidden, solver, rate, **params).fit(X, LABELS)
    return np.append(flatten_weights(model), model.predict_proba(X))


def train_agent(agent, encode_state):
    s = 0
    for step in range(50):
        a = agent.choose_action(encode_state(s))
        s_next = (s + a + 1) % 5
        is_terminal = step % 7 == 0
        agent.observe_transition(
            encode_state(s), a, X[s, a], None if is_terminal else encode_state(s_next)
        )
        s = s_next
    return flatten_weights(agent)


def train_dqn():
    agent = DQN(6, 3, learning_rate=0.01, batch_size=8, update_interval=3)
    agent.copy_interval = 4
    return train_agent(agent, X.__getitem__)


def train_preferences():
    learner = Preferences(3, learning_rate=0.1)
    for rewards in X:
        action = learner.choose_action()
        learner.update_rate(action, rewards[action])
    return learner.rates


def train_hedge():
    hedge = Hedge(6, decay=(0.8, 0.99), sharpness=(1, 0.3))
    for rewards in X:
        hedge.compute_weights()
        hedge.update_scores(rewards)
    return hedge.compute_weights()


TRAINERS = {
    "relu": train_classifier,
    "blocks": lambda: train_classifier((512, 300), "adam", 0.001, activation="tanh"),
    "sparse": lambda: train_classifier((256, 200), "sgd", 0.03, batch_size=4, max_iter=1),
    "tanh": lambda: train_classifier(activation="tanh"),
    "sine": lambda: train_classifier(activation="sine", first_layer_boost=10, fade=0.5),
    "sgd": lambda: train_classifier(solver="sgd", rate=0.1),
    "regressor": lambda: flatten_weights(MLPRegressor((5,), "sgd", 0.01, 20, 3).fit(X, AMOUNTS)),
    "linear": lambda: flatten_weights(LinearRegression("sgd", 0.05, 10, 3).fit(X, AMOUNTS)),
    "table": lambda: train_agent(QLearning(5, 3, learning_rate=0.3, exploration=0.3), int),
    "dqn": train_dqn,
    "preferences": train_preferences,
    "hedge": train_hedge,
}

# Each rewrite maps pieces of the original source to their replacements. In these, a line break
# continues at the indentation of the original line.
# definition: (the trainers that run it, a wrong rewrite, correct rewrites)
CASES = {
    Dense: (
        ["relu", "blocks", "sparse", "dqn"],
        {"self.x.T @ dy": "-self.x.T @ dy"},
        {"self.dW = ": "self.dW[:] = ", "self.db = ": "self.db[...] = "},
        {"self.dW = self.x.T @ dy": "np.matmul(self.x.T, dy, out=self.dW)"},
        {"self.dW = ": "self.dW *= 0\nself.dW += ", "(axis=0)": "(axis=0, keepdims=True)"},
        {"self.x.T @ dy": "(dy.T @ self.x).T", "dy @ self.W.T": "np.dot(dy, self.W.T)"},
        {"self.x = x": "x = self.x = x.astype(float)", "self.W = W": "self.W = W.copy()"},
        {"return x @ self.W + self.b": "y = x @ self.W\ny += self.b\nreturn y"},
        {"self.x = x": "self.inputs, self.W = x, self.W + 0", "self.x.T": "self.inputs.T"},
        {
            "def compute_gradients(": "def set_gradients(",
            "return dy @": "self.set_gradients(dy)\nreturn dy @",
        },
        {"self.b = b": "self.b = b\nself.dW, self.db = np.zeros(W.shape), np.zeros(b.shape)"},
    ),
    ReLU: (
        ["relu", "sparse", "dqn"],
        {"dy * (self.x > 0)": "dy"},
        {"np.maximum(0, x)": "np.where(x > 0, x, 0.0)", "(self.x > 0)": "(self.x > 0) * 1.0"},
        {"return np.maximum(0, x)": "x[x < 0] = 0\nreturn x"},
        {"return dy * (self.x > 0)": "dy[self.x <= 0] = 0\nreturn dy"},
        {"dy * (self.x > 0)": "np.heaviside(self.x, 0) * dy"},
    ),
    Tanh: (
        ["tanh"],
        {"1 - self.y**2": "1 - self.y"},
        {"np.tanh(x)": "np.tanh(x, out=x)"},
        {"np.tanh(x)": "2 / (1 + np.exp(-2 * x.astype(float))) - 1"},
        {"return dy * (1 - self.y**2)": "dy *= 1 - self.y * self.y\nreturn dy"},
    ),
    Sine: (
        ["sine"],
        {"np.cos(self.x)": "np.sin(self.x)"},
        {"np.sin(x)": "np.cos(x - np.float64(np.pi / 2))"},
        {"self.x = x": "self.slope = np.cos(x)", "dy * np.cos(self.x)": "self.slope * dy"},
        {"return dy * np.cos(self.x)": "dy *= np.cos(self.x)\nreturn dy"},
    ),
    Network: (
        ["relu", "sparse", "dqn"],
        {"dy = layer.backward(dy)": "dy = 0 * layer.backward(dy)"},
        {"layer is not self.layers[0]": "True"},
        {
            "self.layers = layers": "self.layers = list(layers)",
            "reversed(self.layers)": "self.layers[::-1]",
        },
        {
            "x = layer.forward(x)": "x = layer.forward(np.array(x, float))",
            "class ": "import numpy as np\nclass ",
        },
    ),
    Adam: (
        ["relu", "blocks", "sine", "dqn"],
        {"self.w -= ": "self.w += "},
        {"self.w -= ": "self.w = self.w - "},
        {"self.w -= ": "self.w[:] = self.w - ", "self.w = w": "self.w = w.copy()"},
        {
            "self.m = beta1 * self.m + ": "self.m *= beta1\nself.m += ",
            "self.v = beta2 * self.v + ": "g *= g\nself.v += ",
            "g**2": "(g - self.v)",
        },
        {
            "self.m = np.zeros_like(w)": "self.m = 0",
            "self.v = np.zeros_like(w)": "self.v = np.zeros(len(w))",
        },
        {"self.t": "self.count", "self.m": "self.mean"},
    ),
    SGD: (
        ["sgd", "regressor"],
        {"rate * g": "rate * g / 2"},
        {"self.w -= ": "self.w = self.w - "},
        {"self.w -= rate * g": "g *= -rate\ng += self.w\nself.w = g"},
        {"rate * g": "np.float64(rate) * g"},
    ),
    compute_cross_entropy: (
        ["relu"],
        {"labels] -= 1": "labels] -= 2"},
        {"dz[rows, labels] -= 1": "dz = dz - np.eye(z.shape[1])[labels]"},
        {"return L, dz / n": "dz /= n\nreturn float(L), dz"},
        {"dz = np.exp(log_p)": "dz = np.exp(log_p, out=z)"},
    ),
    compute_log_softmax: (
        ["relu"],
        {"return z - ": "return z / 2 - "},
        {"z = z - ": "z -= "},
        {"z = z - ": "z = z.astype(float) - "},
        {"return z - np.log(": "return np.log(np.exp(z) / "},
    ),
    compute_squared_error: (
        ["linear", "regressor", "dqn"],
        {"2 * (y_hat - y)": "np.sign(y_hat - y)"},
        {"n = len(y)": "n = y.size\ny_hat -= y\ny *= 0"},
        {"((y_hat - y) ** 2).sum() / n": "float(np.mean(np.square(y - y_hat)))"},
        {"2 * (y_hat - y) / n": "(y_hat.astype(float) - y) * (2 / n)"},
    ),
    compute_loss_and_gradient: (
        ["linear"],
        {"dy_hat.sum()": "dy_hat.mean()"},
        {"X.T @ dy_hat": "dy_hat @ X", "dy_hat.sum()": "float(sum(dy_hat))"},
        {"dw = X.T @ dy_hat": "X *= dy_hat[:, None]\ndw = X.sum(axis=0)"},
        {"X.T @ dy_hat": "np.array([column @ dy_hat for column in X.T], np.float32)"},
    ),
    LinearDescent: (
        ["linear"],
        {"self.b - rate": "self.b + rate"},
        {"self.w = self.w - ": "self.w -= ", "self.b = self.b - ": "self.b -= "},
        {"self.w = self.w - ": "self.w[:] = self.w - ", "self.dw": "self.g"},
        {"rng.normal()": "np.array(rng.normal())", "self.b = self.b - ": "self.b -= "},
    ),
    iter_minibatches: (
        ["linear", "relu"],
        {"rng.permutation(n)": "np.arange(n)"},
        {"order = rng.permutation(n)": "order = np.arange(n)\nrng.shuffle(order)"},
        {"yield order[start : start + batch_size]": "yield list(order[start:][:batch_size])"},
    ),
    choose_epsilon_greedy: (
        ["table", "dqn"],
        {"Q.max()": "Q.min()"},
        {"actions[Q == Q.max()]": "[a for a in actions if Q[a] == max(Q)]"},
        {"actions = actions[Q == Q.max()]": "Q -= Q.max()\nactions = np.flatnonzero(Q == 0)"},
    ),
    QLearning: (
        ["table"],
        {".max()": ".mean()"},
        {"self.Q[s, a] = self.Q[s, a] + ": "self.Q[s, a] += "},
        {"self.Q[s, a] + alpha * (y - self.Q[s, a])": "(1 - alpha) * self.Q[s][a] + alpha * y"},
        {"self.Q[s, a] = ": "self.Q = self.Q.copy()\nself.Q[s, a] = "},
    ),
    create_q_network: (
        ["dqn"],
        {"ReLU()": "Tanh()", "def ": "from playgrad.learn.nn.layers import Tanh\ndef "},
        {"[\n": "(\n", "]\n": ")\n"},
        {"(*create": "(*map(np.asfortranarray, create", "rng))": "rng)))"},
    ),
    compute_q_loss: (
        ["dqn"],
        {"= dQ_taken": "= -dQ_taken"},
        {"dQ[rows, a] = dQ_taken": "dQ = np.eye(Q.shape[1])[a] * dQ_taken[:, None]"},
        {"dQ = np.zeros_like(Q)": "dQ = Q\ndQ[:] = 0"},
    ),
    DQN: (
        ["dqn"],
        {"gamma * c": "gamma"},
        {"y = r + ": "y = r\ny += "},
        {"self.target.weights = ": "self.target.weights[:] = "},
        {"= self.network.weights": "= self.network.weights.astype(float)"},
    ),
    Preferences: (
        ["preferences"],
        {"r + eta": "r - eta"},
        {"r = r + eta * g * r": "r *= 1 + eta * g"},
        {"self.rates[action] = ": "self.rates = self.rates.copy()\nself.rates[action] = "},
        {"self.draws = self.rates": "self.draws[:] = self.rates"},
    ),
    Hedge: (
        ["hedge"],
        {"self.s + g": "self.s - g"},
        {"self.s = self.decay * self.s + g": "self.s *= self.decay\nself.s += g"},
        {
            "return compute_softmax": "odds = np.exp",
            "* self.s)": "* self.s)\nreturn odds / odds.sum(axis=1)[:, None]",
        },
    ),
}


def apply_rewrite(definition, replacements):
    code = live.EditableCode("rewrite", "", definition)
    source = code.source
    for old, new in replacements.items():
        line_start = source[: source.index(old)].rpartition("\n")[2]
        indentation = line_start.removesuffix(line_start.lstrip())
        source = source.replace(old, new if "\n" in old else new.replace("\n", "\n" + indentation))
    live.apply_edits([code.create_edit(source)])


@cache
def train_original(trainer_name):
    live.apply_edits([])
    return TRAINERS[trainer_name]()


@pytest.mark.parametrize("definition", CASES, ids=lambda definition: definition.__name__)
def test_only_correct_rewrites_learn_the_same(definition):
    trainer_names, wrong_rewrite, *correct_rewrites = CASES[definition]
    for name in trainer_names:
        expected = train_original(name)
        for rewrite in correct_rewrites:
            apply_rewrite(definition, rewrite)
            np.testing.assert_allclose(TRAINERS[name](), expected, atol=1e-4, err_msg=str(rewrite))
        apply_rewrite(definition, wrong_rewrite)
        assert np.abs(TRAINERS[name]() - expected).max() > 0.003


@pytest.mark.parametrize("name", ["relu", "blocks", "sparse", "dqn"])
def test_an_edited_dense_runs_in_every_layer(name, capsys):
    methods = "self.x = x", "self.dW = ", "return dy @"
    apply_rewrite(Dense, {line: f"print({line!r}, self.W.shape)\n{line}" for line in methods})
    TRAINERS[name]()
    assert len(set(capsys.readouterr().out.splitlines())) == 8  # the first of 3 layers has no dx


def test_an_optimiser_may_keep_earlier_weights_and_gradients():
    """Heavy-ball momentum, written with a velocity, with the previous w and with every past g."""
    results = []
    for state, update in [
        ("0", "self.state = 0.5 * self.state + g\nself.w = self.w - rate * self.state"),
        ("w", "self.w, self.state = self.w - rate * g + 0.5 * (self.w - self.state), self.w"),
        (
            "[]",
            "self.state.insert(0, g)\n"
            "self.w -= rate * sum(g / 2**i for i, g in enumerate(self.state))",
        ),
    ]:
        apply_rewrite(
            SGD,
            {
                "self.w = w": f"self.w, self.state = w, {state}",
                "self.w -= rate * g": update,
            },
        )
        results.append(TRAINERS["sgd"]())
    np.testing.assert_allclose(results[1:], [results[0]] * 2, atol=1e-5)


@pytest.mark.skipif(sys.platform == "emscripten", reason="Pyodide has no subprocesses")
@pytest.mark.parametrize("hash_seed", [1, 2])
def test_rewrites_do_not_depend_on_the_hash_seed(hash_seed):
    code = f"""
import runpy
module = runpy.run_path({__file__!r})
for definition in module["CASES"]:
    module["test_only_correct_rewrites_learn_the_same"](definition)
"""
    environment = os.environ | {"PYTHONHASHSEED": str(hash_seed)}
    assert subprocess.call([sys.executable, "-c", code], env=environment) == 0
