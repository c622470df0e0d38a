// Turns the keyboard, the mouse and a gamepad into `input` commands, so that a game can be played here and
// replayed afterwards.

import { get, post } from "../api.js";
import { attempt, find, isTyping, on } from "../dom.js";
import { clamp } from "../numbers.js";
import { Queue } from "../refresh.js";
import { checkChangeable } from "./commands.js";
import { isLive, status } from "./live.js";
import { param, watchParams, worldUrl } from "./state.js";
import { goToNow, resume } from "./transport.js";
import { picture, viewport } from "./viewport.js";

/** @typedef {{axes: Record<string, number>, buttons: string[]}} Input */
/** @typedef {{players: string[], character_players: string[], axes: string[], buttons: string[]}} Game */

const STICK_DEAD_ZONE = 0.15;
// Axes are rounded, or a resting thumb would fill the recording with commands.
const AXIS_STEPS = 20;

/** @type {Record<string, [string, number]>} */
const KEY_AXES = {
  KeyA: ["x", -1],
  KeyD: ["x", 1],
  KeyS: ["y", -1],
  KeyW: ["y", 1],
  KeyQ: ["turn", -1],
  KeyR: ["turn", 1],
  ArrowLeft: ["x", -1],
  ArrowRight: ["x", 1],
  ArrowDown: ["y", -1],
  ArrowUp: ["y", 1],
};
/** @type {Record<string, string>} */
const KEY_BUTTONS = { Space: "jump", KeyE: "grab", ShiftLeft: "run", ShiftRight: "run", KeyF: "fire" };
// By their places in the browser's standard mappings.
const MOUSE_BUTTONS = ["fire", "", "grab"];
const GAMEPAD_BUTTONS = ["jump", "run", "grab", "fire"];
const GAMEPAD_AXES = /** @type {const} */ ([
  ["x", 1],
  ["y", -1],
  ["turn", 1],
  ["look", -1],
]);

// Each with the axes or the buttons that it sends, and what it does to a character.
const KEY_HINTS = [
  { keys: "WASD", axes: ["x", "y"], effect: "moves" },
  { keys: "Q and R", axes: ["turn"], effect: "turn" },
  { keys: "Space", buttons: ["jump"], effect: "jumps" },
  { keys: "E", buttons: ["grab"], effect: "grabs" },
  { keys: "Shift", buttons: ["run"] },
  { keys: "F", buttons: ["fire"] },
];

const button = find("#control", HTMLButtonElement);
/** @type {Set<string>} */
const keysDown = new Set();
/** @type {Set<string>} */
const mouseButtonsDown = new Set();
let mouse = { turn: 0, look: 0 };
let isOn = false;
let player = "";
/** @type {Input[]} changes that have yet to be sent, so that even the briefest tap arrives */
const waiting = [];
let latest = "";

export function isControlling() {
  return isOn;
}

/** @returns {Input} */
function readDevices() {
  /** @type {Record<string, number>} */
  const axes = { x: 0, y: 0, ...mouse };
  const buttons = new Set([...mouseButtonsDown, ...[...keysDown].map((code) => KEY_BUTTONS[code])]);
  for (const [axis, amount] of [...keysDown].map((code) => KEY_AXES[code]).filter(Boolean)) {
    axes[axis] += amount;
  }
  // Browsers offer gamepads only to localhost and HTTPS pages.
  const pad = isOn ? navigator.getGamepads?.().find(Boolean) : null;
  GAMEPAD_AXES.forEach(([axis, sign], index) => {
    const amount = pad?.axes[index] ?? 0;
    axes[axis] += Math.abs(amount) > STICK_DEAD_ZONE ? amount * sign : 0;
  });
  GAMEPAD_BUTTONS.filter((_, index) => pad?.buttons[index]?.pressed).forEach((name) => buttons.add(name));
  for (const axis of Object.keys(axes)) {
    axes[axis] = Math.round(clamp(axes[axis], -1, 1) * AXIS_STEPS) / AXIS_STEPS;
  }
  return { axes, buttons: [...buttons].filter(Boolean).sort() };
}

const sender = new Queue();

/** This is no edit: it cannot be undone, and it goes to the world now whatever the page has come to show. */
async function sendNext() {
  const input = waiting.shift();
  if (input) {
    await post(
      `${worldUrl}/commands`,
      { commands: [{ op: "input", player, ...input }] },
      { keepalive: true },
    );
  }
}

