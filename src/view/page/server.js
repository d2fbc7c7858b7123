// The requests that src/view/routes.c answers.

const TOPOLOGY = new Set(['.starts', '.corners']);

/** The server understood, and said no. */
export class Refusal extends Error {}

/** @param {string} route @param {object} body @returns {Promise<?Response>} Null for an empty reply. */
async function post(route, body) {
  const response = await fetch(route, {method: 'POST', body: JSON.stringify(body)});
  if (!response.ok) throw new Refusal(await response.text());
  return response.status === 204 ? null : response;
}

/** @param {string} route @param {object} [body] @returns {Promise<*>} Null for an empty reply. */
export async function ask(route, body = {}) {
  const response = await post(route, body);
  return response && response.json();
}

/** @type {Map<string, [ArrayBuffer, number, number]>} The arrays of the last frame, which the next mostly shares. */
let held = new Map();

/** @typedef {import('./state.js').Picture} Picture */

/** @param {Response} response @param {string} attribute @param {typeof held} had @returns {Promise<Picture>} */
async function readPicture(response, attribute, had) {
  const buffer = await response.arrayBuffer();
  const [length] = new Uint32Array(buffer, 0, 1);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  held = new Map();
  for (const part of header.sides.flat().flatMap((value) => value.parts)) {
    for (const [name, array] of Object.entries(part.arrays)) {
      const sent = header.arrays[array.id];
      const place = sent ? [buffer, 4 + length + sent[0], sent[1] / 4] : had.get(array.id);
      if (!place) continue;
      held.set(array.id, place);
      array.numbers = TOPOLOGY.has(name) ? new Int32Array(...place) : new Float32Array(...place);
    }
  }
  return {take: header.take, frame: header.frame, attribute, sides: header.sides};
}

/** @param {number} frame @param {string} attribute @returns {Promise<?Picture>} Null if it is still cooking. */
export async function fetchFrame(frame, attribute) {
  const had = held;
  const response = await post('frame', {frame, attribute, have: [...had.keys()]});
  return response && readPicture(response, attribute, had);
}

/**
 * @param {object} wish
 * @param {number} frame
 * @param {string} attribute
 * @returns {Promise<{take: number, picture: (Picture|undefined)}>} With the frame, if it cooked quickly.
 */
export async function postWish(wish, frame, attribute) {
  const had = held;
  const response = await post('wish', {...wish, frame, attribute, have: [...had.keys()]});
  if (response.headers.get('Content-Type') === 'application/json') return response.json();
  const picture = await readPicture(response, attribute, had);
  return {take: picture.take, picture};
}
