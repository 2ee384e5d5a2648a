// The module that PyScript loads as Pyodide, in the worker. It restores Pyodide from a snapshot.
// The page downloads the packs, and python.js sends each one to the worker as it arrives.

import {
  compileLibraries,
  createFile,
  getUsedMemory,
  installFiles,
  linkLibraries,
  relocateFunctions,
  xorSnapshot,
} from "./memory.js";
import { decoderReady, parseJson, unpackFiles } from "./packs.js";
import { installSimdLoops } from "./simd/install.js";

export { decoderReady, decompressPack } from "./packs.js";

/** @typedef {import("./memory.js").Files} Files */

const UNUSED_URL = "https://pyodide.invalid/";

/** @param {Uint8Array<ArrayBuffer>} script */
const createBlobUrl = (script) =>
  URL.createObjectURL(new Blob([script], { type: "text/javascript" }));

/** @param {string} name @returns {Promise<any>} */
export function requestFromPage(name) {
  const { port1, port2 } = new MessageChannel();
  postMessage({ resource: name }, { transfer: [port2] });
  return new Promise((resolve) => {
    port1.onmessage = ({ data }) => resolve(data);
  });
}

/** @param {string} name */
async function loadPack(name) {
  const [pack] = await Promise.all([requestFromPage(name), decoderReady]);
  return unpackFiles(pack);
}

/** A read cannot wait for a promise, so this blocks the worker. @param {string} url */
function fetchSynchronously(url) {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  request.send();
  return request.response;
}

/**
 * Creates a pack's files. The pack is fetched and decompressed when one of them is first read.
 * @param {import("./memory.js").Emscripten} runtime
 * @param {Record<string, number>} sizes
 * @param {() => ArrayBuffer | string} getPack Returns the pack, or its URL.
 */
function installLazily(runtime, sizes, getPack) {
  /** @type {Files | undefined} */
  let files;
  for (const [name, size] of Object.entries(sizes)) {
    const readContents = () => {
      try {
        const pack = getPack();
        files ??= unpackFiles(typeof pack === "string" ? fetchSynchronously(pack) : pack);
      } catch {
        throw new runtime.FS.ErrnoError(runtime.ERRNO_CODES.ENETUNREACH); // an OSError in Python
      }
      return files[name];
    };
    const node = createFile(runtime, name);
    Object.defineProperties(node, { usedBytes: { value: size }, contents: { get: readContents } });
  }
}

/** @param {{getScriptUrl?: typeof createBlobUrl}} options */
export async function loadPyodide({ getScriptUrl = createBlobUrl }) {
  // Meanwhile, the page decompresses the memory, and other threads compile the first pack's code.
  const [runtimePack, memory] = [loadPack("python.pack"), loadPack("memory.pack")];
  const files = await runtimePack;
  const compiled = WebAssembly.compile(files["pyodide.asm.wasm"]);
  const scripts = ["pyodide.mjs", "pyodide.asm.mjs"].map(
    (name) => import(getScriptUrl(files[name])),
  );
  const libraries = loadPack("numpy.pack").then(compileLibraries);
  const playgrad = loadPack("playgrad.pack");
  const [pyodide, { default: createRuntime }] = await Promise.all(scripts);
  /** @type {import("./memory.js").Emscripten} */
  let runtime;
  /** @type {Record<string, ArrayBuffer | string>} */
  let packs = {};
  const { "memory.bin": snapshot, "symbols.json": symbols } = await memory;

  async function prepareRuntime() {
    await linkLibraries(runtime, await libraries);
    relocateFunctions(runtime, parseJson(symbols));
    xorSnapshot(snapshot, getUsedMemory(runtime));
    runtime.growMemory(snapshot.length);
    const { "packs.json": listing, ...common } = await playgrad;
    installFiles(runtime, common);
    packs = await requestFromPage("lazy packs");
    for (const [name, sizes] of Object.entries(parseJson(listing))) {
      installLazily(runtime, sizes, () => packs[`${name}.pack`]);
    }
  }

  // Pyodide would fetch its WebAssembly and a standard library. Both are here already.
  const [{ fetch }, { instantiateStreaming }] = [globalThis, WebAssembly];
  globalThis.fetch = async () => new Response();
  WebAssembly.instantiateStreaming = async (_, imports) => {
    const module = await compiled;
    return { module, instance: await WebAssembly.instantiate(module, imports) };
  };
  const python = await new Promise((resolve, reject) => {
    const options = {
      _loadSnapshot: snapshot,
      indexURL: UNUSED_URL,
      lockFileContents: parseJson(files["pyodide-lock.json"]),
      createPyodideModule: (/** @type {object} */ settings) => {
        runtime = settings;
        return createRuntime(settings);
      },
      // Pyodide would continue after a rejection, so after a failure this promise stays pending.
      fsInit: () => new Promise((onDone) => prepareRuntime().then(onDone, reject)),
    };
    pyodide.loadPyodide(options).then(resolve, reject);
  });
  globalThis.fetch = fetch;
  WebAssembly.instantiateStreaming = instantiateStreaming;
  // Python then calls JavaScript periodically. Only there can WebKit terminate an infinite loop.
  python.setInterruptBuffer(new Int32Array(1));
  // Each worker has the same memory, and needs random numbers of its own.
  python.runPython("import numpy, random; numpy.random.seed(); random.seed(); del numpy, random");
  const kernels = Object.keys(files).filter((name) => name.endsWith(".simd.wasm"));
  installSimdLoops(
    python,
    kernels.map((name) => files[name]),
  );
  requestFromPage("cached packs").then((urls) => Object.assign(packs, urls));
  return python;
}

/** PyScript opens a database for packages that we do not use, and fails where storage is blocked. */
function stubIndexedDb() {
  const createRequest = (/** @type {unknown} */ result) => {
    const request = { onsuccess: (/** @type {object} */ _) => {} };
    queueMicrotask(() => request.onsuccess({ target: { result } }));
    return request;
  };
  const store = { getAllKeys: () => createRequest([]) };
  const database = { transaction: () => ({ objectStore: () => store }), close() {} };
  Object.defineProperty(globalThis, "indexedDB", {
    value: { open: () => createRequest(database) },
  });
}

// The page imports this module too, for its decoder.
if (!("document" in globalThis)) {
  stubIndexedDb();
  // Held until this worker terminates, which is how the page detects that.
  const lock = `playgrad-${Math.random()}`;
  navigator.locks?.request(lock, () => new Promise(() => postMessage({ lock }))).catch(() => {});
}
