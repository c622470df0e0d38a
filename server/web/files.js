// Uploads, new folders and deletion, and line numbers for text previews.

import { send } from "./api.js";
import { ask } from "./dialogs.js";
import { find, make, on, outcomeOf, Refusal } from "./dom.js";
import { Editor } from "./editor.js";
import { keepFresh } from "./fresh.js";

const IS_THERE_ALREADY = 412;

const preview = document.querySelector(".editor") && new Editor(document);
const listing = !preview && document.querySelector("#uploads") ? keepFresh() : null;

/** @param {File} file */
function nameOf(file) {
  return file.webkitRelativePath || file.name;
}

/** @param {string} name which may have folders in it */
function encodePath(name) {
  return name.split("/").map(encodeURIComponent).join("/");
}

/**
 * Gives whether it was stored.
 * @param {string} folderUrl
 * @param {File} file
 * @param {() => Promise<boolean>} mayReplace
 */
async function upload(folderUrl, file, mayReplace) {
  /** @param {Record<string, string>} headers */
  const put = (headers) => send(folderUrl + encodePath(nameOf(file)), { method: "PUT", body: file, headers });
  const first = await outcomeOf(() => put({ "If-None-Match": "*" }));
  if (first instanceof Refusal && first.status !== IS_THERE_ALREADY) {
    throw first;
  }
  return !(first instanceof Refusal) || ((await mayReplace()) && Boolean(await put({})));
}

/**
 * Each file has its own fate, and the report names every one that was not stored.
 * @param {string} folderUrl
 * @param {File[]} files
 */
async function uploadAll(folderUrl, files) {
  const report = find("#uploads", HTMLElement);
  const progress = make("li", "");
  report.replaceChildren(progress);
  report.hidden = false;
  const choices = files.length > 1 ? ["Replace", "Replace all", "Skip all", "Skip"] : ["Replace", "Skip"];
  let choice = "";
  let stored = 0;
  for (const [index, file] of files.entries()) {
    progress.textContent = `Uploading ${nameOf(file)} (${index + 1} of ${files.length})…`;
    const mayReplace = async () => {
      choice = choice.endsWith("all") ? choice : await ask(`${nameOf(file)} is there already.`, choices);
      return choice.startsWith("Replace");
    };
    const outcome = await outcomeOf(() => upload(folderUrl, file, mayReplace));
    if (outcome instanceof Refusal) {
      report.append(make("li", "danger", `${nameOf(file)} was refused: ${outcome.message}`));
    } else if (outcome) {
      stored++;
    } else {
      report.append(make("li", "muted", `${nameOf(file)} was skipped, and the one that was there stays.`));
    }
  }
  await listing?.requestNow();
  progress.textContent = `Uploaded ${stored} of ${files.length}.`;
}

/** @param {Event} event */
function holdPage(event) {
  event.preventDefault();
}

on("change", "input[type=file]", HTMLInputElement, async (input) => {
  const files = [...(input.files ?? [])];
  input.value = "";
  addEventListener("beforeunload", holdPage);
  await uploadAll(input.dataset.upload ?? input.dataset.uploadFolder ?? "", files);
  removeEventListener("beforeunload", holdPage);
});

on("click", "[data-new-folder]", HTMLElement, async ({ dataset }) => {
  const name = Object.assign(make("input", ""), { ariaLabel: "Name" });
  if (
    (await ask("The new folder's name:", ["Make it", "Cancel"], [name])) === "Make it" &&
    name.value.trim()
  ) {
    await send(`${dataset.newFolder}${encodePath(name.value.trim())}/`, { method: "PUT" });
    await listing?.requestNow();
  }
});

on("click", "[data-delete]", HTMLElement, async (button) => {
  const url = button.dataset.delete ?? "";
  if ((await ask(`${button.title}? This cannot be undone.`, ["Delete", "Keep"])) === "Delete") {
    await send(url, { method: "DELETE" });
    await listing?.requestNow();
  }
});
