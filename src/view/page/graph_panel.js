// The graph, as boxes and wires that can be panned, zoomed and folded.
import {byId, clamp, classes, drag, duration, fill, icon, make} from './dom.js';
import {overrideOf} from './edits.js';
import {liesIn, nodeOf} from './graph.js';
import {NODE, PADDING, layOut} from './layout.js';
import {shownNames} from './session.js';
import {set, state, watch} from './state.js';
import {explain, summaryOf} from './status.js';

/** @typedef {import('./layout.js').Box} Box */

const LEGIBLE_ZOOM = 0.8;
const ARCH = 50;
const LEGEND_PIXELS = 30;
const CLICK_PIXELS = 4;
const DOUBLE_CLICK_MILLISECONDS = 450;

const open = new Set();
const view = {x: 0, y: 0, zoom: 1, fitted: false};
/** @type {?import('./layout.js').Level} */
let level = null;
/** @type {Array<() => void>} For each box, what brings its looks up to date. */
let painters = [];
let lastClick = {path: '', at: 0};

/** @param {string} text @param {number} length @returns {string} */
const cut = (text, length) => text.length > length ? `${text.slice(0, length - 1)}…` : text;

function place() {
  byId('graph-sheet').setAttribute('transform', `translate(${view.x} ${view.y}) scale(${view.zoom})`);
}

/** @param {{x: number, y: number, width: number, height: number}} area @param {number} leastZoom */
function fit(area, leastZoom) {
  const width = byId('graph').clientWidth - 2 * PADDING;
  const height = byId('graph').clientHeight - LEGEND_PIXELS - PADDING;
  view.zoom = clamp(Math.min(width / area.width, height / area.height), leastZoom, 1);
  view.x = PADDING + Math.max(width - area.width * view.zoom, 0) / 2 - area.x * view.zoom;
  // An open instance that is too tall keeps its heading in sight.
  const spare = height - area.height * view.zoom;
  view.y = PADDING / 2 + (area.inside ? Math.max(spare, 0) : spare) / 2 - area.y * view.zoom;
  place();
}

/** @param {string} path @returns {{x: number, y: number, width: number, height: number}} On the whole sheet. */
function areaOf(path) {
  let area = {x: -PADDING, y: -NODE.height, inside: level};
  for (const outer of state.graph.lineage(path).reverse()) {
    const box = area.inside.boxes.find(({entry}) => entry.path === outer);
    area = {...box, x: area.x + PADDING + box.x, y: area.y + NODE.height + box.y};
  }
  return area;
}

/** @param {string} path */
function fold(path) {
  const closed = open.delete(path);
  if (!closed) open.add(path);
  build();
  const {parent} = state.graph.entries.get(path);
  fit(!closed ? areaOf(path) : parent ? areaOf(parent) : {...level, x: 0, y: 0}, LEGIBLE_ZOOM);
}

/** @param {string} path @param {boolean} adding */
export function show(path, adding) {
  set({shown: [...new Set([...adding ? shownNames() : [], ...state.graph.outputsToShow(path)])]});
}

/** @param {Box} box @returns {Element} */
function drawNode({entry, inside, width, height}) {
  const {path} = entry;
  const folds = state.graph.children.has(path);
  const right = NODE.width; // Of the heading, which stays at the left of an open box.
  const [time, tip] = [make('text', {class: 'detail time', x: right - 6, y: 31}), make('title')];
  const eye = icon('eye', right - (folds ? 37 : 18), 6);
  const locked = entry.kind === 'template';
  const group = make('g', {'data-path': path}, tip,
    make('rect', {class: 'box', width, height, rx: 6}),
    make('rect', {class: 'state', x: 5, y: 6, width: 3, height: NODE.height - 12, rx: 1.5}),
    make('text', {x: 14, y: 16}, cut(path.slice(path.lastIndexOf('/') + 1), folds ? 12 : 15)),
    locked && icon('lock', 13, 21),
    make('text', {class: 'detail', x: locked ? 28 : 14, y: 31}), time, eye,
    folds && make('g', {class: 'fold'}, make('rect', {x: right - 21, y: 4, width: 17, height: 16, rx: 4}),
      make('text', {x: right - 12.5, y: 16.5, 'text-anchor': 'middle'}, inside ? '−' : '+')));
  painters.push((shown) => {
    const {status, seconds} = summaryOf(path);
    const overridden = overrideOf(path) ||
      state.graph.overrides.some((override) => inside ? override.path === path : liesIn(override.path, path));
    group.setAttribute('class', classes({node: true, [status]: true, open: inside, slot: entry.kind === 'slot',
      bypassed: entry.bypassed, selected: path === state.selected, overridden}));
    time.textContent = seconds ? duration(seconds) : '';
    time.previousSibling.textContent = cut(entry.type, (seconds ? 11 + Number(locked) : 19) - (locked ? 2 : 0));
    tip.textContent = `${path} (${entry.type})\n${explain(path)}`;
    eye.style.display = shown.some((name) => liesIn(nodeOf(name), path)) ? '' : 'none';
  });
  return group;
}

