// Keeps the picture of the world fresh: quick frames while anything moves, then one fine frame at rest.

import { get, send, withQuery } from "../api.js";
import { find, toast } from "../dom.js";
import { clamp } from "../numbers.js";
import { showPicture } from "../pictures.js";
import { Refresher } from "../refresh.js";
import { CAMERA_PARAMS, stayBehind } from "./camera.js";
import {
  fixedMoment,
  isAtEnd,
  isLive,
  isTimePassing,
  moment,
  nearestTick,
  shownRun,
  watchStatus,
} from "./live.js";
import { param, params, watchParams, worldUrl } from "./state.js";

/** @typedef {import("./live.js").Moment} Moment */

const PICTURE_PARAMS = ["view", "overlay", "select", ...CAMERA_PARAMS];
const FRAME_MILLISECONDS = 33;
const REST_MILLISECONDS = 300;
// The server may draw on its CPU, so quick frames shrink until they take about this long.
const WANTED_MILLISECONDS = 70;
const LEAST_SCALE = 0.4;
const LARGEST_SIDE = 2560;

export const viewport = find("#viewport", HTMLElement);
export const picture = find("#picture", HTMLImageElement);
const otherPicture = find("#other-picture", HTMLImageElement);
const notice = find("#notice", HTMLElement);

let quickScale = 1;
let isAtRest = true;
let restTimer = 0;
let changes = 0;

/** @param {number} scale */
function sizeAt(scale) {
  const { clientWidth, clientHeight } = picture;
  const allowed = Math.min(scale, LARGEST_SIDE / Math.max(clientWidth, clientHeight));
  /** @param {number} side */
  const scaled = (side) => Math.max(16, Math.round(side * allowed));
  return { width: scaled(clientWidth), height: scaled(clientHeight) };
}

function isSplit() {
  return Boolean(param("ghost") && param("beside"));
}

/**
 * Writing is measured in pixels, so a picture that has any keeps one size, or its text would jump.
 * @param {boolean} isFine
 */
function scaleFor(isFine) {
  if (find("#has-hud", HTMLDataElement).value || param("overlay").includes("labels")) {
    return 1;
  }
  return isFine ? devicePixelRatio : quickScale;
}

/**
 * @param {Moment} when
 * @param {"quick" | "fine" | "saved"} grade
 */
function frameUrl(when, grade) {
  const ghost = param("ghost") && !isSplit() ? { ghost: param("ghost"), ghost_stays: 1 } : {};
  const query = { ...params(PICTURE_PARAMS), ...when, ...sizeAt(scaleFor(grade !== "quick")), ...ghost };
  const select = grade === "saved" ? null : param("select");
  if (param("show")) {
    return withQuery(`${worldUrl}/${encodeURIComponent(param("show"))}.png`, { ...query, select });
  }
  if (grade === "saved") {
    return withQuery(`${worldUrl}/frame.png`, { ...query, select, aa: 2 });
  }
  const finish = grade === "fine" ? { aa: 2, quality: 95 } : { aa: 1, quality: 85 };
  return withQuery(`${worldUrl}/frame.jpg`, { ...query, ...finish });
}

/**
 * @param {HTMLImageElement} pane
 * @returns {Moment} that it shows
 */
function drawnIn({ dataset: { run, tick } }) {
  return run ? { run: Number(run), tick: Number(tick) } : {};
}

/**
 * @param {HTMLImageElement} pane
 * @param {Moment} when
 * @param {"quick" | "fine"} grade
 */
async function drawPane(pane, when, grade) {
  const response = await send(frameUrl(when, grade));
  await showPicture(pane, response);
  const [run, tick] = ["Orrery-Run", "Orrery-Tick"].map((name) => Number(response.headers.get(name)));
  Object.assign(pane.dataset, { run, tick });
  return { run, tick };
}

/**
 * The compared run is at the same tick, or at its last if it has not got that far. Gives a caption that says
 * which.
 * @param {number} tick
 * @param {"quick" | "fine"} grade
 */
