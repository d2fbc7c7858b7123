// The 3D view: one picture, or two side by side through the same camera.
import {gradientOf, paintOf, scaleOf} from './colors.js';
import {brief, byId} from './dom.js';
import {Orbit} from './orbit.js';
import {shownNames} from './session.js';
import {Shape, topologyOf} from './shapes.js';
import {state, watch} from './state.js';
import * as THREE from './three.module.js';

/** @typedef {{shape: Shape, place: THREE.Vector3, point: number, face: number, ray: THREE.Vector3}} Hit */

const GRID_LINES = 40;

export class Stage {
  constructor() {
    this.canvas = byId('canvas');
    this.renderer = new THREE.WebGLRenderer({canvas: this.canvas, antialias: true, alpha: true});
    this.renderer.setPixelRatio(window.devicePixelRatio);
    this.renderer.setScissorTest(true);
    /** @type {Array<{scene: THREE.Scene, shapes: Map<string, Shape>}>} */
    this.sides = [0, 1].map(() => ({scene: new THREE.Scene(), shapes: new Map()}));
    this.grid = new THREE.GridHelper(GRID_LINES, GRID_LINES, 0x8a93a5, 0x8a93a5);
    Object.assign(this.grid.material, {transparent: true, opacity: 0.16, depthWrite: false});
    /** @type {Array<() => void>} Called after each drawing. */
    this.overlays = [];
    /** @type {Array<(event: PointerEvent) => boolean>} One that takes a press keeps it from the camera. */
    this.tools = [];
    /** @type {Array<() => void>} Called after each move of the camera. */
    this.followers = [];
    Object.assign(this, {tracking: true, columns: 1, scale: null, painted: '', subject: null, pending: false});
    this.orbit = new Orbit(this.canvas, () => {
      this.redraw();
      for (const follower of this.followers) follower();
    });
    this.canvas.addEventListener('pointerdown',
      (event) => this.tools.some((tool) => tool(event)) || this.orbit.grab(event));
    new ResizeObserver(() => this.resize()).observe(this.canvas);
    watch(['picture', 'hidden'], () => this.load());
  }

  /** @returns {Shape[]} Those of the main picture that are not hidden. */
  get shapes() {
    return [...this.sides[0].shapes.values()].filter((shape) => shape.object.visible);
  }

  /** @param {Shape[]} [shapes] @returns {THREE.Box3} */
  bounds(shapes = this.shapes) {
    return shapes.reduce((box, shape) => box.union(shape.bounds), new THREE.Box3());
  }

  /** @returns {THREE.Box3} Of the first node on show: the rest may be a whole set. */
  bodyBounds() {
    const {shapes} = this;
    return this.bounds(shapes.filter((shape) => shape.node === shapes[0].node));
  }

  resize() {
    const {clientWidth: width, clientHeight: height} = this.canvas;
    this.renderer.setSize(width, height, false);
    this.orbit.camera.aspect = width / this.columns / height;
    this.orbit.update();
  }

  /** @param {{scene: THREE.Scene, shapes: Map<string, Shape>}} side @param {import('./state.js').Value[]} values */
  loadSide(side, values) {
    const old = side.shapes;
    side.shapes = new Map();
    for (const {node, parts} of values) {
      for (const part of parts.filter(({arrays}) => arrays['.points'])) {
        const key = `${node} ${part.name} ${topologyOf(part)}`;
        const shape = old.get(key) || new Shape(part);
        old.delete(key);
        shape.node = node;
        shape.move(part);
        const scale = state.picture.attribute || part.kind === 'volume' ? this.scale : null;
        shape.load('tint', paintOf(part, this.painted, scale));
        shape.object.visible = !state.hidden.has(part.name);
        side.scene.add(shape.object);
        side.shapes.set(key, shape);
      }
    }
    for (const shape of old.values()) shape.dispose();
  }

