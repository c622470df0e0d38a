// Selecting, placing, pushing and removing bodies.

import { get, path, withQuery } from "../api.js";
import { Refusal } from "../dom.js";
import { centredOn, currentCamera, moveCamera, screenToWorld } from "./camera.js";
import { command } from "./commands.js";
import { param, params, setParams, worldUrl } from "./state.js";
import { add, length, scale, subtract, tidy } from "./vector.js";
import { pick, picture } from "./viewport.js";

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

function fetchSelected() {
  if (!param("select")) {
    throw new Refusal("Select a body first.");
  }
  return get(withQuery(worldUrl + path`/bodies/${param("select")}`, params(["run", "tick"])));
}

export async function focusSelected() {
  const { position } = await fetchSelected();
  await moveCamera((camera) => centredOn(camera, position));
}

export async function removeSelected() {
  const { name } = await fetchSelected();
  await command({ op: "remove", body: name });
  select(null);
}

/**
 * @param {number[]} point where the selected body was grabbed
 * @param {number} across in pixels
 * @param {number} downward
 */
export async function pushSelected(point, across, downward) {
  const [body, camera] = await Promise.all([fetchSelected(), currentCamera()]);
  if (!body.mass) {
    throw new Refusal(`${body.name} has no mass, so it cannot be pushed.`);
  }
  const pull = screenToWorld(camera, point, across / picture.clientHeight, downward / picture.clientHeight);
  await command({ op: "impulse", body: body.name, impulse: scale(pull, body.mass * PUSH_RATE), at: point });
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
  await command({ op: "spawn", body });
}
