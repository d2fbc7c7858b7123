// Keeps the page and the server in step: wishes go one way, and frames and news the other.
import {clamp, toast} from './dom.js';
import {Graph, nodeOf} from './graph.js';
import {Refusal, ask, fetchFrame, postWish} from './server.js';
import {set, state, watch} from './state.js';

const NEWS_MILLISECONDS = 80;
const SETTLE_MILLISECONDS = 150; // The graph is described again only once edits pause for this long.
const RETRY_MILLISECONDS = 1000;
const GONE = 'plush view is not answering. If you start it again, open the new address that it prints.';

/** What the server has accepted. */
const sent = {edits: state.edits, show: '', take: 0, at: 0};
let wake = () => {};

/** @param {number} milliseconds @returns {Promise<void>} */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @param {import('./state.js').Take} take @param {number} frame @returns {number} */
export const nearestFrame = ({first, last}, frame) => first + Math.round(clamp(frame, first, last) - first);

/** @returns {string[]} The outputs that are drawn. */
export function shownNames() {
  if (!state.graph) return [];
  const chosen = (state.shown || []).filter((name) => state.graph.entries.has(nodeOf(name)));
  return chosen.length ? chosen : state.graph.firstChoice();
}

/** @returns {object} Beside what is drawn, the page needs findings, morph controls, and creatures to tell apart. */
function showing() {
  const {graph, compare} = state;
  const shown = shownNames();
  const morph = graph.morphOf(shown);
  const creatures = graph.creaturesOf(shown);
  const needed = [
    ...graph.findings(state.allChecks ? graph.flat.values() : graph.upstream(shown)),
    ...morph ? [`${morph.path}.morphs`] : [],
    ...creatures.length > 1 ? creatures.map((node) => `${node.path}.out`) : [],
  ];
  return {
    nodes: [...new Set([...shown, ...needed])],
    compare: compare && {...compare, nodes: compare.nodes || shown},
    slice: state.slice,
    params: state.eye && graph.seesCamera ? {camera: state.eye} : {},
  };
}

/** @returns {Promise<boolean>} Whether the server took any. */
async function sendWishes() {
  const {edits} = state;
  const show = state.graph ? JSON.stringify(showing()) : '';
  const wish = {};
  if (edits !== sent.edits) wish.edits = edits;
  if (show && show !== sent.show) wish.show = JSON.parse(show);
  if (!wish.edits && !wish.show) return false;
  try {
    const {take, picture} = await postWish(wish, state.frame, state.attribute);
    Object.assign(sent, {edits, show, take, at: wish.edits ? performance.now() : sent.at});
    if (picture) set({picture});
    return true;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (!wish.edits) return false;
    toast(error.message, true);
    set({edits: sent.edits, refused: error.message});
    return false;
  }
}

/** @returns {boolean} Whether the picture is of this frame, with every edit in it. */
export function isCurrent() {
  const {picture, take} = state;
  return Boolean(picture && take) && state.edits === sent.edits && picture.take >= Math.max(take.number, sent.take) &&
    picture.frame === state.frame && picture.attribute === state.attribute;
}

/** One wish, which tries once for its frame: so a drag shows every step that cooks quickly, and cancels the rest. */
async function exchange() {
  const woken = new Promise((resolve) => { wake = resolve; });
  if (await sendWishes()) return undefined;
  if (!state.take || isCurrent()) return woken;
  const picture = await fetchFrame(state.frame, state.attribute);
  if (picture) set({picture});
  return state.error && !picture ? woken : undefined;
}

/** @param {number} revision Of the files and the edits. */
async function followGraph(revision) {
  const settled = state.edits === sent.edits && performance.now() > sent.at + SETTLE_MILLISECONDS;
  if (state.graph && (state.graph.revision === revision || !settled)) return;
  const before = state.edits;
  const described = await ask('graph');
  if (state.edits !== before) return;
  sent.edits = described.edits;
  set({edits: described.edits, graph: described.outline ? new Graph(described) : null});
}

const heard = {serial: -1, revision: 0};

async function listen() {
  const news = await ask('news', {serial: heard.serial});
  if (news) {
    const {take} = news;
    heard.serial = news.serial;
    heard.revision = news.revision;
    if (take) take.revision = news.revision;
    const frame = take ? nearestFrame(take, state.take ? state.frame : -Infinity) : state.frame;
    set({take, error: news.error, ...frame === state.frame ? {} : {frame}});
  }
  await followGraph(heard.revision);
  await pause(NEWS_MILLISECONDS);
}

/** @param {() => Promise<*>} step */
async function repeat(step) {
  for (;;) {
    try {
      await step();
    } catch (error) {
      console.error(error);
      set({error: error instanceof Refusal || error.message.includes('fetch') ? GONE : String(error)});
      heard.serial = -1;
      await pause(RETRY_MILLISECONDS);
    }
  }
}

/** @returns {Promise<void>} Once the server has every edit. */
export async function flush() {
  while (state.edits !== sent.edits && !state.error) await pause(NEWS_MILLISECONDS);
}

export function startSession() {
  watch(['edits', 'graph', 'take', 'shown', 'compare', 'slice', 'eye', 'allChecks', 'attribute', 'frame'],
    () => wake());
  repeat(exchange);
  repeat(listen);
}
