// Sends the page's events to Python, and applies its replies. It is independent of any lab.

import * as address from "./address.js";
import { downloadBase64 } from "./files.js";
import { hideParts } from "./hide.js";
import { tr } from "./i18n.js";
import { getFieldEvents, listenForInput } from "./input.js";
import { getLanguageEvents, listenForLanguageSwitch } from "./language.js";
import { saveForOffline } from "./offline.js";
import { Pool } from "./pool.js";
import { Python } from "./python.js";
import { renderHtml, scrollToElements } from "./render.js";
import { getElement, monitorResponse, showError, showLoading, showReady } from "./status.js";
import { onWorkChange, readWork, writeWork } from "./storage.js";
import { importLegacyWork, listenForExportAndImport, showStorageWarning } from "./work.js";

/** @typedef {import("./python.js").LabEvent} LabEvent */

const root = getElement("lab");
const lab = root.dataset.lab ?? "";

/** @type {LabEvent[]} The events that have not been sent yet. */
let queue = [];
let resumeLoop = () => {};
let pythonLifetime = new AbortController(); // aborted when the current Python process ends

/** @param {LabEvent[]} events */
function sendEvents(...events) {
  queue.push(...events);
  resumeLoop();
}

/** @param {string} name @param {string} json */
function sendSavedWork(name, json) {
  if (name.startsWith(`${lab}/`)) sendEvents(["restore", name.slice(lab.length + 1), json]);
}

function reportStorageFailure() {
  showStorageWarning();
  sendEvents(["storage_error", "", ""]);
}

/** Dequeues events up to the first upload chunk, which bounds the attempt between replies. */
const dequeueEvents = () =>
  queue.splice(0, queue.findIndex(([kind]) => kind === "upload") + 1 || queue.length);

/** @param {Python} python @param {Pool} pool @param {AbortSignal} signal */
async function runMessageLoop(python, pool, signal) {
  const requestReply = () => monitorResponse(python.sendMessage(JSON.stringify(dequeueEvents())));
  let view;
  let pendingReply = requestReply();
  for (;;) {
    /** @type {import("./python.js").Reply} */
    const reply = JSON.parse(await pendingReply);
    view = reply.view ?? view;
    for (const [name, json] of Object.entries(reply.store)) {
      if (!writeWork(`${lab}/${name}`, json)) reportStorageFailure();
    }
    pool.runSweep(reply.sweep, reply.calls);
    if (reply.download) downloadBase64(...reply.download);

    // HTML rendered before the user's latest keystroke would revert it, so it is deferred.
    const isCurrent = queue.every(([kind]) => ["result", "storage_error", "upload"].includes(kind));
    const isBusy = queue.length > 0 || reply.delay === 0;
    if (isBusy) pendingReply = requestReply(); // Python continues while the page renders
    if (isCurrent && view) {
      renderHtml(root, view.html);
      showReady();
      saveForOffline();
      address.replaceAddress(view.address);
      scrollToElements(view.scrollTarget);
      view = undefined;
    }
    if (!isBusy) {
      await new Promise((resolve) => {
        resumeLoop = () => resolve(null);
        if (reply.delay !== null) setTimeout(resumeLoop, reply.delay * 1000);
      });
      if (signal.aborted) return; // the queue now belongs to the next Python process
      pendingReply = requestReply();
    }
  }
}

/** @param {"first" | "again"} attempt After a failure, a learner's code is not run again. */
async function startPython(attempt) {
  pythonLifetime.abort();
  pythonLifetime = new AbortController();
  const { signal } = pythonLifetime;
  const { work, isPersistent } = readWork();
  queue = getLanguageEvents();
  for (const [name, json] of Object.entries(work)) sendSavedWork(name, json);
  if (!isPersistent) reportStorageFailure();
  sendEvents(["start", attempt, ""], ["link", address.getQuery(), address.getTab()]);
  sendEvents(...getFieldEvents(root, attempt === "first" ? "edited" : "all"));
  try {
    const pool = new Pool((onFailure) => new Python(onFailure), sendEvents);
    const python = new Python((error) => {
      pythonLifetime.abort();
      showError(error);
    });
    signal.onabort = () => {
      python.stop();
      pool.stop();
    };
    await python.start(lab, (progress) => {
      const percent = Math.floor(100 * progress);
      if (progress < 1) showLoading(tr("Loading Python: {percent}%", { percent }), progress);
      else showLoading(tr("Starting Python and NumPy"));
    });
    await runMessageLoop(python, pool, signal);
  } catch (error) {
    showError(/** @type {Error} */ (error));
  }
}

hideParts(address.getQuery());
listenForInput(root, sendEvents);
listenForLanguageSwitch(() => sendEvents(...getLanguageEvents()));
onWorkChange(sendSavedWork); // load another tab's changes, so that this tab does not overwrite them
listenForExportAndImport(sendSavedWork);
address.onTabChange(() => sendEvents(["press", "tab", address.getTab()]));
getElement("retry").onclick = () => startPython("again");
document.addEventListener(
  "click",
  ({ target }) => target === getElement("halt") && startPython("again"),
);
addEventListener("beforeunload", (event) => {
  if (root.querySelector("[data-unsaved]")) event.preventDefault(); // the browser asks for confirmation
});
importLegacyWork(sendSavedWork).then(() => startPython("first"));
