// The bar at the top: how the cook stands, and saving.
import {askUser, byId, counted, toast} from './dom.js';
import {editCount} from './edits.js';
import {ask} from './server.js';
import {flush, shownNames} from './session.js';
import {set, state, watch} from './state.js';

/** The file that was last saved, which the next save goes on with. */
let savedName = '';

/** @param {string} path @returns {string} */
const nameOf = (path) => path.slice(path.lastIndexOf('/') + 1);
/** @param {string} word @returns {string} As a shell takes it. */
const quoted = (word) => /^[\w./=,:+-]+$/.test(word) ? word : `'${word.replace(/'/g, '\'\\\'\'')}'`;

/** @returns {string} The errors among the cooks' messages, each with the lines under it. */
function cookErrors() {
  const messages = state.take ? state.take.messages.split(/\n(?=\S)/) : [];
  return messages.filter((message) => /^(.*: )?error: /.test(message)).join('\n');
}

/** @returns {string} */
function standing() {
  const {take, error} = state;
  if (error) return take ? 'Showing the last version that loaded' : 'Waiting for a version that loads';
  if (!take) return '';
  const ready = take.cached.reduce((sum, [from, to]) => sum + to - from + 1, 0);
  const count = take.last - take.first + 1;
  const progress = `${ready} of ${counted(count, 'frame')}`;
  if (take.cooking) return `${progress} · cooking ${take.cooking}, frame ${take.cookingFrame}`;
  if (cookErrors()) return 'A cook failed';
  return ready < count ? progress : `${counted(count, 'frame')} ready`;
}

function refresh() {
  const error = state.error || cookErrors();
  const count = editCount();
  const file = state.graph ? state.graph.file : '';
  document.title = file ? `${nameOf(file)} · plush` : 'plush';
  Object.assign(byId('file'), {textContent: nameOf(file), title: file});
  Object.assign(byId('status'), {textContent: standing(), className: error ? 'failed' : ''});
  if (byId('error').textContent !== error) byId('error').textContent = error;
  byId('error').hidden = !error;
  byId('edit-count').textContent = count ? counted(count, 'unsaved edit') : '';
  byId('save').disabled = byId('discard').disabled = !count;
  byId('export').disabled = !state.graph;
}

async function save() {
  const own = nameOf(state.graph.file);
  const name = await askUser({
    title: 'Save as override',
    text: `A new file beside ${own} extends it and holds only your edits. A file that is there already is added to, ` +
      'and keeps its comments.',
    verb: 'Save',
    value: savedName || `${own.replace(/\.\w+$/, '')}_override.yaml`,
  });
  if (!name) return;
  await flush();
  const command = await ask('save', {name});
  savedName = name;
  toast(`Saved. This gives the same result:\n${command.map(quoted).join(' ')}`);
}

async function exportShown() {
  await flush();
  toast('Exporting…');
  toast(`Wrote ${(await ask('export', {nodes: shownNames()})).file}`);
}

export function startHeader() {
  const reporting = (action) => () => action().catch((error) => toast(error.message, true));
  byId('save').onclick = reporting(save);
  byId('export').onclick = reporting(exportShown);
  byId('discard').onclick = () => set({edits: {}});
  watch(['graph', 'take', 'error', 'edits'], refresh);
  refresh();
}
