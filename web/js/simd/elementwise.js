// Inner loops for float32 arithmetic on long, contiguous arrays. IEEE 754 fixes the result of each
// of these operations, so the kernels return the same values as NumPy's own loops. The exception
// is which of 0.0 and -0.0 is their maximum, on which NumPy's own builds differ too.

/**
 * @typedef {object} Operation
 * @property {string} kernel The prefix of its kernels' names.
 * @property {boolean} [isUnary]
 * @property {boolean} [isCommutative]
 * @property {boolean} [dropsNaN] Whether its kernels fail to propagate NaN.
 */

/** @type {Record<string, Operation>} By the name of the ufunc. */
export const OPERATIONS = {
  add: { kernel: "add", isCommutative: true },
  subtract: { kernel: "sub" },
  multiply: { kernel: "mul", isCommutative: true },
  divide: { kernel: "div" },
  maximum: { kernel: "max", isCommutative: true, dropsNaN: true },
  sqrt: { kernel: "sqrt", isUnary: true },
  square: { kernel: "square", isUnary: true },
};
const ITEM_SIZE = 4;
const MIN_COUNT = 32;

/**
 * @param {import("./install.js").Emscripten} runtime
 * @param {import("./install.js").Kernels} kernels
 * @param {Operation} operation
 * @param {import("./install.js").Loop} stockLoop
 * @returns {import("./install.js").Loop}
 */
export function createElementwiseLoop(runtime, kernels, operation, stockLoop) {
  const { isUnary, isCommutative, dropsNaN } = operation;
  const arrayKernel = kernels[`${operation.kernel}_f32`];
  const scalarKernel = kernels[`${operation.kernel}_scalar_f32`];
  const isAllFinite = kernels.all_finite_f32;
  const outputIndex = isUnary ? 1 : 2;

  /** Returns false if no kernel applies. @param {Int32Array} words @param {number} args @param {number} steps @param {number} count */
  function applyKernel(words, args, steps, count) {
    if (words[steps + outputIndex] !== ITEM_SIZE) return false;
    const first = isCommutative && words[steps] === 0 ? 1 : 0; // a scalar goes second
    const second = isUnary ? 0 : 1 - first;
    const [x, y, out] = [words[args + first], words[args + second], words[args + outputIndex]];
    const isScalar = words[steps + second] === 0;
    if (words[steps + first] !== ITEM_SIZE) return false;
    if (!isScalar && words[steps + second] !== ITEM_SIZE) return false;
    // In `accumulate`, each result is an input of the next element.
    if (isShifted(x, out, count) || isShifted(y, out, count) || (isScalar && y === out))
      return false;
    if (dropsNaN && !(isAllFinite(x, count) && isAllFinite(y, isScalar ? 1 : count))) return false;
    if (isUnary) arrayKernel(x, out, count);
    else if (isScalar) scalarKernel(x, out, count, runtime.HEAPF32[y >>> 2]);
    else arrayKernel(x, y, out, count);
    return true;
  }

  let words = runtime.HEAP32;
  return (args, dimensions, steps, data) => {
    if (words.length === 0) words = runtime.HEAP32; // growing the memory detaches its views
    const count = words[dimensions >>> 2];
    if (count < MIN_COUNT || !applyKernel(words, args >>> 2, steps >>> 2, count)) {
      stockLoop(args, dimensions, steps, data);
    }
  };
}

/** Whether two arrays of `count` elements overlap without being the same. @type {(x: number, y: number, count: number) => boolean} */
const isShifted = (x, y, count) => x !== y && Math.abs((x >>> 0) - (y >>> 0)) < count * ITEM_SIZE;
