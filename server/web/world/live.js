// The world's status, from its event stream. The stream is open only while the tab can be seen.

import { get } from "../api.js";
import { Refresher } from "../refresh.js";
import { param, worldUrl } from "./state.js";

/**
 * @typedef {object} Status
 * @property {number} run
 * @property {number} tick
 * @property {number} rate
 * @property {number} speed
 * @property {number} version
 * @property {boolean} paused
 * @property {boolean} halted
 * @property {boolean} recorded
 * @property {string | null} hash
 * @property {string | null} problem
 */

const REOPEN_MILLISECONDS = 1000;

/** @type {Status} */
export let status = await get(worldUrl);

/** @type {((earlier: Status, latest: Status) => void)[]} */
const watchers = [];
/** @type {EventSource | null} */
let stream = null;
/** @type {Map<number, number>} */
const lastTicks = new Map();

/** @param {(earlier: Status, latest: Status) => void} listener called after every change */
export function watchStatus(listener) {
  watchers.push(listener);
}

/** Whether the page shows the world as it is now, and not a tick of its history. */
export function isLive() {
  return param("tick") === "" && param("run") === "";
}

export function canChange() {
  return !status.recorded && !document.body.classList.contains("read-only");
}

export function shownRun() {
  return Number(param("run") || status.run);
}

/** The last tick of the run that is shown. */
export function lastTick() {
  return shownRun() === status.run ? status.tick : (lastTicks.get(shownRun()) ?? 0);
}

export function shownTick() {
  return param("tick") === "" ? lastTick() : Number(param("tick"));
}

/** @returns {Promise<{run: number, ticks: number, world: string | null}[]>} */
export async function fetchRuns() {
  const { runs } = await get(`${worldUrl}/runs`);
  for (const { run, ticks } of runs) {
    lastTicks.set(run, ticks);
  }
  return runs;
}

/** @param {Status} latest */
function accept(latest) {
  const earlier = status;
  status = latest;
  watchers.forEach((listener) => listener(earlier, latest));
}

// Reading the status first tells a world that was removed from a server that has gone.
const reopener = new Refresher(
  async () => {
    accept(await get(worldUrl));
    stream?.close();
    if (!document.hidden) {
      stream = new EventSource(`${worldUrl}/stream?observe=none&rate=30`);
      stream.addEventListener("message", (event) => accept(JSON.parse(event.data)));
      stream.addEventListener("error", hangUp);
    }
  },
  REOPEN_MILLISECONDS,
  (problem) => accept({ ...status, paused: true, problem }),
);

function hangUp() {
  stream?.close();
  reopener.request();
}

document.addEventListener("visibilitychange", hangUp);
reopener.request();
