// Fetches Python's files concurrently, counting their bytes and checking the size of each.

import { tr } from "./i18n.js";

/**
 * An eager asset is one that every page needs to start Python. A lazy one waits until it is read.
 * @typedef {{name: string, url: string, size: number, isEager: boolean}} Asset
 */

/** @type {Asset[]} */
const assets = JSON.parse(document.getElementById("runtime")?.textContent ?? "[]");
for (const asset of assets) asset.url = new URL(asset.url, location.href).href;

/** @type {Map<string, Promise<ArrayBuffer>>} Every worker of this page starts from these. */
const files = new Map();
/** @type {Map<string, number>} The bytes that have arrived of each. */
const receivedBytes = new Map();
/** @type {Set<string>} Files whose copy in the browser's cache may be corrupt. */
const failedNames = new Set();
/** @type {Map<string, Promise<Response>>} What lab.html requested before this module had loaded. */
const earlyResponses = /** @type {any} */ (globalThis).earlyResponses ?? new Map();
let reportProgress = () => {};

/** @param {string} name */
export const getAssetUrl = (name) => assets.find((asset) => asset.name === name)?.url ?? "";

/** @returns {Promise<Record<string, ArrayBuffer | string>>} Each lazy pack, or its URL. */
export async function getLazyPacks() {
  const lazyAssets = assets.filter((asset) => !asset.isEager);
  const entries = lazyAssets.map(async ({ name, url }) => [name, (await files.get(name)) ?? url]);
  return Object.fromEntries(await Promise.all(entries));
}

/** @type {Promise<Record<string, string>> | undefined} */
let cachedPackUrls;

/**
 * Blob URLs of the lazy packs, once the service worker has them. Not every browser lets it
 * answer a worker's requests.
 */
export function getCachedPackUrls() {
  cachedPackUrls ??= new Promise((resolve) => {
    if (navigator.serviceWorker.controller) resolve(null);
    navigator.serviceWorker.addEventListener("controllerchange", resolve);
  }).then(async () => {
    const createEntry = async (/** @type {Asset} */ asset) => [
      asset.name,
      URL.createObjectURL(new Blob([await fetchAsset(asset)])),
    ];
    return Object.fromEntries(
      await Promise.all(assets.filter((asset) => !asset.isEager).map(createEntry)),
    );
  });
  return cachedPackUrls;
}

/**
 * Fetches what a lab needs to start, unless an earlier call has.
 * @param {string} lab
 * @param {(progress: number) => void} [onProgress] Replaces the previous callback.
 */
export function downloadRuntime(lab, onProgress) {
  const required = assets.filter((asset) => asset.isEager || asset.name === `${lab}.pack`);
  for (const asset of required.filter(({ name }) => !files.has(name))) {
    const file = fetchAsset(asset, () => reportProgress());
    files.set(asset.name, file);
    file.catch(() => files.delete(asset.name));
  }
  if (onProgress) {
    const total = required.reduce((sum, { size }) => sum + size, 0);
    const countBytes = () =>
      required.reduce((sum, { name }) => sum + (receivedBytes.get(name) ?? 0), 0);
    reportProgress = () => onProgress(countBytes() / total);
    reportProgress();
  }
  return new Map(files);
}

/** @param {Asset} asset @param {() => void} [onBytes] */
async function fetchAsset({ name, url, size }, onBytes) {
  try {
    const earlyResponse = earlyResponses.get(name);
    earlyResponses.delete(name);
    const cache = failedNames.has(name) ? "reload" : "default";
    const response = await (earlyResponse ?? fetch(url, { cache }));
    if (!response.ok || !response.body) {
      throw new Error(tr("the server answered {status}", { status: response.status }));
    }
    const bytes = new Uint8Array(size);
    let end = 0;
    const reader = response.body.getReader();
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      if (end + chunk.value.length <= size) bytes.set(chunk.value, end);
      end += chunk.value.length;
      receivedBytes.set(name, Math.min(end, size));
      onBytes?.();
    }
    // Some servers answer for a missing file with an HTML page, and status 200.
    if (end !== size) throw new Error(tr("the server sent something else in its place"));
    return bytes.buffer;
  } catch (error) {
    failedNames.add(name);
    receivedBytes.delete(name);
    const cause = error instanceof TypeError ? tr("the connection failed") : describeError(error);
    throw new Error(tr("The file {name} could not be loaded: {cause}.", { name, cause }));
  }
}

/** @param {unknown} error */
export function describeError(error) {
  return error instanceof Error ? error.message : String(error);
}
