// Uploads and downloads of users' files. They travel to and from Python as base64.
//
//   data-drop="field"   somewhere on the page: where a dropped file goes, if not to a file input

/** @typedef {import("./python.js").LabEvent} LabEvent */

const MAX_BYTES = 250e6;
const CHUNK_BYTES = 6e6; // limits the length of one message

let latestUploadId = 0;

/**
 * Sends `file` in chunks. A later upload cancels an earlier one.
 * @param {string} field
 * @param {File} file
 * @param {(event: LabEvent) => void} send
 */
export async function uploadFile(field, file, send) {
  const uploadId = ++latestUploadId;
  if (file.size > MAX_BYTES) return send(["upload_error", field, `${MAX_BYTES / 1e6}`]);
  for (let start = 0; start === 0 || start < file.size; start += CHUNK_BYTES) {
    const reader = new FileReader();
    reader.readAsDataURL(file.slice(start, start + CHUNK_BYTES));
    await new Promise((resolve) => reader.addEventListener("loadend", resolve));
    if (uploadId !== latestUploadId) return;
    if (reader.error) return send(["upload_error", field, ""]);
    const base64 = String(reader.result).split(",")[1] ?? "";
    if (start + CHUNK_BYTES >= file.size) send(["file_name", field, file.name]);
    send(["upload", file.size > CHUNK_BYTES ? `${field} ${start} ${file.size}` : field, base64]);
  }
}

/**
 * Uploads a file that is dropped anywhere on the page. <html data-dropping> is set during a drag.
 * @param {HTMLElement} root
 * @param {(event: LabEvent) => void} send
 */
export function listenForDrops(root, send) {
  /** @param {DragEvent} event */
  const getDropField = ({ dataTransfer }) =>
    dataTransfer?.types.includes("Files") &&
    (root.querySelector("[data-drop]")?.getAttribute("data-drop") ??
      root.querySelector("[data-upload]")?.getAttribute("data-upload"));
  /** @param {boolean} isDropping */
  const setDropping = (isDropping) =>
    document.documentElement.toggleAttribute("data-dropping", isDropping);

  document.addEventListener("dragover", (event) => {
    if (setDropping(Boolean(getDropField(event)))) event.preventDefault();
  });
  document.addEventListener("dragleave", () => setDropping(false));
  document.addEventListener("drop", (event) => {
    const [field, file] = [getDropField(event), event.dataTransfer?.files[0]];
    setDropping(false);
    if (!field || !file) return;
    event.preventDefault();
    uploadFile(field, file, send);
  });
}

/** @param {string} name @param {string} base64 */
export function downloadBase64(name, base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  downloadFile(name, bytes);
}

/** @param {string} name @param {BlobPart} content */
export function downloadFile(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
