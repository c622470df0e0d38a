// Ties the toolbar's menus and buttons to the page's state.

import { withQuery } from "../api.js";
import { find, make, on } from "../dom.js";
import { resetCamera } from "./camera.js";
import { fetchRuns, shownRun, watchStatus } from "./live.js";
import { param, params, setParams, watchParams, worldUrl } from "./state.js";
import { fork, goToNow, reset, step, togglePlay } from "./transport.js";
import { snapshotUrl } from "./viewport.js";

const compareMenu = find("[name=ghost]", HTMLSelectElement);
const layoutMenu = find("[name=beside]", HTMLSelectElement);

async function listOtherRuns() {
  const others = (await fetchRuns()).filter(({ run }) => run !== shownRun());
  const options = others.reverse().map(({ run, world }) => {
    const option = make("option", "", world ? `Run ${run} · ${world}` : `Run ${run}`);
    option.value = String(run);
    return option;
  });
  compareMenu.replaceChildren(compareMenu.options[0], ...options);
  showComparison();
}

function showComparison() {
  compareMenu.value = param("ghost");
  compareMenu.hidden = compareMenu.options.length < 2;
  compareMenu.options[0].text = param("ghost") ? "Stop comparing" : "Compare…";
  layoutMenu.hidden = param("ghost") === "";
}

/** @param {Element | null} [except] */
export function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu")) {
    if (menu !== except) {
      menu.removeAttribute("open");
    }
  }
}

export function showShortcuts() {
  find("#shortcuts", HTMLDialogElement).showModal();
}

on("change", "[data-param]", HTMLSelectElement, (menu) => {
  if (menu.name === "view") {
    resetCamera();
  }
  setParams({ [menu.name]: menu.value });
});
on("change", "[name=overlay]", HTMLInputElement, () => {
  setParams({ overlay: new FormData(find("#settings", HTMLFormElement)).getAll("overlay").join(",") });
});
on("submit", "#settings", HTMLFormElement, (_, event) => event.preventDefault());

on("click", "#play", HTMLElement, togglePlay);
on("click", "#step", HTMLElement, (_, event) => step(event.shiftKey ? 10 : 1));
on("click", "#back", HTMLElement, (_, event) => step(event.shiftKey ? -10 : -1));
on("click", "#reset", HTMLElement, reset);
on("click", "#fork", HTMLElement, fork);
on("click", "#now", HTMLElement, goToNow);
on("click", "#help", HTMLElement, showShortcuts);
on("click", "#save-snapshot", HTMLAnchorElement, (link) => (link.href = snapshotUrl()));
on("click", "#save-scene", HTMLAnchorElement, (link) => {
  link.href = withQuery(`${worldUrl}/scene`, params(["run", "tick"]));
});

on("click", "body", HTMLElement, (_, { target }) => {
  const clicked = target instanceof Element ? target : null;
  closeMenus(clicked?.closest("a, button") ? null : clicked?.closest(".menu"));
});

watchParams(["ghost"], showComparison);
watchParams(["run"], listOtherRuns);
watchStatus((earlier, latest) => earlier.run !== latest.run && listOtherRuns());
await listOtherRuns();
