// In the one file, a page's whole address follows the #: playgrad-offline.html#zh/rps.html?lesson=2

import { normalizePath } from "../paths.js";

const VIRTUAL_ROOT = "https://playgrad.invalid/"; // only to resolve links against
const FILE_URL = location.href.split("#")[0];
const DEFAULT_PAGE = document.getElementById("pages")?.dataset.default ?? "";

/** Files on disk share one scope, so that a file keeps its work when it is moved or renamed. */
export const STORAGE_SCOPE = location.protocol.startsWith("http")
  ? normalizePath(location.pathname)
  : "file:";

/** @type {Record<string, string>} */
const pages = JSON.parse(document.getElementById("pages")?.textContent ?? "");

/** @param {string} address */
function getVirtualUrl(address) {
  const url = new URL(new URL(address).hash.slice(1), VIRTUAL_ROOT);
  if (!Object.hasOwn(pages, url.pathname.slice(1))) url.pathname = DEFAULT_PAGE;
  return url;
}

/** @param {string} address */
export const parsePage = (address) =>
  new DOMParser().parseFromString(pages[getVirtualUrl(address).pathname.slice(1)], "text/html");

/** @type {Navigation | undefined} Older browsers lack it. */
const navigation = globalThis.navigation;

// The displayed page's URL and history entry. The browser's differ while it leaves for another page.
let currentUrl = location.href;
let currentEntryKey = navigation?.currentEntry?.key;
/** @type {Event | undefined} If a listener cancelled it, the browser asked "Leave" or "Stay". */
let unloadEvent;

export const getPageUrl = () => `${FILE_URL}#${getVirtualUrl(currentUrl).pathname.slice(1)}`;
export const getQuery = () => getVirtualUrl(currentUrl).search.slice(1);
export const getTab = () => getVirtualUrl(currentUrl).hash.slice(1);

/** @param {string} address */
function replaceUrl(address) {
  if (location.href !== currentUrl || address === currentUrl) return;
  history.replaceState(null, "", address);
  currentUrl = location.href;
}

/** @param {string} suffix */
export const replaceAddress = (suffix) => replaceUrl(getPageUrl() + suffix);

/** @param {() => void} listener */
export const onTabChange = (listener) => addEventListener("hashchange", listener);

/** @param {HTMLAnchorElement} link */
export async function adoptPage({ href }) {
  const { search, hash } = getVirtualUrl(currentUrl);
  replaceUrl(href + search + hash);
  return parsePage(href);
}

/** @param {HTMLAnchorElement} link */
export const navigateTo = ({ href }) => location.assign(href);

/** Points a link into this file, just before it is used. @param {Event} event */
function redirectLink({ target }) {
  const link = target instanceof Element && target.closest("a[href]");
  if (!(link instanceof HTMLAnchorElement)) return;
  const url = new URL(link.getAttribute("href") ?? "", getVirtualUrl(currentUrl));
  if (!url.href.startsWith(VIRTUAL_ROOT)) return;
  const path = url.href.slice(VIRTUAL_ROOT.length);
  link.href = `${FILE_URL}#${path}`;
  if (path.endsWith(".txt")) {
    Object.assign(link, { href: URL.createObjectURL(new Blob([pages[path]])), download: path });
  }
}

for (const type of ["click", "auxclick", "contextmenu"]) addEventListener(type, redirectLink, true);

// Another page needs a reload. Another tab of this page is left to `onTabChange`.
addEventListener("hashchange", (event) => {
  const [from, to] = [getVirtualUrl(currentUrl), getVirtualUrl(location.href)];
  const isSamePage = from.pathname === to.pathname && from.search === to.search;
  if (!isSamePage || location.href === currentUrl) event.stopImmediatePropagation();
  if (isSamePage) {
    currentUrl = location.href;
    currentEntryKey = navigation?.currentEntry?.key;
  } else {
    scrollTo(0, 0);
    location.reload();
  }
});
addEventListener("beforeunload", (event) => {
  unloadEvent = event;
});

/** Undoes the hash change after "Stay" cancels the reload, or the same link would change nothing. */
function restoreUrl() {
  if (!unloadEvent?.defaultPrevented || location.href === currentUrl) return;
  unloadEvent = undefined;
  const entry = navigation?.entries().find(({ key }) => key === currentEntryKey);
  if (entry && entry !== navigation?.currentEntry) navigation?.traverseTo(entry.key);
  else history.replaceState(null, "", currentUrl);
}

navigation?.addEventListener("navigateerror", restoreUrl);
// Where that event does not report "Stay", the user's next input does.
for (const type of ["pointerdown", "keydown"]) addEventListener(type, restoreUrl, true);
