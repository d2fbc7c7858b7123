// All that the page knows, and who wants to hear when it changes.

/**
 * @typedef {object} Entry A node as written: see plush_graph_outline.
 * @property {string} path
 * @property {string} parent
 * @property {string} type
 * @property {'node'|'template'|'graph'|'slot'} kind
 * @property {string} place
 * @property {string[]} sources
 * @property {string[]} outputs
 * @property {boolean} bypassed
 * @property {boolean} replaced
 *
 * @typedef {object} FlatNode See plush_graph_describe.
 * @property {string} path
 * @property {string} type
 * @property {Array<{port: string, node: string, output: string, label: (string|undefined)}>} inputs
 * @property {Object<string, *>} params
 *
 * @typedef {{path: string, status: string, error: string, pending: number, cooked: number, seconds: number}} Verdict
 * @typedef {{frame: number, place: number[], part: string, measure: string, detail: string, share: number,
 *   limit: number}} Fault
 *
 * @typedef {object} Take What the server is cooking.
 * @property {number} number
 * @property {number} first
 * @property {number} last
 * @property {number} fps
 * @property {boolean} busy
 * @property {string} cooking
 * @property {number} cookingFrame
 * @property {string} messages
 * @property {number[][]} cached Runs of frames.
 * @property {Verdict[]} nodes
 * @property {Array<{node: string, text: string}>} changes
 * @property {Fault[]} faults
 *
 * @typedef {object} Part See src/view/packet.h. An array has `numbers` if it was sent.
 * @property {string} name
 * @property {string} kind
 * @property {number[]} origin
 * @property {number} points
 * @property {number} faces
 * @property {number} drawn
 * @property {string} [widgets]
 * @property {Object<string, number>} [weights]
 * @property {Object<string, {id: string, domain: string, width: number, numbers: (Float32Array|Int32Array)}>} arrays
 *
 * @typedef {{node: string, failed: boolean, parts: Part[]}} Value
 * @typedef {{take: number, frame: number, attribute: string, sides: Value[][]}} Picture
 */

export const state = {
  /** @type {?import('./graph.js').Graph} */
  graph: null,
  /** @type {?Take} */
  take: null,
  /** @type {?Picture} The latest frame to arrive. */
  picture: null,
  /** Why the graph does not load. */
  error: '',
  /** Why the graph would not take the last edit that it refused. */
  refused: '',
  /** The layer of changes that are not saved. */
  edits: {},
  /** @type {?string[]} Outputs, as NODE.OUTPUT. Null leaves the choice to the graph. */
  shown: null,
  /** @type {?{label: string, nodes: ?string[], saved: ?boolean, reset: ?string}} */
  compare: null,
  slice: {axis: 2, share: 0.5},
  /** @type {?number[]} Where the camera is, if the head follows it. */
  eye: null,
  /** Whether to cook quality checks that the shown nodes do not need. */
  allChecks: false,
  /** @type {Set<string>} Names of parts. */
  hidden: new Set(),
  /** A node's path; empty for the graph itself. */
  selected: '',
  /** The morph widget under the pointer. */
  hot: '',
  attribute: '',
  frame: 1,
  playing: false,
  tab: 'params',
};

const listeners = [];

/** @param {string[]} keys Of `state`. @param {() => void} listener Called once for each change to any of them. */
export function watch(keys, listener) {
  listeners.push({keys, listener});
}

/** @param {Partial<typeof state>} changes */
export function set(changes) {
  Object.assign(state, changes);
  for (const {keys, listener} of listeners) if (keys.some((key) => key in changes)) listener();
}
