// What every page does: say when the server is gone, notice when it is back, and open files as worlds.

import { connection, createWorld, path, send } from "./api.js";
import { find, on, toast } from "./dom.js";
import { poll } from "./refresh.js";

const CHECK_MILLISECONDS = 3000;
const RETRY_MILLISECONDS = 1000;

// Carries the warnings about a file to the page of the world that it opened as.
const WARNINGS_KEY = "orrery-warnings";
const MOST_WARNINGS = 5;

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
    const { name, warnings } = await createWorld("api/worlds", /\w/.test(stem) ? stem : "world", { file });
    sessionStorage.setItem(WARNINGS_KEY, JSON.stringify(warnings ?? []));
    location.assign(path`worlds/${name}`);
  } finally {
    button.disabled = false;
  }
});

on("change", "[data-submit]", HTMLSelectElement, (select) => select.form?.requestSubmit());

for (const warning of JSON.parse(sessionStorage.getItem(WARNINGS_KEY) ?? "[]").slice(0, MOST_WARNINGS)) {
  toast(warning, "warning");
}
sessionStorage.removeItem(WARNINGS_KEY);

document.querySelector(".top [aria-current=page]")?.scrollIntoView({ block: "nearest", inline: "center" });
