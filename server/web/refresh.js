// Keeps things up to date without piling up requests, and does nothing at all while the tab is hidden.

import { connection, Unreachable } from "./api.js";
import { Refusal } from "./dom.js";

// A task with this interval or more rests twice as long as it ran, so that a slow one cannot hog the server.
const BACKGROUND_INTERVAL = 200;
const LONGEST_REST = 3000;
// These name places in a history, which ends with its server or its world.
const HISTORY_PARAMS = ["run", "tick", "ghost", "beside", "offset"];

/** @param {number} milliseconds */
function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Runs a task when asked: one run at a time, and one more if it was asked again meanwhile. */
export class Refresher {
  #isWanted = false;
  #isRunning = false;
  #hurry = () => {};
  /** @type {((value?: unknown) => void)[]} */
  #waiting = [];

  /**
   * @param {() => Promise<void>} task
   * @param {number} interval the least milliseconds from one start to the next
   * @param {(message: string) => void} [onRefusal]
   */
  constructor(task, interval, onRefusal = () => {}) {
    this.task = task;
    this.interval = interval;
    this.onRefusal = onRefusal;
    document.addEventListener("visibilitychange", () => this.#run());
    connection.addEventListener("found", () => this.request());
  }

  request() {
    this.#isWanted = true;
    this.#run();
  }

  /**
   * Cuts the interval short, for when the user is waiting. Settles once a run that began after this has
   * ended.
   */
  requestNow() {
    const done = new Promise((resolve) => this.#waiting.push(resolve));
    this.#hurry();
    this.request();
    return done;
  }

  async #run() {
    if (this.#isRunning) {
      return;
    }
    this.#isRunning = true;
    try {
      while (this.#isWanted && !document.hidden) {
        this.#isWanted = false;
        const hurried = new Promise((resolve) => (this.#hurry = () => resolve(undefined)));
        const started = performance.now();
        const served = this.#waiting.splice(0);
        await this.#runTask();
        served.forEach((resolve) => resolve());
        const took = performance.now() - started;
        const rest = Math.max(this.interval - took, this.interval >= BACKGROUND_INTERVAL ? 2 * took : 0);
        await Promise.race([sleep(Math.min(rest, LONGEST_REST)), hurried]);
      }
    } finally {
      this.#isRunning = false;
    }
  }

  async #runTask() {
    try {
      await this.task();
    } catch (error) {
      // A TypeError is also how a browser reports a reply that was cut off.
      if (error instanceof TypeError && /fetch|network|load/i.test(error.message)) {
        connection.dispatchEvent(new Event("lost"));
      } else if (!(error instanceof Refusal)) {
        throw error;
      } else if (!(error instanceof Unreachable)) {
        this.onRefusal(error.message);
      }
    }
  }
}

/** Runs tasks one after another, in the order that they were added. */
export class Queue {
  /** @type {Promise<unknown>} settles when all so far have ended */
  ended = Promise.resolve();

  /**
   * @template T
   * @param {() => Promise<T>} task
   */
  add(task) {
    const done = this.ended.then(task);
    this.ended = done.catch(() => {});
    return done;
  }
}

/**
 * @param {() => Promise<void>} task
 * @param {number} interval in milliseconds
 */
export function poll(task, interval) {
  const refresher = new Refresher(() => {
    refresher.request();
    return task();
  }, interval);
  refresher.request();
  return refresher;
}

/** For when all on the page is of something that has been replaced. Drafts survive it. */
export function startAfresh() {
  const url = new URL(location.href);
  HISTORY_PARAMS.forEach((name) => url.searchParams.delete(name));
  location.replace(url);
}