async function drawComparison(tick, grade) {
  const run = Number(param("ghost"));
  const shown = await nearestTick(run, tick);
  if (isSplit()) {
    await drawPane(otherPicture, { run, tick: shown }, grade);
  }
  return `Run ${run} · tick ${shown}${shown < tick ? ", where it ends" : ""}`;
}

async function draw() {
  viewport.classList.toggle("comparing", param("ghost") !== "");
  viewport.classList.toggle("split-view", isSplit());
  const grade = isAtRest ? "fine" : "quick";
  const changesDrawn = changes;
  const started = performance.now();
  const { run, tick } = await drawPane(picture, moment(), grade);
  const other = param("ghost") ? await drawComparison(tick, grade) : "";
  if (grade === "quick") {
    const better = quickScale * (WANTED_MILLISECONDS / (performance.now() - started)) ** 0.2;
    quickScale = clamp(Math.round(better * 10) / 10, LEAST_SCALE, 1);
  }
  find("#caption", HTMLElement).textContent = isSplit() ? `Run ${run} · tick ${tick}` : `Ghost: ${other}`;
  find("#other-caption", HTMLElement).textContent = other;
  picture.setAttribute("aria-busy", String(grade === "quick" || changes !== changesDrawn));
  notice.hidden = true;
}

/** @param {string} message */
async function explain(message) {
  const lostBody = /needs the body "(.*)", which/s.exec(message)?.[1];
  if (lostBody) {
    await stayBehind([drawnIn(picture), { run: shownRun(), tick: 0 }]);
    toast(`The view goes with ${lostBody}, which is not there now, so the camera is free.`, "warning");
  } else {
    notice.textContent = message;
    notice.hidden = false;
  }
}

const frames = new Refresher(draw, FRAME_MILLISECONDS, explain);

function redraw() {
  changes++;
  picture.setAttribute("aria-busy", "true");
  isAtRest = false;
  frames.request();
  clearTimeout(restTimer);
  restTimer = window.setTimeout(() => {
    isAtRest = true;
    frames.request();
  }, REST_MILLISECONDS);
}

/**
 * What is under the pointer. `point` is null where there is only sky.
 * @param {{clientX: number, clientY: number}} pointer
 * @returns {Promise<{body: string | null, point: number[] | null, normal: number[] | null}>}
 */
export function pick({ clientX, clientY }) {
  const pane = isSplit() && clientX >= otherPicture.getBoundingClientRect().left ? otherPicture : picture;
  const box = pane.getBoundingClientRect();
  const size = sizeAt(1);
  /** @type {(share: number, side: number) => number} */
  const pixel = (share, side) => clamp(Math.floor(share * side), 0, side - 1);
  const x = pixel((clientX - box.left) / box.width, size.width);
  const y = pixel((clientY - box.top) / box.height, size.height);
  const scene = params(["view", ...CAMERA_PARAMS]);
  // While time passes the picture lags, and the user aims at the picture.
  const isStill = pane === picture && isAtEnd() && !(isLive() && isTimePassing());
  const drawn = isStill ? moment() : drawnIn(pane);
  return get(withQuery(`${worldUrl}/pick`, { ...scene, ...drawn, ...size, x, y }));
}

/** The URLs of full-quality PNGs of what is shown: one for each pane. */
export function snapshotUrls() {
  const moments = isSplit() ? [fixedMoment(), drawnIn(otherPicture)] : [fixedMoment()];
  return moments.map((when) => frameUrl(when, "saved"));
}

/**
 * The camera and overlays that are shown, for a picture of the same shape.
 * @param {number} largestSide
 */
export function viewQuery(largestSide) {
  const scale = Math.min(1, largestSide / Math.max(picture.clientWidth, picture.clientHeight));
  return { ...params(PICTURE_PARAMS), select: null, ...sizeAt(scale) };
}

watchParams([...PICTURE_PARAMS, "run", "tick", "show", "ghost", "beside"], redraw);
watchStatus((earlier, latest) => {
  if (isLive() && earlier.version !== latest.version) {
    redraw();
  }
});
new ResizeObserver(redraw).observe(picture);
