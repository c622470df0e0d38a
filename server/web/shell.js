// What every page does: say when the server is gone, notice when it is back, and open files as worlds.

import { connection, createWorld, path, send, serverId } from "./api.js";
import { find, on, toast } from "./dom.js";
import { poll, startAfresh } from "./refresh.js";

const CHECK_MILLISECONDS = 2000;
const RETRY_MILLISECONDS = 1000;
// A server that is suspended or cut off keeps its connections open, so only silence tells of it.
const PATIENCE_MILLISECONDS = 3000;

// Carries the warnings about a file to the page of the world that it opened as.
const WARNINGS_KEY = "orrery-warnings";
const MOST_WARNINGS = 5;

const banner = find("#offline", HTMLElement);

const watch = poll(async () => {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), PATIENCE_MILLISECONDS);
  const { headers } = await send("healthz", { signal: patience.signal }).finally(() => clearTimeout(timer));
  if (headers.get("Orrery-Server") !== serverId) {
    startAfresh();
  } else if (!banner.hidden) {
    banner.hidden = true;
    watch.interval = CHECK_MILLISECONDS;
    connection.dispatchEvent(new Event("found"));
  }
}, CHECK_MILLISECONDS);

connection.addEventListener("lost", () => {
  banner.hidden = false;
  watch.interval = RETRY_MILLISECONDS;
});

/**
 * @param {HTMLElement} button
 * @param {string} stem of the world's name
 * @param {object} source
 */
async function openWorld(button, stem, source) {
  button.inert = true;
  try {
    const { name, warnings } = await createWorld("api/worlds", stem, source);
    sessionStorage.setItem(WARNINGS_KEY, JSON.stringify(warnings ?? []));
    location.assign(path`worlds/${name}`);
  } finally {
    button.inert = false;
  }
}

on("click", "[data-open]", HTMLElement, (button) => {
  const file = button.dataset.open ?? "";
  const stem = file
    .replace(/^.*[:/]/, "")
    .replace(/\.\w+$/, "")
    .replace(/[^\w-]+/g, "-")
    .slice(0, 40);
  return openWorld(button, /\w/.test(stem) ? stem : "world", { file });
});
on("click", "[data-open-run]", HTMLElement, (button) =>
  openWorld(button, `run-${button.dataset.openRun}`, { run: Number(button.dataset.openRun) }),
);
on("change", "[data-submit]", HTMLSelectElement, (select) => select.form?.requestSubmit());

for (const warning of JSON.parse(sessionStorage.getItem(WARNINGS_KEY) ?? "[]").slice(0, MOST_WARNINGS)) {
  toast(warning, "warning");
}
sessionStorage.removeItem(WARNINGS_KEY);

document.querySelector(".top [aria-current=page]")?.scrollIntoView({ block: "nearest", inline: "center" });
