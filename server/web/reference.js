// The API page's curl lines: points them at the address that this browser uses, and copies them.

import { find, on, toast } from "./dom.js";

for (const site of document.querySelectorAll("[data-site]")) {
  site.textContent = document.baseURI.replace(/\/$/, "");
}

on("click", "[data-copy]", HTMLButtonElement, async (button) => {
  const line = find("pre", HTMLElement, button.parentElement ?? document);
  try {
    await navigator.clipboard.writeText(line.textContent ?? "");
    toast("Copied");
  } catch {
    // Only localhost and HTTPS pages get the clipboard.
    getSelection()?.selectAllChildren(line);
    toast("Press Ctrl+C to copy");
  }
});
