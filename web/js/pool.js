// Runs the calls of a sweep on extra Python workers.

/** @typedef {import("./python.js").Python} Python */

const MAX_WORKERS = Math.min(navigator.hardwareConcurrency || 2, 4);
const IDLE_TIMEOUT_SECONDS = 60; // an idle Python holds about 100 MB

export class Pool {
  /** @type {Map<Python, {started: Promise<void>, isBusy: boolean}>} */
  #workers = new Map();
  /** @type {number | undefined} */
  #serial;
  /** @type {number | undefined} */
  #idleTimer;
  #createWorker;
  #sendEvent;

  /**
   * @param {(onFailure: (error: Error) => void) => Python} createWorker
   * @param {(event: import("./python.js").LabEvent) => void} sendEvent
   */
  constructor(createWorker, sendEvent) {
    this.#createWorker = createWorker;
    this.#sendEvent = sendEvent;
  }

  /**
   * Starts the sweep `serial`, if it is defined and new, and cancels any other.
   * @param {number} [serial]
   * @param {string[]} [calls]
   */
  runSweep(serial, calls = []) {
    if (serial === this.#serial) return;
    this.#serial = serial;
    for (const [python, { isBusy }] of this.#workers) if (isBusy) this.#removeWorker(python);
    clearTimeout(this.#idleTimer);
    if (serial === undefined) {
      this.#idleTimer = window.setTimeout(() => this.stop(), IDLE_TIMEOUT_SECONDS * 1000);
      return;
    }
    while (this.#workers.size < Math.min(MAX_WORKERS, calls.length)) {
      const python = this.#createWorker((error) => {
        this.#removeWorker(python);
        this.#sendEvent(["sweep_error", `${this.#serial ?? 0}`, error.message]);
      });
      this.#workers.set(python, { started: python.start(""), isBusy: false });
    }
    const pendingCalls = calls.entries(); // one iterator, so each call goes to one worker
    for (const [python, state] of this.#workers) {
      state.started.then(async () => {
        for (const [index, call] of pendingCalls) {
          if (serial !== this.#serial) break;
          state.isBusy = true;
          const result = await python.sendMessage(call);
          state.isBusy = false;
          this.#sendEvent(["result", `${serial} ${index}`, result]);
        }
      });
    }
  }

  stop() {
    for (const python of this.#workers.keys()) this.#removeWorker(python);
  }

  /** @param {Python} python */
  #removeWorker(python) {
    python.stop();
    this.#workers.delete(python);
  }
}
