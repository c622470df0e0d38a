// What every page does: say when the server is gone, notice when it is back, and open files as worlds.

import { connection, createWorld, path, send } from "./api.js";
import { find, on } from "./dom.js";
import { poll } from "./refresh.js";

const CHECK_MILLISECONDS = 3000;
const RETRY_MILLISECONDS = 1000;

const banner = find("#offline", HTMLElement);

const watch = poll(async () => {
  await send("healthz");
  if (!banner.hidden) {
    banner.hidden = true;
    watch.interval = CHECK_MILLISECONDS;
    connection.dispatchEvent(new Event("found"));
  }
}, CHECK_MILLISECONDS);

connection.addEventListener("lost", () => {
  banner.hidden = false;
  watch.interval = RETRY_MILLISECONDS;
});

on("click", "[data-open]", HTMLButtonElement, async (button) => {
  const file = button.dataset.open ?? "";
  const stem = file.replace(/^.*[:/]/, "").replace(/\.\w+$/, "").replace(/[^\w-]+/g, "-").slice(0, 40);
  button.disabled = true;
  try {
    const name = await createWorld("api/worlds", /\w/.test(stem) ? stem : "world", { file });
    location.assign(path`worlds/${name}`);
  } finally {
    button.disabled = false;
  }
});

on("change", "[data-submit]", HTMLSelectElement, (select) => select.form?.requestSubmit());

document.querySelector(".top [aria-current=page]")?.scrollIntoView({ block: "nearest", inline: "center" });
