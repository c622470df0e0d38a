// Selecting, placing, pushing and removing bodies.

import { get, path, withQuery } from "../api.js";
import { Refusal, toast } from "../dom.js";
import { centredOn, currentCamera, moveCamera, screenToWorld } from "./camera.js";
import { edit } from "./commands.js";
import { canChange, isLive, moment, status } from "./live.js";
import { param, setParams, worldUrl } from "./state.js";
import { add, length, scale, subtract, tidy } from "./vector.js";
import { pick, picture } from "./viewport.js";

/** @typedef {{name: string, mass: number, point: number[], version: number}} Grip */

// A push of one metre on the screen gives this many metres a second.
const PUSH_RATE = 3;
// A new body is about this share of its distance from the camera.
const PLACED_SIZE = 0.06;
const PLACED_DENSITY = 500;
const PLACED_COLORS = ["#e8684a", "#f0a92e", "#4c8dff", "#3fb68b", "#9d7bea"];

/** @type {Record<string, (size: number) => object>} */
const SHAPES = {
  box: (size) => ({ size: [size, size, size] }),
  sphere: (size) => ({ radius: size / 2 }),
  capsule: (size) => ({ radius: size / 4, height: size / 2 }),
  cylinder: (size) => ({ radius: size / 2, height: size }),
  cone: (size) => ({ radius: size / 2, height: size }),
};

let placedCount = 0;

/** @param {string | null} name */
export function select(name) {
  const panel = name ? "body" : param("panel").replace(/^body$/, "");
  setParams({ select: name, panel });
}

/** @param {string} name */
function fetchBody(name) {
  return get(withQuery(worldUrl + path`/bodies/${name}`, moment()));
}

function fetchSelected() {
  if (!param("select")) {
    throw new Refusal("Select a body first.");
  }
  return fetchBody(param("select"));
}

export async function focusSelected() {
  const { position } = await fetchSelected();
  await moveCamera((camera) => centredOn(camera, position));
}

export async function removeSelected() {
  const { name, robot } = await fetchSelected();
  // A link goes only with its whole robot.
  await edit(`removing ${robot ?? name}`, robot ? { op: "remove", robot } : { op: "remove", body: name });
  select(null);
}

/**
 * Takes hold of the body under the pointer, if a push would move it.
 * @param {PointerEvent} pointer
 * @returns {Promise<Grip | null>}
 */
export async function grab(pointer) {
  if (!isLive() || !canChange() || pointer.target !== picture) {
    return null;
  }
  const { version } = status;
  const { body: name, point } = await pick(pointer);
  if (!name || !point) {
    return null;
  }
  const { motion, mass } = await fetchBody(name);
  return motion === "dynamic" && mass > 0 ? { name, mass, point, version } : null;
}

/**
 * @param {Grip} grip
 * @param {number} across in pixels
 * @param {number} downward
 */
export async function push({ name, mass, point, version }, across, downward) {
  const height = picture.clientHeight;
  const pull = screenToWorld(await currentCamera(), point, across / height, downward / height);
  // Once time has passed, the point may be far from the body, and a push there would set it spinning.
  const at = status.paused && status.version === version ? point : undefined;
  await edit(`pushing ${name}`, { op: "impulse", body: name, impulse: scale(pull, mass * PUSH_RATE), at });
  setParams({ select: name });
  if (status.paused) {
    toast(`Pushed ${name}. Play or step to see it move.`);
  }
}

/**
 * Spawns a body on the surface under the pointer.
 * @param {string} type
 * @param {{clientX: number, clientY: number}} pointer
 */
export async function place(type, pointer) {
  const [{ point, normal }, camera] = await Promise.all([pick(pointer), currentCamera()]);
  const spot = point ?? camera.target;
  const size = Number((length(subtract(spot, camera.eye)) * PLACED_SIZE).toPrecision(1));
  const body = {
    shape: { type, ...SHAPES[type](size) },
    position: tidy(add(spot, scale(normal ?? camera.up, size))),
    density: PLACED_DENSITY,
    color: PLACED_COLORS[placedCount++ % PLACED_COLORS.length],
  };
  await edit(`placing a ${type}`, { op: "spawn", body });
}
