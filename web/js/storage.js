// This deployment's saved work, by "lab/panel", in localStorage. An entry that the browser refuses
// stays in memory until the page closes.
//
// Key layout 2 is "playgrad:2 SCOPE NAME". migration.js reads layout 1.

import { STORAGE_SCOPE } from "./address.js";

/** @typedef {(name: string, value: string) => void} WorkListener */

export const LAYOUT_PREFIX = "playgrad:2 ";
const WORK_PREFIX = `${LAYOUT_PREFIX}${STORAGE_SCOPE} `; // a scope contains no space

/** @type {Map<string, string>} */
const unsavedEntries = new Map();

/**
 * The entries whose key starts with `prefix`, without it. Throws if storage is blocked.
 * @param {string} prefix
 * @returns {[string, string][]}
 */
export const readEntries = (prefix) =>
  Object.keys(localStorage)
    .filter((key) => key.startsWith(prefix))
    .map((key) => [key.slice(prefix.length), localStorage.getItem(key) ?? ""]);

/** @returns {{work: Record<string, string>, isPersistent: boolean}} */
export function readWork() {
  try {
    const work = Object.fromEntries([...readEntries(WORK_PREFIX), ...unsavedEntries]);
    return { work, isPersistent: !unsavedEntries.size };
  } catch {
    return { work: Object.fromEntries(unsavedEntries), isPersistent: false };
  }
}

/** Returns whether the browser stored `value`. @param {string} name @param {string} value */
export function writeWork(name, value) {
  try {
    localStorage.setItem(WORK_PREFIX + name, value);
    unsavedEntries.delete(name);
    return true;
  } catch {
    unsavedEntries.set(name, value);
    return false;
  }
}

/** Calls `listener` with each entry that another tab writes. @param {WorkListener} listener */
export function onWorkChange(listener) {
  addEventListener("storage", ({ key, newValue }) => {
    if (key?.startsWith(WORK_PREFIX) && newValue) listener(key.slice(WORK_PREFIX.length), newValue);
  });
}
