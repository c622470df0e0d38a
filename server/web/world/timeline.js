// The timeline: all of a run's history, with marks for its commands and events, to scrub through.

import { get, withQuery } from "../api.js";
import { prepareCanvas, roundStep, themeColor } from "../chart.js";
import { find } from "../dom.js";
import { bindFields } from "../fields.js";
import { numberIn } from "../numbers.js";
import { offerValue } from "../patch.js";
import { Refresher } from "../refresh.js";
import { fetchLastTicks, isLive, lastTick, shownRun, shownTick, status, watchStatus } from "./live.js";
import { watchParams, worldUrl } from "./state.js";
import { seek } from "./transport.js";

/** @typedef {{tick: number, commands: number, events: number}} Mark */

const MARKS_MILLISECONDS = 1000;
const PIXELS_A_MARK = 3;
const PIXELS_A_LABEL = 90;
const BAND = { top: 3, height: 24 };

const canvas = find(".track canvas", HTMLCanvasElement);
const scrubber = find("#scrubber", HTMLInputElement);
const tickField = find("#tick", HTMLInputElement);
const clock = find("#clock", HTMLElement);

/** @type {Mark[]} */
let marks = [];

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {(tick: number) => number} xOf
 */
function drawMarks(pen, xOf) {
  const busiest = Math.max(1, ...marks.map((mark) => mark.events));
  const bottom = BAND.top + BAND.height;
  pen.fillStyle = themeColor("series-2");
  for (const { tick, events } of marks.filter((mark) => mark.events > 0)) {
    const height = 3 + 11 * Math.sqrt(events / busiest);
    pen.fillRect(xOf(tick), bottom - height, 2, height);
  }
  pen.fillStyle = themeColor("series-1");
  for (const { tick } of marks.filter((mark) => mark.commands > 0)) {
    pen.fillRect(xOf(tick) - 1, BAND.top, 3, 8);
  }
}

function draw() {
  const { pen, width, height } = prepareCanvas(canvas);
  const span = Math.max(1, lastTick());
  /** @param {number} tick */
  const xOf = (tick) => Math.round((tick / span) * (width - 2));

  pen.fillStyle = themeColor("raised");
  pen.fillRect(0, BAND.top, width, BAND.height);
  pen.fillStyle = themeColor("muted");
  const step = Math.max(1, roundStep((span * PIXELS_A_LABEL) / width));
  for (let tick = 0; xOf(tick) < width - 36; tick += step) {
    pen.fillRect(xOf(tick), BAND.top + BAND.height, 1, 5);
    pen.fillText(tick.toLocaleString("en"), xOf(tick) + 4, height - 4);
  }
  pen.fillStyle = themeColor("accent");
  pen.globalAlpha = 0.14;
  pen.fillRect(0, BAND.top, xOf(shownTick()), BAND.height);
  pen.globalAlpha = 1;
  drawMarks(pen, xOf);
  pen.fillStyle = themeColor("accent");
  pen.fillRect(xOf(shownTick()), 0, 2, BAND.height + 2 * BAND.top);
}

function update() {
  const tick = shownTick();
  scrubber.max = String(lastTick());
  scrubber.value = String(tick);
  offerValue(tickField, String(tick));
  const time = `${(tick / status.rate).toFixed(2)} s · run ${shownRun()}`;
  clock.textContent = isLive()
    ? `${time} · ${status.hash ?? "edited since this tick"}`
    : `of ${lastTick().toLocaleString("en")} · ${time}`;
  draw();
}

const marksRefresher = new Refresher(async () => {
  // The status gives the length of the current run alone.
  if (shownRun() !== status.run) {
    await fetchLastTicks();
    update();
  }
  const buckets = Math.max(1, Math.floor(canvas.clientWidth / PIXELS_A_MARK));
  /** @type {{marks: {tick: number, commands: number, events: Record<string, number>}[]}} */
  const counts = await get(withQuery(`${worldUrl}/marks`, { run: shownRun(), buckets }));
  marks = counts.marks.map((mark) => ({
    ...mark,
    events: Object.values(mark.events).reduce((sum, count) => sum + count, 0),
  }));
  draw();
}, MARKS_MILLISECONDS);

scrubber.addEventListener("input", () => seek(scrubber.valueAsNumber));
bindFields("#tick", () => {
  seek(numberIn(tickField));
  update();
});
watchParams(["run", "tick"], update);
watchParams(["run"], () => marksRefresher.request());
watchStatus(() => {
  update();
  marksRefresher.request();
});
new ResizeObserver(update).observe(canvas);
marksRefresher.request();
