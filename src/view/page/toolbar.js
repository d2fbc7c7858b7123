// The controls that lie over the 3D view.
import {byId, fill, make, offer} from './dom.js';
import {faceBounds} from './sculpt.js';
import {shownNames} from './session.js';
import {set, state, watch} from './state.js';

/** @param {string[]} names @returns {string} */
const listed = (names) => names.map((name) => name.replace(/\.out$/, '')).join(', ');

/** @returns {Array<typeof state.compare>} */
function comparisons() {
  const {graph, selected, compare} = state;
  const choices = [{label: 'without your edits', saved: true}];
  for (const path of new Set(graph.overrides.map((override) => override.path))) {
    choices.push({label: `without overrides on ${path}`, reset: path});
  }
  const nodes = graph.entries.has(selected) ? graph.outputsToShow(selected) : [];
  if (nodes.length) choices.push({label: `with ${selected}`, nodes});
  return compare && !choices.some(({label}) => label === compare.label) ? [...choices, compare] : choices;
}

function showChoices() {
  if (!state.graph) return;
  const label = state.compare ? state.compare.label : '';
  offer(byId('compare'), [['', 'No comparison'], ...comparisons().map((c) => [c.label, `Compare ${c.label}`])], label);
  byId('compared').textContent = label.replace(/^with /, '');
  const restore = make('button', {class: 'plain', title: 'Back to the result', click: () => set({shown: null})}, '✕');
  fill(byId('shown'), state.shown && [restore, `Showing ${listed(shownNames())}`]);
}

/** @param {import('./stage.js').Stage} stage */
function showAttributes(stage) {
  const parts = [...stage.sides[0].shapes.values()].map((shape) => shape.part);
  const names = new Set([state.attribute, ...parts.flatMap((part) => Object.keys(part.arrays))]);
  const painted = [...names].filter((name) => name && name !== 'Cd' && !name.startsWith('.')).sort();
  offer(byId('attribute'), [['', 'Own colours'], ...painted.map((name) => [name, `Colour by ${name}`])],
    state.attribute);
  byId('slice').hidden = !parts.some((part) => part.kind === 'volume');
}

/** @param {import('./stage.js').Stage} stage */
export function startToolbar(stage) {
  byId('see-all').onclick = () => stage.orbit.frame(stage.bounds());
  byId('see-body').onclick = () => stage.orbit.frame(stage.bodyBounds());
  byId('see-face').onclick = () => {
    Object.assign(stage.orbit, {yaw: 0, pitch: 0});
    stage.orbit.frame(faceBounds(stage));
  };
  byId('track').onclick = ({target}) => target.setAttribute('aria-pressed', stage.tracking = !stage.tracking);
  byId('attribute').onchange = ({target}) => set({attribute: target.value});
  byId('compare').onchange = ({target}) => set({compare: comparisons().find((c) => c.label === target.value) || null});
  byId('slice-axis').onchange = byId('slice-share').oninput = () =>
    set({slice: {axis: Number(byId('slice-axis').value), share: Number(byId('slice-share').value)}});
  byId('legend').hidden = true;
  showAttributes(stage);
  watch(['graph', 'selected', 'shown', 'compare'], showChoices);
  watch(['picture'], () => showAttributes(stage));
}
