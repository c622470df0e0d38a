// The panel's editor for the world's rules.

import { toast } from "../dom.js";
import { Editor } from "../editor.js";
import { command } from "./commands.js";

/** @type {WeakSet<Element>} */
const attached = new WeakSet();

/** @param {string} message */
function problemsIn(message) {
  const fault = /line (\d+), column \d+:? *(.*)/s.exec(message);
  return fault ? [{ line: Number(fault[1]), text: fault[2] }] : [];
}

/** @param {string} rules */
async function apply(rules) {
  await command({ op: "set_rules", rules });
  toast("The new rules are in force");
}

/** @param {HTMLElement} panel which may have just been given an editor */
export function attachRulesEditor(panel) {
  const container = panel.querySelector("#rules");
  if (!container || attached.has(container)) {
    return;
  }
  attached.add(container);
  new Editor(container).applyWith(apply, problemsIn);
}
