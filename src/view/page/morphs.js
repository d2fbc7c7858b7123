// The morph node that shapes what is on show: its widgets, and moving their handles.
import {clamp} from './dom.js';
import {editOf, editThrough, findOpening} from './edits.js';
import {shownNames} from './session.js';
import {state} from './state.js';

/**
 * @typedef {object} Widget
 * @property {string} name
 * @property {'none'|'linear'|'bilinear'|'triangular'|'parametric_axis'|'parametric_corners'} kind
 * @property {string[]} targets
 * @property {number[][]} places Where the handle gives each target in full.
 * @property {number[]} handle
 *
 * @typedef {object} Morph
 * @property {string} path
 * @property {import('./state.js').Part[]} parts
 * @property {Widget[]} widgets
 * @property {Object<string, number>} weights
 */

/** @type {Map<string, {path: string, key: string, locked: boolean}>} By node and parameter. */
const openings = new Map();

/** @returns {?Morph} */
export function currentMorph() {
  const node = state.graph && state.picture && state.graph.morphOf(shownNames());
  const value = node && state.picture.sides[0].find((shown) => shown.node === `${node.path}.morphs`);
  const parts = value ? value.parts.filter((part) => part.widgets) : [];
  if (!parts.length) return null;
  const weights = Object.assign({}, ...parts.map((part) => part.weights));
  return {path: node.path, parts, widgets: JSON.parse(parts[0].widgets), weights};
}

/** @param {Widget} widget @returns {boolean} */
export const isFlat = ({kind}) => kind === 'linear' || kind === 'bilinear';

/** @param {Widget} widget @param {number[]} place @returns {number[]} The nearest place within its shape. */
function confine(widget, [x, y]) {
  if (isFlat(widget)) return [clamp(x, widget.kind === 'linear' ? 0 : -1, 1), 0];
  if (widget.kind !== 'triangular') return [clamp(x, -1, 1), clamp(y, -1, 1)];
  const reach = Math.max(1, ...widget.places.map(([u, v]) => -2 * (x * u + y * v)));
  return [x / reach, y / reach];
}

/** @param {Morph} morph @param {'handles'|'weights'} key @param {string} name @param {*} value */
export async function setField({path}, key, name, value) {
  const id = `${state.graph.file} ${path}.${key}`;
  if (!openings.has(id)) openings.set(id, await findOpening(path, key));
  if (!document.querySelector('dialog[open]')) await editThrough(openings.get(id), [name], value);
}

/** @param {Morph} morph @param {Widget} widget @param {number[]} place */
export function moveHandle(morph, widget, place) {
  return setField(morph, 'handles', widget.name,
    confine(widget, place).map((number) => Math.round(1000 * number) / 1000));
}

/** @param {Morph} morph @param {Widget} widget @returns {number[]} As last set, which may be ahead of the picture. */
export function handleOf({path}, widget) {
  const edited = editOf(path, ['handles', widget.name]);
  return Array.isArray(edited) ? edited : widget.handle;
}
