// Charts of the server's metrics, from a sample each second while the page is open.

import { get, getFragment } from "./api.js";
import { Chart } from "./chart.js";
import { find, patch } from "./dom.js";
import { poll } from "./refresh.js";

/** @typedef {{name: string, labels: string, type: string, value: number}} Metric */
/** @typedef {{name: string, cpu_seconds: number}} Thread */
/** @typedef {{uptime: number, metrics: Metric[], threads: Thread[]}} Sample */

/**
 * @typedef {object} Subject
 * @property {string} title
 * @property {string} unit
 * @property {RegExp} metrics matched against the name, then the labels
 * @property {number} [scale]
 * @property {boolean} [hidesIdle] leaves out the series that are all zero
 * @property {RegExp} [per] a counter to divide by, instead of by the time
 */

const SAMPLE_MILLISECONDS = 1000;
const FEWEST_SHOWN = 15;
const SAMPLES_KEPT = 120;
const MILLISECONDS = 1e3;
const MEGABYTES = 1e-6;

/** @type {Subject[]} */
const SUBJECTS = [
  {
    title: "Tick time",
    unit: "ms a tick",
    metrics: /stage="(tick|commands and rules|collide|solve|move|settle|hash|record)"/,
    per: /^orrery_ticks_total/,
    scale: MILLISECONDS,
  },
  {
    title: "Frame time",
    unit: "ms a frame",
    metrics: /stage="frame_/,
    per: /^orrery_frames_total/,
    scale: MILLISECONDS,
  },
  { title: "Ticks and frames", unit: "a second", metrics: /^orrery_(ticks|frames)_total/ },
  { title: "Overruns", unit: "a second", metrics: /^orrery_(overruns|lost_ticks|late_ticks)_total/ },
  { title: "Commands and events", unit: "a second", metrics: /^orrery_(commands|events)_total/ },
  { title: "Requests", unit: "a second", metrics: /^orrery_http_requests_total/ },
  { title: "Queues", unit: "waiting", metrics: /^\w+queue_depth/ },
  { title: "Threads", unit: "% of a CPU", metrics: /^thread_seconds/, scale: 100, hidesIdle: true },
  { title: "Memory", unit: "MB", metrics: /^\w+(memory|heap|history|terrain_\w+)_bytes/, scale: MEGABYTES },
  { title: "Variables", unit: "", metrics: /^orrery_variable/ },
];

const container = find("#charts", HTMLElement);
const charts = SUBJECTS.map(({ title, unit }) => new Chart(title, unit));
/** @type {{uptime: number, metrics: Map<string, Metric>}[]} */
let samples = [];

/**
 * Threads of one name become one counter.
 * @param {Sample} sample
 */
function metricsOf({ metrics, threads }) {
  const all = new Map(metrics.map((metric) => [`${metric.name} ${metric.labels}`, metric]));
  for (const thread of threads) {
    const labels = `name="${thread.name.replace(/[-:]?\d+$/, "")}"`;
    const value = thread.cpu_seconds + (all.get(`thread_seconds ${labels}`)?.value ?? 0);
    all.set(`thread_seconds ${labels}`, { name: "thread_seconds", labels, type: "counter", value });
  }
  return all;
}

/** @param {Metric} metric */
function seriesName({ name, labels }) {
  const values = [...labels.matchAll(/"((?:[^"\\]|\\.)*)"/g)].map((match) => match[1]);
  const words = values.join(" ") || name.replace(/^(orrery|process)_|_(total|bytes|memory|queue_depth)/g, "");
  return name === "orrery_variable" ? words : words.replace("frame_", "").replaceAll("_", " ");
}

/**
 * @param {number} index of a sample
 * @param {string | undefined} key
 */
function growth(index, key = "") {
  const [before, after] = [index - 1, index].map((at) => samples[at].metrics.get(key)?.value ?? 0);
  return Math.max(0, after - before);
}

/**
 * A gauge's value, or a counter's rate.
 * @param {Subject} subject
 * @param {string} key
 * @param {number} index of a sample
 */
function valueAt({ per, scale = 1 }, key, index) {
  const metric = samples[index]?.metrics.get(key);
  if (metric?.type === "gauge") {
    return metric.value * scale;
  }
  if (!metric || index === 0) {
    return null;
  }
  const divisor = per
    ? growth(index, [...samples[index].metrics.keys()].find((other) => per.test(other)))
    : samples[index].uptime - samples[index - 1].uptime;
  return divisor > 0 ? (growth(index, key) / divisor) * scale : null;
}

/**
 * @param {Subject} subject
 * @param {Chart} chart
 */
function drawChart(subject, chart) {
  const matching = [...samples[samples.length - 1].metrics].filter(([key]) => subject.metrics.test(key));
  const shown = Math.max(FEWEST_SHOWN, samples.length);
  const oldest = samples.length - shown;
  const series = matching.map(([key, metric]) => ({
    name: seriesName(metric),
    values: Array.from({ length: shown }, (_, at) => valueAt(subject, key, oldest + at)),
  }));
  chart.element.hidden = subject.title === "Variables" && series.length === 0;
  const busy = series.filter(({ values }) => !subject.hidesIdle || values.some(Boolean));
  chart.draw(busy, [`${shown - 1} s ago`, "now"]);
}

for (const chart of charts) {
  chart.element.classList.add("card");
  container.append(chart.element);
}

poll(async () => {
  /** @type {Sample} */
  const sample = await get("api/stats");
  // After a restart or a spell hidden, the old samples would be drawn at the wrong times.
  const gap = sample.uptime - (samples.at(-1)?.uptime ?? 0);
  samples = gap > 0 && gap < 10 ? samples.slice(1 - SAMPLES_KEPT) : [];
  samples.push({ uptime: sample.uptime, metrics: metricsOf(sample) });
  SUBJECTS.forEach((subject, index) => drawChart(subject, charts[index]));
  patch(find("#numbers", HTMLElement), find("#numbers", HTMLElement, await getFragment()));
}, SAMPLE_MILLISECONDS);
