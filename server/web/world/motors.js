// Turns the sliders of joints and actuators into commands, and says so when something else takes one over.

import { on, toast, toastError } from "../dom.js";
import { held, release } from "../patch.js";
import { Refresher } from "../refresh.js";
import { edit } from "./commands.js";
import { status } from "./live.js";

const MOTOR_MILLISECONDS = 80;
// Targets are stored with fewer digits than a slider has.
const SAME_TARGET = 1e-5;

/**
 * What the user last set each joint or actuator to, and when.
 * @type {Map<string, {target: number, run: number, tick: number}>}
 */
const settings = new Map();
/**
 * The sliders that have moved since they were last sent, each with its edit.
 * @type {Map<HTMLInputElement, string>}
 */
const moved = new Map();

/**
 * An actuator is often named like its joint.
 * @param {HTMLInputElement} slider
 */
function subjectOf({ name, dataset: { motor = "" } }) {
  return name === "control" ? `the actuator ${motor}` : motor;
}

/** @param {HTMLInputElement} slider */
function commandOf({ name, valueAsNumber, dataset: { motor = "" } }) {
  return name === "control"
    ? { op: "control", values: { [motor]: valueAsNumber } }
    : { op: "motor", joint: motor, [name]: valueAsNumber };
}

const sender = new Refresher(
  async () => {
    for (const [slider, what] of moved) {
      moved.delete(slider);
      const target = slider.valueAsNumber;
      await edit(what, commandOf(slider));
      settings.set(subjectOf(slider), { target, run: status.run, tick: status.tick });
    }
  },
  MOTOR_MILLISECONDS,
  toastError,
);

/** @param {HTMLElement} panel which has just been patched */
export function noticeOverrides(panel) {
  for (const slider of panel.querySelectorAll("input")) {
    const [subject, { target }] = [subjectOf(slider), slider.dataset];
    const setting = settings.get(subject);
    if (!setting || held.has(slider) || Math.abs(Number(target) - setting.target) < SAME_TARGET) {
      continue;
    }
    settings.delete(subject);
    // While no time passes, the change was someone's own doing, such as an undo.
    if (setting.run === status.run && setting.tick < status.tick) {
      const now =
        target === "off" ? "turned its motor off" : `set it to ${Number(Number(target).toPrecision(4))}`;
      toast(
        `Your target for ${subject} is no longer in force: a later command or a rule has ${now}.`,
        "warning",
      );
    }
  }
}

/** @param {() => Promise<unknown>} refresh settles once the panel has been patched */
export function bindMotors(refresh) {
  on("input", "[data-motor]", HTMLInputElement, (slider) => {
    // One drag is one edit to undo.
    moved.set(slider, held.has(slider) ? (moved.get(slider) ?? "") : `driving ${slider.dataset.motor}`);
    held.add(slider);
    sender.request();
  });
  on("change", "[data-motor]", HTMLInputElement, async (slider) => {
    const { value } = slider;
    await sender.requestNow();
    await refresh();
    if (slider.value === value) {
      release(slider);
      await refresh();
    }
  });
  on("click", "[data-preset]", HTMLElement, ({ dataset: { preset: name = "" } }) =>
    edit(`the preset ${name}`, { op: "preset", name }),
  );
  on("click", "[data-motor-off]", HTMLElement, ({ dataset: { motorOff: joint = "" } }) => {
    settings.delete(joint);
    return edit(`turning off the motor of ${joint}`, { op: "motor", joint, off: true });
  });
}
