// Merges imported work into this browser's, by rules that are independent of any lab.
//
// A course entry has a `done` list, a `drafts` table or both. Its lists are united and its drafts
// are merged by name. Its other fields only record what is selected, and keep their local values.
// Any other entry, such as a class's game, is one indivisible value.

/** The latest format of course entries. Each format can hold the values of the earlier ones. */
const COURSE_FORMAT = 2;

/** @typedef {string | {source: string}} Draft */
/** @typedef {{format: number, done?: string[], drafts?: Record<string, Draft>}} CourseEntry */
/**
 * @typedef {object} Conflict Two different values for one item.
 * @property {string} path "lab/panel", or "lab/panel/draft".
 * @property {string} localText
 * @property {string} importedText
 */

/** Returns null if `text` is not JSON. @param {string} text */
export function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** @param {Draft} draft */
const getSource = (draft) => (typeof draft === "string" ? draft : draft?.source);

/** @param {any} entry @returns {entry is CourseEntry} */
function isCourseEntry(entry) {
  if (!(entry?.format <= COURSE_FORMAT && (entry.done || entry.drafts))) return false;
  const { done = [], drafts = {} } = entry;
  if (!Array.isArray(done) || !(drafts instanceof Object) || Array.isArray(drafts)) return false;
  return [...done, ...Object.values(drafts).map(getSource)].every((x) => typeof x === "string");
}

/**
 * Returns a line for each field of `json` whose value is different in `otherJson`.
 * @param {string} json
 * @param {string} otherJson
 */
function formatDifferences(json, otherJson) {
  const [entry, other] = [parseJson(json), parseJson(otherJson)];
  if (!entry?.format) return json;
  return Object.entries(entry)
    .filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(other?.[key]))
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`)
    .join("\n");
}

/**
 * @param {string} name
 * @param {string} localJson
 * @param {string} importedJson
 * @param {(conflict: Conflict) => boolean} prefersImported
 */
function mergeEntry(name, localJson, importedJson, prefersImported) {
  /** @param {string} path @param {string} localText @param {string} importedText */
  const shouldReplace = (path, localText, importedText) =>
    localText !== importedText && prefersImported({ path, localText, importedText });

  const [local, imported] = [parseJson(localJson), parseJson(importedJson)];
  if (!isCourseEntry(local) || !isCourseEntry(imported)) {
    const localText = formatDifferences(localJson, importedJson);
    const importedText = formatDifferences(importedJson, localJson);
    return shouldReplace(name, localText, importedText) ? importedJson : localJson;
  }
  const merged = { ...imported, ...local, format: Math.max(local.format, imported.format) };
  if (merged.done) merged.done = [...new Set([...merged.done, ...(imported.done ?? [])])];
  if (merged.drafts) {
    const drafts = new Map(Object.entries(merged.drafts));
    // code.py moves an outdated draft to "NAME@CHECKSUM", so the file may still have it as NAME.
    const outdated = new Set(
      [...drafts].map(([key, draft]) => key.replace(/@\w+$/, "@") + getSource(draft)),
    );
    for (const [key, draft] of Object.entries(imported.drafts ?? {})) {
      if (outdated.has(`${key}@${getSource(draft)}`)) continue;
      const localDraft = drafts.get(key);
      const path = `${name}/${key}`;
      if (
        localDraft === undefined ||
        shouldReplace(path, getSource(localDraft), getSource(draft))
      ) {
        drafts.set(key, draft);
      }
    }
    merged.drafts = Object.fromEntries(drafts);
  }
  return JSON.stringify(merged);
}

/**
 * @param {Record<string, string>} localWork
 * @param {[string, string][]} importedEntries
 * @param {Set<string>} [replacedPaths] The conflicts in which the imported value is chosen.
 * @returns {{entries: [string, string][], conflicts: Conflict[]}} `entries` are those to write.
 */
export function mergeWork(localWork, importedEntries, replacedPaths) {
  /** @type {Conflict[]} */
  const conflicts = [];
  /** @param {Conflict} conflict */
  const prefersImported = (conflict) => {
    conflicts.push(conflict);
    return replacedPaths?.has(conflict.path) ?? false;
  };
  /** @type {[string, string][]} */
  const merged = importedEntries.map(([name, json]) => [
    name,
    name in localWork ? mergeEntry(name, localWork[name], json, prefersImported) : json,
  ]);
  return { entries: merged.filter(([name, json]) => localWork[name] !== json), conflicts };
}
