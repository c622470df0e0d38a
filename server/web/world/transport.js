// Play, pause, step, reset and fork. In the past these move through history and leave the world alone.

import { createWorld, path, post, withQuery } from "../api.js";
import { find, on, toast } from "../dom.js";
import { clamp } from "../numbers.js";
import { CAMERA_PARAMS } from "./camera.js";
import { canChange, isLive, lastTick, shownRun, shownTick, status, watchStatus } from "./live.js";
import { param, params, setParams, watchParams, worldName, worldUrl } from "./state.js";

const REPLAY_MILLISECONDS = 33;
// History cannot be played "as fast as it can", so that speed means this.
const FASTEST_REPLAY = 16;

const playButton = find("#play", HTMLButtonElement);
const speedMenu = find("#speed", HTMLSelectElement);
const stateBadge = find("#state", HTMLElement);
let replayTimer = 0;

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

export function goToNow() {
  setParams({ run: null, tick: null });
  stopReplay();
}

function startReplay() {
  let tick = param("tick") === "" ? 0 : shownTick();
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
  } else if (status.paused) {
    await resume();
  } else {
    await post(`${worldUrl}/pause`);
  }
}

/** @param {number} ticks negative goes back */
export async function step(ticks) {
  if (controlsWorld() && !status.paused) {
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
  await post(`${worldUrl}/reset`);
  goToNow();
  toast(`Started a new run. Run ${run} is kept, to look at or compare.`);
}

export async function fork() {
  const stem = `${worldName.replace(/-fork(-\d+)?$/, "")}-fork`;
  const run = shownRun();
  const { name } = await createWorld(`${worldUrl}/fork`, stem, { run, tick: shownTick() });
  const kept = params(["view", "overlay", "select", "panel", ...CAMERA_PARAMS]);
  location.assign(withQuery(path`worlds/${name}`, { ...kept, ghost: run }));
}

function stateName() {
  if (!isLive()) {
    return replayTimer ? "Replaying" : "History";
  }
  if (status.halted) {
    return "Halted";
  }
  if (status.recorded) {
    return "Recorded";
  }
  return status.paused ? "Paused" : "Running";
}

function showState() {
  const isPlaying = replayTimer !== 0 || (controlsWorld() && !status.paused);
  playButton.setAttribute("aria-label", isPlaying ? "Pause" : "Play");
  find(".icon", HTMLElement, playButton).className = `icon ${isPlaying ? "pause" : "play"}`;
  stateBadge.textContent = stateName();
  stateBadge.className = `badge ${stateName()}`;
  document.body.classList.toggle("in-past", !isLive());
  const problem = find("#problem", HTMLElement);
  problem.textContent = status.problem;
  problem.hidden = !status.problem;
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
watchParams(["run", "tick"], showState);
watchStatus((earlier) => {
  const isListed = [...speedMenu.options].some(({ value }) => Number(value) === status.speed);
  if (earlier.speed !== status.speed && isListed) {
    speedMenu.value = String(status.speed);
  }
  // A tick in the URL belongs to the run that was current when it was chosen.
  if (earlier.run !== status.run && param("run") === "") {
    setParams({ tick: null });
  }
  showState();
});
showState();
