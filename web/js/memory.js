// Python starts from a snapshot of its memory, which the build takes after importing NumPy.
// Pyodide can restore memory, but not NumPy's shared libraries. So the build and the worker both
// link those first, in the same order, which puts their code and data at the same addresses.

/** @typedef {any} Emscripten The module object of Pyodide's runtime, which has no types. */
/** @typedef {Record<string, Uint8Array<ArrayBuffer>>} Files */

export const MODULE_ROOT = "/lib/python3.14";

// Engines differ in how many functions they add to the table, so each library's slots start after
// the largest possible number.
const FIRST_SLOT = 16_000;
const SPARE_SLOTS = 100;
const FILE_MODE = 0o100666;

/** @type {Map<string, object>} The file system nodes of the directories created so far, by path. */
const directories = new Map();

/** @param {Files} libraries @returns {Promise<[string, WebAssembly.Module][]>} */
export const compileLibraries = (libraries) =>
  Promise.all(
    Object.entries(libraries).map(async ([name, code]) => [name, await WebAssembly.compile(code)]),
  );

/**
 * Must be called before Python runs.
 * @param {Emscripten} runtime
 * @param {[string, WebAssembly.Module][]} libraries
 */
export async function linkLibraries(runtime, libraries) {
  // For each library, the linker enumerates the symbols in search of unresolved ones. Python's own
  // are resolved, and are most of them.
  for (const name of Object.keys(runtime.GOT)) {
    Object.defineProperty(runtime.GOT, name, { enumerable: false });
  }
  let slot = FIRST_SLOT;
  for (const [name, module] of libraries) {
    const path = `${MODULE_ROOT}/${name}`;
    const flags = { loadAsync: true, nodelete: true };
    runtime.wasmTable.grow(slot - runtime.wasmTable.length);
    runtime.preloadedWasm[path] = await runtime.loadWebAssemblyModule(module, flags, path, {});
    slot += runtime.getDylinkMetadata(module).tableSize;
    slot += WebAssembly.Module.exports(module).length + SPARE_SLOTS;
  }
}

/** @param {Emscripten} runtime @returns {WebAssembly.Global[]} */
const listSymbols = ({ GOT }) => Object.getOwnPropertyNames(GOT).map((name) => GOT[name]);

/**
 * The address of each linked symbol: in memory or, for a function, in the table.
 * @param {Emscripten} runtime
 * @returns {number[]}
 */
export const getSymbolAddresses = (runtime) => listSymbols(runtime).map((symbol) => symbol.value);

/**
 * Moves functions to the table slots that the snapshot points to. WebKit assigns them others.
 * @param {Emscripten} runtime
 * @param {number[]} addresses The build's result of `getSymbolAddresses`.
 */
export function relocateFunctions(runtime, addresses) {
  const moves = listSymbols(runtime).flatMap((symbol, index) =>
    symbol.value === addresses[index]
      ? []
      : { symbol, slot: addresses[index], code: runtime.getWasmTableEntry(symbol.value) },
  );
  for (const { symbol, slot, code } of moves) {
    runtime.setWasmTableEntry(slot, code);
    runtime.updateTableMap(slot, 1);
    symbol.value = slot;
  }
}

/**
 * A view of the part of memory that is in use.
 * @param {Emscripten} runtime
 * @returns {Int32Array}
 */
export function getUsedMemory(runtime) {
  return runtime.HEAP32.subarray(0, runtime.HEAPU32[runtime._emscripten_get_sbrk_ptr() / 4] / 4);
}

/** The bytes of Pyodide's header, which precedes the memory. @param {Uint8Array} snapshot */
export function getHeaderSize(snapshot) {
  return new DataView(snapshot.buffer, snapshot.byteOffset).getUint32(4, true);
}

/**
 * Turns a snapshot into its difference from freshly linked memory, or back again. What Python has
 * not changed becomes zeros: it costs no download, and keeps the value that this engine gave it.
 * @param {Uint8Array} snapshot
 * @param {Int32Array} linkedMemory
 */
export function xorSnapshot(snapshot, linkedMemory) {
  const start = snapshot.byteOffset + getHeaderSize(snapshot);
  const words = new Int32Array(snapshot.buffer, start, linkedMemory.length);
  for (let i = 0; i < linkedMemory.length; i++) words[i] ^= linkedMemory[i];
}

/**
 * Creates an empty file under MODULE_ROOT, without the path resolution that FS.create repeats.
 * @param {Emscripten} runtime
 * @param {string} name
 */
export function createFile({ FS }, name) {
  const path = `${MODULE_ROOT}/${name}`;
  const directory = path.slice(0, path.lastIndexOf("/"));
  if (!directories.has(directory)) {
    FS.mkdirTree(directory);
    directories.set(directory, FS.lookupPath(directory).node);
  }
  const baseName = path.slice(directory.length + 1);
  return FS.filesystems.MEMFS.createNode(directories.get(directory), baseName, FILE_MODE, 0);
}

/** @param {Emscripten} runtime @param {Files} files */
export function installFiles(runtime, files) {
  for (const [name, contents] of Object.entries(files)) {
    Object.assign(createFile(runtime, name), { contents, usedBytes: contents.length });
  }
}
