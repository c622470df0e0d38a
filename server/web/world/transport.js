// Play, pause, step, reset and fork. In the past these move through history and leave the world alone.

import { connection, createWorld, path, post, withQuery } from "../api.js";
import { offerToCarryOver } from "../carry_over.js";
import { attempt, find, on, Refusal, toast } from "../dom.js";
import { giveDraftsToFork } from "../draft.js";
import { clamp } from "../numbers.js";
import { CAMERA_PARAMS } from "./camera.js";
import {
  canChange,
  fixedMoment,
  isAtEnd,
  isLive,
  isTimePassing,
  lastTick,
  nearestTick,
  shownRun,
  shownTick,
  status,
  watchStatus,
} from "./live.js";
import { param, params, setParams, watchParams, worldName, worldUrl } from "./state.js";

const REPLAY_MILLISECONDS = 33;
// History cannot be played "as fast as it can", so that speed means this.
const FASTEST_REPLAY = 16;

const playButton = find("#play", HTMLButtonElement);
const speedMenu = find("#speed", HTMLSelectElement);
const stateBadge = find("#state", HTMLElement);
let replayTimer = 0;
let isOffline = false;

function stopReplay() {
  clearInterval(replayTimer);
  replayTimer = 0;
  showState();
}

/**
 * Reaching the end of the world's own run means following it again.
 * @param {number} tick
 */
function showTick(tick) {
  const isEnd = tick >= lastTick();
  setParams({ tick: isEnd ? null : Math.max(0, Math.round(tick)) });
  if (isEnd) {
    stopReplay();
  }
}

/** @param {number} tick */
export function seek(tick) {
  stopReplay();
  showTick(tick);
}

/** A recording has no now, so there this goes to the end of the run that is shown. */
export function goToNow() {
  setParams({ run: status.recorded ? shownRun() : status.run, tick: null });
  stopReplay();
}

/**
 * Stays at the same tick of history, if that run has it.
 * @param {number} run
 */
export async function showRun(run) {
  const tick = isAtEnd() ? Infinity : shownTick();
  const hasTick = (await nearestTick(run, tick)) === tick;
  const ghost = Number(param("ghost")) === run ? shownRun() : param("ghost");
  setParams({ run, tick: hasTick ? tick : null, ghost, offset: null });
  stopReplay();
}

function startReplay() {
  let tick = isAtEnd() ? 0 : shownTick();
  let before = performance.now();
  replayTimer = window.setInterval(() => {
    const now = performance.now();
    tick += ((now - before) / 1000) * status.rate * (Number(speedMenu.value) || FASTEST_REPLAY);
    before = now;
    showTick(tick);
  }, REPLAY_MILLISECONDS);
  showState();
}

function controlsWorld() {
  return isLive() && canChange();
}

export async function resume() {
  await post(`${worldUrl}/resume`, { speed: Number(speedMenu.value) });
}

export async function togglePlay() {
  if (replayTimer) {
    stopReplay();
  } else if (!controlsWorld()) {
    startReplay();
  } else if (!isTimePassing()) {
    await resume();
  } else {
    await post(`${worldUrl}/pause`);
  }
}

/** @param {number} ticks negative goes back */
export async function step(ticks) {
  if (controlsWorld() && isTimePassing()) {
    await post(`${worldUrl}/pause`);
  }
  if (ticks > 0 && controlsWorld()) {
    await post(`${worldUrl}/step`, { ticks, observe: [] });
  } else {
    seek(shownTick() + ticks);
  }
}

export async function reset() {
  const { run } = status;
  if (!canChange()) {
    throw new Refusal("This world cannot be reset. Home goes to its first tick.");
  }
  await post(`${worldUrl}/reset`);
  goToNow();
  toast(`Started a new run. Run ${run} is kept, to look at or compare.`);
}

export async function fork() {
  const stem = `${worldName.replace(/-fork(-\d+)?$/, "")}-fork`;
  const run = shownRun();
  const { name } = await createWorld(`${worldUrl}/fork`, stem, fixedMoment());
  giveDraftsToFork(status.file ?? "", worldName, name);
  const kept = params(["view", "overlay", "select", "panel", ...CAMERA_PARAMS]);
  location.assign(withQuery(path`worlds/${name}`, { ...kept, ghost: run }));
}

function isInPast() {
  return status.recorded ? !isAtEnd() : !isLive();
}

function stateName() {
  if (isOffline) {
    return "Offline";
  }
  if (status.removed) {
    return "Removed";
  }
  if (isInPast()) {
    return replayTimer ? "Replaying" : "History";
  }
  if (status.stepping) {
    return "Stepping";
  }
  if (status.halted && isLive()) {
    return "Halted";
  }
  if (status.captured) {
    return status.paused ? "Captured" : "Capturing";
  }
  if (status.recorded) {
    return "Recorded";
  }
  return status.paused ? "Paused" : "Running";
}

function showState() {
  const isPlaying = replayTimer !== 0 || (controlsWorld() && isTimePassing() && !isOffline);
  playButton.setAttribute("aria-label", isPlaying ? "Pause" : "Play");
  find(".icon", HTMLElement, playButton).className = `icon ${isPlaying ? "pause" : "play"}`;
  stateBadge.textContent = stateName();
  stateBadge.className = `badge ${stateName()}`;
  document.body.classList.toggle("in-past", isInPast());
  const problem = find("#problem", HTMLElement);
  problem.textContent = status.problem;
  problem.hidden = !status.problem || (status.halted && shownRun() !== status.run);
}

async function applySpeed() {
  if (controlsWorld() && !status.paused) {
    await resume();
  }
}

/** @param {number} notches positive is faster */
export function changeSpeed(notches) {
  speedMenu.selectedIndex = clamp(speedMenu.selectedIndex + notches, 0, speedMenu.length - 1);
  return applySpeed();
}

on("change", "#speed", HTMLSelectElement, applySpeed);
for (const change of ["lost", "found"]) {
  connection.addEventListener(change, () => {
    isOffline = change === "lost";
    showState();
  });
}
watchParams(["run", "tick"], showState);
watchStatus((earlier) => {
  const isListed = [...speedMenu.options].some(({ value }) => Number(value) === status.speed);
  if (earlier.speed !== status.speed && isListed) {
    speedMenu.value = String(status.speed);
  }
  if (earlier.run !== status.run) {
    attempt(() => offerToCarryOver(worldName, earlier.run));
  }
  showState();
});
showState();
