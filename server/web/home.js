// Keeps the list of worlds fresh, and removes one.

import { getFragment, path, send } from "./api.js";
import { find, on, patch } from "./dom.js";
import { poll } from "./refresh.js";

const list = poll(async () => patch(find("main", HTMLElement), await getFragment()), 2000);

on("click", "[data-remove]", HTMLElement, async ({ dataset }) => {
  if (confirm(`Remove the world "${dataset.remove}"? Its runs stay in the recording.`)) {
    await send(path`api/worlds/${dataset.remove ?? ""}`, { method: "DELETE" });
    list.requestNow();
  }
});
