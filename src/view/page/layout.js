// Lays a graph out from left to right, in columns. An open instance is a box with such a layout inside it.

/**
 * @typedef {object} Box Its place is from the corner of the box round it.
 * @property {import('./state.js').Entry} entry
 * @property {number} x
 * @property {number} y
 * @property {number} width
 * @property {number} height
 * @property {Box[]} sources
 * @property {Box[]} readers
 * @property {?Level} inside
 *
 * @typedef {{boxes: Box[], width: number, height: number, omitted: number}} Level
 */

export const NODE = {width: 136, height: 38};
export const PADDING = 12;
const GAP = {x: 34, y: 10};
const SWEEPS = 4;
const MOST_BOXES = 1500; // In one level.

/** Wires between the boxes' nodes, or anything inside them, join the boxes. */
function connect(graph, boxes) {
  const byPath = new Map(boxes.map((box) => [box.entry.path, box]));
  for (const box of boxes) {
    const inner = [box.entry];
    for (const entry of inner) for (const child of graph.children.get(entry.path) || []) inner.push(child);
    const sources = inner.flatMap((entry) => entry.sources)
      .map((path) => byPath.get(graph.lineage(path).find((outer) => byPath.has(outer))));
    box.sources = [...new Set(sources)].filter((source) => source && source !== box);
    for (const source of box.sources) source.readers.push(box);
  }
}

/** @param {Box[]} boxes @returns {Box[][]} Each as near as it can be to what reads it. Instances can form cycles. */
function columnsOf(boxes) {
  const depths = new Map();
  const depthOf = (box) => {
    if (!depths.has(box)) {
      depths.set(box, 0);
      depths.set(box, box.sources.reduce((deepest, source) => Math.max(deepest, depthOf(source) + 1), 0));
    }
    return depths.get(box);
  };
  boxes.forEach(depthOf);
  for (const box of [...boxes].sort((a, b) => depths.get(b) - depths.get(a))) {
    if (box.readers.length) depths.set(box, Math.max(depths.get(box), Math.min(...box.readers.map(depthOf)) - 1));
  }
  const columns = [];
  for (const box of boxes) (columns[depths.get(box)] = columns[depths.get(box)] || []).push(box);
  return columns.filter(Boolean);
}

/** Stacks a column in the order of its boxes' neighbours, and as nearly level with them as it can be. */
function stack(column, neighboursOf) {
  const middle = (box) => box.y + box.height / 2;
  const mean = (boxes, measure) => boxes.reduce((sum, box) => sum + measure(box), 0) / boxes.length;
  const wanted = new Map(column.map((box) =>
    [box, mean(neighboursOf(box).length ? neighboursOf(box) : [box], middle)]));
  column.sort((a, b) => wanted.get(a) - wanted.get(b));
  let y = 0;
  for (const box of column) {
    box.y = y;
    y += box.height + GAP.y;
  }
  const shift = mean(column, (box) => wanted.get(box) - middle(box));
  for (const box of column) box.y += shift;
}

/**
 * @param {import('./graph.js').Graph} graph
 * @param {Set<string>} open The instances to lay out inside.
 * @param {string} [parent]
 * @returns {Level}
 */
export function layOut(graph, open, parent = '') {
  const entries = graph.children.get(parent);
  const boxes = entries.slice(0, MOST_BOXES).map((entry) => {
    const inside = open.has(entry.path) && graph.children.has(entry.path) ? layOut(graph, open, entry.path) : null;
    const size = inside ? {width: inside.width + 2 * PADDING, height: inside.height + NODE.height + PADDING} : NODE;
    return {entry, inside, x: 0, y: 0, ...size, sources: [], readers: []};
  });
  connect(graph, boxes);
  const columns = columnsOf(boxes);
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const column of columns) stack(column, (box) => box.sources);
    for (const column of [...columns].reverse()) stack(column, (box) => [...box.readers, ...box.sources]);
  }
  let width = -GAP.x;
  for (const column of columns) {
    for (const box of column) box.x = width + GAP.x;
    width += GAP.x + Math.max(...column.map((box) => box.width));
  }
  const top = Math.min(...boxes.map((box) => box.y));
  for (const box of boxes) box.y -= top;
  const height = Math.max(1, ...boxes.map((box) => box.y + box.height));
  return {boxes, width: Math.max(width, 1), height, omitted: entries.length - boxes.length};
}
