// Starts Pyodide, imports modules, and saves its memory and the names of all that it loaded.
// Usage: node snapshot.mjs JOB.json, in the output directory.
import { readFileSync, writeFileSync } from "node:fs";

/** @type {{pyodide: string, memoryModule: string, files: string[], libraries: string[], code: string}} */
const job = JSON.parse(readFileSync(process.argv[2], "utf8"));
const { loadPyodide } = await import(`${job.pyodide}/pyodide.mjs`);
const { default: createRuntime } = await import(`${job.pyodide}/pyodide.asm.mjs`);
/** @type {typeof import("../../web/js/memory.js")} */
const memory = await import(job.memoryModule);

/** @param {string[]} names */
const readFiles = (names) =>
  Object.fromEntries(names.map((name) => [name, new Uint8Array(readFileSync(`files/${name}`))]));

/** @type {import("../../web/js/memory.js").Emscripten} */
let runtime;
let linkedMemory = new Int32Array();
let slotCount = 0;

/** Freed blocks keep their old contents, which would only enlarge the compressed snapshot. */
function zeroFreeMemory() {
  const getUsedSize = () => memory.getUsedMemory(runtime).byteLength;
  const blocks = [];
  for (let size = 2 ** 14; size >= 32; size /= 2) {
    // The heap grows only once no free block of this size is left.
    for (const usedSize = getUsedSize(); getUsedSize() === usedSize;) {
      const block = runtime._malloc(size);
      runtime.HEAPU8.fill(0, block, block + size);
      blocks.push(block);
    }
  }
  for (const block of blocks) runtime._free(block);
}

writeFileSync("empty.zip", "");
const python = await loadPyodide({
  _makeSnapshot: true,
  _sysExecutable: "/bin/python",
  env: { PYTHONPATH: memory.MODULE_ROOT, PYTHONHASHSEED: "0" },
  stdLibURL: "empty.zip",
  createPyodideModule: (/** @type {object} */ settings) => {
    runtime = settings;
    return createRuntime(settings);
  },
  async fsInit() {
    await memory.linkLibraries(runtime, await memory.compileLibraries(readFiles(job.libraries)));
    linkedMemory = memory.getUsedMemory(runtime).slice();
    writeFileSync("symbols.json", JSON.stringify(memory.getSymbolAddresses(runtime)));
    slotCount = runtime.wasmTable.length;
    // The libraries' files are empty: they are linked, and an import would copy them into memory.
    const empty = Object.fromEntries(job.libraries.map((name) => [name, new Uint8Array()]));
    memory.installFiles(runtime, { ...readFiles(job.files), ...empty });
  },
});
writeFileSync("modules.json", python.runPython(job.code));

for (let slot = slotCount; slot < runtime.wasmTable.length; slot++) {
  if (runtime.wasmTable.get(slot)) throw new Error("A library was loaded that is not linked.");
}
zeroFreeMemory();
const snapshot = python.makeMemorySnapshot();
memory.xorSnapshot(snapshot, linkedMemory);
writeFileSync(
  "memory.bin",
  snapshot.subarray(0, memory.getHeaderSize(snapshot) + memory.getUsedMemory(runtime).byteLength),
);
