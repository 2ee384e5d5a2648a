// The browser's NumPy has no BLAS, and its arithmetic uses no SIMD. This module replaces inner
// loops of its ufuncs with the SIMD kernels of numpy-ts, so that plain NumPy code is fast.
//
// These kernels take addresses, and have no static data and no stack. They are therefore
// instantiated on Python's own memory, where they read and write NumPy's arrays in place.

import { createElementwiseLoop, OPERATIONS } from "./elementwise.js";
import { createMatmulLoop } from "./matmul.js";

/** @typedef {import("../memory.js").Emscripten} Emscripten */
/** @typedef {Record<string, (...args: number[]) => number>} Kernels By their exported names. */
/**
 * NumPy's PyUFuncGenericFunction, whose arguments are addresses. A replacement passes what it does
 * not handle to the stock loop.
 * @typedef {(args: number, dimensions: number, steps: number, data: number) => void} Loop
 */

// From NumPy's public C API, which is stable throughout NumPy 2.
const [NPY_FLOAT, NPY_DOUBLE] = [11, 12];
const REPLACE_LOOP_BY_SIGNATURE = 30; // an index in _UFUNC_API
const DESCR_FROM_TYPE = 45; // an index in _ARRAY_API
const GET_ARR_FUNCS = 365; // an index in _ARRAY_API
const COPYSWAPN = 23; // an index in PyArray_ArrFuncs

/**
 * Replaces the loops. If that fails, NumPy keeps its own.
 * @param {any} python Pyodide, with NumPy installed.
 * @param {BufferSource[]} binaries The WebAssembly modules that export the kernels.
 */
export function installSimdLoops(python, binaries) {
  try {
    const runtime = python._module;
    const imports = { env: { memory: runtime.memory } };
    /** @type {Kernels} */
    const kernels = {};
    for (const binary of binaries) {
      const instance = new WebAssembly.Instance(new WebAssembly.Module(binary), imports);
      Object.assign(kernels, instance.exports);
    }
    const { getCopyFunction, replaceLoop } = openNumpyApi(python);
    for (const typeNumber of [NPY_FLOAT, NPY_DOUBLE]) {
      const itemSize = typeNumber === NPY_FLOAT ? 4 : 8;
      const dtype = { itemSize, copy: getCopyFunction(typeNumber) };
      replaceLoop("matmul", typeNumber, (stock) =>
        createMatmulLoop(runtime, kernels, dtype, stock),
      );
    }
    // Only float32, the dtype of neural networks: for float64 the gain is half as large, and each
    // call through JavaScript slows reductions along short axes.
    for (const [name, operation] of Object.entries(OPERATIONS)) {
      replaceLoop(name, NPY_FLOAT, (stock) =>
        createElementwiseLoop(runtime, kernels, operation, stock),
      );
    }
  } catch (error) {
    console.warn("NumPy keeps its own, slower loops.", error);
  }
}

/** @param {any} python */
function openNumpyApi(python) {
  const runtime = python._module;
  const names = ["_UFUNC_API", "_ARRAY_API", "matmul", ...Object.keys(OPERATIONS)];
  const module = "__import__('numpy')._core._multiarray_umath";
  const ids = python.runPython(`str([${names.map((name) => `id(${module}.${name})`)}])`);
  const addresses = new Map(
    JSON.parse(ids).map((/** @type {number} */ id, /** @type {number} */ i) => [names[i], id]),
  );
  /** The function at `index` of a C array of function pointers. @type {(array: number, index: number) => any} */
  const getFunction = (array, index) =>
    runtime.wasmTable.get(runtime.HEAPU32[(array >>> 2) + index]);
  const [ufuncApi, arrayApi] = ["_UFUNC_API", "_ARRAY_API"].map((name) =>
    runtime._PyCapsule_GetPointer(addresses.get(name), 0),
  );
  return {
    /** NumPy's strided copy for a dtype. @param {number} typeNumber */
    getCopyFunction(typeNumber) {
      const descriptor = getFunction(arrayApi, DESCR_FROM_TYPE)(typeNumber);
      return getFunction(getFunction(arrayApi, GET_ARR_FUNCS)(descriptor), COPYSWAPN);
    },

    /** @param {string} ufunc @param {number} typeNumber @param {(stock: Loop) => Loop} createLoop */
    replaceLoop(ufunc, typeNumber, createLoop) {
      const signature = runtime._malloc(16); // up to three type numbers, then the previous loop
      runtime.HEAP32.fill(typeNumber, signature >>> 2, (signature >>> 2) + 3);
      const swap = (/** @type {number} */ loop) => {
        const replace = getFunction(ufuncApi, REPLACE_LOOP_BY_SIGNATURE);
        if (replace(addresses.get(ufunc), loop, signature, signature + 12)) {
          throw new Error(`np.${ufunc} has no loop for type number ${typeNumber}.`);
        }
        return runtime.HEAPU32[(signature >>> 2) + 3];
      };
      const stock = swap(0); // the API reveals a loop only by replacing it
      swap(stock);
      swap(runtime.addFunction(createLoop(runtime.wasmTable.get(stock)), "vpppp"));
      runtime._free(signature);
    },
  };
}
