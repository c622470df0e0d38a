// Fields that change something. What is typed applies with Enter or on leaving, and Esc drops it. It stays in
// its field until the server has taken it, and if it is refused, until it is mended or dropped.

import { on, outcomeOf, Refusal } from "./dom.js";
import { held, release } from "./patch.js";

/**
 * What each field last sent, unless it was refused or changed since.
 * @type {WeakMap<HTMLInputElement, string>}
 */
const submitted = new WeakMap();

/**
 * @param {HTMLInputElement} input
 * @param {(input: HTMLInputElement) => unknown} apply
 */
async function submit(input, apply) {
  if (!held.has(input) || submitted.has(input)) {
    return;
  }
  const text = input.value;
  submitted.set(input, text);
  const outcome = await outcomeOf(() => apply(input));
  if (submitted.get(input) === text) {
    submitted.delete(input);
    if (outcome instanceof Refusal && input.type === "text") {
      input.setAttribute("aria-invalid", "true");
    } else {
      release(input);
    }
  }
  if (outcome instanceof Refusal) {
    throw outcome;
  }
}

/**
 * @param {string} selector
 * @param {(input: HTMLInputElement) => unknown} apply settles once the page has the new value
 */
export function bindFields(selector, apply) {
  on("input", selector, HTMLInputElement, (input) => {
    held.add(input);
    submitted.delete(input);
    input.removeAttribute("aria-invalid");
  });
  on("change", selector, HTMLInputElement, (input) => input.type !== "text" && submit(input, apply));
  // A field keeps the focus while its whole window loses it, which is no reason to apply half a number.
  on(
    "focusout",
    selector,
    HTMLInputElement,
    (input) => input !== document.activeElement && submit(input, apply),
  );
  on("keydown", selector, HTMLInputElement, async (input, event) => {
    if (event.key === "Escape" && !submitted.has(input)) {
      release(input);
    } else if (event.key === "Enter" && input.type === "text") {
      event.preventDefault();
      await submit(input, apply);
    }
  });
}
