// Questions that need an answer, offers that can wait, and the clipboard.

import { attempt, find, make, toast } from "./dom.js";

/**
 * Gives the choice that was made, or "" for Esc. The last choice is the safe one, and has the focus.
 * @param {string} question
 * @param {string[]} choices
 * @param {HTMLElement[]} [more] to go between the two
 * @returns {Promise<string>}
 */
export function ask(question, choices, more = []) {
  const buttons = choices.map((choice) => Object.assign(make("button", "", choice), { value: choice }));
  const form = make("form", "", make("p", "", question), ...more, make("div", "row", ...buttons));
  form.method = "dialog";
  const dialog = make("dialog", "question", form);
  document.body.append(dialog);
  dialog.showModal();
  (more[0] ?? buttons.at(-1))?.focus();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    });
  });
}

/**
 * Stays until it is taken, dismissed or replaced by another.
 * @param {string} text
 * @param {string} label
 * @param {(isTaken: boolean) => unknown} answer
 */
export function offer(text, label, answer) {
  const [take, dismiss] = [make("button", "primary", label), make("button", "", "Dismiss")];
  const note = make("div", "offer row warning", make("span", "grow", text), take, dismiss);
  for (const button of [take, dismiss]) {
    button.addEventListener("click", () =>
      attempt(async () => {
        await answer(button === take);
        note.remove();
      }),
    );
  }
  document.querySelector(".offer")?.remove();
  find("#toasts", HTMLElement).append(note);
}

/** @param {string} text */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    toast("Copied");
  } catch {
    // Only localhost and HTTPS pages get the clipboard.
    const field = Object.assign(make("input", ""), { value: text, readOnly: true });
    ask("Press Ctrl+C to copy.", ["Close"], [field]);
    field.select();
  }
}
