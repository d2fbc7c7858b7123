// A control for a parameter, chosen by its declaration.
import {brief, make, toast} from './dom.js';
import {isRecord} from './edits.js';
import {state} from './state.js';

/**
 * @typedef {object} Param See plush_node_types_describe.
 * @property {string} name
 * @property {string} type
 * @property {*} [default]
 * @property {number} [min]
 * @property {number} [max]
 * @property {string[]} [choices]
 * @property {string} [unit]
 * @property {string} [doc]
 * @property {boolean} [written_to]
 *
 * @typedef {(value: *) => void} Change
 */

const WIDTHS = {vec2: 2, vec3: 3};
const WIDEST_SLIDER = 400; // A declared range that is wider is only a guard against nonsense.
const SHOWN_DIGITS = 7;
const LONGEST_LINE = 26;

/** @param {string} text @returns {number|string} An expression stays text, and the graph judges it. */
const numberOr = (text) => text.trim() && Number.isFinite(Number(text)) ? Number(text) : text;

/** @param {number} value @returns {string} Short enough for its field. */
const worded = (value) => value && Math.abs(value) < 1e-3 ? brief(value, SHOWN_DIGITS).toExponential()
  : String(brief(value, SHOWN_DIGITS));

/** @param {number|string} value @param {string} label @param {Change} change @returns {HTMLInputElement} */
const numberField = (value, label, change) => make('input', {
  value: typeof value === 'number' ? worded(value) : value,
  'aria-label': label,
  change: ({target}) => change(numberOr(target.value)),
});

/** @param {Param} param @param {number} value @returns {number[]} */
function sliderRange({min = -Infinity, max = Infinity, default: usual, type, unit}, value) {
  const size = Math.max(Math.abs(value), Math.abs(Number(usual)) || 0);
  if (max - min <= WIDEST_SLIDER && !(size && max > 50 * size)) return [min, max];
  const reach = Math.max(brief(2.5 * size, 1) || (unit === 'degrees' ? 90 : 1), type === 'int' ? 10 : 0);
  return [Math.max(min, -reach), Math.min(max, reach)];
}

/** @param {Param} param @param {number} value @param {Change} change @returns {Element[]} */
export function slider(param, value, change) {
  const [min, max] = sliderRange(param, value);
  const step = Math.max(10 ** Math.floor(Math.log10((max - min) / 100)), param.type === 'int' ? 1 : 0);
  const field = numberField(value, param.name, (typed) => {
    bar.value = typed;
    change(typed);
  });
  const bar = make('input', {type: 'range', min, max, step, value, tabindex: -1, input: () => {
    field.value = worded(Number(bar.value));
    change(Number(bar.value));
  }});
  return [bar, field];
}

/** @param {Param} param @param {number[]} value @param {Change} change @returns {Element[]} */
function vector(param, value, change) {
  const fields = value.map((number, i) => numberField(number, `${param.name}.${'xyz'[i]}`,
    () => change(fields.map((field) => numberOr(field.value)))));
  return fields;
}

/** @param {Param} param @param {string} value @param {Change} change @returns {Element} */
function pathField({name}, value, change) {
  const {folder} = state.graph;
  return make('input', {
    value: value.startsWith(folder) ? value.slice(folder.length) : value,
    'aria-label': name,
    change: ({target}) => change(/^([/$]|$)/.test(target.value) ? target.value : folder + target.value),
  });
}

/** @param {Param} param @param {*} value @param {Change} change @returns {Element} Text, code, or JSON. */
function freeField({name, type}, value, change) {
  const isText = ['string', 'code', 'pattern', 'path'].includes(type);
  const text = typeof value === 'string' ? value : value === undefined ? '' : JSON.stringify(value);
  const commit = ({target}) => {
    try {
      change(isText || !/^\s*[[{]/.test(target.value) ? target.value : JSON.parse(target.value));
    } catch (error) {
      toast(`${name} takes JSON here: ${error.message}`, true);
    }
  };
  const attributes = {'aria-label': name, spellcheck: 'false', change: commit};
  if (type !== 'code' && text.length <= LONGEST_LINE) return make('input', {value: text, ...attributes});
  const rows = text.split('\n').reduce((sum, line) => sum + Math.ceil((line.length + 1) / 40), 0);
  return make('textarea', {rows: Math.min(rows, 12), ...attributes}, text);
}

/** @param {Param} param @param {*} value @param {Change} change @returns {Element|Element[]} */
export function control(param, value, change) {
  const {type, name, choices} = param;
  if (type === 'bool' && typeof value === 'boolean') {
    return make('input', {type: 'checkbox', checked: value, 'aria-label': name,
      change: ({target}) => change(target.checked)});
  }
  if (type === 'enum' && choices.includes(value)) {
    return make('select', {'aria-label': name, change: ({target}) => change(target.value)},
      choices.map((choice) => make('option', {value: choice, selected: choice === value}, choice || 'none')));
  }
  if ((type === 'int' || type === 'float') && typeof value === 'number') return slider(param, value, change);
  const isVector = Array.isArray(value) && value.length === WIDTHS[type] && !value.some(isRecord);
  if (isVector) return vector(param, value, change);
  if (type === 'path' && !param.written_to && typeof value === 'string') return pathField(param, value, change);
  return freeField(param, value, change);
}
