// Starts Python in a PyScript worker, and detects when that worker fails.

import { describeError, downloadRuntime, getCachedPackUrls, getLazyPacks } from "./download.js";
import { tr } from "./i18n.js";
import { importDecoder, launchWorker } from "./launch.js";

/**
 * A kind, a name and a value. Each kind is a method of Page, in pysrc/ui/page.py.
 * @typedef {[string, string, string]} LabEvent
 */
/**
 * @typedef {object} Reply
 * @property {number | null} delay Seconds until the next time slice; null while the lab is idle.
 * @property {Record<string, string>} store What has changed of the work to keep.
 * @property {{html: string, address: string, scrollTarget: string}} [view] The lab's HTML, its
 *   query and hash, and the ids to bring into view.
 * @property {[string, string]} [download] A file's name, and its content as base64.
 * @property {number} [sweep] The sweep under way.
 * @property {string[]} [calls] Its calls, sent once.
 */
/** @typedef {import("./launch.js").PyWorker} PyWorker */

const START_TIMEOUT_SECONDS = 120;
/** @type {Record<string, () => Promise<object>>} What a worker may request, besides a file. */
const PACK_LISTS = { "lazy packs": getLazyPacks, "cached packs": getCachedPackUrls };

/** @param {MessagePort} port @param {unknown} data */
const sendUnchanged = (port, data) => port.postMessage(data);

/**
 * Takes work off a starting worker. If that fails, the worker decompresses `pack` itself.
 * @param {MessagePort} port @param {any} pack
 */
async function sendDecompressed(port, pack) {
  try {
    const { decoderReady, decompressPack } = await importDecoder();
    await decoderReady;
    const bytes = decompressPack(pack);
    port.postMessage(bytes, [bytes.buffer]);
  } catch {
    sendUnchanged(port, pack);
  }
}

export class Python {
  /** @type {PyWorker | undefined} */
  #worker;
  #isStopped = false;
  #onFailure;

  /** @param {(error: Error) => void} onFailure Called at most once, after which no request is answered. */
  constructor(onFailure) {
    this.#onFailure = onFailure;
  }

  /**
   * The worker starts while its files are still downloading.
   * @param {string} lab Empty for a worker of the pool.
   * @param {(progress: number) => void} [onProgress] Receives the download's progress, from 0 to 1.
   */
  async start(lab, onProgress) {
    const files = downloadRuntime(
      lab,
      onProgress && ((progress) => this.#isStopped || onProgress(progress)),
    );
    const launched = launchWorker(lab, files, (worker) => this.#attachWorker(worker, files, lab));
    launched.catch(() => {}); // reported below, unless a missing file is the cause
    await new Promise((resolve) => {
      Promise.all(files.values()).then(resolve, (error) =>
        this.#reportFailure(describeError(error)),
      );
    });
    const onTimeout = () => this.#reportFailure(tr("Python stopped answering."));
    const timer = setTimeout(onTimeout, START_TIMEOUT_SECONDS * 1000);
    await this.#awaitOrFail(tr("Python could not start."), launched);
    clearTimeout(timer);
  }

  /** @param {string} message @returns {Promise<string>} */
  sendMessage(message) {
    const getReply = async () => (await this.#worker?.sync.answer(message)) ?? "";
    return this.#awaitOrFail(tr("Python crashed."), getReply());
  }

  stop() {
    this.#isStopped = true;
    this.#worker?.terminate();
  }

  /** @param {PyWorker} worker @param {Map<string, Promise<ArrayBuffer>>} files @param {string} lab */
  #attachWorker(worker, files, lab) {
    this.#worker = worker;
    worker.addEventListener("error", (event) =>
      this.#reportFailure(tr("Python crashed."), event.message),
    );
    worker.addEventListener("message", ({ data: { resource, lock }, ports: [port] }) => {
      const onTerminated = () =>
        this.#reportFailure(tr("Python stopped. The browser may have run out of memory."));
      if (lock) navigator.locks.request(lock, onTerminated);
      const file = files.get(resource) ?? PACK_LISTS[resource]?.();
      // For a worker of the pool, the page is in use and must not block.
      const sendFile = lab && resource === "memory.pack" ? sendDecompressed : sendUnchanged;
      file?.then((data) => sendFile(port, data)).catch(() => {}); // start() reports a failure
    });
    if (this.#isStopped) this.stop();
  }

  /**
   * The result of `task`. If the worker fails or is stopped instead, the promise never settles.
   * @template T
   * @param {string} failureMessage
   * @param {Promise<T>} task
   * @returns {Promise<T>}
   */
  #awaitOrFail(failureMessage, task) {
    return new Promise((resolve) => {
      task
        .then((result) => this.#isStopped || resolve(result))
        .catch((error) => this.#reportFailure(failureMessage, describeError(error)));
    });
  }

  /** @param {string} message @param {string} [cause] */
  #reportFailure(message, cause) {
    if (this.#isStopped) return;
    this.stop();
    this.#onFailure(new Error(message, { cause }));
  }
}
