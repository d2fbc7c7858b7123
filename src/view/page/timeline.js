// Scrubbing and playback, over a bar that shows the frames that are ready and those at fault.
import {byId, drag, fill, make} from './dom.js';
import {isCurrent, nearestFrame} from './session.js';
import {set, state, watch} from './state.js';

const TICK_PIXELS = 44;

/** @param {number} frame */
export function seek(frame) {
  const nearest = state.take && !Number.isNaN(frame) ? nearestFrame(state.take, frame) : state.frame;
  if (nearest !== state.frame) set({frame: nearest});
}

/** @param {HTMLElement} element @param {number} from @param {number} to @returns {HTMLElement} Over those frames. */
function span(element, from, to) {
  const {first, last} = state.take;
  element.style.left = `${100 * (from - first) / (last - first + 1)}%`;
  element.style.width = `${100 * (to - from + 1) / (last - first + 1)}%`;
  return element;
}

/** @returns {HTMLElement[]} */
function ticks() {
  const {first, last} = state.take;
  const least = Math.max((last - first + 1) * TICK_PIXELS / byId('track-bar').clientWidth, 1);
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * [1, 2, 5, 10].find((factor) => factor * decade >= least);
  const labels = [];
  for (let frame = Math.ceil(first / step) * step; frame <= last; frame += step) {
    const label = span(make('div', {class: 'tick'}, String(frame)), frame + 0.5, frame + 0.5);
    label.style.width = '';
    labels.push(label);
  }
  return labels;
}

/** @param {(fault: import('./state.js').Fault) => void} visit */
function showMarks(visit) {
  if (!state.take) return;
  const faults = new Map(state.take.faults.map((fault) => [fault.frame, fault]));
  fill(byId('track-marks'), ticks(),
    state.take.cached.map(([from, to]) => span(make('div', {class: 'cached'}), from, to)),
    [...faults.values()].map((fault) => span(
      make('div', {class: 'fault', title: `${fault.measure}: ${fault.detail}`, pointerdown: () => visit(fault)}),
      fault.frame, fault.frame)));
}

function showPlayhead() {
  if (!state.take) return;
  span(byId('playhead'), state.frame, state.frame).className = isCurrent() ? '' : 'waiting';
  if (document.activeElement !== byId('frame')) byId('frame').value = state.frame;
}

let due = 0;
let timer = 0;

/** Steps on when it is time and the frame has come, so none is skipped. */
function advance() {
  clearTimeout(timer);
  if (!state.playing || !isCurrent()) return;
  const {first, last, fps} = state.take;
  const now = performance.now();
  if (now < due) {
    timer = setTimeout(advance, due - now);
    return;
  }
  due = Math.max(due + 1000 / fps, now);
  seek(state.frame < last ? state.frame + 1 : first);
}

/** @param {PointerEvent} event */
function scrub(event) {
  if (!state.take) return;
  const {left, width} = byId('track-bar').getBoundingClientRect();
  seek(state.take.first + (event.clientX - left) / width * (state.take.last - state.take.first + 1) - 0.5);
}

/** @param {(fault: import('./state.js').Fault) => void} visit Goes to a fault. */
export function startTimeline(visit) {
  byId('play').onclick = () => set({playing: !state.playing});
  byId('frame').onchange = ({target}) => {
    target.blur();
    seek(Number(target.value));
    showPlayhead();
  };
  byId('track-bar').onpointerdown = (event) => {
    set({playing: false});
    scrub(event);
    drag(event, scrub);
  };
  window.addEventListener('resize', () => showMarks(visit));
  watch(['take'], () => showMarks(visit));
  watch(['take', 'frame', 'picture', 'edits'], showPlayhead);
  watch(['playing', 'picture'], advance);
  watch(['playing'], () => byId('play').setAttribute('aria-pressed', state.playing));
}
