// The API page's curl lines: points them at the address that this browser uses, and copies them.

import { copy } from "./dialogs.js";
import { find, on } from "./dom.js";

for (const site of document.querySelectorAll("[data-site]")) {
  site.textContent = document.baseURI.replace(/\/$/, "");
}

on("click", "[data-copy]", HTMLButtonElement, (button) =>
  copy(find("pre", HTMLElement, button.parentElement ?? document).textContent ?? ""),
);
