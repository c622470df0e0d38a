// Turns a mesh's preview by pointer or arrow keys.

import { send } from "./api.js";
import { find, toastError } from "./dom.js";
import { clamp } from "./numbers.js";
import { showPicture } from "./pictures.js";
import { Refresher } from "./refresh.js";

const DEGREES_A_PIXEL = 0.5;
const DEGREES_A_KEY = 15;
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const image = find("#turntable", HTMLImageElement);
const url = new URL(image.src);
const angles = {
  yaw: Number(url.searchParams.get("yaw_deg")),
  pitch: Number(url.searchParams.get("pitch_deg")),
};

const preview = new Refresher(
  async () => {
    url.searchParams.set("yaw_deg", angles.yaw.toFixed(1));
    url.searchParams.set("pitch_deg", angles.pitch.toFixed(1));
    await showPicture(image, await send(url.href));
  },
  30,
  toastError,
);

/**
 * @param {number} right
 * @param {number} down
 */
function turn(right, down) {
  angles.yaw = (angles.yaw - right) % 360;
  angles.pitch = clamp(angles.pitch + down, -89, 89);
  preview.request();
}

image.addEventListener("pointerdown", (event) => image.setPointerCapture(event.pointerId));
image.addEventListener("pointermove", (event) => {
  if (image.hasPointerCapture(event.pointerId)) {
    turn(event.movementX * DEGREES_A_PIXEL, event.movementY * DEGREES_A_PIXEL);
  }
});
image.addEventListener("keydown", (event) => {
  const arrow = ARROWS[event.key];
  if (arrow) {
    event.preventDefault();
    turn(arrow[0] * DEGREES_A_KEY, arrow[1] * DEGREES_A_KEY);
  }
});
