// Poking a creature. Each poke is an edit: a key at this frame, added to its solver's `pushes` or `touches`.
import {brief, byId} from './dom.js';
import {editOf, editThrough, findOpening} from './edits.js';
import {shownNames} from './session.js';
import {set, state, watch} from './state.js';
import * as THREE from './three.module.js';

// In radii of the creature.
const PUSH_SPEED = 5; // A second.
const PUSH_RADIUS = 0.45;
const WAVE_SPEED = 2.5; // A second.

/** @returns {import('./state.js').FlatNode[]} */
const creatures = () => state.graph ? state.graph.creaturesOf(shownNames()) : [];

/** @param {import('./state.js').FlatNode} creature @param {THREE.Vector3} place @returns {number} Squared. */
function distanceTo({path}, place) {
  const point = new THREE.Vector3();
  let least = Infinity;
  for (const part of state.picture.sides[0].filter(({node}) => node === `${path}.out`).flatMap(({parts}) => parts)) {
    const local = place.clone().sub(new THREE.Vector3(...part.origin));
    const points = part.points ? part.arrays['.points'].numbers : [];
    for (let i = 0; i < points.length; i += 3) {
      least = Math.min(least, point.fromArray(points, i).distanceToSquared(local));
    }
  }
  return least;
}

/** @param {import('./stage.js').Hit} hit @param {boolean} waves */
async function poke({shape, place, ray}, waves) {
  const {frame} = state.picture;
  const creature = creatures().reduce((a, b) => distanceTo(b, place) < distanceTo(a, place) ? b : a);
  const {radius} = shape.bounds.getBoundingSphere(new THREE.Sphere());
  const rounded = (vector) => vector.toArray().map((number) => Number(number.toFixed(4)));
  const key = waves ? {frame, at: rounded(place), speed: brief(WAVE_SPEED * radius, 2)}
    : {frame, at: rounded(place), velocity: rounded(ray.multiplyScalar(PUSH_SPEED * radius)),
      radius: brief(PUSH_RADIUS * radius, 2)};
  const opening = await findOpening(creature.path, waves ? 'touches' : 'pushes');
  const earlier = editOf(opening.path, [opening.key, 'append']) || [];
  if (await editThrough(opening, ['append'], [...earlier, key])) set({playing: true});
}

/** @param {import('./stage.js').Stage} stage */
export function startPoking(stage) {
  const button = byId('poke');
  const isOn = () => !button.hidden && button.getAttribute('aria-pressed') === 'true';
  button.hidden = true;
  button.onclick = () => button.setAttribute('aria-pressed', !isOn());
  stage.tools.unshift((down) => {
    const hit = isOn() && !down.button && stage.pick(down);
    if (hit) poke(hit, down.shiftKey);
    return Boolean(hit);
  });
  watch(['graph', 'shown'], () => { button.hidden = !creatures().length; });
}