  load() {
    const {picture} = state;
    const names = shownNames();
    const sides = [picture.sides[0].filter((value) => names.includes(value.node)), picture.sides[1] || []];
    if (!sides[0].length) return; // The picture is of an earlier choice.
    const parts = sides.flat().flatMap((value) => value.parts);
    const painted = picture.attribute || (parts.some((part) => part.kind === 'volume') ? 'value' : '');
    this.scale = scaleOf(parts, painted, painted === this.painted ? this.scale : null);
    this.painted = painted;
    this.sides.forEach((side, i) => this.loadSide(side, sides[i]));
    if (this.columns !== picture.sides.length) {
      this.columns = picture.sides.length;
      byId('stage').classList.toggle('split', this.columns > 1);
      this.resize();
    }
    this.follow(String(names), picture.frame);
    this.showLegend();
    this.redraw();
  }

  /** Frames a new subject if it is out of sight or ill fitted, and travels with one that moves over time. */
  follow(names, frame) {
    const box = this.bodyBounds();
    if (box.isEmpty()) return;
    const {center, radius} = box.getBoundingSphere(new THREE.Sphere());
    const {orbit, subject} = this;
    const middle = this.middle();
    const fits = center.distanceTo(orbit.target) < radius + orbit.distance / 5 && radius > orbit.distance / 25;
    if (!subject || (subject.names !== names && !fits)) {
      orbit.frame(box);
    } else if (this.tracking && subject.names === names && subject.frame !== frame) {
      const step = middle.clone().sub(subject.middle);
      const risen = Math.abs(center.y - orbit.target.y) > radius;
      orbit.target.add(step.setY(risen ? step.y : 0));
      orbit.update();
    }
    this.subject = {names, frame, middle, radius};
  }

  /** @returns {THREE.Vector3} The mean of the first part's points, which sways less than the middle of its bounds. */
  middle() {
    const [{part}] = this.shapes;
    const points = part.arrays['.points'].numbers;
    const sum = [0, 0, 0];
    for (let i = 0; i < points.length; i++) sum[i % 3] += points[i];
    return new THREE.Vector3(...sum).divideScalar(points.length / 3).add(new THREE.Vector3(...part.origin));
  }

  showLegend() {
    const {scale} = this;
    byId('legend').hidden = !scale;
    if (!scale) return;
    byId('legend-low').textContent = `${this.painted}  ${brief(scale.low, 3)}`;
    byId('legend-high').textContent = brief(scale.high, 3);
    byId('legend-ramp').style.background = gradientOf(scale);
  }

  redraw() {
    if (!this.pending) requestAnimationFrame(() => this.draw());
    this.pending = true;
  }

  draw() {
    this.pending = false;
    const {renderer, orbit, grid} = this;
    const cell = 10 ** Math.round(Math.log10(orbit.distance / 12));
    grid.scale.setScalar(cell);
    grid.position.copy(orbit.target).divideScalar(cell).round().multiplyScalar(cell).setY(0);
    const width = this.canvas.clientWidth / this.columns;
    this.sides.slice(0, this.columns).forEach(({scene}, column) => {
      renderer.setViewport(column * width, 0, width, this.canvas.clientHeight);
      renderer.setScissor(column * width, 0, width, this.canvas.clientHeight);
      renderer.render(scene.add(grid), orbit.camera);
    });
    for (const overlay of this.overlays) overlay();
  }

  /** @param {THREE.Vector3} place @returns {?number[]} Pixels from the top left; null if it is behind the camera. */
  project(place) {
    const {x, y, z} = place.clone().project(this.orbit.camera);
    const {clientWidth, clientHeight} = this.canvas;
    return Math.abs(z) > 1 ? null : [(x + 1) / 2 * clientWidth / this.columns, (1 - y) / 2 * clientHeight];
  }

  /** @param {{clientX: number, clientY: number}} pointer @returns {?Hit} The nearest surface under it. */
  pick(pointer) {
    const {left, top, width, height} = this.canvas.getBoundingClientRect();
    const x = 2 * (pointer.clientX - left) / (width / this.columns) - 1;
    const caster = new THREE.Raycaster();
    caster.setFromCamera({x, y: 1 - 2 * (pointer.clientY - top) / height}, this.orbit.camera);
    const meshes = this.shapes.filter((shape) => shape.object.isMesh);
    const [hit] = x > 1 ? [] : caster.intersectObjects(meshes.map((shape) => shape.object));
    if (!hit) return null;
    const shape = meshes.find(({object}) => object === hit.object);
    return {shape, place: hit.point, point: hit.face.a, face: shape.faces[hit.faceIndex], ray: caster.ray.direction};
  }
}
