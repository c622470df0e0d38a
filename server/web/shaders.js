// The shader editor. Applying sends a command; the server keeps the old source if the new one is wrong.

import { path, post, send } from "./api.js";
import { find } from "./dom.js";
import { Editor } from "./editor.js";
import { showPicture } from "./pictures.js";

const card = find("#shader", HTMLElement);
const { world = "", name = "", type } = card.dataset;
const previewUrl = document.querySelector("#preview")?.getAttribute("src") ?? "";

/**
 * The compiler's message has a line for each fault, in the form "NAME:LINE: text".
 * @param {string} message
 */
function problemsIn(message) {
  const faults = message.split("\n").map((line) => /^(\d+): (.*)/.exec(line.split(`${name}:`).at(-1) ?? ""));
  return faults.flatMap((fault) => (fault ? [{ line: Number(fault[1]), text: fault[2] }] : []));
}

/** @param {string} source */
async function apply(source) {
  const commands = [{ op: "set_stage", shaders: { [name]: { type, source } } }];
  await post(path`api/worlds/${world}/commands`, { commands });
  await showPicture(find("#preview", HTMLImageElement), await send(previewUrl));
}

new Editor(card).applyWith(apply, problemsIn);