function sendIfChanged() {
  const input = readDevices();
  if (JSON.stringify(input) === latest) {
    return;
  }
  latest = JSON.stringify(input);
  if (waiting.at(-1)?.buttons.join() === input.buttons.join()) {
    waiting[waiting.length - 1] = input;
  } else {
    waiting.push(input);
    attempt(() => sender.add(sendNext));
  }
}

function letGo() {
  keysDown.clear();
  mouseButtonsDown.clear();
  mouse = { turn: 0, look: 0 };
  sendIfChanged();
}

function watchGamepad() {
  if (isOn) {
    sendIfChanged();
    requestAnimationFrame(watchGamepad);
  }
}

/**
 * The one that the URL names, or the selected body if that is a player, or else the first.
 * @param {Game} game
 */
function choosePlayer({ players }) {
  return param("player") || (players.find((name) => name === param("select")) ?? players[0] ?? "player");
}

/**
 * Rules give a key any meaning that they like, so only a character's keys can be explained.
 * @param {Game} game
 */
function describeKeys(game) {
  const explained = game.character_players.includes(player) ? KEY_HINTS.filter((hint) => hint.effect) : [];
  const readByRules = KEY_HINTS.filter(
    ({ axes = [], buttons = [] }) =>
      axes.some((name) => game.axes.includes(name)) || buttons.some((name) => game.buttons.includes(name)),
  );
  const others = readByRules.filter((hint) => !explained.includes(hint)).map((hint) => hint.keys);
  const parts = explained.map((hint) => `${hint.keys} ${hint.effect}`);
  if (others.length > 0) {
    parts.push(`The rules read ${others.join(", ")}`);
  }
  return parts.join(" · ") || "Nothing in this world reads the keys";
}

/** @param {boolean} wanted */
function setControl(wanted) {
  isOn = wanted;
  button.setAttribute("aria-pressed", String(isOn));
  viewport.classList.toggle("playing", isOn);
  if (!isOn) {
    letGo();
  }
}

export async function toggleControl() {
  if (isOn) {
    setControl(false);
    return;
  }
  if (!status.recorded) {
    goToNow();
  }
  checkChangeable();
  /** @type {Game} */
  const game = await get(`${worldUrl}/rules`);
  player = choosePlayer(game);
  find(".hint.playing", HTMLElement).textContent = `${describeKeys(game)} · Esc stops`;
  setControl(true);
  picture.focus();
  latest = JSON.stringify(readDevices());
  watchGamepad();
  if (status.paused) {
    await resume();
  }
}

/** @param {KeyboardEvent} event */
function handleKey(event) {
  const isDown = event.type === "keydown";
  if (!isOn || (isDown && (isTyping(event) || event.ctrlKey || event.metaKey))) {
    return;
  }
  if (isDown && (event.key === "Escape" || event.key === "g")) {
    event.preventDefault();
    attempt(toggleControl);
  } else if (event.code in KEY_AXES || event.code in KEY_BUTTONS) {
    event.preventDefault();
    keysDown[isDown ? "add" : "delete"](event.code);
    sendIfChanged();
  }
}

/**
 * While a button is down, the mouse is a stick whose middle is the middle of the picture.
 * @param {MouseEvent} event
 */
function handleMouse(event) {
  const name = MOUSE_BUTTONS[event.button];
  if (!isOn || (event.type === "mousedown" && event.target !== picture)) {
    return;
  }
  if (event.type !== "mousemove") {
    mouseButtonsDown[event.type === "mousedown" ? "add" : "delete"](name);
  }
  const { left, top, width, height } = picture.getBoundingClientRect();
  const reach = mouseButtonsDown.size > 0 ? 2 : 0;
  mouse = {
    turn: reach * ((event.clientX - left) / width - 0.5),
    look: reach * (0.5 - (event.clientY - top) / height),
  };
  sendIfChanged();
}

document.addEventListener("keydown", handleKey);
document.addEventListener("keyup", handleKey);
document.addEventListener("mousedown", handleMouse);
document.addEventListener("mousemove", handleMouse);
document.addEventListener("mouseup", handleMouse);

// An input holds until it is replaced, so every way of ceasing to play has to let go.
window.addEventListener("blur", () => isOn && letGo());
document.addEventListener("visibilitychange", () => isOn && letGo());
watchParams(["run", "tick"], () => isOn && !isLive() && setControl(false));
window.addEventListener("pagehide", () => {
  if (isOn) {
    setControl(false);
    // The page will not be there for the queue's next turn.
    waiting.splice(0, waiting.length - 1);
    attempt(sendNext);
  }
});
on("click", "#control", HTMLElement, toggleControl);
