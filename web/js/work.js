// Export and import of all saved work, as JSON: {"playgrad": "work", "format": 1, "work": {...}}

import { downloadFile } from "./files.js";
import { tr } from "./i18n.js";
import { mergeWork, parseJson } from "./merge.js";
import { getPendingEntries, markProcessed, migrateLegacyWork, onLegacyWrite } from "./migration.js";
import { getElement } from "./status.js";
import { readWork, writeWork } from "./storage.js";

const FORMAT = 1;
const MAX_MB = 20;
const MAX_CONFLICTS = 500;
/** "lab/panel". It excludes "lab/.edits", the running code, so that a file never runs code. */
const EXPORTED_NAME = /^[\w-]+\/[\w-]+$/;

/** @param {string} text */
const showStatus = (text) => {
  getElement("work-status").textContent = text;
};

export const showStorageWarning = () =>
  showStatus(tr("This browser is not saving your work. Export it before you leave."));

/** @param {[string, string][]} entries @param {string} fileName */
function downloadWork(entries, fileName) {
  const work = Object.fromEntries(entries.filter(([name]) => EXPORTED_NAME.test(name)));
  downloadFile(fileName, JSON.stringify({ playgrad: "work", format: FORMAT, work }, null, 1));
}

/** @param {File} file @returns {Promise<[string, string][]>} */
async function readWorkFile(file) {
  if (file.size > MAX_MB * 1e6) {
    throw new Error(tr("The file is too large: the limit is {limit} MB.", { limit: MAX_MB }));
  }
  const content = parseJson(await file.text());
  if (content?.playgrad === "work" && content.format > FORMAT) {
    throw new Error(tr("This file is from a newer Playgrad."));
  }
  const entries = Object.entries(content?.work ?? {}).filter(([name]) => EXPORTED_NAME.test(name));
  const isValid = entries.every(([, json]) => typeof json === "string" && parseJson(json)?.format);
  if (content?.playgrad !== "work" || !isValid) {
    throw new Error(tr("This is not a whole file of work exported from Playgrad."));
  }
  return entries;
}

/**
 * Shows both values of each conflict in a dialog.
 * @param {import("./merge.js").Conflict[]} conflicts
 * @returns {Promise<Set<string> | null>} The paths to take from the file, or null if cancelled.
 */
async function resolveConflicts(conflicts) {
  if (!conflicts.length) return new Set();
  if (conflicts.length > MAX_CONFLICTS) {
    const values = { count: conflicts.length, limit: MAX_CONFLICTS };
    throw new Error(tr("The file has {count} conflicting items; the limit is {limit}.", values));
  }
  const dialog = /** @type {HTMLDialogElement} */ (getElement("import-dialog"));
  const template = /** @type {HTMLTemplateElement} */ (getElement("import-conflict"));
  const fieldsets = conflicts.map(({ path, localText, importedText }) => {
    const fieldset = document.importNode(template.content, true);
    const [lab, ...names] = path.split("/");
    const title = document.querySelector(`#masthead nav [href$="${lab}.html"]`)?.ariaLabel ?? lab;
    fieldset.querySelector("legend")?.append([title, ...names].join(" › "));
    const [localPreview, importedPreview] = fieldset.querySelectorAll("pre");
    localPreview.append(localText);
    importedPreview.append(importedText);
    for (const radio of fieldset.querySelectorAll("input")) radio.name = path;
    return fieldset;
  });
  getElement("import-conflicts").replaceChildren(...fieldsets);
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  const chosen = [...dialog.querySelectorAll("input")].filter((radio) => radio.checked);
  const paths = chosen.filter(({ value }) => value === "imported").map(({ name }) => name);
  return dialog.returnValue === "import" ? new Set(paths) : null;
}

/** @param {File} file @param {import("./storage.js").WorkListener} onImported */
async function importWork(file, onImported) {
  const importedEntries = await readWorkFile(file);
  const paths = await resolveConflicts(mergeWork(readWork().work, importedEntries).conflicts);
  if (!paths) return showStatus(tr("Nothing was imported."));
  // Storage is read again, because another tab may have written while the dialog was open.
  for (const [name, json] of mergeWork(readWork().work, importedEntries, paths).entries) {
    writeWork(name, json);
    onImported(name, json);
  }
  showStatus(tr("Your work was imported."));
  if (!readWork().isPersistent) showStorageWarning();
}

/** @param {import("./storage.js").WorkListener} onImported Called with each changed entry. */
export function listenForExportAndImport(onImported) {
  document.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element && target.matches("#export-work, #export-first"))) return;
    downloadWork(Object.entries(readWork().work), "playgrad-work.json");
  });
  document.addEventListener("change", ({ target }) => {
    const field = /** @type {HTMLInputElement} */ (target);
    const file = field.id === "import-work" && field.files?.[0];
    if (!file) return;
    field.value = ""; // so that the same file can be picked again
    showStatus("");
    importWork(file, onImported).catch((error) => showStatus(error.message));
  });
}

/** The legacy entries that were not migrated, and differ from this deployment's. */
function getLegacyConflicts() {
  const { work } = readWork();
  return getPendingEntries().filter(
    ([name, value]) => EXPORTED_NAME.test(name) && work[name] !== value,
  );
}

/**
 * Migrates what older releases have saved, now and while one is open in another tab. While
 * <html data-legacy-work> is set, the footer offers the conflicting entries as a file.
 * @param {import("./storage.js").WorkListener} onImported
 */
export function importLegacyWork(onImported) {
  const showOffer = (/** @type {boolean} */ visible) =>
    document.documentElement.toggleAttribute("data-legacy-work", visible);
  /** @param {StorageEvent} [event] */
  const migrate = async (event) => {
    await migrateLegacyWork(onImported, event);
    showOffer(getLegacyConflicts().length > 0);
    if (getPendingEntries().length && !readWork().isPersistent) showStorageWarning();
  };
  document.addEventListener("click", ({ target }) => {
    if (target !== getElement("export-legacy-work")) return;
    const conflicts = getLegacyConflicts();
    downloadWork(conflicts, "playgrad-earlier-work.json");
    markProcessed(conflicts);
    showOffer(false);
    showStatus(tr("To use the downloaded work here, choose “Import work”."));
  });
  onLegacyWrite(migrate);
  return migrate();
}
