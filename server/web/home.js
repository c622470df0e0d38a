// Keeps the list of worlds fresh, and removes one.

import { path, send } from "./api.js";
import { ask } from "./dialogs.js";
import { on } from "./dom.js";
import { keepFresh } from "./fresh.js";

const page = keepFresh();

on("click", "[data-remove]", HTMLElement, async (button) => {
  const name = button.dataset.remove ?? "";
  if (
    (await ask(`Remove the world "${name}"? Its runs stay in the recording.`, ["Remove", "Keep"])) ===
    "Remove"
  ) {
    await send(path`api/worlds/${name}`, { method: "DELETE" });
    await page.requestNow();
  }
});
