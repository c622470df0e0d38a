// The panel beside the viewport. The server writes it; this keeps it fresh, and turns edits into commands.

import { getFragment } from "../api.js";
import { find, on, patch, Refusal, toastError } from "../dom.js";
import { Refresher } from "../refresh.js";
import { command } from "./commands.js";
import { focusSelected, removeSelected } from "./editing.js";
import { isLive, watchStatus } from "./live.js";
import { plots } from "./plots.js";
import { attachRulesEditor } from "./rules.js";
import { allParams, setParams, watchParams } from "./state.js";

// What the panel's links and fields may change. They leave the camera where it has got to since.
const PANEL_PARAMS = ["panel", "select", "search", "sort", "offset", "plot", "joint", "variable"];
const PANEL_MILLISECONDS = 250;
const MOTOR_MILLISECONDS = 80;

const panel = find("#panel", HTMLElement);

function bringToLife() {
  attachRulesEditor(panel);
  plots.request();
}

const refresher = new Refresher(
  async () => {
    patch(panel, await getFragment(allParams()));
    bringToLife();
  },
  PANEL_MILLISECONDS,
  toastError,
);

on("click", "#panel a[href]", HTMLAnchorElement, (link, event) => {
  if (link.pathname !== location.pathname || event.ctrlKey || event.metaKey || event.shiftKey) {
    return;
  }
  event.preventDefault();
  const wanted = new URLSearchParams(link.search);
  const names = link.dataset.seek === undefined ? PANEL_PARAMS : ["tick"];
  setParams(Object.fromEntries(names.map((name) => [name, wanted.get(name)])));
});

on("input", "#search", HTMLInputElement, (input) => setParams({ search: input.value, offset: null }));
on("click", "#focus", HTMLElement, focusSelected);
on("click", "#remove", HTMLElement, removeSelected);

/** @param {HTMLInputElement} input */
function numberIn(input) {
  const number = Number(input.value.replace(",", "."));
  if (input.value.trim() === "" || !Number.isFinite(number)) {
    throw new Refusal(`${input.getAttribute("aria-label")} must be a number, not "${input.value}".`);
  }
  return number;
}

/** @param {HTMLInputElement} input */
function propertyValue(input) {
  if (input.type === "checkbox") {
    return input.checked;
  }
  if (input.type === "color") {
    return input.value;
  }
  const parts = [...panel.querySelectorAll("input")].filter((other) => other.name === input.name);
  const numbers = parts.map((part) => (part === input ? numberIn(part) : Number(part.dataset.exact)));
  return numbers.length > 1 ? numbers : numbers[0];
}

on("change", "[data-body] input", HTMLInputElement, async (input) => {
  const { body } = find("[data-body]", HTMLElement).dataset;
  try {
    await command({ op: "set", body, [input.name]: propertyValue(input) });
  } finally {
    refresher.requestNow();
  }
});

/** @type {Map<string, object>} the latest setting of each slider that has yet to be sent */
const motorCommands = new Map();
const motors = new Refresher(
  async () => {
    const commands = [...motorCommands.values()];
    motorCommands.clear();
    if (commands.length > 0) {
      await command(...commands);
    }
  },
  MOTOR_MILLISECONDS,
  toastError,
);

on("input", "[data-motor]", HTMLInputElement, (slider) => {
  const joint = slider.dataset.motor ?? "";
  motorCommands.set(joint, { op: "motor", joint, [slider.name]: slider.valueAsNumber });
  motors.request();
});
on("click", "[data-motor-off]", HTMLElement, (button) =>
  command({ op: "motor", joint: button.dataset.motorOff, off: true }),
);

watchParams(PANEL_PARAMS, () => refresher.requestNow());
watchParams(["run", "tick"], () => refresher.request());
watchStatus(() => isLive() && refresher.request());
bringToLife();
