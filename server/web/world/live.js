// The world's status, from its event stream. The stream is open only while the tab can be seen.

import { connection, get } from "../api.js";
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

function followWhileVisible() {
  stream?.close();
  stream = document.hidden ? null : new EventSource(`${worldUrl}/stream?observe=none&rate=30`);
  stream?.addEventListener("message", (event) => accept(JSON.parse(event.data)));
  stream?.addEventListener("error", () => {
    stream?.close();
    connection.dispatchEvent(new Event("lost"));
  });
}

document.addEventListener("visibilitychange", followWhileVisible);
connection.addEventListener("found", followWhileVisible);
followWhileVisible();
