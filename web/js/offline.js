// Has the service worker cache the whole site, and shows the result in <html data-offline>.
// Any script on the origin can delete the cache or unregister the worker, and no event reports
// either, so the page polls.

import { getRelease, SITE_URL } from "./address.js";

/**
 * What a worker must have cached, and whether its repair failed. An older worker's reply has none
 * of these properties.
 * @typedef {{id?: string, cacheName: string, urls?: string[], failed?: boolean}} CacheReport
 */

const SCRIPT_URL = `${SITE_URL}service-worker.js`;
const POLL_SECONDS = 2;

/** @type {ServiceWorkerRegistration | undefined} */
let registration;
/** @type {WeakMap<ServiceWorker, CacheReport>} */
const reports = new WeakMap();

const getState = () => document.documentElement.dataset.offline;

/** @param {"saving" | "ready" | "outdated" | "interrupted" | "unavailable"} state */
function setState(state) {
  document.documentElement.dataset.offline = state;
}

const getIncomingWorker = () => registration?.installing ?? registration?.waiting;
const showIncomplete = () => setState(getIncomingWorker() ? "saving" : "interrupted");
const checkForUpdate = () => registration?.update().catch(() => {}); // there may be no network

/** A failed installation is not repeated automatically. */
function watchInstallation() {
  const worker = registration?.installing;
  if (!worker) return;
  worker.onstatechange = () => {
    worker.onstatechange = null;
    checkCache(worker.state !== "redundant");
  };
}

/** @param {CacheReport} report */
async function isCacheComplete({ cacheName, urls }) {
  if (!urls || !(await caches.has(cacheName))) return false;
  const requests = await (await caches.open(cacheName)).keys();
  const cachedUrls = new Set(requests.map(({ url }) => url));
  return urls.every((url) => cachedUrls.has(url));
}

/** @param {boolean} repair Whether to register a missing worker, and to download missing files. */
async function checkCache(repair) {
  const { serviceWorker } = navigator;
  try {
    const found = await serviceWorker.getRegistration(SITE_URL); // it may be a parent directory's
    const newest = found?.installing ?? found?.waiting ?? found?.active;
    registration = newest?.scriptURL === SCRIPT_URL ? found : undefined;
    if (!registration && repair) {
      setState("saving");
      registration = await serviceWorker.register(SCRIPT_URL);
    }
    if (registration) registration.onupdatefound = watchInstallation;
    watchInstallation();
    if (registration?.active?.scriptURL === SCRIPT_URL)
      await checkWorker(registration.active, repair);
    else showIncomplete();
  } catch (error) {
    setState(error instanceof TypeError ? "interrupted" : "unavailable");
  }
}

/**
 * The page reads the cache itself, because a message at each poll would keep `worker` from idling,
 * and Chromium would not activate its successor.
 * @param {ServiceWorker} worker
 * @param {boolean} repair
 */
async function checkWorker(worker, repair) {
  const report = reports.get(worker);
  if (!report) return worker.postMessage({ repair: false });
  if (await isCacheComplete(report)) {
    if (report.id === getRelease(document)) setState("ready");
    else if (worker === navigator.serviceWorker.controller) setState("outdated");
    else showIncomplete(); // after a forced reload, the page is newer than the worker
  } else if (repair && !registration?.waiting) {
    if (getState() !== "saving") checkForUpdate(); // the host may no longer have this release
    setState("saving");
    worker.postMessage({ repair: true });
  } else showIncomplete();
}

/** @param {MessageEvent<CacheReport>} message */
function receiveReport({ source, data }) {
  if (!(source instanceof ServiceWorker) || source.scriptURL !== SCRIPT_URL) return;
  reports.set(source, data);
  checkCache(data.failed === false);
}

let isStarted = false;

/** Call it once the page has all that it needs, so that the two do not compete for bandwidth. */
export function saveForOffline() {
  if (isStarted) return;
  isStarted = true;
  try {
    navigator.serviceWorker.onmessage = receiveReport;
    navigator.serviceWorker.oncontrollerchange = () => checkCache(true);
  } catch {
    return setState("unavailable"); // the address is not secure, or storage is blocked
  }
  const refreshCache = () => checkCache(true).then(checkForUpdate);
  addEventListener("online", refreshCache);
  document.addEventListener("visibilitychange", () => document.hidden || checkCache(true));
  document.addEventListener("click", ({ target }) => {
    if (target === document.getElementById("offline-retry")) refreshCache();
    if (target === document.getElementById("offline-reload")) location.reload();
  });
  setInterval(() => {
    if (getState() !== "unavailable") checkCache(getState() !== "interrupted");
  }, POLL_SECONDS * 1000);
  refreshCache();
}
