// The panel beside the viewport. The server writes it; this keeps it fresh, and follows its links and
// filters.

import { getFragment } from "../api.js";
import { find, on, toastError } from "../dom.js";
import { patch } from "../patch.js";
import { Refresher } from "../refresh.js";
import { focusSelected, removeSelected } from "./editing.js";
import { isLive, moment, watchStatus } from "./live.js";
import { bindMotors, noticeOverrides } from "./motors.js";
import { plots } from "./plots.js";
import { bindProperties, respellRotation } from "./properties.js";
import { followRules } from "./rules.js";
import { allParams, setParams, watchParams } from "./state.js";

// What the panel's links and fields may change. They leave the camera where it has got to since.
const PANEL_PARAMS = [
  ...["panel", "select", "offset"],
  ...["search", "sort", "find", "type", "order"],
  ...["plot", "joint", "variable", "sensor", "actuator", "tendon", "watch"],
];
const PANEL_MILLISECONDS = 250;

const panel = find("#panel", HTMLElement);

function bringToLife() {
  followRules(panel, refresh);
  noticeOverrides(panel);
  plots.request();
}

const refresher = new Refresher(
  async () => {
    const fragment = await getFragment({ ...allParams(), run: null, ...moment() });
    respellRotation(fragment);
    patch(panel, fragment);
    bringToLife();
  },
  PANEL_MILLISECONDS,
  toastError,
);

function refresh() {
  return refresher.requestNow();
}

on("click", "#panel a[href]", HTMLAnchorElement, (link, event) => {
  if (link.pathname !== location.pathname || event.ctrlKey || event.metaKey || event.shiftKey) {
    return;
  }
  event.preventDefault();
  const wanted = new URLSearchParams(link.search);
  const names = link.dataset.seek === undefined ? PANEL_PARAMS : ["tick", "offset"];
  setParams(Object.fromEntries(names.map((name) => [name, wanted.get(name)])));
});

/** @param {HTMLInputElement | HTMLSelectElement} field */
function filterBy({ name, value }) {
  setParams({ [name]: value, offset: null });
}

on("input", "#panel [type=search]", HTMLInputElement, filterBy);
on("change", "#panel select", HTMLSelectElement, filterBy);
on("click", "#focus", HTMLElement, focusSelected);
on("click", "#remove", HTMLElement, removeSelected);
bindProperties(refresh);
bindMotors(refresh);

watchParams(PANEL_PARAMS, refresh);
watchParams(["run", "tick"], () => refresher.request());
watchStatus(() => isLive() && refresher.request());
bringToLife();
