// Line charts on a canvas, in the style sheet's colours.

import { make } from "./dom.js";
import { clamp } from "./numbers.js";

/**
 * @typedef {object} Series
 * @property {string} name
 * @property {(number | null)[]} values null is a gap
 * @property {(number | null)[]} [least] of all that each value stands for
 * @property {(number | null)[]} [greatest]
 */

const SERIES_COLORS = 8;
const MARGIN = { left: 44, right: 4, top: 7, bottom: 18 };
const LABEL_GAP = 7;
// A range that is narrower than this share of its values would only show their rounding.
const LEAST_RANGE = 1e-4;

const large = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} value */
function shortNumber(value) {
  if (Math.abs(value) >= 1) {
    return large.format(value);
  }
  return value === 0 || Math.abs(value) >= 0.001 ? String(Number(value.toFixed(3))) : value.toExponential(0);
}

/** @param {string} name */
export function themeColor(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/**
 * Clears a canvas and matches it to its size on the screen. Drawing is then in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function prepareCanvas(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `10px ${getComputedStyle(canvas).fontFamily}`;
  return { pen, width, height };
}

/**
 * The smallest of 1, 2 and 5 times a power of ten that is at least `rough`.
 * @param {number} rough
 */
export function roundStep(rough) {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
}

/**
 * An axis that holds every value, and ends on round numbers.
 * @param {number[]} values
 */
function axisFor(values) {
  const [lowest, highest] = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [0, 0];
  const size = Math.max(Math.abs(lowest), Math.abs(highest));
  const step = roundStep((Math.max(highest - lowest, LEAST_RANGE * size) || 1) / 3);
  const first = Math.floor(lowest / step);
  const last = Math.max(first + 1, Math.ceil(highest / step));
  const lines = Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
  // Far from zero, short numbers would all read the same.
  const exact = size > 20 * step || (step < 0.001 && step >= 1e-6);
  const digits = clamp(-Math.floor(Math.log10(step)), 0, 20);
  return { lines, labels: lines.map((value) => (exact ? value.toFixed(digits) : shortNumber(value))) };
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {([number, number] | null)[]} points null is a gap; a point between two gaps shows as a dot
 */
function strokeLine(pen, points) {
  pen.beginPath();
  points.forEach((point, at) => {
    if (point && !points[at - 1]) {
      pen.moveTo(point[0] - 0.5, point[1]);
    }
    if (point) {
      pen.lineTo(...point);
    }
  });
  pen.stroke();
}

/**
 * Joins each value to the extremes that it stands for, so that a spike between two values shows.
 * @param {Series} series
 * @returns {([number, number] | null)[]} each as an index and a value
 */
function traceOf({ values, least = values, greatest = values }) {
  return values.flatMap((value, at) => {
    const isFalling = (value ?? 0) < (values[at - 1] ?? 0);
    const visited = isFalling ? [greatest[at], least[at], value] : [least[at], greatest[at], value];
    return visited.map((one) => (one === null ? null : /** @type {[number, number]} */ ([at, one])));
  });
}

export class Chart {
  #canvas = make("canvas", "");
  #legend = make("div", "legend");

  /**
   * @param {string} title
   * @param {string} unit
   * @param {boolean} [startsAtZero] for amounts, whose sizes are to be compared
   */
  constructor(title, unit, startsAtZero = false) {
    this.title = title;
    this.startsAtZero = startsAtZero;
    this.#canvas.setAttribute("role", "img");
    const heading = make("h2", "", title, make("small", "", unit));
    this.element = make("figure", "chart", heading, this.#canvas, this.#legend);
  }

  /**
   * @param {Series[]} series of equal length
   * @param {[string, string]} ends what to call the two ends of the horizontal axis
   */
  draw(series, ends) {
    const { pen, width, height } = prepareCanvas(this.#canvas);
    const traces = series.map(traceOf);
    const drawn = new Set(traces.flat().flatMap((point) => (point ? [point[1]] : [])));
    const { lines, labels } = axisFor([...drawn, ...(this.startsAtZero ? [0] : [])]);
    this.#canvas.setAttribute(
      "aria-label",
      `A chart of: ${this.title}, from ${labels[0]} to ${labels.at(-1)}`,
    );
    const left = Math.max(MARGIN.left, ...labels.map((label) => pen.measureText(label).width + LABEL_GAP));
    const right = width - MARGIN.right;
    const bottom = height - MARGIN.bottom;
    const scale = (bottom - MARGIN.top) / (lines[lines.length - 1] - lines[0]);
    /** @param {number} value */
    const yOf = (value) => bottom - (value - lines[0]) * scale;

    pen.textAlign = "right";
    lines.forEach((value, index) => {
      const y = Math.round(yOf(value));
      pen.fillStyle = themeColor(value === 0 ? "line-strong" : "line");
      pen.fillRect(left, y, right - left, 1);
      pen.fillStyle = themeColor("muted");
      pen.fillText(labels[index], left - LABEL_GAP, y + 4);
    });
    pen.fillText(ends[1], right, height - 3);
    pen.textAlign = "left";
    pen.fillText(ends[0], left, height - 3);

    if (drawn.size === 0) {
      pen.textAlign = "center";
      pen.fillText("Nothing to measure yet", (left + right) / 2, bottom / 2 - 8);
    }
    pen.lineWidth = 1.5;
    pen.lineJoin = pen.lineCap = "round";
    traces.forEach((trace, index) => {
      pen.strokeStyle = themeColor(`series-${index % SERIES_COLORS}`);
      const spacing = (right - left) / Math.max(1, series[index].values.length - 1);
      strokeLine(
        pen,
        trace.map((point) => point && [left + point[0] * spacing, yOf(point[1])]),
      );
    });
    this.#legend.replaceChildren(...series.map(legendEntry));
  }
}

/**
 * @param {Series} series
 * @param {number} index
 */
function legendEntry({ name, values }, index) {
  const swatch = make("i", "");
  swatch.style.background = `var(--series-${index % SERIES_COLORS})`;
  const latest = values.at(-1) ?? null;
  return make("span", "", swatch, name, make("b", "", latest === null ? "—" : shortNumber(latest)));
}
