// The character customiser: each widget as its own shape, or as sliders, or not at all.
import {slider} from './controls.js';
import {byId, classes, drag, fill, make} from './dom.js';
import {currentMorph, handleOf, isFlat, moveHandle, setField} from './morphs.js';
import {set, state, watch} from './state.js';

/** @typedef {import('./morphs.js').Morph} Morph */
/** @typedef {import('./morphs.js').Widget} Widget */

const STYLES = ['Shapes', 'Sliders', 'Hidden'];
const HALF = 70; // Of a shape's drawing, in its own units.
const PAD_RADIUS = 40;
const BAR_RADIUS = 58;

let style = STYLES[0];
let built = '';
/** @type {Array<(morph: Morph) => void>} */
let painters = [];

/** @param {Widget} widget @returns {(place: number[]) => number[]} From a handle's place to the drawing. */
function plotter(widget) {
  if (widget.kind === 'linear') return ([x]) => [(2 * x - 1) * BAR_RADIUS, 0];
  if (widget.kind === 'triangular') return ([x, y]) => [1.35 * PAD_RADIUS * x, PAD_RADIUS / 3 - 1.35 * PAD_RADIUS * y];
  return ([x, y]) => isFlat(widget) ? [x * BAR_RADIUS, 0] : [x * PAD_RADIUS, -y * PAD_RADIUS];
}

/** @param {Widget} widget @param {string} target @param {number[]} place @returns {Element} */
function label(widget, target, [x, y]) {
  const text = target.length > 14 ? `${target.slice(0, 13)}…` : target;
  const side = Math.sign(Math.round(10 * x));
  if (!isFlat(widget) && !y) {
    return make('text', {'text-anchor': 'middle', transform: `rotate(${90 * side}) translate(0 ${-PAD_RADIUS - 8})`},
      text);
  }
  return make('text', {x: side * HALF, y: isFlat(widget) ? 20 : y > 0 ? -PAD_RADIUS - 9 : PAD_RADIUS + 16,
    'text-anchor': ['start', 'middle', 'end'][side + 1]}, text);
}

/** @param {Widget} widget @returns {Element[]} */
function outline(widget) {
  const plot = plotter(widget);
  const corners = widget.kind === 'triangular' ? widget.places : [[-1, -1], [1, -1], [1, 1], [-1, 1]];
  const [x1, y1] = plot([0, 0]);
  const named = widget.targets.map((target, i) => [target, widget.places[i]])
    .slice(0, widget.kind === 'linear' ? 1 : 4);
  return [
    isFlat(widget)
      ? make('rect', {class: 'field', x: -BAR_RADIUS - 4, y: -4, width: 2 * BAR_RADIUS + 8, height: 8, rx: 4})
      : make('polygon', {class: 'field', points: corners.map(plot).join(' ')}),
    widget.places.map(plot).map(([x2, y2]) => make('line', {class: 'guide', x1, y1, x2, y2})),
    named.map(([target, place]) => label(widget, target, place)),
  ];
}

/** @param {Morph} morph @param {Widget} widget @param {number} index @returns {Element} */
function shape(morph, widget, index) {
  const plot = plotter(widget);
  const handle = make('circle', {class: 'handle', r: 6});
  const move = ({clientX, clientY}) => {
    const {x, y} = new DOMPoint(clientX, clientY).matrixTransform(drawing.getScreenCTM().inverse());
    const [[x0, y0], [x1, y1]] = [plot([0, 0]), plot([1, 1])];
    moveHandle(morph, widget, [(x - x0) / (x1 - x0), (y - y0) / (y1 - y0 || 1)]);
  };
  const drawing = make('svg', {
    viewBox: isFlat(widget) ? `${-HALF} -10 ${2 * HALF} 34` : `${-HALF} -60 ${2 * HALF} 120`,
    pointerdown: (down) => {
      move(down);
      drag(down, move);
    },
    dblclick: () => moveHandle(morph, widget, [0, 0]),
  }, outline(widget), handle);
  painters.push((now) => {
    const [x, y] = plot(handleOf(now, now.widgets[index]));
    handle.setAttribute('transform', `translate(${x} ${y})`);
  });
  return drawing;
}

/**
 * @param {string} name
 * @param {number} min
 * @param {(morph: Morph) => number} read
 * @param {(value: number) => void} write
 * @returns {Element}
 */
