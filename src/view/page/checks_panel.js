// What the quality checks found, as a list and as markers on the picture, and the cooks' messages.
import {brief, byId, fill, make} from './dom.js';
import {isCurrent} from './session.js';
import {set, state, watch} from './state.js';
import * as THREE from './three.module.js';
import {seek} from './timeline.js';

/** @typedef {import('./state.js').Fault} Fault */
/** @typedef {import('./stage.js').Stage} Stage */

const CLOSE_UP = 1.6; // The camera's distance, in radii of the subject.

/** @type {?Fault} The camera goes there once its frame has come. */
let awaited = null;
let listed = '';

/** @param {Stage} stage */
function arrive(stage) {
  if (!awaited || !isCurrent()) return;
  const {orbit, subject} = stage;
  if (awaited.frame === state.frame && subject) {
    // From outside the body, so that the place is not behind it.
    const outward = orbit.target.fromArray(awaited.place).clone().sub(subject.middle);
    Object.assign(orbit, {distance: CLOSE_UP * subject.radius, yaw: Math.atan2(outward.x, outward.z)});
    orbit.update();
  }
  awaited = null;
}

/** @param {Stage} stage @param {Fault} fault */
export function visit(stage, fault) {
  awaited = fault;
  set({playing: false, tab: 'checks'});
  seek(fault.frame);
  arrive(stage);
}

/** @param {Fault[]} faults @returns {Array<{first: number, last: number, worst: Fault}>} Runs of frames. */
function episodesOf(faults) {
  const episodes = [];
  const latest = new Map();
  for (const fault of [...faults].sort((a, b) => a.frame - b.frame)) {
    const key = `${fault.measure} ${fault.part}`;
    if (!latest.has(key) || latest.get(key).last < fault.frame - 1) {
      latest.set(key, {first: fault.frame, worst: fault});
      episodes.push(latest.get(key));
    }
    const episode = latest.get(key);
    Object.assign(episode, {last: fault.frame, worst: fault.share > episode.worst.share ? fault : episode.worst});
  }
  return episodes;
}

/** @param {Stage} stage */
function list(stage) {
  const {take, graph} = state;
  const signature = JSON.stringify(take && graph && [take.faults, take.messages, graph.revision]);
  if (signature === listed || !take || !graph) return;
  listed = signature;
  const episodes = episodesOf(take.faults);
  const checked = graph.findings(graph.flat.values()).length > 0;
  document.querySelector('[data-tab=checks]').textContent = episodes.length ? `Checks (${episodes.length})` : 'Checks';
  fill(byId('checks'),
    checked && make('label', {class: 'line'}, make('input', {type: 'checkbox', checked: state.allChecks,
      change: ({target}) => set({allChecks: target.checked})}), 'Also check what is not on show'),
    !episodes.length && make('p', {class: 'faint'}, checked ? 'Nothing has been found at fault.'
      : 'The graph has no quality checks.'),
    episodes.map(({first, last, worst}) => make('button', {class: 'item', click: () => visit(stage, worst)},
      make('b', {}, worst.measure), first === last ? ` on frame ${first}`
        : ` on frames ${first}–${last}, worst on ${worst.frame}`,
      make('div', {class: 'faint'}, worst.part),
      `${worst.detail}: ${brief(worst.share, 2)}%, where the limit is ${brief(worst.limit, 2)}%`)),
    take.messages && [make('h3', {}, 'Messages'), make('pre', {class: 'faint'}, take.messages)]);
}

/** @param {Stage} stage */
function mark(stage) {
  const faults = state.take && state.picture ? state.take.faults.filter(({frame}) => frame === state.picture.frame)
    : [];
  fill(byId('markers'), faults.map((fault) => {
    const pixel = stage.project(new THREE.Vector3(...fault.place));
    if (!pixel) return null;
    const marker = make('button', {class: 'marker', title: fault.detail, pointerdown: () => visit(stage, fault)},
      make('span', {}, fault.measure));
    Object.assign(marker.style, {left: `${pixel[0]}px`, top: `${pixel[1]}px`});
    return marker;
  }));
}

/** @param {Stage} stage */
export function startChecksPanel(stage) {
  stage.overlays.push(() => mark(stage));
  watch(['picture'], () => arrive(stage));
  watch(['take'], () => mark(stage));
  watch(['take', 'graph'], () => list(stage));
}
