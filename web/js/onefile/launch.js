// A page on disk may start a worker only from a data: URL, which PyScript cannot do.

import { getAssetUrl } from "../download.js";

export const importDecoder = () => import("../packs.js");

/** @type {typeof import("../launch.js").launchWorker} */
export async function launchWorker(lab, _files, onWorker) {
  const worker = new Worker(getAssetUrl("interpreter.js"), { type: "module" });
  /** @param {object} request @returns {Promise<string>} */
  const sendRequest = (request) =>
    new Promise((resolve, reject) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => {
        port1.close();
        (data instanceof Error ? reject : resolve)(data);
      };
      worker.postMessage(request, [port2]);
    });
  const answer = (/** @type {string} */ message) => sendRequest({ message });
  onWorker(Object.assign(worker, { sync: { answer } }));
  await sendRequest({ lab });
}
