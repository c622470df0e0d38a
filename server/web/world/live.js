// The world's status, from its event stream, and which moment of it the page shows. The stream is open only
// while the tab can be seen.
//
// The URL always names a run, so that a link shows the same after a reset. With no tick it is that run's end,
// with the edits made there; for the world's own run, that is the world now.

import { get } from "../api.js";
import { Refresher, startAfresh } from "../refresh.js";
import { param, setParams, worldUrl } from "./state.js";

/**
 * @typedef {object} Status
 * @property {number} run
 * @property {number} tick
 * @property {number} rate
 * @property {number} speed
 * @property {number} version
 * @property {boolean} paused
 * @property {boolean} stepping
 * @property {boolean} halted
 * @property {boolean} recorded
 * @property {boolean} exact
 * @property {boolean} captured
 * @property {boolean} [removed] only the page sets this
 * @property {string | null} hash
 * @property {string | null} problem
 * @property {string | null} file
 */

/** @typedef {{run?: number, tick?: number}} Moment as the API takes it */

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

export function isAtEnd() {
  return param("tick") === "";
}

/** Whether the page shows the world as it is now, and not a moment of its history. */
export function isLive() {
  return isAtEnd() && shownRun() === status.run;
}

export function isTimePassing() {
  return !status.paused || status.stepping;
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
  return isAtEnd() ? lastTick() : Number(param("tick"));
}

/**
 * What to read. While the page is live, that follows the world.
 * @returns {Moment}
 */
export function moment() {
  return isLive() ? {} : { run: shownRun(), tick: isAtEnd() ? undefined : shownTick() };
}

/**
 * What to save, fork and link: it stays what is on the screen now. A tick is before its edits, so where there
 * may be some, this names the run's end instead.
 * @returns {Moment}
 */
export function fixedMoment() {
  const mayHaveEdits = isLive() ? status.hash === null && !isTimePassing() : isAtEnd();
  return { run: shownRun(), tick: mayHaveEdits ? undefined : shownTick() };
}

export async function fetchLastTicks() {
  for (const { run, ticks } of (await get(`${worldUrl}/runs`)).runs) {
    lastTicks.set(run, ticks);
  }
}

/**
 * That tick, or the run's last if it has not got so far.
 * @param {number} run
 * @param {number} tick
 */
export async function nearestTick(run, tick) {
  if (tick > (lastTicks.get(run) ?? -1)) {
    await fetchLastTicks();
  }
  return Math.min(tick, lastTicks.get(run) ?? 0);
}

/** @param {Status} latest */
function accept(latest) {
  const earlier = status;
  const wasLive = isLive();
  status = latest;
  lastTicks.set(latest.run, latest.tick);
  if (wasLive) {
    setParams({ run: latest.run });
  }
  watchers.forEach((listener) => listener(earlier, latest));
}

// Reading the status first tells a world that was removed from a server that has gone.
const reopener = new Refresher(
  async () => {
    const latest = await get(worldUrl);
    if (status.removed) {
      startAfresh();
      return;
    }
    accept(latest);
    stream?.close();
    if (!document.hidden) {
      stream = new EventSource(`${worldUrl}/stream?observe=none&rate=30`);
      stream.addEventListener("message", (event) => accept(JSON.parse(event.data)));
      stream.addEventListener("error", hangUp);
    }
  },
  REOPEN_MILLISECONDS,
  (problem) => {
    if (!status.removed) {
      accept({ ...status, paused: true, removed: true, problem });
    }
    // Another may take its name.
    reopener.request();
  },
);

function hangUp() {
  stream?.close();
  reopener.request();
}

setParams({ run: shownRun() });
if (shownRun() !== status.run) {
  await fetchLastTicks();
}
document.addEventListener("visibilitychange", hangUp);
reopener.request();
