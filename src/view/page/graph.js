// Questions about the graph.

/** @typedef {import('./state.js').FlatNode} FlatNode */

const CHARACTER_OUTPUTS = ['skin', 'render', 'fur', 'props'];

/** @param {{node: string, output: string}} wire @returns {string} */
const wireName = (wire) => `${wire.node}.${wire.output}`;
/** @param {string} name NODE or NODE.OUTPUT. @returns {string} */
export const nodeOf = (name) => name.split('.')[0];
/** @param {string} path @param {string} outer @returns {boolean} */
export const liesIn = (path, outer) => path === outer || path.startsWith(`${outer}/`);

export class Graph {
  /** @param {object} described What the route `graph` gives. */
  constructor({revision, file, folder, asked, root, outline, flat, overrides}) {
    Object.assign(this, {revision, file, folder, asked, root, overrides});
    /** @type {Map<string, import('./state.js').Entry>} */
    this.entries = new Map(outline.map((entry) => [entry.path, entry]));
    /** @type {Map<string, FlatNode>} Each comes after those that it depends on. */
    this.flat = new Map(flat.nodes.map((node) => [node.path, node]));
    /** @type {Map<string, import('./state.js').Entry[]>} By the parent's path. */
    this.children = new Map([['', []]]);
    for (const entry of this.entries.values()) {
      if (!this.children.has(entry.parent)) this.children.set(entry.parent, []);
      this.children.get(entry.parent).push(entry);
    }
  }

  /** @param {string} path @returns {string[]} The node and the instances round it, innermost first. */
  lineage(path) {
    const paths = [];
    for (let at = path; this.entries.has(at); at = this.entries.get(at).parent) paths.push(at);
    return paths;
  }

  /** @param {string} path @returns {string[]} What showing it shows: for a writer, all that it is given. */
  outputsToShow(path) {
    const {type, outputs} = this.entries.get(path);
    if (type === 'charfx') return CHARACTER_OUTPUTS.map((output) => `${path}.${output}`);
    if (outputs.length) return [`${path}.${outputs.includes('out') ? 'out' : outputs[0]}`];
    const wires = this.flat.has(path) ? this.flat.get(path).inputs.filter((wire) => wire.port === 'in' && wire.node)
      : [];
    // Each label is a picture of its own.
    return wires.filter((wire) => wire.label === wires[0].label).map(wireName);
  }

  /** @returns {string[]} What a picture is made of, or else the characters, what is written, or the last node. */
  firstChoice() {
    const asked = this.asked.flatMap((name) => this.entries.has(name) ? this.outputsToShow(name) : name);
    if (asked.length) return asked;
    const top = this.children.get('').filter((entry) => !entry.bypassed);
    const read = new Set(top.flatMap((entry) => entry.sources));
    const choices = [
      top.filter((entry) => entry.type === 'render').slice(0, 1),
      [...this.entries.values()].filter((entry) => entry.type === 'charfx' && !entry.bypassed),
      ...top.filter((entry) => !entry.outputs.length).map((entry) => [entry]),
      top.filter((entry) => !read.has(entry.path)).slice(-1),
    ];
    return choices.map((entries) => entries.flatMap((entry) => this.outputsToShow(entry.path)))
      .find((names) => names.length) || [];
  }

  /** @param {string[]} names @returns {FlatNode[]} All that they may depend on, nearest first. */
  upstream(names) {
    const paths = new Set(names.map(nodeOf));
    for (const path of paths) {
      if (this.flat.has(path)) {
        for (const wire of this.flat.get(path).inputs) paths.add(wire.node);
      } else if (this.entries.has(path)) {
        for (const entry of this.children.get(path) || []) paths.add(entry.path);
        for (const source of this.entries.get(path).sources) paths.add(source);
      }
    }
    return [...paths].filter((path) => this.flat.has(path)).map((path) => this.flat.get(path));
  }

  /** @param {Iterable<FlatNode>} nodes @returns {string[]} The findings that the gates among them judge. */
  findings(nodes) {
    return [...nodes].filter((node) => node.type === 'quality_gate').flatMap((node) => node.inputs)
      .filter((wire) => wire.port === 'findings' && wire.node).map(wireName);
  }

  /** @param {string[]} names @returns {FlatNode|undefined} The morph that shapes them; one with widgets, by choice. */
  morphOf(names) {
    const morphs = this.upstream(names).filter((node) => node.type === 'morph');
    return morphs.find((node) => node.params.widgets) || morphs[0];
  }

  /** @param {string[]} names @returns {FlatNode[]} */
  creaturesOf(names) {
    return this.upstream(names).filter((node) => node.type === 'procdef_solve');
  }

  /** @returns {boolean} Whether it takes the camera's place as a parameter. */
  get seesCamera() {
    return this.root.params.some((param) => param.name === 'camera' && param.type === 'vec3');
  }
}
