// The parts on show, each of which can be hidden.
import {byId, counted, fill, make} from './dom.js';
import {shownNames} from './session.js';
import {set, state, watch} from './state.js';

const FACE_NOUNS = {curves: 'curve', tets: 'tet'};
const MOST_LISTED = 300; // Of one node.

let listed = '';

/** @param {import('./state.js').Part} part @returns {string} */
function counts({kind, points, faces, drawn, arrays}) {
  if (!arrays['.points']) return `${kind}, with nothing to draw`;
  return [kind !== 'points' && kind !== 'tets' && kind, points > 0 && counted(points, 'point'),
    faces > 0 && counted(faces, FACE_NOUNS[kind] || 'face'), drawn < faces && `${drawn.toLocaleString('en')} drawn`]
    .filter(Boolean).join(' · ');
}

/** @param {string} name @param {string} detail @returns {Element} */
function row(name, detail) {
  const toggle = ({target}) => {
    const hidden = new Set(state.hidden);
    if (target.checked) hidden.delete(name);
    else hidden.add(name);
    set({hidden});
  };
  const box = make('input', {type: 'checkbox', checked: !state.hidden.has(name), change: toggle});
  return make('label', {class: 'line'}, box, make('span', {}, name, make('div', {class: 'faint'}, detail)));
}

function list() {
  if (state.tab !== 'parts' || !state.picture) return;
  const names = shownNames();
  const values = state.picture.sides[0].filter(({node}) => names.includes(node)).map(({node, failed, parts}) =>
    ({node, failed, count: parts.length, rows: parts.slice(0, MOST_LISTED).map((part) => [part.name, counts(part)])}));
  if (JSON.stringify(values) === listed) return;
  listed = JSON.stringify(values);
  fill(byId('parts'), values.map(({node, failed, count, rows}) => [
    make('h3', {}, node, make('span', {class: 'faint'}, failed ? ' · failed' : ` · ${counted(count, 'part')}`)),
    rows.map((texts) => row(...texts)),
  ]));
}

export function startPartsPanel() {
  watch(['picture', 'tab'], list);
}
