// The shader editor. Applying sends a command; the server keeps the old source if the new one is wrong.

import { path, post, withQuery } from "./api.js";
import { offerToCarryOver } from "./carry_over.js";
import { attempt, find } from "./dom.js";
import { DraftEditor } from "./draft.js";
import { Editor } from "./editor.js";
import { keepFresh } from "./fresh.js";

const card = find("#shader", HTMLElement);
const { world = "", name = "" } = card.dataset;

/**
 * The compiler's message has a line for each fault, in the form "NAME:LINE: text".
 * @param {string} message
 */
function problemsIn(message) {
  const faults = message.split("\n").map((line) => /^(\d+): (.*)/.exec(line.split(`${name}:`).at(-1) ?? ""));
  return faults.flatMap((fault) => (fault ? [{ line: Number(fault[1]), text: fault[2] }] : []));
}

/** @param {string} source */
function apply(source) {
  const commands = [{ op: "set_stage", shaders: { [name]: { type: card.dataset.type, source } } }];
  return post(path`api/worlds/${world}/commands`, { commands });
}

function edit() {
  let run = card.dataset.run;
  const page = keepFresh(() => {
    editor.follow();
    if (run !== card.dataset.run) {
      attempt(() => offerToCarryOver(world, Number(run)));
      run = card.dataset.run;
    }
  });
  const editor = new DraftEditor(card, { apply, problemsIn, refresh: () => page.requestNow() });
}

// Without a name in its address, the page would come to show whichever shader is first.
history.replaceState(null, "", withQuery(location.pathname, { world, name }));
if (card.querySelector("#apply")) {
  edit();
} else {
  new Editor(card);
}
