// The toolbar's menus. The server writes what they list, and the page's state says what is chosen.

import { getFragment } from "../api.js";
import { find, on, toast } from "../dom.js";
import { patchElement } from "../patch.js";
import { poll } from "../refresh.js";
import { CAMERA_PARAMS, resetCamera } from "./camera.js";
import { moment, watchStatus } from "./live.js";
import { param, setParams, watchParams } from "./state.js";
import { showRun } from "./transport.js";

const MENUS_MILLISECONDS = 2000;

function showChoices() {
  const isFree = param("eye") !== "";
  const freeCamera = find("#free-camera", HTMLOptionElement);
  freeCamera.hidden = !isFree;
  for (const menu of find("#settings", HTMLElement).querySelectorAll("select")) {
    const chosen = menu.name === "view" && isFree ? freeCamera.value : param(menu.name);
    // The first view needs no name in the URL, but may have one.
    const index = Math.max(
      0,
      [...menu.options].findIndex(({ value }) => value === chosen),
    );
    if (menu.selectedIndex !== index) {
      menu.selectedIndex = index;
    }
  }
}

function dropViewIfGone() {
  const name = param("view");
  const { options } = find("#view-menu", HTMLSelectElement);
  if (name && ![...options].some(({ text, value }) => value === name || text === `View: ${name}`)) {
    toast(`There is no view named "${name}" here.`, "warning");
    setParams({ view: null });
  }
}

const menus = poll(async () => {
  const fragment = await getFragment({ ...moment(), ghost: param("ghost"), fragment: "menus" });
  for (const fresh of [...fragment.children]) {
    patchElement(find(`#${fresh.id}`, HTMLElement), /** @type {HTMLElement} */ (fresh));
  }
  dropViewIfGone();
  showChoices();
}, MENUS_MILLISECONDS);

on("change", "[data-param]", HTMLSelectElement, async ({ name, value }) => {
  if (name === "run") {
    await showRun(Number(value));
    return;
  }
  setParams({ [name]: value });
  if (name === "view") {
    resetCamera();
  }
});

watchParams(["view", "run", "ghost", "beside", ...CAMERA_PARAMS], showChoices);
watchParams(["run", "ghost"], () => menus.requestNow());
watchStatus((earlier, latest) => earlier.run !== latest.run && menus.requestNow());
showChoices();
