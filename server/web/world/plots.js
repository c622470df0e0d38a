// Draws the plots that the panel has left places for.

import { get, withQuery } from "../api.js";
import { Chart } from "../chart.js";
import { Refresher } from "../refresh.js";
import { shownRun, shownTick, status } from "./live.js";
import { worldUrl } from "./state.js";

/** @typedef {(number[] | number | null)[]} Column */

const PLOT_MILLISECONDS = 500;
const PLOT_SECONDS = 10;
const PLOT_POINTS = 150;
const AXES = ["x", "y", "z", "w"];

/** @type {WeakMap<Element, Chart>} */
const charts = new WeakMap();

/**
 * @param {Column} column
 * @param {number} axis
 */
function partOf(column, axis) {
  return column.map((value) => (Array.isArray(value) ? value[axis] : value));
}

/**
 * @param {Column} values
 * @param {string} whole the name of what has only one part
 */
function partNames(values, whole) {
  const first = values.find((value) => Array.isArray(value));
  if (!Array.isArray(first)) {
    return [whole];
  }
  return first.length <= AXES.length ? AXES.slice(0, first.length) : first.map((_, index) => String(index));
}

/** @param {HTMLElement} place */
async function drawPlot(place) {
  const to = shownTick();
  const from = Math.max(0, to - PLOT_SECONDS * status.rate);
  const subject = Object.fromEntries(new URLSearchParams(place.dataset.plot));
  const query = { ...subject, run: shownRun(), from, to, points: PLOT_POINTS, extremes: 1 };
  /** @type {Record<"values" | "least" | "greatest", Column>} */
  const { values, least, greatest } = await get(withQuery(`${worldUrl}/series`, query));

  const chart = charts.get(place) ?? new Chart(subject.field ?? subject.watch ?? "value", "");
  charts.set(place, chart);
  place.replaceChildren(chart.element);
  const names = partNames(values, subject.variable ?? subject.watch ?? subject.sensor ?? subject.field);
  const series = names.map((name, axis) => ({
    name,
    values: partOf(values, axis),
    least: partOf(least, axis),
    greatest: partOf(greatest, axis),
  }));
  chart.draw(series, [`tick ${from.toLocaleString("en")}`, to.toLocaleString("en")]);
}

export const plots = new Refresher(async () => {
  for (const place of document.querySelectorAll("[data-plot]")) {
    if (place instanceof HTMLElement) {
      await drawPlot(place);
    }
  }
}, PLOT_MILLISECONDS);
