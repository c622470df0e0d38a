// Turns the fields of the selected body into `set` commands.

import { find, on } from "../dom.js";
import { bindFields } from "../fields.js";
import { numberIn } from "../numbers.js";
import { edit } from "./commands.js";

// The cosine of half of 0.05 degrees, which is more than the server's angles are out by.
const SAME_ROTATION = 1 - 1e-7;

/**
 * Parts of vectors that have been sent, and are not yet on the page.
 * @type {WeakMap<HTMLInputElement, number>}
 */
const onTheirWay = new WeakMap();
let typedRotation = { body: "", angles: [0, 0, 0] };

/**
 * @param {ParentNode} within
 * @param {string} key
 */
function partsOf(within, key) {
  return [...within.querySelectorAll("input")].filter((input) => input.name === key);
}

/** @param {number[]} angles roll, pitch and yaw in degrees */
function quaternionOf(angles) {
  const [cr, cp, cy] = angles.map((angle) => Math.cos((angle * Math.PI) / 360));
  const [sr, sp, sy] = angles.map((angle) => Math.sin((angle * Math.PI) / 360));
  return [
    sr * cp * cy - cr * sp * sy,
    cr * sp * cy + sr * cp * sy,
    cr * cp * sy - sr * sp * cy,
    cr * cp * cy + sr * sp * sy,
  ];
}

/**
 * Several sets of angles give one rotation, and the server writes whichever has a pitch within 90 degrees.
 * The typed set stays for as long as it is true, or the next angle would be joined to two that the user never
 * chose.
 * @param {ParentNode} fragment
 */
export function respellRotation(fragment) {
  const parts = partsOf(fragment, "euler_deg");
  const written = quaternionOf(parts.map((part) => Number(part.dataset.exact)));
  const likeness = quaternionOf(typedRotation.angles).reduce((sum, part, at) => sum + part * written[at], 0);
  const body = fragment.querySelector("[data-body]")?.getAttribute("data-body");
  if (body === typedRotation.body && Math.abs(likeness) > SAME_ROTATION) {
    parts.forEach((part, axis) => {
      part.dataset.exact = String(typedRotation.angles[axis]);
      part.defaultValue = String(Number(typedRotation.angles[axis].toFixed(3)));
    });
  }
}

/**
 * @param {HTMLInputElement} input
 * @param {HTMLElement} fields
 */
function valueOf(input, fields) {
  if (input.type !== "text") {
    return input.type === "checkbox" ? input.checked : input.value;
  }
  onTheirWay.set(input, numberIn(input));
  const numbers = partsOf(fields, input.name).map(
    (part) => onTheirWay.get(part) ?? Number(part.dataset.exact),
  );
  return numbers.length > 1 ? numbers : numbers[0];
}

/** @param {() => Promise<unknown>} refresh settles once the panel has been patched */
export function bindProperties(refresh) {
  on("click", "[data-clip]", HTMLButtonElement, async (button) => {
    const { body = "" } = find("[data-body]", HTMLElement).dataset;
    const clip = button.getAttribute("aria-pressed") === "true" ? undefined : button.dataset.clip;
    await edit(`choosing a clip for ${body}`, { op: "play", body, clip });
    await refresh();
  });
  bindFields("[data-body] input", async (input) => {
    const fields = find("[data-body]", HTMLElement);
    const { body = "" } = fields.dataset;
    const value = valueOf(input, fields);
    const sent = onTheirWay.get(input);
    if (input.name === "euler_deg" && Array.isArray(value)) {
      typedRotation = { body, angles: value };
    }
    try {
      await edit(`setting ${input.ariaLabel} of ${body}`, { op: "set", body, [input.name]: value });
      await refresh();
    } finally {
      if (onTheirWay.get(input) === sent) {
        onTheirWay.delete(input);
      }
    }
  });
}
