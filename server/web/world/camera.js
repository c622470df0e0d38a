// The free camera. It starts from wherever the chosen view is, and lives in the URL from its first move.

import { get, withQuery } from "../api.js";
import { outcomeOf, Refusal } from "../dom.js";
import { clamp } from "../numbers.js";
import { Queue } from "../refresh.js";
import { moment, watchStatus } from "./live.js";
import { params, setParams, worldUrl } from "./state.js";
import { add, cross, dot, length, rotate, scale, subtract, tidy, unit } from "./vector.js";

/** @typedef {import("./vector.js").Vector} Vector */
/** @typedef {{eye: Vector, target: Vector, up: Vector, fov_deg: number, ortho_height: number}} Camera */

export const CAMERA_PARAMS = ["eye", "target", "up", "ortho_height"];

const RADIANS_A_PIXEL = 0.006;
const NEAREST_TO_POLE = 0.02;
const LEAST_DISTANCE = 0.01;
const MOST_DISTANCE = 1e5;
/** @type {Camera} */
const LAST_RESORT = { eye: [6, -8, 5], target: [0, 0, 0], up: [0, 0, 1], fov_deg: 45, ortho_height: 0 };

/** @type {{key: string, camera: Camera} | null} */
let known = null;
/** The key of the camera that took the place of a view whose body is gone. */
let leftBehind = "";

function cameraQuery() {
  return params(["view", ...CAMERA_PARAMS]);
}

/**
 * @param {import("./live.js").Moment} when
 * @returns {Promise<Camera>}
 */
function cameraAt(when) {
  return get(withQuery(`${worldUrl}/camera.json`, { ...cameraQuery(), ...when }));
}

export async function currentCamera() {
  if (known?.key === JSON.stringify(cameraQuery())) {
    return known.camera;
  }
  return cameraAt(moment());
}

/** @param {Camera} camera */
function setCamera(camera) {
  const up = tidy(camera.up).join();
  setParams({
    eye: tidy(camera.eye).join(),
    target: tidy(camera.target).join(),
    up: up === "0,0,1" ? null : up,
    ortho_height: camera.ortho_height ? camera.ortho_height.toPrecision(4) : null,
  });
  known = { key: JSON.stringify(cameraQuery()), camera };
}

export function resetCamera() {
  setParams(Object.fromEntries(CAMERA_PARAMS.map((name) => [name, null])));
}

/**
 * For a view whose body is gone: stays where that view was at the first of these moments that has it.
 * @param {import("./live.js").Moment[]} moments
 */
export async function stayBehind(moments) {
  let camera = LAST_RESORT;
  for (const when of [...moments].reverse()) {
    const found = await outcomeOf(() => cameraAt(when));
    camera = found instanceof Refusal ? camera : found;
  }
  setCamera(camera);
  leftBehind = JSON.stringify(cameraQuery());
}

// A new run has the body again.
watchStatus((earlier, latest) => {
  if (earlier.run !== latest.run && leftBehind === JSON.stringify(cameraQuery())) {
    resetCamera();
  }
});

/** @param {Camera} camera */
function axesOf({ eye, target, up }) {
  const forward = unit(subtract(target, eye));
  // Looking along `up`, the server puts +Y at the top.
  const right = unit(cross(forward, length(cross(forward, up)) < 1e-6 ? [0, 1, 0] : up));
  return { forward, right, down: cross(forward, right) };
}

/**
 * What a move on the screen, in heights of the viewport, comes to in the world at the depth of `point`.
 * @param {Camera} camera
 * @param {Vector} point
 * @param {number} across
 * @param {number} downward
 */
export function screenToWorld(camera, point, across, downward) {
  const { forward, right, down } = axesOf(camera);
  const depth = dot(subtract(point, camera.eye), forward);
  const height = camera.ortho_height || 2 * depth * Math.tan((camera.fov_deg * Math.PI) / 360);
  return add(scale(right, across * height), scale(down, downward * height));
}

/**
 * @param {Camera} camera
 * @param {number} across in pixels
 * @param {number} downward
 * @returns {Camera}
 */
export function orbited(camera, across, downward) {
  const offset = subtract(camera.eye, camera.target);
  // A view from straight above may have a level "up", yet should still circle the vertical.
  const up = Math.abs(unit(offset)[2]) > 1 - 1e-6 ? [0, 0, 1] : unit(camera.up);
  const fromPole = Math.acos(clamp(dot(unit(offset), up), -1, 1));
  const wanted = fromPole - downward * RADIANS_A_PIXEL;
  const allowed = clamp(wanted, NEAREST_TO_POLE, Math.PI - NEAREST_TO_POLE);
  const tilted = rotate(offset, axesOf(camera).right, allowed - fromPole);
  return { ...camera, up, eye: add(camera.target, rotate(tilted, up, -across * RADIANS_A_PIXEL)) };
}

/**
 * @param {Camera} camera
 * @param {Vector} target
 * @returns {Camera}
 */
export function centredOn(camera, target) {
  return { ...camera, eye: add(camera.eye, subtract(target, camera.target)), target };
}

/**
 * @param {Camera} camera
 * @param {number} across in heights of the viewport
 * @param {number} downward
 */
export function panned(camera, across, downward) {
  return centredOn(camera, subtract(camera.target, screenToWorld(camera, camera.target, across, downward)));
}

/**
 * @param {Camera} camera
 * @param {number} factor above 1 moves away
 * @returns {Camera}
 */
export function zoomed(camera, factor) {
  const offset = subtract(camera.eye, camera.target);
  if (camera.ortho_height) {
    return { ...camera, ortho_height: camera.ortho_height * factor };
  }
  const distance = clamp(length(offset) * factor, LEAST_DISTANCE, MOST_DISTANCE);
  return { ...camera, eye: add(camera.target, scale(unit(offset), distance)) };
}

const moves = new Queue();

/**
 * Moves apply in order, since the first must wait to learn where the view is.
 * @param {(camera: Camera) => Camera} move
 */
export function moveCamera(move) {
  return moves.add(async () => setCamera(move(await currentCamera())));
}
