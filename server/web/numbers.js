/**
 * @param {number} value
 * @param {number} low wins if the two cross
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}
