// Whether each node is cached, dirty, cooking or failed, and why.
import {counted} from './dom.js';
import {state, watch} from './state.js';

/** @typedef {{status: string, seconds: number, cooked: number, worst: ?import('./state.js').Verdict}} Summary */

const RANKS = ['unused', 'ok', 'dirty', 'cooking', 'failed'];
const LONGEST_VALUE = 40;

/** @type {Map<string, import('./state.js').FlatNode>} Each node as it was when it was last up to date. */
const settled = new Map();
/** @type {Map<string, Summary>} An instance sums up what is inside it. */
let summaries = new Map();

/** @param {string} path @returns {Summary} */
export const summaryOf = (path) => summaries.get(path) || {status: 'unused', seconds: 0, cooked: 0, worst: null};

function summarize() {
  const {graph, take} = state;
  if (!graph || !take || !take.nodes.length) return;
  summaries = new Map();
  for (const verdict of take.nodes) {
    const known = RANKS.includes(verdict.status) ? verdict.status : 'dirty';
    const status = verdict.path === take.cooking ? 'cooking' : known;
    if (status === 'ok' && take.revision === graph.revision) settled.set(verdict.path, graph.flat.get(verdict.path));
    for (const path of graph.lineage(verdict.path)) {
      const sum = summaryOf(path);
      const worse = RANKS.indexOf(status) > RANKS.indexOf(sum.status);
      summaries.set(path, {...worse ? {status, worst: verdict} : sum, seconds: sum.seconds + verdict.seconds,
        cooked: Math.max(sum.cooked, verdict.cooked)});
    }
  }
}

/** @param {*} value @returns {string} */
function worded(value) {
  const text = value === undefined ? 'its default' : JSON.stringify(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}

/** @param {import('./state.js').Verdict} verdict @returns {string[]} */
function causes({path, status}) {
  const now = state.graph.flat.get(path);
  const then = settled.get(path) || now;
  if (!now) return [];
  const differ = (a, b) => JSON.stringify(a) !== JSON.stringify(b);
  const own = Object.keys({...then.params, ...now.params}).filter((key) => differ(then.params[key], now.params[key]))
    .map((key) => `${key} changed from ${worded(then.params[key])} to ${worded(now.params[key])}`);
  if (differ(then.inputs, now.inputs)) own.push('its wires changed');
  if (own.length) return own;
  const sinceRun = state.take.changes.filter((change) => change.node === path).map((change) => change.text);
  if (sinceRun.length) return sinceRun;
  const above = now.inputs.map((wire) => wire.node).filter((source) => RANKS.indexOf(summaryOf(source).status) > 1);
  if (above.length) return [`it waits for ${[...new Set(above)].join(', ')}`];
  return [settled.has(path) && status === 'will cook' ? 'what it reads has changed' : 'the cache has no such cook'];
}

/** @param {string} path @returns {string} A sentence on its state. */
export function explain(path) {
  const {status, worst, cooked} = summaryOf(path);
  const entry = state.graph && state.graph.entries.get(path);
  const passes = entry && (entry.bypassed || (entry.kind === 'slot' && !entry.replaced));
  if (status === 'unused' && passes) return entry.bypassed ? 'It is bypassed.' : 'It is empty, and passes `in` on.';
  if (status === 'unused') return 'Nothing on show, and no writer, has needed it.';
  if (status === 'ok') return `Up to date${cooked ? `: cooked ${counted(cooked, 'frame')}` : ', from the cache'}.`;
  const who = worst.path === path ? 'It' : worst.path;
  if (status === 'failed') return `${who} failed on ${worst.error}`;
  const doing = status === 'cooking' ? 'is cooking' : `${worst.status} ${counted(worst.pending, 'frame')}`;
  return `${who} ${doing}: ${causes(worst).join('; ')}.`;
}

watch(['graph', 'take'], summarize);