/** @param {Box} from @param {Box} to @returns {Element} */
function drawWire(from, to) {
  const [x1, y1, x2, y2] = [from.x + from.width, from.y + from.height / 2, to.x, to.y + to.height / 2];
  const bend = Math.max(Math.abs(x2 - x1) / 2, 16);
  // One that skips columns arches over what may lie between.
  const arch = x2 - x1 > NODE.width && Math.abs(y2 - y1) < NODE.height ? ARCH : 0;
  const reach = arch ? ARCH : bend;
  const wire = make('path', {d: `M${x1} ${y1}C${x1 + reach} ${y1 - arch} ${x2 - reach} ${y2 - arch} ${x2} ${y2}`});
  painters.push(() => wire.setAttribute('class',
    classes({wire: true, lit: [from, to].some(({entry}) => entry.path === state.selected)})));
  return wire;
}

/** @param {import('./layout.js').Level} drawn @returns {Element[]} */
function drawLevel({boxes, omitted}) {
  return [
    omitted > 0 && make('text', {y: -4, fill: 'currentColor'}, `${omitted} more nodes are not drawn`),
    boxes.map((box) => box.sources.map((source) => drawWire(source, box))),
    boxes.map((box) => make('g', {transform: `translate(${box.x} ${box.y})`}, drawNode(box),
      box.inside && make('g', {transform: `translate(${PADDING} ${NODE.height})`}, drawLevel(box.inside)))),
  ];
}

function paint() {
  const shown = shownNames();
  for (const painter of painters) painter(shown);
}

function build() {
  if (!state.graph) return;
  painters = [];
  level = layOut(state.graph, open);
  fill(byId('graph-sheet'), drawLevel(level));
  paint();
  if (!view.fitted) fit({...level, x: 0, y: 0}, LEGIBLE_ZOOM);
  view.fitted = true;
}

/** @param {PointerEvent} event */
function click(event) {
  const node = event.target.closest('.node');
  const path = node ? node.dataset.path : '';
  const again = path && path === lastClick.path && event.timeStamp < lastClick.at + DOUBLE_CLICK_MILLISECONDS;
  if (event.target.closest('.fold')) return fold(path);
  lastClick = {path, at: event.timeStamp};
  return again ? show(path, event.shiftKey) : set({selected: path, tab: 'params'});
}

export function startGraphPanel() {
  const panel = byId('graph-svg');
  panel.onpointerdown = (down) => {
    let travelled = 0;
    drag(down, (event, dx, dy) => {
      travelled += Math.hypot(dx, dy);
      Object.assign(view, {x: view.x + dx, y: view.y + dy});
      place();
    }, () => travelled < CLICK_PIXELS && click(down));
  };
  panel.onwheel = (event) => {
    event.preventDefault();
    const {left, top} = panel.getBoundingClientRect();
    const factor = clamp(view.zoom * Math.exp(-event.deltaY / 700), 0.02, 2) / view.zoom;
    const [x, y] = [event.clientX - left, event.clientY - top];
    Object.assign(view, {x: x + (view.x - x) * factor, y: y + (view.y - y) * factor, zoom: view.zoom * factor});
    place();
  };
  byId('graph-fit').onclick = () => level && fit({...level, x: 0, y: 0}, 0.02);
  byId('divider').onpointerdown = (down) => drag(down, ({clientY}) => {
    const height = clamp(window.innerHeight - clientY, 0, window.innerHeight - 220);
    document.body.style.setProperty('--graph-height', `${height}px`);
  });
  watch(['graph'], build);
  watch(['take', 'selected', 'shown'], paint);
}
