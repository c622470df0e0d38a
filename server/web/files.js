// Uploads, and line numbers for text previews.

import { send } from "./api.js";
import { on, toast } from "./dom.js";
import { Editor } from "./editor.js";

on("change", "[data-upload]", HTMLInputElement, async (input) => {
  for (const file of input.files ?? []) {
    toast(`Uploading ${file.name}…`);
    await send(input.dataset.upload + encodeURIComponent(file.name), { method: "PUT", body: file });
  }
  location.reload();
});

if (document.querySelector(".editor")) {
  new Editor(document);
}
