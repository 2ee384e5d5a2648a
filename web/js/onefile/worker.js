// Runs worker.py, as PyScript does on the site.

import { loadPyodide, requestFromPage } from "../interpreter.js";

const sync = { answer: (/** @type {string} */ _) => "" };

/** In WebKit this worker cannot read a blob. @param {Uint8Array} script */
function getScriptUrl(script) {
  const sourceUrl = "\n//# sourceURL=pyodide"; // or each stack trace would repeat the whole URL
  return `data:text/javascript,${encodeURIComponent(new TextDecoder().decode(script) + sourceUrl)}`;
}

/** @param {string} lab */
async function startPython(lab) {
  const python = await loadPyodide({ getScriptUrl });
  python.registerJsModule("polyscript", { config: { lab }, xworker: { sync } });
  python.runPython(new TextDecoder().decode(await requestFromPage("worker.py")));
}

addEventListener("message", async ({ data, ports: [port] }) => {
  try {
    port.postMessage("lab" in data ? await startPython(data.lab) : sync.answer(data.message));
  } catch (error) {
    port.postMessage(new Error(String(error)));
  }
});
