// Gestures in the viewport: click to select or place; drag to orbit, pan or push; scroll or pinch to zoom.

import { attempt, find, on } from "../dom.js";
import { moveCamera, orbited, panned, zoomed } from "./camera.js";
import { grab, place, push, select } from "./editing.js";
import { isControlling } from "./player.js";
import { pick, picture, viewport } from "./viewport.js";

/**
 * @typedef {object} Gesture
 * @property {PointerEvent} start
 * @property {boolean} isDrag
 * @property {Promise<import("./editing.js").Grip | null>} grabbed the body that it may push, if any
 */

const CLICK_PIXELS = 4;
const ZOOM_A_PIXEL = 0.0015;
const PIXELS_A_LINE = 30;

const arrow = find("#arrow", SVGLineElement);
/** @type {Map<number, PointerEvent>} */
const pointers = new Map();
/** @type {Gesture | null} */
let gesture = null;
let shapeToPlace = "";

/** @param {string} type a shape, or "" to stop */
export function beginPlacing(type) {
  shapeToPlace = type;
  viewport.classList.toggle("placing", type !== "");
}

/** @param {PointerEvent} event */
function isPan(event) {
  return event.button !== 0 || event.shiftKey;
}

/** Drops a push that has not been let go. Returns whether there was one. */
export function cancelPush() {
  const wasPushing = viewport.classList.contains("pushing");
  gesture = wasPushing ? null : gesture;
  viewport.classList.remove("pushing");
  return wasPushing;
}

/**
 * @param {PointerEvent} from
 * @param {PointerEvent} to
 */
function offset(from, to) {
  return /** @type {[number, number]} */ ([to.clientX - from.clientX, to.clientY - from.clientY]);
}

/**
 * @param {PointerEvent} from
 * @param {PointerEvent} to
 */
function showArrow(from, to) {
  const { left, top } = viewport.getBoundingClientRect();
  [from, to].forEach(({ clientX, clientY }, index) => {
    arrow.setAttribute(`x${index + 1}`, String(clientX - left));
    arrow.setAttribute(`y${index + 1}`, String(clientY - top));
  });
  viewport.classList.add("pushing");
}

/**
 * @param {Gesture} current
 * @param {PointerEvent} before
 * @param {PointerEvent} event
 */
async function drag(current, before, event) {
  const [across, downward] = offset(before, event);
  const height = picture.clientHeight;
  const other = [...pointers.values()].find((pointer) => pointer.pointerId !== event.pointerId);
  if (other) {
    const factor = Math.hypot(...offset(other, before)) / (Math.hypot(...offset(other, event)) || 1);
    await moveCamera((camera) => zoomed(panned(camera, across / height / 2, downward / height / 2), factor));
  } else if (isPan(current.start)) {
    await moveCamera((camera) => panned(camera, across / height, downward / height));
  } else if (!(await current.grabbed)) {
    await moveCamera((camera) => orbited(camera, across, downward));
  } else if (gesture === current) {
    showArrow(current.start, event);
  }
}

/**
 * @param {Gesture} ended
 * @param {PointerEvent} event
 */
async function finish(ended, event) {
  const grabbed = ended.isDrag && (await ended.grabbed);
  if (grabbed) {
    await push(grabbed, ...offset(ended.start, event));
  } else if (ended.isDrag || ended.start.button !== 0) {
    return;
  } else if (shapeToPlace) {
    const type = shapeToPlace;
    beginPlacing(event.shiftKey ? type : "");
    await place(type, event);
  } else {
    select((await pick(event)).body);
  }
}

viewport.addEventListener("pointerdown", (event) => {
  if (isControlling() || !(event.target instanceof HTMLImageElement)) {
    return;
  }
  event.target.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, event);
  const isSecond = pointers.size > 1;
  const mayPush = !isSecond && !isPan(event) && !event.altKey && !shapeToPlace;
  const grabbed = mayPush ? grab(event).catch(() => null) : Promise.resolve(null);
  cancelPush();
  gesture = { start: event, isDrag: isSecond, grabbed };
});

viewport.addEventListener("pointermove", (event) => {
  const before = pointers.get(event.pointerId);
  const current = gesture;
  if (!current || !before) {
    return;
  }
  current.isDrag ||= Math.hypot(...offset(current.start, event)) > CLICK_PIXELS;
  if (current.isDrag) {
    pointers.set(event.pointerId, event);
    attempt(() => drag(current, before, event));
  }
});

/** @param {PointerEvent} event */
function release(event) {
  const ended = gesture;
  pointers.delete(event.pointerId);
  gesture = null;
  viewport.classList.remove("pushing");
  if (ended && event.type === "pointerup") {
    attempt(() => finish(ended, event));
  }
}

viewport.addEventListener("pointerup", release);
viewport.addEventListener("pointercancel", release);
viewport.addEventListener("contextmenu", (event) => event.preventDefault());
viewport.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_A_LINE);
    attempt(() => moveCamera((camera) => zoomed(camera, Math.exp(pixels * ZOOM_A_PIXEL))));
  },
  { passive: false },
);

on("click", "[data-place]", HTMLButtonElement, (button, event) => {
  const type = button.dataset.place ?? "";
  // A keyboard has nothing to point with, so its body goes in the middle of the picture.
  if (event.detail === 0) {
    const { left, top, width, height } = picture.getBoundingClientRect();
    return place(type, { clientX: left + width / 2, clientY: top + height / 2 });
  }
  return beginPlacing(type);
});
