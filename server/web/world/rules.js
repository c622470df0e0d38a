// The panel's editor for the world's rules.

import { toast } from "../dom.js";
import { DraftEditor } from "../draft.js";
import { Editor } from "../editor.js";
import { edit } from "./commands.js";

/** @type {WeakMap<Element, Editor>} */
const editors = new WeakMap();

/** @param {string} message */
function problemsIn(message) {
  const fault = /line (\d+), column \d+:? *(.*)/s.exec(message);
  return fault ? [{ line: Number(fault[1]), text: fault[2] }] : [];
}

/** @param {string} rules */
async function apply(rules) {
  await edit("changing the rules", { op: "set_rules", rules });
  toast("The new rules are in force");
}

/**
 * @param {HTMLElement} panel which has just been patched, and may have been given an editor
 * @param {() => Promise<unknown>} refresh settles once it has been patched again
 */
export function followRules(panel, refresh) {
  const container = panel.querySelector("#rules");
  if (!(container instanceof HTMLElement)) {
    return;
  }
  if (!editors.has(container)) {
    const isEditable = container.querySelector("#apply");
    const subject = { apply, problemsIn, refresh };
    editors.set(container, isEditable ? new DraftEditor(container, subject) : new Editor(container));
  }
  editors.get(container)?.follow();
}
