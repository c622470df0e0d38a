// Keeps the picture of the world fresh: quick frames while anything moves, then one fine frame at rest.

import { get, send, withQuery } from "../api.js";
import { find } from "../dom.js";
import { clamp } from "../numbers.js";
import { showPicture } from "../pictures.js";
import { Refresher } from "../refresh.js";
import { CAMERA_PARAMS } from "./camera.js";
import { fetchRuns, isLive, shownTick, status, watchStatus } from "./live.js";
import { param, params, watchParams, worldUrl } from "./state.js";

const PICTURE_PARAMS = ["view", "run", "tick", "overlay", "select", ...CAMERA_PARAMS];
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

/** @param {boolean} isFine */
function frameRequest(isFine) {
  const ghost = param("ghost") && !param("beside") ? param("ghost") : null;
  const query = { ...params(PICTURE_PARAMS), ...sizeAt(isFine ? devicePixelRatio : quickScale), ghost };
  if (param("show")) {
    return { url: `${worldUrl}/${encodeURIComponent(param("show"))}.png`, query };
  }
  return { url: `${worldUrl}/frame.jpg`, query: { ...query, aa: isFine ? 2 : 1, quality: isFine ? 95 : 85 } };
}

/**
 * Shows the compared run at the same tick, or at its end if it has not got that far.
 * @param {ReturnType<typeof frameRequest>} frame
 * @param {number} tick
 */
async function drawOtherRun({ url, query }, tick) {
  const run = Number(param("ghost"));
  const reached = (await fetchRuns()).find((other) => other.run === run)?.ticks ?? 0;
  const shown = Math.min(tick, reached);
  await showPicture(otherPicture, await send(withQuery(url, { ...query, run, tick: shown })));
  find("#other-caption", HTMLElement).textContent = `Run ${run} · tick ${shown}`;
}

async function draw() {
  const isSplit = Boolean(param("ghost") && param("beside"));
  viewport.classList.toggle("split-view", isSplit);
  const isFine = isAtRest;
  const changesDrawn = changes;
  const frame = frameRequest(isFine);
  const started = performance.now();
  const response = await send(withQuery(frame.url, frame.query));
  const [run, tick] = ["Orrery-Run", "Orrery-Tick"].map((name) => response.headers.get(name) ?? "");
  await showPicture(picture, response);
  if (isSplit) {
    await drawOtherRun(frame, Number(tick));
  }
  if (!isFine) {
    const better = quickScale * (WANTED_MILLISECONDS / (performance.now() - started)) ** 0.2;
    quickScale = clamp(Math.round(better * 10) / 10, LEAST_SCALE, 1);
  }
  find("#caption", HTMLElement).textContent = `Run ${run} · tick ${tick}`;
  Object.assign(picture.dataset, { run, tick });
  picture.setAttribute("aria-busy", String(!isFine || changes !== changesDrawn));
  notice.hidden = true;
}

const frames = new Refresher(draw, FRAME_MILLISECONDS, (message) => {
  notice.textContent = message;
  notice.hidden = false;
});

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
  const box = picture.getBoundingClientRect();
  const size = sizeAt(1);
  /** @type {(share: number, side: number) => number} */
  const pixel = (share, side) => clamp(Math.floor(share * side), 0, side - 1);
  const x = pixel((clientX - box.left) / box.width, size.width);
  const y = pixel((clientY - box.top) / box.height, size.height);
  const scene = params(["view", ...CAMERA_PARAMS]);
  // While time passes the picture lags, and the user aims at the picture.
  const drawn = status.paused && isLive() ? {} : { run: picture.dataset.run, tick: picture.dataset.tick };
  return get(withQuery(`${worldUrl}/pick`, { ...scene, ...drawn, ...size, x, y }));
}

/** The URL of a full-quality PNG of what is shown. */
export function snapshotUrl() {
  const { url, query } = frameRequest(true);
  const moment = isLive() ? {} : { tick: shownTick() };
  return withQuery(url.replace(/jpg$/, "png"), { ...query, ...moment, select: null, quality: null });
}

watchParams([...PICTURE_PARAMS, "show", "ghost", "beside"], redraw);
watchStatus((earlier, latest) => {
  if (isLive() && earlier.version !== latest.version) {
    redraw();
  }
});
new ResizeObserver(redraw).observe(picture);
