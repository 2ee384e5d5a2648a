// Patches the page to match the HTML that Python has rendered.

import { Idiomorph } from "idiomorph";
import "./chart.js";
import { CodeEditor } from "./editor.js";

const FOCUSABLE = "button:enabled, input, select, textarea, summary, a[href]";

/** @param {HTMLElement} root @param {string} html */
export function renderHtml(root, html) {
  const focusAncestors = [];
  for (let node = document.activeElement; node && root.contains(node); node = node.parentElement) {
    focusAncestors.push(node);
  }
  Idiomorph.morph(root, html, {
    morphStyle: "innerHTML",
    callbacks: {
      // A chart keeps its canvas, and a <details> keeps its open state.
      beforeNodeMorphed: (oldNode, newNode) => {
        if (
          !(
            oldNode instanceof HTMLElement &&
            newNode instanceof HTMLElement &&
            oldNode.dataset.chart
          )
        )
          return true;
        if (oldNode.dataset.chart !== newNode.dataset.chart)
          oldNode.dataset.chart = newNode.dataset.chart;
        oldNode.ariaLabel = newNode.ariaLabel;
        return false;
      },
      beforeAttributeUpdated: (name) => name !== "open",
    },
  });
  for (const editor of root.querySelectorAll("code-editor")) {
    if (editor instanceof CodeEditor) editor.syncFromField();
  }
  if (focusAncestors.length) restoreFocus(focusAncestors);
}

/** @param {Element} element */
const isVisible = (element) => element.getClientRects().length > 0;

/** If the focused element is gone, focuses the nearest button. @param {Element[]} ancestors */
function restoreFocus(ancestors) {
  const { activeElement } = document;
  if (activeElement !== document.body && activeElement && isVisible(activeElement)) return;
  for (const element of ancestors.filter((element) => element.isConnected)) {
    const controls = [...element.querySelectorAll(FOCUSABLE)].filter(isVisible);
    const target = controls.find((control) => control.matches("button")) ?? controls[0];
    if (target instanceof HTMLElement) return target.focus({ preventScroll: true });
  }
}

/** @param {string} ids Element ids, separated by spaces. */
export function scrollToElements(ids) {
  for (const id of ids.split(" "))
    document.getElementById(id)?.scrollIntoView({ block: "nearest" });
}

/** Scrolls to an element and outlines it briefly. @param {string} id @param {boolean} focus */
export function highlightElement(id, focus) {
  const element = document.getElementById(id);
  if (!element) return;
  element.scrollIntoView({ block: element.closest("#lesson") ? "nearest" : "center" });
  const outline = { outline: "3px solid var(--orange)", outlineOffset: "2px" };
  element.animate([outline, outline], 1500);
  const control = element.matches(FOCUSABLE) ? element : element.querySelector(FOCUSABLE);
  if (focus && control instanceof HTMLElement) control.focus({ preventScroll: true });
}
