// The only module that reads or writes the page's address, or fetches another page.

import { normalizePath } from "./paths.js";

const manifest = /** @type {HTMLLinkElement} */ (document.querySelector("link[rel=manifest]"));
/** The deployment's root directory, which is the same for its pages in every language. */
export const SITE_URL = new URL(".", manifest.href).href;
/** Separates this deployment's saved work from that of others on the origin. */
export const STORAGE_SCOPE = normalizePath(new URL(SITE_URL).pathname);

export const getPageUrl = () => location.href.split(/[?#]/)[0];
export const getQuery = () => location.search.slice(1);
export const getTab = () => location.hash.slice(1);

/** @param {string} suffix A query and a hash, or neither. */
export function replaceAddress(suffix) {
  if (getPageUrl() + suffix !== location.href)
    history.replaceState(null, "", getPageUrl() + suffix);
}

/** @param {Document} page */
export const getRelease = (page) =>
  page.querySelector("meta[name=release]")?.getAttribute("content");

/** @param {() => void} listener */
export const onTabChange = (listener) => addEventListener("hashchange", listener);

/**
 * Fetches and returns the link's document, and sets the address to it without navigating.
 * @param {HTMLAnchorElement} link
 */
export async function adoptPage({ href }) {
  const page = new DOMParser().parseFromString(await (await fetch(href)).text(), "text/html");
  if (getRelease(page) !== getRelease(document))
    throw new Error(`${href} belongs to another release.`);
  for (const link of document.querySelectorAll("link")) {
    if (link.rel !== "stylesheet") link.setAttribute("href", link.href); // it was relative
  }
  history.replaceState(null, "", href + location.search + location.hash);
  return page;
}

/** Navigates to the link, with the current query and hash. @param {HTMLAnchorElement} link */
export const navigateTo = ({ href }) => location.assign(href + location.search + location.hash);
