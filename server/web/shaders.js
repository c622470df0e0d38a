// The shader editor. Applying sends a command; the server keeps the old source if the new one is wrong.

import { path, post, send } from "./api.js";
import { attempt, find, on, Refusal } from "./dom.js";
import { Editor } from "./editor.js";
import { showPicture } from "./pictures.js";

const card = find("#shader", HTMLElement);
const { world = "", name = "", type } = card.dataset;
const editor = new Editor(card);
const previewUrl = document.querySelector("#preview")?.getAttribute("src") ?? "";

/**
 * The compiler's message has a line for each fault, in the form "NAME:LINE: text".
 * @param {string} message
 */
function problemsIn(message) {
  const faults = message.split("\n").map((line) => /^(\d+): (.*)/.exec(line.split(`${name}:`).at(-1) ?? ""));
  const problems = faults.flatMap((fault) => (fault ? [{ line: Number(fault[1]), text: fault[2] }] : []));
  return problems.length > 0 ? problems : [{ line: 0, text: message }];
}

async function apply() {
  const verdict = find("#verdict", HTMLElement);
  const commands = [{ op: "set_stage", shaders: { [name]: { type, source: editor.area.value } } }];
  verdict.textContent = "Compiling…";
  try {
    await post(path`api/worlds/${world}/commands`, { commands });
  } catch (error) {
    if (!(error instanceof Refusal)) {
      throw error;
    }
    verdict.textContent = "The old source stays";
    editor.showProblems(problemsIn(error.message));
    return;
  }
  verdict.textContent = "Applied";
  editor.showProblems([]);
  await showPicture(find("#preview", HTMLImageElement), await send(previewUrl));
}

if (world) {
  on("click", "#apply", HTMLElement, apply);
  editor.onApply(() => attempt(apply));
  editor.area.addEventListener("input", () => (find("#verdict", HTMLElement).textContent = "Not applied yet"));
}
