// Making elements. Text only ever becomes a text node, so nothing in a graph can turn into markup.

const SVG_TAGS = new Set(['svg', 'g', 'rect', 'path', 'text', 'circle', 'polygon', 'line', 'title']);
const TOAST_MILLISECONDS = 9000;
const ICONS = {
  lock: 'M2 5.5h8v5.5h-8z M3.8 5.5v-2a2.2 2.2 0 0 1 4.4 0v2',
  eye: 'M0 6q6 -7 12 0q-6 7 -12 0z M6 5.4v1.2',
};

/** @param {string} id @returns {HTMLElement} */
export const byId = (id) => document.getElementById(id);

/**
 * @param {string} tag
 * @param {Object<string, *>} [attributes] A function is a listener; false and undefined are left out.
 * @param {...(Node|string|false|null|Array)} children
 * @returns {Element}
 */
export function make(tag, attributes = {}, ...children) {
  const element = SVG_TAGS.has(tag) ? document.createElementNS('http://www.w3.org/2000/svg', tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

/** @param {Element} element @param {...(Node|string|false|null|Array)} children @returns {Element} */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** @param {Object<string, *>} flags @returns {string} The names of those that are true. */
export const classes = (flags) => Object.keys(flags).filter((name) => flags[name]).join(' ');

/** @param {'lock'|'eye'} name @param {number} [x] @param {number} [y] @returns {Element} 12 units square. */
export const icon = (name, x = 0, y = 0) =>
  make('path', {class: `icon ${name}`, d: ICONS[name], transform: `translate(${x} ${y})`});

/** @param {HTMLSelectElement} select @param {string[][]} options Values and labels. @param {string} value */
export function offer(select, options, value) {
  const signature = JSON.stringify(options);
  if (select.dataset.options !== signature) {
    fill(select, options.map(([key, text]) => make('option', {value: key}, text)));
  }
  select.dataset.options = signature;
  select.value = value;
}

/**
 * Follows the pointer until it is let go, wherever it goes.
 * @param {PointerEvent} down
 * @param {(event: PointerEvent, dx: number, dy: number) => void} move The steps are since the last call.
 * @param {() => void} [end]
 */
export function drag(down, move, end = () => {}) {
  const listening = new AbortController();
  const {signal} = listening;
  let last = down;
  window.addEventListener('pointermove', (event) => {
    move(event, event.clientX - last.clientX, event.clientY - last.clientY);
    last = event;
  }, {signal});
  for (const name of ['pointerup', 'pointercancel']) {
    window.addEventListener(name, () => {
      listening.abort();
      end();
    }, {signal});
  }
}

/** @param {number} value @param {number} low @param {number} high @returns {number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
/** @param {number} value @param {number} [digits] @returns {number} */
export const brief = (value, digits = 4) => Number(value.toPrecision(digits));
/** @param {number} seconds @returns {string} */
export const duration = (seconds) => seconds < 1 ? `${Math.ceil(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`;
/** @param {number} count @param {string} noun @returns {string} */
export const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

let toastTimer = 0;

/** @param {string} text @param {boolean} [failed] */
export function toast(text, failed = false) {
  const box = byId('toast');
  box.textContent = text.trimEnd();
  box.className = classes({failed});
  box.hidden = false;
  box.onclick = () => { box.hidden = getSelection().isCollapsed; };
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => { box.hidden = true; }, TOAST_MILLISECONDS);
}

/**
 * @param {{title: string, text: string, verb: string, value: string}} question
 * @returns {Promise<string>} Empty if it is cancelled.
 */
export function askUser({title, text, verb, value}) {
  const dialog = byId('dialog');
  const input = byId('dialog-input');
  byId('dialog-title').textContent = title;
  byId('dialog-text').textContent = text;
  byId('dialog-ok').textContent = verb;
  input.value = value;
  const accept = () => input.value.trim() && dialog.close(input.value.trim());
  byId('dialog-ok').onclick = accept;
  byId('dialog-cancel').onclick = () => dialog.close('');
  input.onkeydown = (event) => {
    if (event.key !== 'Enter') return;
    event.preventDefault();
    accept();
  };
  dialog.returnValue = '';
  dialog.showModal();
  return new Promise((resolve) => { dialog.onclose = () => resolve(dialog.returnValue); });
}
