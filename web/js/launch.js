// Has PyScript start a worker, with interpreter.js as its Pyodide and worker.py as its program.

import { getAssetUrl } from "./download.js";

/** @typedef {Worker & {sync: {answer: (message: string) => Promise<string>}}} PyWorker */

/** @type {((worker: PyWorker) => void)[]} PyScript creates workers in the order requested. */
const pendingCallbacks = [];
/** @param {unknown} _ @param {PyWorker} worker */
const onWorkerCreated = (_, worker) => pendingCallbacks.shift()?.(worker);

/** @returns {Promise<typeof import("./interpreter.js")>} */
export const importDecoder = () => import(getAssetUrl("interpreter.js"));

/**
 * Settles once worker.py has run.
 * @param {string} lab
 * @param {Map<string, Promise<ArrayBuffer>>} files
 * @param {(worker: PyWorker) => void} onWorker Called as soon as there is one.
 */
export async function launchWorker(lab, files, onWorker) {
  // A module that fails to load fails permanently, so these are checked before they are imported.
  await Promise.all([...files].map(([name, file]) => name.endsWith(".pack") || file));
  const { PyWorker, hooks } = await import(getAssetUrl("core.js"));
  hooks.worker.onBeforeRunAsync.clear(); // unused, and it would need eval
  hooks.main.onWorker.add(onWorkerCreated);
  await customElements.whenDefined("py-script"); // the last thing that PyScript sets up
  const program = URL.createObjectURL(new Blob([(await files.get("worker.py")) ?? ""]));
  pendingCallbacks.push(onWorker);
  const config = { lab, sync_main_only: true }; // the worker never touches the page
  await PyWorker(program, { version: getAssetUrl("interpreter.js"), config });
}
