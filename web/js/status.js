// Shows Python's status, in <html data-state> and on the page.

import { tr } from "./i18n.js";

const RESPONSE_TIMEOUT_MS = 2000;
let responseTimer = 0;

/** @param {string} id */
export const getElement = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} text
 * @param {number} [progress] From 0 to 1. Omit it for an indeterminate progress bar.
 */
export function showLoading(text, progress) {
  setState("loading");
  getElement("status-text").textContent = text;
  if (progress === undefined) getElement("status-bar").removeAttribute("value");
  else getElement("status-bar").setAttribute("value", String(progress));
}

/**
 * Shows a Stop button if `response` is still pending after the timeout.
 * @template T
 * @param {Promise<T>} response
 */
export function monitorResponse(response) {
  const showStopButton = () => document.documentElement.toggleAttribute("data-unresponsive", true);
  responseTimer = window.setTimeout(showStopButton, RESPONSE_TIMEOUT_MS);
  return response.finally(hideStopButton);
}

function hideStopButton() {
  clearTimeout(responseTimer);
  document.documentElement.removeAttribute("data-unresponsive");
}

/** @param {"loading" | "error"} state */
function setState(state) {
  hideStopButton();
  document.documentElement.dataset.state = state;
}

export function showReady() {
  getElement("status-bar").setAttribute("value", "1"); // without one, WebKit animates it even when hidden
  document.documentElement.dataset.state = "ready";
  getElement("status-text").textContent = tr("Python is running in your browser");
}

/** @param {Error} error */
export function showError(error) {
  setState("error");
  getElement("status-text").textContent = tr("Python is not running");
  getElement("failure-text").textContent = error.message;
  getElement("failure-cause").textContent = String(error.cause ?? "");
}
