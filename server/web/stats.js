// Charts of the server's metrics, from a sample each second while the page is open.

import { get, getFragment } from "./api.js";
import { Chart } from "./chart.js";
import { find } from "./dom.js";
import { patch } from "./patch.js";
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
 * @property {string} [per] a counter to divide by, instead of by the time: the same world's, if it has one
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
    metrics: /^orrery_world_tick_seconds_total/,
    per: "orrery_world_ticks_total",
    scale: MILLISECONDS,
  },
  { title: "Ticks", unit: "a second", metrics: /^orrery_world_ticks_total/ },
  { title: "Time given up", unit: "ticks a second", metrics: /^orrery_world_lost_ticks_total/ },
  {
    title: "Stages of a tick",
    unit: "ms, the mean of all worlds",
    metrics: /stage="(tick|commands and rules|collide|solve|move|settle|hash|record)"/,
    per: "orrery_ticks_total",
    scale: MILLISECONDS,
  },
  {
    title: "Frame time",
    unit: "ms a frame",
    metrics: /stage="frame_/,
    per: "orrery_frames_total",
    scale: MILLISECONDS,
  },
  { title: "Frames", unit: "a second", metrics: /^orrery_frames_total/ },
  { title: "Overruns", unit: "a second", metrics: /^orrery_world_overruns_total/ },
  { title: "Commands and events", unit: "a second", metrics: /^orrery_(commands|events)_total/ },
  { title: "Requests", unit: "a second", metrics: /^orrery_http_requests_total/ },
  { title: "Queues", unit: "waiting", metrics: /^\w+queue_depth/ },
  { title: "Threads", unit: "% of a CPU", metrics: /^thread_seconds/, scale: 100, hidesIdle: true },
  { title: "Memory", unit: "MB", metrics: /^\w+(memory|heap|history|terrain_\w+)_bytes/, scale: MEGABYTES },
  { title: "Variables", unit: "", metrics: /^orrery_variable/ },
];

const container = find("#charts", HTMLElement);
const charts = SUBJECTS.map(({ title, unit }) => new Chart(title, unit, title !== "Variables"));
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
  return labels.startsWith("world=") ? words : words.replace("frame_", "").replaceAll("_", " ");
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
  const keys = [...samples[index].metrics.keys()].filter((other) => other.startsWith(`${per} `));
  const divisor = per
    ? growth(index, keys.find((other) => other === `${per} ${metric.labels}`) ?? keys[0])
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
