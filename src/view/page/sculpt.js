// Shaping a face by hand: the material under the pointer lights up, and a drag on it drives its widget.
import {toPoints} from './colors.js';
import {byId, drag} from './dom.js';
import {currentMorph, handleOf, isFlat, moveHandle} from './morphs.js';
import {ask} from './server.js';
import {set, state, watch} from './state.js';
import * as THREE from './three.module.js';

/** @typedef {import('./stage.js').Stage} Stage */

const LEAST_PIXELS = 70; // Of dragging, from a handle's centre to its edge.
const LEAST_SEEN = 0.2; // A move that shows less of its length than this is along the line of sight.
const DAMPING = 0.02;
const HEAD_SHARE = 0.3; // Of a body's height, if no widget marks the face.

/**
 * @param {?import('./morphs.js').Morph} morph
 * @param {import('./state.js').Part} part On show.
 * @returns {?{id: string, numbers: Float32Array}} For each of its faces, the index of its widget or -1.
 */
function ownersOf(morph, part) {
  const base = morph && morph.parts.find(({name, faces}) => name === part.name && faces === part.faces);
  return base && base.arrays['.morph_widget'];
}

/** @param {Stage} stage @returns {THREE.Box3} */
export function faceBounds(stage) {
  const morph = currentMorph();
  const body = stage.bodyBounds();
  const [marked, top] = [new THREE.Box3(), new THREE.Box3()];
  const neck = body.max.y - HEAD_SHARE * (body.max.y - body.min.y);
  const place = new THREE.Vector3();
  for (const {part, object} of stage.shapes.filter(({node}) => node === stage.shapes[0].node)) {
    const owners = ownersOf(morph, part);
    const active = owners ? toPoints(part, 'face', owners.numbers.map((owner) => owner + 1), 1) : [];
    const points = part.arrays['.points'].numbers;
    for (let i = 0; 3 * i < points.length; i++) {
      place.fromArray(points, 3 * i).add(object.position);
      if (active[i]) marked.expandByPoint(place);
      if (place.y >= neck) top.expandByPoint(place);
    }
  }
  return marked.isEmpty() ? top : marked.expandByScalar(marked.getSize(place).length() / 6);
}

/** @param {Stage} stage */
function light(stage) {
  const morph = currentMorph();
  const index = morph ? morph.widgets.findIndex(({name}) => name === state.hot) : -1;
  for (const shape of stage.shapes) {
    const owners = index >= 0 && ownersOf(morph, shape.part);
    const glows = () => toPoints(shape.part, owners ? 'face' : 'part',
      owners ? owners.numbers.map((owner) => Number(owner === index)) : [0], 1);
    if (shape.load('glow', {key: owners ? `${owners.id} ${index}` : undefined, paint: glows})) stage.redraw();
  }
  byId('hint').textContent = index >= 0 ? `Drag to shape ${state.hot}` : '';
}

/**
 * How a point goes across the screen as its handle moves, fitted to what the widget's targets do to it.
 * @param {import('./morphs.js').Widget} widget
 * @param {Object<string, number[]>} moves By target, in metres.
 * @param {import('./orbit.js').Orbit} orbit
 * @returns {THREE.Vector2[]} Pixels, right and up, for a unit of each of the handle's axes.
 */
function responseOf(widget, moves, orbit) {
  const turn = orbit.camera.quaternion.clone().conjugate();
  const axes = [0, 1].map((axis) => {
    const sum = new THREE.Vector3();
    widget.targets.forEach((target, i) =>
      sum.addScaledVector(new THREE.Vector3(...moves[target] || []), widget.places[i][axis]));
    const weight = widget.places.reduce((total, place) => total + place[axis] ** 2, 0);
    return sum.applyQuaternion(turn).divideScalar(orbit.metresPerPixel * (widget.kind === 'linear' ? 1 : weight || 1));
  });
  const seen = axes.map(({x, y}, axis) => {
    const onScreen = new THREE.Vector2(x, y);
    const shows = onScreen.length() > LEAST_SEEN * axes[axis].length();
    return shows ? onScreen.setLength(Math.max(onScreen.length(), LEAST_PIXELS)) : null;
  });
  if (isFlat(widget)) return [seen[0] || new THREE.Vector2(LEAST_PIXELS, 0), new THREE.Vector2()];
  // If both axes move the point the same way, or neither is seen to, the screen's own axes stand in.
  const distinct = seen[0] && seen[1] && Math.abs(seen[0].cross(seen[1])) > seen[0].length() * seen[1].length() / 2;
  return distinct ? seen : [new THREE.Vector2(LEAST_PIXELS, 0), new THREE.Vector2(0, LEAST_PIXELS)];
}

/** @param {THREE.Vector2[]} response @param {THREE.Vector2} pull @returns {number[]} The step that best gives it. */
function solve([a, b], pull) {
  const ease = DAMPING * LEAST_PIXELS ** 2;
  const [aa, ab, bb] = [a.dot(a) + ease, a.dot(b), b.dot(b) + ease];
  return [bb * a.dot(pull) - ab * b.dot(pull), aa * b.dot(pull) - ab * a.dot(pull)].map((n) => n / (aa * bb - ab * ab));
}

/** @param {Stage} stage @param {PointerEvent} event @returns {?object} The widget under the pointer, with the hit. */
function widgetAt(stage, event) {
  const morph = currentMorph();
  const hit = morph && stage.pick(event);
  const owners = hit && ownersOf(morph, hit.shape.part);
  const widget = owners && morph.widgets[owners.numbers[hit.face]];
  return widget && widget.kind !== 'none' ? {morph, widget, hit} : null;
}

/** @param {Stage} stage @param {PointerEvent} down @returns {boolean} */
function grab(stage, down) {
  const found = !down.button && !down.shiftKey && !down.altKey && widgetAt(stage, down);
  if (!found) return false;
  const {morph, widget, hit} = found;
  const start = handleOf(morph, widget);
  const response = ask('moves', {node: `${morph.path}.morphs`, part: hit.shape.part.name, point: hit.point})
    .then((moves) => responseOf(widget, moves, stage.orbit));
  drag(down, async ({clientX, clientY}) => {
    const [x, y] = solve(await response, new THREE.Vector2(clientX - down.clientX, down.clientY - clientY));
    moveHandle(morph, widget, [start[0] + x, start[1] + y]);
  });
  return true;
}

/** @param {Stage} stage */
export function startSculpting(stage) {
  const heat = (hot) => {
    stage.canvas.style.cursor = hot ? 'move' : '';
    if (hot !== state.hot) set({hot});
  };
  stage.canvas.addEventListener('pointermove', (event) => {
    if (event.buttons) return;
    const found = widgetAt(stage, event);
    heat(found ? found.widget.name : '');
  });
  stage.canvas.addEventListener('pointerleave', (event) => event.buttons || heat(''));
  stage.tools.push((down) => grab(stage, down));
  watch(['hot', 'picture'], () => light(stage));
}
