// The world page's script: it brings in the parts, and binds the keyboard.

import { attempt, isTyping, toast } from "../dom.js";
import { moveCamera, orbited, panned, resetCamera, zoomed } from "./camera.js";
import { reverse } from "./commands.js";
import { focusConsole } from "./console.js";
import { focusSelected, removeSelected, select } from "./editing.js";
import "./menus.js";
import "./panel.js";
import { isControlling, toggleControl } from "./player.js";
import { beginPlacing, cancelPush } from "./pointer.js";
import "./saving.js";
import { setParams } from "./state.js";
import "./timeline.js";
import { closeMenus, showShortcuts } from "./toolbar.js";
import { changeSpeed, goToNow, reset, seek, step, togglePlay } from "./transport.js";

const ORBIT_PIXELS = 25;
const PAN_HEIGHTS = 0.06;
const ZOOM_FACTOR = 1.2;

/** @type {(across: number, downward: number) => (event: KeyboardEvent) => unknown} */
const nudge = (across, downward) => (event) =>
  moveCamera((camera) =>
    event.shiftKey
      ? panned(camera, across * PAN_HEIGHTS, downward * PAN_HEIGHTS)
      : orbited(camera, across * ORBIT_PIXELS, downward * ORBIT_PIXELS),
  );

function backOut() {
  if (document.querySelector(".menu[open], #viewport.placing")) {
    closeMenus();
    beginPlacing("");
  } else if (!cancelPush()) {
    select(null);
  }
}

/** @param {number} triesLeft the search field comes with the panel's next update */
function focusSearch(triesLeft = 40) {
  setParams({ panel: null });
  const search = document.getElementById("search");
  search?.focus();
  if (!search && triesLeft > 0) {
    setTimeout(() => focusSearch(triesLeft - 1), 50);
  }
}

/** @type {Record<string, (event: KeyboardEvent) => unknown>} */
const SHORTCUTS = {
  " ": togglePlay,
  ".": () => step(1),
  ",": () => step(-1),
  ">": () => step(10),
  "<": () => step(-10),
  Home: () => seek(0),
  End: goToNow,
  "[": () => changeSpeed(-1),
  "]": () => changeSpeed(1),
  R: (event) => event.shiftKey && reset(),
  ArrowLeft: nudge(-1, 0),
  ArrowRight: nudge(1, 0),
  ArrowUp: nudge(0, -1),
  ArrowDown: nudge(0, 1),
  "+": () => moveCamera((camera) => zoomed(camera, 1 / ZOOM_FACTOR)),
  "=": () => moveCamera((camera) => zoomed(camera, 1 / ZOOM_FACTOR)),
  "-": () => moveCamera((camera) => zoomed(camera, ZOOM_FACTOR)),
  0: resetCamera,
  f: focusSelected,
  Delete: removeSelected,
  Escape: backOut,
  g: toggleControl,
  "/": () => focusSearch(),
  "`": focusConsole,
  "?": showShortcuts,
};

/**
 * Whether the focused control has its own use for this key.
 * @param {KeyboardEvent} event
 */
function isControlsOwn({ key, target }) {
  const selector = key === " " ? "button, summary, [type=checkbox]" : "[type=range], .scroller, .scroller *";
  const isShared = key === " " || /^(Arrow|Home|End)/.test(key);
  return isShared && target instanceof Element && target.matches(selector);
}

/**
 * The field that the last key went to, unless the user has left it since.
 * @type {EventTarget | null}
 */
let typedIn = null;

/**
 * Whether this key was meant for a field that has gone from under the user's hands, as when its body did.
 * @param {KeyboardEvent} event
 */
function isStray(event) {
  const hasLostField = typedIn !== null && event.target === document.body;
  if (event.key === "Escape" || !hasLostField) {
    typedIn = isTyping(event) && event.key !== "Escape" ? event.target : null;
  } else {
    toast("The field that you were typing in is gone. Press Esc to use the shortcuts.", "warning");
  }
  return hasLostField;
}

document.addEventListener("pointerdown", () => (typedIn = null));
document.addEventListener("keydown", (event) => {
  if (!isControlling() && isStray(event)) {
    return;
  }
  if (event.defaultPrevented || isControlling() || document.querySelector("dialog[open]")) {
    return;
  }
  if (isTyping(event)) {
    if (event.key === "Escape" && event.target instanceof HTMLElement) {
      event.target.blur();
    }
  } else if (event.ctrlKey || event.metaKey) {
    if (/^[zy]$/i.test(event.key)) {
      event.preventDefault();
      attempt(() => reverse(event.shiftKey || event.key === "y" ? "redo" : "undo"));
    }
  } else if (event.key in SHORTCUTS && !isControlsOwn(event)) {
    // Alt and an arrow is the browser's way back.
    if (!event.altKey || event.key.length === 1) {
      event.preventDefault();
      attempt(() => SHORTCUTS[event.key](event));
    }
  }
});

// A button that was clicked would otherwise take the next Space for itself.
document.addEventListener("click", (event) => {
  if (event.detail > 0 && document.activeElement?.matches("button, summary, [type=checkbox]")) {
    /** @type {HTMLElement} */ (document.activeElement).blur();
  }
});
