// The selected node: what it is, how it stands, and a control for each parameter.
import {control} from './controls.js';
import {byId, classes, duration, fill, icon, make} from './dom.js';
import {edit, editOf, editThrough, fieldOf, isRecord} from './edits.js';
import {ask} from './server.js';
import {shownNames} from './session.js';
import {set, state, watch} from './state.js';
import {explain, summaryOf} from './status.js';

/** @typedef {import('./controls.js').Param} Param */
/** @typedef {{params: Param[], keys: string[], values: object, written: object, locked: string[], doc: string}} Node */

const EDITS = 'with'; // What the server calls the file of a layer that has none.

const panel = byId('params');
const standing = make('p');
/** While a control is held or half typed in, the panel is left alone. */
let inUse = false;
let stale = false;

/** @param {Node} node @param {import('./state.js').Entry} [entry] @returns {Param[]} */
function paramsOf({params, presets, keys}, entry) {
  if (!entry) return params;
  return [
    ...presets ? [{name: 'preset', type: 'enum', choices: ['', ...Object.keys(presets)], default: '',
      doc: 'Values that are written win over it.'}] : [],
    ...params.filter((param) => param.type !== 'body'),
    ...keys.includes('per_part') ? [{name: 'per_part', type: 'record', doc: 'Other values for some parts.'}] : [],
    {name: 'bypass', type: 'bool', default: false, doc: 'Passes the main input through.'},
  ];
}

/** @param {string} path @param {Node} node @param {Param} param @returns {*} */
function valueOf(path, {values, written}, param) {
  if (param.name === 'bypass' && path) return state.graph.entries.get(path).bypassed;
  const [value, wrote] = [fieldOf(values, param.name), fieldOf(written, param.name)];
  // The value of an expression that varies is a description, which cannot be set again.
  const described = /\$.* where \w+ = /.test(JSON.stringify(value));
  return [described ? wrote : value, value, wrote, param.default].find((choice) => choice !== undefined);
}

/** @param {string} path @param {Node} node @param {Param} param @returns {Element} */
function row(path, node, param) {
  const {name, unit, doc} = param;
  const locked = (node.locked || []).includes(name);
  const edited = editOf(path, [name]) !== undefined;
  const wrote = fieldOf(node.written, name);
  const value = valueOf(path, node, param);
  const change = async (given) => {
    // A record merges with the weaker one, so a field that is taken out must be said to be.
    const removed = isRecord(given) && isRecord(value) ? Object.keys(value).filter((key) => !(key in given)) : [];
    const whole = removed.length ? {...Object.fromEntries(removed.map((key) => [key, null])), ...given} : given;
    if (!await editThrough({path, key: name, locked}, [], whole)) refresh();
  };
  const unlock = async (event) => {
    if (!locked || edited || event.target.type !== 'range') return;
    event.preventDefault(); // A dialog cannot be answered in the middle of a drag.
    change(value);
  };
  const line = make('div', {class: 'line', pointerdown: unlock}, control(param, value, change));
  const tip = [name, doc, typeof wrote === 'string' && wrote.includes('$') && `Written as ${wrote}`,
    locked && 'Locked: a change needs a reason.'];
  const label = make('label', {title: tip.filter(Boolean).join('\n')},
    locked && make('svg', {class: 'icon'}, icon('lock')), name, unit && make('small', {}, unit));
  const undo = {class: 'plain', title: 'Take this edit back', click: () => edit(path, [name], undefined)};
  const looks = classes({row: true, edited, unset: path && wrote === undefined, tall: line.querySelector('textarea')});
  return make('div', {class: looks, 'data-param': name}, label, line, edited && make('button', undo, '↺'));
}

/** @param {import('./state.js').Entry} entry @returns {Element} */
function outputButtons({path, outputs}) {
  const button = (label, names) => make('button', {
    'aria-pressed': String(names.every((name) => shownNames().includes(name))),
    title: 'Shift adds it to what is on show',
    click: ({shiftKey}) => set({shown: [...new Set([...shiftKey ? shownNames() : [], ...names])]}),
  }, label);
  const given = state.graph.outputsToShow(path);
  return make('div', {class: 'line wrap'}, given.length > 0 && make('span', {class: 'faint'}, 'Show'),
    outputs.map((output) => button(output, [`${path}.${output}`])),
    !outputs.length && given.length > 0 && button('its input', given));
}

/** @param {object} override See plush_graph_overrides. @returns {Element} */
function overrideNote({file, line, set: values, bypass, output, force}) {
  const acts = [values && `sets ${Object.keys(values).join(', ')}`, output && 'replaces it', bypass && 'bypasses it'];
  const who = file === EDITS ? 'Your edit' : `${file.slice(file.lastIndexOf('/') + 1)}:${line}`;
  return make('p', {class: 'note'}, `${who} ${acts.filter(Boolean).join(' and ') || 'overrides it'}.`,
    force && make('div', {class: 'faint'}, `Forced: ${force}`));
}

/** @param {import('./state.js').Entry} [entry] @param {Node} node @returns {Array} */
function heading(entry, node) {
  if (!entry) {
    return [make('h2', {}, 'The graph'), make('p', {class: 'faint'},
      `${node.params.length ? '' : 'It has no parameters. '}Click a node to edit its own.`)];
  }
  return [
    make('div', {class: 'line'}, make('h2', {class: 'gap'}, entry.path),
      make('button', {class: 'plain', title: 'Back to the graph', click: () => set({selected: ''})}, '✕')),
    make('p', {class: 'faint'}, `${entry.type} · ${entry.place.slice(entry.place.lastIndexOf('/') + 1)}`),
    node.doc && make('p', {}, node.doc), outputButtons(entry), standing,
    state.graph.overrides.filter(({path, file, force}) => path === entry.path && (file !== EDITS || force))
      .map(overrideNote),
  ];
}

function showStanding() {
  const {status, seconds} = summaryOf(state.selected);
  standing.className = `standing note ${status}`;
  standing.textContent = `${explain(state.selected)}${seconds ? ` ${duration(seconds)}.` : ''}`;
}

async function refresh() {
  const {graph, selected} = state;
  stale = inUse;
  if (!graph || stale) return;
  const entry = graph.entries.get(selected);
  const path = entry ? selected : '';
  const node = entry ? await ask('node', {path}).catch(() => null) : graph.root;
  stale = inUse;
  if (!node || stale || graph !== state.graph || selected !== state.selected) return;
  const focused = panel.contains(document.activeElement) && document.activeElement.getAttribute('aria-label');
  const scroll = panel.dataset.path === path ? panel.scrollTop : 0;
  showStanding();
  fill(panel, heading(entry, node), paramsOf(node, entry).map((param) => row(path, node, param)));
  panel.dataset.path = path;
  panel.scrollTop = scroll;
  const again = [...panel.querySelectorAll('[aria-label]')].find((field) =>
    field.getAttribute('aria-label') === focused);
  if (again) again.focus({preventScroll: true});
}

function release() {
  inUse = false;
  if (stale) setTimeout(refresh);
}

export function startParamsPanel() {
  panel.addEventListener('pointerdown', ({target}) => {
    inUse = true;
    window.addEventListener('pointerup', () => target.matches('select, textarea') || release(), {once: true});
  });
  panel.addEventListener('input', () => { inUse = true; });
  panel.addEventListener('change', release);
  panel.addEventListener('focusout', ({relatedTarget}) => panel.contains(relatedTarget) || release());
  watch(['graph', 'selected', 'shown', 'refused'], refresh);
  watch(['take'], showStanding);
}
