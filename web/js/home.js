// The home page: shows the learner's progress.

import { tr } from "./i18n.js";
import { saveForOffline } from "./offline.js";
import { getElement } from "./status.js";
import { onWorkChange, readWork } from "./storage.js";
import { importLegacyWork, listenForExportAndImport } from "./work.js";

/** @param {string | undefined} json @returns {string[]} */
function parseDoneItems(json) {
  try {
    return [...JSON.parse(json ?? "").done];
  } catch {
    return [];
  }
}

function showProgress() {
  const { work } = readWork();
  const lessons = [];
  for (const element of document.querySelectorAll("[data-work]")) {
    const name = element.getAttribute("data-work") ?? "";
    const items = element.getAttribute("data-items")?.split(" ") ?? [];
    const done = items.map((item) => parseDoneItems(work[name]).includes(item));
    const count = String(done.filter(Boolean).length);
    element.querySelector("b span")?.replaceChildren(count);
    element.querySelector("progress")?.setAttribute("value", count);
    if (name.endsWith("/lesson")) lessons.push({ card: element.closest("a"), done });
  }
  const next = lessons.find(({ done }) => done.includes(false));
  if (next?.card && lessons.some(({ done }) => done.includes(true))) {
    const address = `${next.card.getAttribute("href")}?lesson=${next.done.indexOf(false) + 1}`;
    const lab = next.card.querySelector("h3")?.textContent;
    getElement("continue-lesson").setAttribute("href", address);
    getElement("continue-lesson").firstElementChild?.replaceChildren(
      tr("Carry on: {lab}", { lab }),
    );
  }
}

listenForExportAndImport(showProgress);
onWorkChange(showProgress);
importLegacyWork(showProgress);
addEventListener("pageshow", showProgress);
showProgress();
saveForOffline();
