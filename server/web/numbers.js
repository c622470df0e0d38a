import { Refusal } from "./dom.js";

const PLAIN = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const GROUPED = /^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/;

/**
 * @param {number} value
 * @param {number} low wins if the two cross
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

/**
 * The number in a field, whose commas may group thousands or mark the decimals. If they could do either, it
 * asks.
 * @param {HTMLInputElement} input
 */
export function numberIn(input) {
  const label = input.getAttribute("aria-label");
  const isWhole = input.inputMode === "numeric";
  const text = input.value.trim().replace("−", "-");
  const [ungrouped, decimal] = [text.replaceAll(",", ""), text.replace(",", ".")];
  if (GROUPED.test(text) && PLAIN.test(decimal) && !isWhole) {
    throw new Refusal(`${label} "${text}" could be ${ungrouped} or ${Number(decimal)}. Type one of those.`);
  }
  const plain = GROUPED.test(text) ? ungrouped : decimal;
  if (!PLAIN.test(plain) || !(isWhole ? Number.isInteger : Number.isFinite)(Number(plain))) {
    throw new Refusal(`${label} must be a ${isWhole ? "whole " : ""}number, not "${input.value}".`);
  }
  return Number(plain);
}
