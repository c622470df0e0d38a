// Ties the toolbar's buttons to the page's state.

import { find, on } from "../dom.js";
import { setParams } from "./state.js";
import { fork, goToNow, reset, step, togglePlay } from "./transport.js";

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

on("click", "body", HTMLElement, (_, { target }) => {
  const clicked = target instanceof Element ? target : null;
  closeMenus(clicked?.closest("a, button") ? null : clicked?.closest(".menu"));
});
