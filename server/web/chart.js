// Line charts on a canvas, in the style sheet's colours.

import { make } from "./dom.js";

/** @typedef {{name: string, values: (number | null)[]}} Series */

const SERIES_COLORS = 8;
const MARGIN = { left: 44, right: 4, top: 7, bottom: 18 };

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
 * An axis that holds zero and every value, and ends on round numbers.
 * @param {Series[]} series
 */
function axisFor(series) {
  const values = series.flatMap((one) => one.values.map((value) => value ?? 0));
  const lowest = Math.min(0, ...values);
  const highest = Math.max(0, ...values);
  const step = roundStep((highest - lowest || 1) / 3);
  const first = Math.floor(lowest / step);
  return { step, first, last: Math.max(first + 1, Math.ceil(highest / step)) };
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

export class Chart {
  #canvas = make("canvas", "");
  #legend = make("div", "legend");

  /**
   * @param {string} title
   * @param {string} unit
   */
  constructor(title, unit) {
    this.#canvas.setAttribute("role", "img");
    this.#canvas.setAttribute("aria-label", `A chart of: ${title}`);
    const heading = make("h2", "", title, make("small", "", unit));
    this.element = make("figure", "chart", heading, this.#canvas, this.#legend);
  }

  /**
   * @param {Series[]} series of equal length; null is a gap
   * @param {[string, string]} ends what to call the two ends of the horizontal axis
   */
  draw(series, ends) {
    const { pen, width, height } = prepareCanvas(this.#canvas);
    const { step, first, last } = axisFor(series);
    const right = width - MARGIN.right;
    const bottom = height - MARGIN.bottom;
    /** @param {number} value */
    const yOf = (value) => bottom - ((value / step - first) / (last - first)) * (bottom - MARGIN.top);

    pen.textAlign = "right";
    for (let line = first; line <= last; line++) {
      const y = Math.round(yOf(line * step));
      pen.fillStyle = themeColor(line === 0 ? "line-strong" : "line");
      pen.fillRect(MARGIN.left, y, right - MARGIN.left, 1);
      pen.fillStyle = themeColor("muted");
      pen.fillText(shortNumber(line * step), MARGIN.left - 7, y + 4);
    }
    pen.fillText(ends[1], right, height - 3);
    pen.textAlign = "left";
    pen.fillText(ends[0], MARGIN.left, height - 3);

    if (series.every(({ values }) => values.every((value) => value === null))) {
      pen.textAlign = "center";
      pen.fillText("Nothing to measure yet", (MARGIN.left + right) / 2, bottom / 2 - 8);
    }
    pen.lineWidth = 1.5;
    pen.lineJoin = pen.lineCap = "round";
    series.forEach(({ values }, index) => {
      pen.strokeStyle = themeColor(`series-${index % SERIES_COLORS}`);
      const spacing = (right - MARGIN.left) / Math.max(1, values.length - 1);
      strokeLine(
        pen,
        values.map((value, at) => (value === null ? null : [MARGIN.left + at * spacing, yOf(value)])),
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
