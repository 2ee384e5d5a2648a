// Caches one whole release of the site, and responds from it. The build puts RELEASE above this.
// A new release activates only once all of it has arrived. Pages that are open at that moment
// continue with their own assets, so the previous release's cache stays too.

/** @type {{id: string, files: Record<string, string>}} Each file's integrity; a page has none. */
const { id, files } = /** @type {any} */ (globalThis).RELEASE;
const worker = /** @type {any} */ (globalThis);
const { scope } = worker.registration;
// Only caches with this prefix are read or deleted. Its last space excludes nested deployments.
const CACHE_PREFIX = `playgrad ${scope} `;
const CACHE_NAME = CACHE_PREFIX + id;
const LAST_FILE = "index.html"; // an installation that cached it has completed
// These describe the transfer, not the decoded body that is cached.
const TRANSFER_HEADERS = ["Content-Encoding", "Content-Length", "Transfer-Encoding", "Vary"];

/** @type {Promise<void> | undefined} */
let pendingRepair;

const getCacheNames = async () =>
  (await caches.keys()).filter((name) => name.startsWith(CACHE_PREFIX));

/** An asset's path holds a hash of its content, so any release's copy is valid. @param {string} path */
async function matchAsset(path) {
  for (const cacheName of await getCacheNames()) {
    const response = await caches.match(path, { cacheName });
    if (response) return response;
  }
}

/** Rejects unless the host has this release's version of `path`. @param {string} path */
async function fetchVerified(path) {
  const integrity = files[path];
  if (integrity) {
    return fetch(path, { integrity }).catch(() => fetch(path, { integrity, cache: "reload" }));
  }
  // Some hosts add to a page, so it only has to name this release.
  const response = await fetch(path, { cache: "reload" });
  if ((await response.clone().text()).includes(id)) return response;
  throw new Error(`${path} is not from release ${id}.`);
}

/** Keeps the host's headers, such as its Content-Security-Policy. @param {string} path */
async function cacheFile(path) {
  const cached = path.startsWith("assets/") && (await matchAsset(path));
  const response = cached || (await fetchVerified(path));
  const headers = new Headers(response.headers);
  for (const name of TRANSFER_HEADERS) headers.delete(name);
  // A copy, because a navigation cannot use a response that was redirected.
  const copy = new Response(await response.blob(), { headers });
  await (await caches.open(CACHE_NAME)).put(path, copy);
}

/** One file at a time, which leaves bandwidth for the page. */
async function fillCache() {
  for (const path of Object.keys(files)) {
    if (!(await caches.match(path, { cacheName: CACHE_NAME }))) await cacheFile(path);
  }
}

/** Concurrent requests share one download. */
function repairCache() {
  pendingRepair ??= fillCache().finally(() => {
    pendingRepair = undefined;
  });
  return pendingRepair;
}

async function deleteOldCaches() {
  const others = (await getCacheNames()).filter((name) => name !== CACHE_NAME);
  let previous;
  for (const name of others)
    if (await caches.match(LAST_FILE, { cacheName: name })) previous = name;
  for (const name of others) if (name !== previous) await caches.delete(name);
}

/**
 * Replies with a CacheReport, as offline.js defines it, after filling the cache if `data.repair`.
 * @param {{source: any, data: {repair?: boolean}}} message
 */
async function sendReport({ source, data }) {
  let failed = false;
  try {
    if (data.repair) await repairCache();
  } catch {
    failed = true;
  }
  const urls = Object.keys(files).map((path) => scope + path);
  source.postMessage({ id, cacheName: CACHE_NAME, urls, failed });
}

/** @param {{request: Request, waitUntil: (task: Promise<unknown>) => void}} event */
async function getResponse(event) {
  const path = new URL(event.request.url).pathname.slice(new URL(scope).pathname.length);
  const name = [path, `${path}.html`, `${path}index.html`].find((key) => Object.hasOwn(files, key));
  const cached = path.startsWith("assets/")
    ? await matchAsset(path)
    : name && (await caches.match(name, { cacheName: CACHE_NAME }));
  // The host may have changed a page's headers without a new release.
  if (cached && name?.endsWith(".html")) event.waitUntil(cacheFile(name).catch(() => {}));
  return cached || fetch(event.request);
}

worker.oninstall = (/** @type {any} */ event) =>
  event.waitUntil(fillCache().then(() => worker.skipWaiting()));
worker.onactivate = (/** @type {any} */ event) =>
  event.waitUntil(deleteOldCaches().then(() => worker.clients.claim()));
worker.onmessage = (/** @type {any} */ event) => event.waitUntil(sendReport(event));
worker.onfetch = (/** @type {any} */ event) => {
  const { method, url } = event.request;
  if (method === "GET" && url.startsWith(scope)) event.respondWith(getResponse(event));
};
