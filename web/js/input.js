// Turns clicks, keys, drags and typing into events for Python.
//
//   data-press="name" value="v"   a button
//   data-keys="a b"               keys that press it
//   data-drag                     inside a button: dropping it on another presses both in turn
//   data-point="name"             an area: a click presses it with "x y", each from 0 to 1
//   data-columns="8"              a grid of buttons: the arrow keys move the focus
//   name="field"                  an input, a select or a textarea
//   data-upload="field"           a file input
//   data-copy="id"                a button that copies the text of that textarea
//   data-show="id"                a button that highlights that element

import { listenForDrops, uploadFile } from "./files.js";
import { tr } from "./i18n.js";
import { highlightElement } from "./render.js";

/** @typedef {import("./python.js").LabEvent} LabEvent */
/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Field */

/** @param {Field} field @returns {LabEvent} */
const createEnterEvent = (field) => ["enter", field.name, field.value];

/** @param {EventTarget | null} target */
const findButton = (target) =>
  target instanceof Element
    ? /** @type {HTMLButtonElement | null} */ (target.closest("button[data-press]"))
    : null;

/** @param {Field} field */
const isEdited = (field) =>
  field instanceof HTMLSelectElement
    ? !field.selectedOptions[0].defaultSelected
    : field.value !== field.defaultValue;

/**
 * An event with the current value of each field.
 * @param {HTMLElement} root
 * @param {"all" | "edited"} which
 */
export function getFieldEvents(root, which) {
  const fields = /** @type {NodeListOf<Field>} */ (root.querySelectorAll("[name]"));
  return [...fields].filter((field) => which === "all" || isEdited(field)).map(createEnterEvent);
}

/**
 * @param {HTMLElement} root
 * @param {(event: LabEvent) => void} send
 */
export function listenForInput(root, send) {
  /** @param {HTMLButtonElement | null | undefined} button */
  const sendPress = (button) => button && send(["press", button.dataset.press ?? "", button.value]);

  root.addEventListener("click", ({ target, clientX, clientY, detail }) => {
    if (!(target instanceof Element) || target.closest("[data-drag]")) return; // see pointerdown
    if (target.matches("[data-copy]")) return copyField(target);
    const targetId = target.closest("[data-show]")?.getAttribute("data-show");
    if (targetId) highlightElement(targetId, detail === 0); // a keyboard click has detail 0
    const area = target.closest("[data-point]");
    if (findButton(target) || !area) return sendPress(findButton(target));
    const { left, top, width, height } = area.getBoundingClientRect();
    const position = `${(clientX - left) / width} ${(clientY - top) / height}`;
    send(["press", area.getAttribute("data-point") ?? "", position]);
  });
  root.addEventListener("input", (event) => {
    const field = /** @type {HTMLInputElement} */ (event.target);
    if (!field.matches("[name], [data-upload]")) return; // an editor's own event
    if (!field.dataset.upload) return send(createEnterEvent(field));
    const file = field.files?.[0];
    field.value = ""; // so that the same file can be picked again
    if (file) uploadFile(field.dataset.upload, file, send);
  });
  listenForDrops(root, send);
  root.addEventListener("submit", (event) => event.preventDefault());

  document.addEventListener("keydown", (event) => {
    const isTyping =
      event.target instanceof Element &&
      event.target.matches("[name], textarea, code-editor, dialog *");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    if (moveFocus(event)) return event.preventDefault();
    const button = findButton(root.querySelector(`[data-keys~="${CSS.escape(event.key)}" i]`));
    if (button) event.preventDefault();
    sendPress(button);
  });

  root.addEventListener("pointerdown", (down) => {
    const item = down.target instanceof Element && down.target.closest("[data-drag]");
    if (!item || down.button) return;
    const source = findButton(item);
    sendPress(source);
    trackDrag(
      item,
      down,
      (target) => target?.dataset.press === source?.dataset.press && sendPress(target),
    );
  });
}

/** @param {Element} button */
function copyField(button) {
  const field = document.getElementById(button.getAttribute("data-copy") ?? "");
  if (!(field instanceof HTMLTextAreaElement)) return;
  field.select(); // lets the user copy it if the Clipboard API is unavailable
  const showCopied = () => button.replaceChildren(tr("Copied"));
  navigator.clipboard?.writeText(field.value).then(showCopied, () => {});
}

/** Whether the key was an arrow, pressed in a grid. @param {KeyboardEvent} event */
function moveFocus({ target, key }) {
  const button = findButton(target);
  const grid = button?.closest("[data-columns]");
  if (!button || !grid) return false;
  const columns = Number(grid.getAttribute("data-columns"));
  const buttons = [...grid.querySelectorAll("button")];
  const index = buttons.indexOf(button);
  const step = {
    ArrowLeft: index % columns ? -1 : 0,
    ArrowRight: (index + 1) % columns ? 1 : 0,
    ArrowUp: -columns,
    ArrowDown: columns,
  }[key];
  if (step !== undefined) buttons[index + step]?.focus();
  return step !== undefined;
}

/**
 * Moves `item` with the pointer until it is released.
 * @param {Element} item
 * @param {PointerEvent} down
 * @param {(target: HTMLButtonElement | null) => void} onDrop
 */
function trackDrag(item, down, onDrop) {
  const listeners = new AbortController();
  const options = { signal: listeners.signal };
  // An animation, unlike a style attribute, persists across renders.
  const effect = new KeyframeEffect(item, null, { fill: "forwards" });
  const animation = new Animation(effect);
  animation.play();
  const endDrag = () => {
    listeners.abort();
    animation.cancel();
  };
  /** @param {PointerEvent} move */
  const onPointerMove = ({ clientX, clientY }) => {
    const translate = `${clientX - down.clientX}px ${clientY - down.clientY}px`;
    effect.setKeyframes({ translate, zIndex: 2 });
  };
  /** @param {PointerEvent} up */
  const onPointerUp = ({ clientX, clientY }) => {
    endDrag();
    onDrop(findButton(document.elementFromPoint(clientX, clientY)));
  };
  document.addEventListener("pointermove", onPointerMove, options);
  document.addEventListener("pointerup", onPointerUp, options);
  document.addEventListener("pointercancel", endDrag, options);
}