function sliderRow(name, min, read, write) {
  const inputs = slider({name, type: 'float', min, max: 1}, 0, write);
  painters.push((now) => {
    if (inputs.includes(document.activeElement)) return;
    for (const input of inputs) input.value = Number(read(now).toFixed(3));
  });
  return make('div', {class: 'row'}, make('label', {title: name}, name), make('div', {class: 'line'}, inputs));
}

/** @param {Morph} morph @param {string} target @returns {Element} */
const weightRow = (morph, target) =>
  sliderRow(target, 0, (now) => now.weights[target], (value) => setField(morph, 'weights', target, value));

/** @param {Morph} morph @param {Widget} widget @param {number} index @returns {Element[]} One for each axis. */
function sliders(morph, widget, index) {
  const place = (now) => handleOf(now, now.widgets[index]);
  return (isFlat(widget) ? [widget.targets.filter(Boolean).join(' / ')] : ['across', 'up']).map((name, axis) =>
    sliderRow(name, widget.kind === 'linear' ? 0 : -1, (now) => place(now)[axis],
      (value) => moveHandle(morph, widget, Object.assign([...place(currentMorph())], {[axis]: value}))));
}

/** @param {Morph} morph @param {Widget} widget @param {number} index @returns {Element} */
function card(morph, widget, index) {
  const plain = widget.kind === 'none';
  const element = make('div', {'data-widget': widget.name, pointerenter: () => set({hot: widget.name}),
    pointerleave: () => set({hot: ''})}, make('h3', {}, widget.name),
  plain ? widget.targets.filter(Boolean).map((target) => weightRow(morph, target))
    : (style === 'Shapes' ? shape : sliders)(morph, widget, index));
  const wide = plain || style !== 'Shapes';
  element.style.order = wide ? 2 : Number(isFlat(widget));
  painters.push(() => { element.className = classes({widget: true, wide, hot: state.hot === widget.name}); });
  return element;
}

/** @param {Morph} morph @param {() => number[]} eye @returns {Array} */
function build(morph, eye) {
  const choose = (chosen) => {
    style = chosen;
    refresh(eye);
  };
  const widgets = morph.widgets.length ? morph.widgets
    : [{name: 'targets', kind: 'none', targets: Object.keys(morph.weights)}];
  const buttons = STYLES.map((name) =>
    make('button', {'aria-pressed': String(name === style), click: () => choose(name)}, name));
  const {seesCamera} = state.graph;
  const gaze = make('input', {id: 'gaze', type: 'checkbox', checked: Boolean(state.eye), disabled: !seesCamera,
    change: ({target}) => set({eye: target.checked ? eye() : null})});
  return [
    make('div', {class: 'line'}, make('h2', {class: 'gap'}, morph.path), make('span', {class: 'group'}, buttons)),
    make('label', {class: classes({line: true, faint: !seesCamera}), title: 'Sets the graph\'s parameter `camera`'},
      gaze, 'The head follows the camera'),
    style !== 'Hidden' && make('div', {class: 'widgets'}, widgets.map((widget, index) => card(morph, widget, index))),
    make('p', {class: 'faint'}, 'Drag on the face where it lights up. Double-click a shape to centre it.'),
  ];
}

/** @param {() => number[]} eye */
function refresh(eye) {
  const morph = currentMorph();
  const signature = JSON.stringify(morph && [morph.path, style, state.graph.seesCamera, Object.keys(morph.weights),
    morph.widgets.map(({name, kind, targets}) => [name, kind, targets])]);
  if (signature !== built) {
    const first = morph && !painters.length && style !== 'Hidden' && !state.selected;
    built = signature;
    painters = [];
    fill(byId('morphs'), morph ? build(morph, eye)
      : make('p', {class: 'faint'}, 'No morph node shapes what is on show.'));
    if (first) set({tab: 'morphs'});
  }
  for (const painter of painters) painter(morph);
}

/** @param {import('./stage.js').Stage} stage */
export function startMorphPanel(stage) {
  const eye = () => stage.orbit.camera.position.toArray().map((number) => Number(number.toFixed(4)));
  stage.followers.push(() => state.eye && set({eye: eye()}));
  watch(['picture', 'edits', 'hot'], () => refresh(eye));
}
