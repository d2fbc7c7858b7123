// The colour of each point: its own, or that of an attribute on a ramp. All colours are linear.

/** @typedef {import('./state.js').Part} Part */
/** @typedef {{low: number, high: number, stops: number[][]}} Scale */

const RISING = [[0.01, 0.02, 0.16], [0.01, 0.2, 0.32], [0.12, 0.55, 0.14], [0.98, 0.8, 0.02]];
const SIGNED = [[0.02, 0.12, 0.75], [0.75, 0.75, 0.75], [0.8, 0.03, 0.02]];
const CLAY = [0.5, 0.47, 0.43];
const BONE = [0.9, 0.55, 0.08];
const UNPAINTED = [0.14, 0.14, 0.15];
const STRAIN_LIMIT = 0.15; // What the quality checks allow.

/** @param {{width: number, numbers: Float32Array}} array @returns {Float32Array} Vectors go by their length. */
function scalars({width, numbers}) {
  if (width === 1) return numbers;
  return Float32Array.from({length: numbers.length / width}, (_, i) =>
    Math.hypot(...numbers.subarray(i * width, (i + 1) * width)));
}

/**
 * @param {Part[]} parts
 * @param {string} attribute
 * @param {?Scale} earlier It only ever widens, so that colours hold still over time.
 * @returns {?Scale} Null if no part has the attribute.
 */
export function scaleOf(parts, attribute, earlier) {
  const arrays = parts.map((part) => part.arrays[attribute]).filter((array) => array && array.numbers);
  if (!arrays.length) return null;
  if (attribute === 'strain') return {low: -STRAIN_LIMIT, high: STRAIN_LIMIT, stops: SIGNED};
  let {low, high} = earlier || {low: 0, high: 0};
  for (const array of arrays) {
    for (const value of scalars(array)) {
      low = Math.min(low, value);
      high = Math.max(high, value);
    }
  }
  return low < 0 ? {low: Math.min(low, -high), high: Math.max(high, -low), stops: SIGNED} : {low, high, stops: RISING};
}

/** @param {Scale} scale @returns {string} As a CSS image. */
export const gradientOf = (scale) =>
  `linear-gradient(to right, ${scale.stops.map((stop) => `rgb(${stop.map((c) => 255 * c ** (1 / 2.2))})`)})`;

/** @param {Float32Array} values @param {Scale} scale @returns {Float32Array} */
function ramp(values, {low, high, stops}) {
  const colors = new Float32Array(3 * values.length);
  for (let i = 0; i < values.length; i++) {
    const at = Math.min(Math.max((values[i] - low) / (high - low || 1), 0), 0.9999) * (stops.length - 1);
    const [from, to] = [stops[Math.floor(at)], stops[Math.floor(at) + 1]];
    for (let k = 0; k < 3; k++) colors[3 * i + k] = from[k] + (to[k] - from[k]) * (at % 1);
  }
  return colors;
}

/**
 * @param {Part} part
 * @param {string} domain
 * @param {ArrayLike<number>} values
 * @param {number} width
 * @returns {Float32Array} For each point. One that faces share takes the last one's value.
 */
export function toPoints(part, domain, values, width) {
  if (domain === 'point') return values;
  const count = part.arrays['.points'].numbers.length / 3;
  const spread = new Float32Array(width * count);
  const starts = domain === 'face' ? part.arrays['.starts'].numbers : [0, count];
  const corners = domain === 'face' && part.arrays['.corners'] && part.arrays['.corners'].numbers;
  for (let face = 0; face + 1 < starts.length; face++) {
    for (let i = starts[face]; i < starts[face + 1]; i++) {
      for (let k = 0; k < width; k++) spread[width * (corners ? corners[i] : i) + k] = values[width * face + k];
    }
  }
  return spread;
}

/**
 * @param {Part} part
 * @param {string} attribute
 * @param {?Scale} scale
 * @returns {{key: string, paint: () => Float32Array}} Equal keys mean equal colours.
 */
export function paintOf(part, attribute, scale) {
  const shown = scale && part.arrays[attribute];
  if (shown && shown.numbers) {
    return {key: `${shown.id} ${scale.low} ${scale.high}`,
      paint: () => toPoints(part, shown.domain, ramp(scalars(shown), scale), 3)};
  }
  const own = !scale && part.arrays.Cd;
  if (own && own.width === 3) return {key: own.id, paint: () => toPoints(part, own.domain, own.numbers, 3)};
  const plain = scale ? UNPAINTED : part.arrays.parent && !part.faces ? BONE : CLAY;
  return {key: String(plain), paint: () => toPoints(part, 'part', plain, 3)};
}
