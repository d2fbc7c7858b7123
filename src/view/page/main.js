// Starts the panels, and gives the keyboard its meanings.
import {startChecksPanel, visit} from './checks_panel.js';
import {byId} from './dom.js';
import {startGraphPanel} from './graph_panel.js';
import {startHeader} from './header.js';
import {startMorphPanel} from './morph_panel.js';
import {startParamsPanel} from './params_panel.js';
import {startPartsPanel} from './parts_panel.js';
import {startPoking} from './poke.js';
import {startSculpting} from './sculpt.js';
import {startSession} from './session.js';
import {Stage} from './stage.js';
import {set, state, watch} from './state.js';
import {seek, startTimeline} from './timeline.js';
import {startToolbar} from './toolbar.js';

const KEYS = new Map([
  [' ', () => set({playing: !state.playing})],
  ['ArrowLeft', () => seek(state.frame - 1)],
  ['ArrowRight', () => seek(state.frame + 1)],
  ['Home', () => seek(-Infinity)],
  ['End', () => seek(Infinity)],
  ['f', () => byId('see-body').click()],
  ['a', () => byId('see-all').click()],
]);

/** @param {KeyboardEvent} event */
function press(event) {
  const typing = event.target.closest('input, textarea, select, dialog');
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !KEYS.has(event.key)) return;
  event.preventDefault();
  KEYS.get(event.key)();
}

function startTabs() {
  for (const button of document.querySelectorAll('[data-tab]')) {
    const {tab} = button.dataset;
    button.onclick = () => set({tab});
    watch(['tab'], () => {
      button.setAttribute('aria-selected', state.tab === tab);
      byId(tab).hidden = state.tab !== tab;
    });
  }
  set({tab: state.tab});
}

/** @returns {Stage} */
function createStage() {
  try {
    return new Stage();
  } catch (error) {
    set({error: `The viewer needs WebGL, which this browser does not offer: ${error.message}`});
    throw error;
  }
}

startHeader();
startTabs();
export const stage = createStage();
startToolbar(stage);
startTimeline((fault) => visit(stage, fault));
startGraphPanel();
startParamsPanel();
startMorphPanel(stage);
startChecksPanel(stage);
startPartsPanel();
startSculpting(stage);
startPoking(stage);
window.addEventListener('keydown', press);
startSession();
