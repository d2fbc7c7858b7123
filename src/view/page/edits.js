// The layer of unsaved changes. It is laid out like a graph file, and is replaced whole on each change.
import {askUser} from './dom.js';
import {ask} from './server.js';
import {set, state} from './state.js';

/** @param {*} value @returns {boolean} */
export const isRecord = (value) => value !== null && typeof value === 'object' && !Array.isArray(value);
/** @param {*} record @param {string} key @returns {*} Never what every object inherits. */
export const fieldOf = (record, key) => isRecord(record) && Object.hasOwn(record, key) ? record[key] : undefined;

/** @param {string} path @param {string[]} keys @returns {string[]} Where the layer keeps it. */
function placeOf(path, keys) {
  if (!path) return ['params', ...keys];
  return keys[0] === 'bypass' ? ['overrides', path, 'bypass'] : ['overrides', path, 'set', ...keys];
}

/** @param {object} record @param {string[]} keys @param {*} value @returns {object|undefined} A copy, unless empty. */
function withValue(record, [key, ...rest], value) {
  const inner = rest.length ? withValue(fieldOf(record, key), rest, value) : value;
  const copy = {...isRecord(record) ? record : {}, [key]: inner};
  if (inner === undefined) delete copy[key];
  return Object.keys(copy).length ? copy : undefined;
}

/** @param {string} path A node; empty for the graph. @param {string[]} keys A parameter and fields. @returns {*} */
export const editOf = (path, keys) => placeOf(path, keys).reduce(fieldOf, state.edits);
/** @param {string} path @returns {object|undefined} */
export const overrideOf = (path) => fieldOf(state.edits.overrides, path);

/** @returns {number} */
export function editCount() {
  const overrides = Object.values(state.edits.overrides || {});
  return Object.keys(state.edits.params || {}).length +
    overrides.reduce((sum, override) => sum + Object.keys(override.set || {}).length + ('bypass' in override), 0);
}

/**
 * @param {string} path
 * @param {string[]} keys
 * @param {*} value Undefined takes the edit back.
 * @param {string} [reason] For changing what is locked.
 */
export function edit(path, keys, value, reason) {
  let edits = withValue(state.edits, placeOf(path, keys), value) || {};
  const override = fieldOf(edits.overrides, path) || {};
  const acts = 'set' in override || 'bypass' in override;
  if (path && (reason || !acts)) edits = withValue(edits, ['overrides', path, 'force'], acts ? reason : undefined);
  set({edits: edits || {}});
}

/** @param {string} path @param {string} key @returns {Promise<string>} Why a lock is overruled; empty if it is not. */
async function reasonFor(path, key) {
  return (overrideOf(path) || {}).force || askUser({
    title: `${key} is locked`,
    text: `The template has not opened ${key} on ${path}. Say why it must change: the override keeps the reason.`,
    verb: 'Force',
    value: '',
  });
}

/**
 * Finds where a parameter can be set: on the node, or on an instance that hands its own parameter down to it.
 * @param {string} path
 * @param {string} key
 * @returns {Promise<{path: string, key: string, locked: boolean}>}
 */
export async function findOpening(path, key) {
  const node = await ask('node', {path});
  const locked = node.locked.includes(key);
  const handed = /^\$(\w+)$/.exec(node.written[key]);
  const {parent} = state.graph.entries.get(path);
  return locked && handed && parent ? findOpening(parent, handed[1]) : {path, key, locked};
}

/**
 * Edits a parameter, asking for a reason if it is locked.
 * @param {{path: string, key: string, locked: boolean}} opening
 * @param {string[]} fields
 * @param {*} value
 * @returns {Promise<boolean>} False if the user gave none.
 */
export async function editThrough({path, key, locked}, fields, value) {
  const reason = locked ? await reasonFor(path, key) : '';
  if (!locked || reason) edit(path, [key, ...fields], value, reason);
  return !locked || Boolean(reason);
}
