// Changes a lab's language without navigating, so that Python and its state are preserved.

import { adoptPage, getPageUrl, navigateTo } from "./address.js";
import { getCatalogueText } from "./i18n.js";

/** @returns {import("./python.js").LabEvent[]} The page's language and URL, as events. */
export const getLanguageEvents = () => [
  ["language", document.documentElement.dataset.language ?? "", getCatalogueText()],
  ["base_url", getPageUrl(), ""],
];

/** @param {() => void} onChange */
export function listenForLanguageSwitch(onChange) {
  document.addEventListener("click", async (event) => {
    const link = event.target;
    if (!(link instanceof HTMLAnchorElement && link.hreflang)) return;
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const page = await adoptPage(link).catch(() => navigateTo(link));
    if (!page) return;
    for (const element of page.querySelectorAll("[data-translated]")) {
      document.getElementById(element.id)?.replaceWith(element);
    }
    document.title = page.title;
    document.documentElement.lang = page.documentElement.lang;
    document.documentElement.dataset.language = page.documentElement.dataset.language;
    document.getElementById(link.id)?.focus();
    onChange();
  });
}
