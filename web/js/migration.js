// Copies saved work from key layout 1, "playgrad/NAME", which all deployments on an origin shared.
// Those keys are never changed: another deployment, or a tab of an older release, may still use them.

import { STORAGE_SCOPE } from "./address.js";
import { normalizePath } from "./paths.js";
import { LAYOUT_PREFIX, readEntries, readWork, writeWork } from "./storage.js";

const LEGACY_PREFIX = "playgrad/";
/** JSON: for each legacy name, the checksum of the last value that this deployment processed. */
const CHECKSUMS_KEY = LAYOUT_PREFIX + STORAGE_SCOPE;

/** The length and the 32-bit FNV-1a hash. @param {string} text */
function computeChecksum(text) {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return `${text.length}:${hash >>> 0}`;
}

/** @returns {Record<string, string> | null} null until the first migration has completed. */
function readChecksums() {
  try {
    return JSON.parse(localStorage.getItem(CHECKSUMS_KEY) ?? "null");
  } catch {
    return null;
  }
}

/** Excludes `entries` from later migrations. @param {[string, string][]} entries */
export function markProcessed(entries) {
  const checksums = readChecksums() ?? {};
  for (const [name, value] of entries) checksums[name] = computeChecksum(value);
  try {
    localStorage.setItem(CHECKSUMS_KEY, JSON.stringify(checksums));
  } catch {} // storage is full or blocked, so the next page load processes them again
}

/** The legacy entries that are new, or have changed since they were processed. */
export function getPendingEntries() {
  const checksums = readChecksums();
  try {
    return readEntries(LEGACY_PREFIX).filter(
      ([name, value]) => checksums?.[name] !== computeChecksum(value),
    );
  } catch {
    return []; // storage is blocked
  }
}

/** The scopes of the origin's other deployments that have left a key or a cache in this browser. */
async function findOtherScopes() {
  const cacheNames = (await globalThis.caches?.keys().catch(() => [])) ?? [];
  const scopes = [
    ...readEntries(LAYOUT_PREFIX).map(([key]) => key.split(" ")[0]),
    ...cacheNames.flatMap((name) => name.match(/^playgrad \w+:\/\/[^/]+(\S+) /)?.[1] ?? []),
  ];
  return scopes.map(normalizePath).filter((scope) => scope !== STORAGE_SCOPE);
}

/** Whether the page at `url` is in this deployment. @param {string} url @param {string[]} others */
function isOwnPage(url, others) {
  if (STORAGE_SCOPE === "file:") return true;
  const path = normalizePath(new URL(url).pathname);
  const isNested = (/** @type {string} */ scope) =>
    scope.length > STORAGE_SCOPE.length && path.startsWith(scope);
  return path.startsWith(STORAGE_SCOPE) && !others.some(isNested);
}

/**
 * The first migration copies every legacy entry. A later one copies an entry only if this deployment
 * wrote it, and it overwrites no newer work. The others stay pending, and work.js offers them.
 * @param {import("./storage.js").WorkListener} onCopied
 * @param {StorageEvent} [event] A write to a legacy key, which identifies the page that wrote.
 */
export async function migrateLegacyWork(onCopied, event) {
  const others = readChecksums() && getPendingEntries().length ? await findOtherScopes() : [];
  const [checksums, { work }] = [readChecksums(), readWork()];
  /** @type {[string, string][]} */
  const processed = [];
  let isComplete = true;
  for (const [name, value] of getPendingEntries()) {
    const isWriterKnown = checksums && event?.key === LEGACY_PREFIX + name;
    const isOwn = isWriterKnown ? isOwnPage(event.url, others) : !others.length;
    const isUnchanged = !(name in work) || computeChecksum(work[name]) === checksums?.[name];
    if (work[name] === value || (isOwn && isUnchanged)) {
      if (writeWork(name, value)) processed.push([name, value]);
      else isComplete = false;
      if (work[name] !== value) onCopied(name, value);
    } else if (isWriterKnown && !isOwn) {
      processed.push([name, value]);
    }
  }
  if (checksums ? processed.length : isComplete) markProcessed(processed);
}

/** @param {(event: StorageEvent) => void} listener */
export function onLegacyWrite(listener) {
  addEventListener("storage", (event) => event.key?.startsWith(LEGACY_PREFIX) && listener(event));
}
