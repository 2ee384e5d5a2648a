// The browser's peers in mlp.py. Each factory returns a function that trains on one batch and
// returns its loss. TensorFlow.js and ConvNetJS are loaded as globals.

import * as jax from "./node_modules/@jax-js/jax/dist/index.js";

const [FEATURES, CLASSES, RATE] = [20, 4, 5e-4];

tf.wasm.setWasmPaths("node_modules/@tensorflow/tfjs-backend-wasm/dist/");
tf.enableProdMode();
if (!(await tf.setBackend("wasm"))) throw new Error("TensorFlow.js has no wasm backend.");
await jax.init("wasm");
jax.defaultDevice("wasm");

/** Endless consecutive batches, as [inputs, one-hot targets, labels]. */
function* generateBatches(X, y, batchSize) {
  const inputs = Float32Array.from(X);
  const targets = new Float32Array(CLASSES * y.length);
  for (const [row, label] of y.entries()) targets[CLASSES * row + label] = 1;
  for (let start = 0; ; start = (start + batchSize) % y.length) {
    const end = start + batchSize;
    yield [
      inputs.subarray(FEATURES * start, FEATURES * end),
      targets.subarray(CLASSES * start, CLASSES * end),
      y.slice(start, end),
    ];
  }
}

function createTensorFlowTrainer(hidden, batchSize, batches) {
  const layers = [...hidden, CLASSES].map((units, index) =>
    tf.layers.dense({
      units,
      inputShape: index ? undefined : [FEATURES],
      activation: index < hidden.length ? "relu" : "linear",
    }),
  );
  const [model, adam] = [tf.sequential({ layers }), tf.train.adam(RATE)];
  return () =>
    tf.tidy(() => {
      const [inputs, targets] = batches.next().value;
      const x = tf.tensor2d(inputs, [batchSize, FEATURES]);
      const onehot = tf.tensor2d(targets, [batchSize, CLASSES]);
      const computeLoss = () => tf.losses.softmaxCrossEntropy(onehot, model.apply(x));
      return adam.minimize(computeLoss, true).dataSync()[0];
    });
}

/** One `jit` covers the forward pass, the gradients and Adam, so that it can fuse them. */
function createJaxTrainer(hidden, batchSize, batches) {
  const { numpy: np, nn, jit, tree, valueAndGrad } = jax;
  const sizes = [FEATURES, ...hidden, CLASSES];
  const createArrays = (getValue) =>
    sizes.slice(1).flatMap((outputs, index) =>
      [[sizes[index], outputs], [outputs]].map((shape) => {
        const length = shape.reduce((product, size) => product * size);
        return np.array(
          Float32Array.from({ length }, () => getValue(sizes[index])),
          { shape },
        );
      }),
    );

  function computeLoss(parameters, x, onehot) {
    let y = x;
    for (let i = 0; i < parameters.length; i += 2) {
      y = np.matmul(i ? nn.relu(y) : y, parameters[i]).add(parameters[i + 1]);
    }
    return nn.logSoftmax(y).mul(onehot).sum().div(-batchSize);
  }

  const update = jit(([parameters, m, v], x, onehot, mScale, vScale) => {
    const [loss, gradients] = valueAndGrad(computeLoss)(tree.ref(parameters), x, onehot);
    for (const [i, g] of gradients.entries()) {
      m[i] = m[i].mul(0.9).add(g.ref.mul(0.1));
      v[i] = v[i].mul(0.999).add(np.square(g).mul(0.001));
      const denominator = np.sqrt(v[i].ref.mul(vScale.ref)).add(1e-8);
      parameters[i] = parameters[i].sub(m[i].ref.mul(mScale.ref).div(denominator));
    }
    tree.dispose([mScale, vScale]);
    return [loss, [parameters, m, v]];
  });

  const getWeight = (inputCount) => (2 * Math.random() - 1) / Math.sqrt(inputCount);
  let state = [getWeight, () => 0, () => 0].map(createArrays);
  let t = 0;
  return () => {
    const [inputs, targets] = batches.next().value;
    const x = np.array(inputs, { shape: [batchSize, FEATURES] });
    const onehot = np.array(targets, { shape: [batchSize, CLASSES] });
    t++;
    const [loss, next] = update(state, x, onehot, RATE / (1 - 0.9 ** t), 1 / (1 - 0.999 ** t));
    state = next;
    return loss.dataSync()[0];
  };
}

/** This release has no Adam. Adadelta also keeps two moments a weight, and updates once a batch. */
function createConvNetTrainer(hidden, batchSize, batches) {
  const network = new convnetjs.Net();
  network.makeLayers([
    { type: "input", out_sx: 1, out_sy: 1, out_depth: FEATURES },
    ...hidden.map((num_neurons) => ({ type: "fc", num_neurons, activation: "relu" })),
    { type: "softmax", num_classes: CLASSES },
  ]);
  const trainer = new convnetjs.Trainer(network, { method: "adadelta", batch_size: batchSize });
  const volume = new convnetjs.Vol(1, 1, FEATURES, 0);
  return () => {
    const [inputs, , labels] = batches.next().value;
    let total = 0;
    for (const [row, label] of labels.entries()) {
      volume.w.set(inputs.subarray(FEATURES * row, FEATURES * (row + 1)));
      total += trainer.train(volume, label).loss;
    }
    return total / batchSize;
  };
}

const FACTORIES = {
  "TensorFlow.js": createTensorFlowTrainer,
  "jax-js": createJaxTrainer,
  ConvNetJS: createConvNetTrainer,
};

/** By name, a function that trains on a number of batches and returns the last loss. */
export function createTrainers(hidden, batchSize, X, y) {
  const trainers = {};
  for (const [name, createTrainer] of Object.entries(FACTORIES)) {
    const step = createTrainer(hidden, batchSize, generateBatches(X, y, batchSize));
    trainers[name] = (batchCount) => Array.from({ length: batchCount }, step).at(-1);
  }
  return trainers;
}
