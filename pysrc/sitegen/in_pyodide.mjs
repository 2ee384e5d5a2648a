// Runs a Python script inside Pyodide, under Node, and exits with the value of its last line.
// Usage: node in_pyodide.mjs JOB.json
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

/** @typedef {Record<string, string>} Names */
/**
 * @typedef {object} Job
 * @property {string} pyodide
 * @property {string[]} wheels
 * @property {Names} mounts
 * @property {Names} env
 * @property {string} code
 * @property {{script: string, kernels: string[]}} [simd] Present if `wheels` include NumPy.
 */
/** @type {Job} */
const job = JSON.parse(readFileSync(process.argv[2], "utf8"));
const { loadPyodide } = await import(pathToFileURL(job.pyodide).href);
// A fixed date makes the bytecode, and with it each asset's name, the same in every build.
const env = { SOURCE_DATE_EPOCH: "1700000000", PYTHONHASHSEED: "0", ...job.env };
const python = await loadPyodide({ env });
const extractDir = python.runPython("import site; site.getsitepackages()[0]");
for (const wheel of job.wheels) {
  python.unpackArchive(new Uint8Array(readFileSync(wheel)), "zip", { extractDir });
}
if (job.simd) {
  const { installSimdLoops } = await import(job.simd.script);
  installSimdLoops(
    python,
    job.simd.kernels.map((encoded) => Buffer.from(encoded, "base64")),
  );
}
for (const [mountPoint, directory] of Object.entries(job.mounts))
  python.mountNodeFS(mountPoint, directory);
try {
  process.exitCode = python.runPython(job.code) ?? 0;
} catch (error) {
  console.error(String(error));
  process.exitCode = 1;
}
