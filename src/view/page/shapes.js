// A part as something that three.js draws. Lights are fixed to the camera, so any side can be judged.
import * as THREE from './three.module.js';

/** @typedef {import('./state.js').Part} Part */

const TET_FACES = [[0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2]];
const ROOT_SHADE = 0.45;

const VERTEX = `
  attribute vec3 tint;
  attribute float glow;
  varying vec3 color, smoothNormal, place;
  void main() {
    color = mix(tint, vec3(1.3, 0.6, 0.08), 0.5 * glow);
    smoothNormal = normalMatrix * normal;
    place = (modelViewMatrix * vec4(position, 1.0)).xyz;
    gl_Position = projectionMatrix * vec4(place, 1.0);
    gl_PointSize = 5.0;
  }`;

/** @param {string} shading Sets `lit` from `color`. @returns {THREE.ShaderMaterial} */
const material = (shading) => new THREE.ShaderMaterial({
  vertexShader: VERTEX,
  fragmentShader: `
    varying vec3 color, smoothNormal, place;
    const vec3 KEY = vec3(-0.45, 0.6, 0.66);
    void main() {
      vec3 lit = color;
      ${shading}
      gl_FragColor = vec4(pow(lit, vec3(1.0 / 2.2)), 1.0);
    }`,
  side: THREE.DoubleSide,
  extensions: {derivatives: true},
});

// Where the smooth normal strays far from the face's own, the edge is a hard one.
const SURFACE = material(`
  vec3 facet = normalize(cross(normalize(dFdx(place)), normalize(dFdy(place))));
  vec3 n = smoothNormal / max(length(smoothNormal), 0.001);
  n = abs(dot(n, facet)) < 0.85 ? facet : n * sign(dot(n, facet));
  float shine = pow(max(dot(n, normalize(KEY - normalize(place))), 0.0), 40.0);
  lit = color * (0.16 + 0.07 * n.y + 0.85 * max(dot(n, KEY), 0.0) + 0.18 * max(dot(n, vec3(0.8, 0.0, 0.6)), 0.0)) +
        0.05 * shine;`);
// A hair's normal is the way that it grows, and its length is the share of light that gets in so deep.
const HAIR = material('lit *= length(smoothNormal) * (0.75 + 0.35 * dot(normalize(smoothNormal), KEY));');
const PLAIN = material('');
const DOT = material('if (length(gl_PointCoord - 0.5) > 0.5) discard;');

/** @param {Int32Array} starts @param {Int32Array} corners @returns {{indices: number[], faces: number[]}} */
function fans(starts, corners) {
  const indices = [];
  const faces = [];
  for (let face = 0; face + 1 < starts.length; face++) {
    for (let i = starts[face] + 1; i + 1 < starts[face + 1]; i++) {
      indices.push(corners[starts[face]], corners[i], corners[i + 1]);
      faces.push(face);
    }
  }
  return {indices, faces};
}

/** @param {Int32Array} corners @returns {number[]} The triangles that only one tet has. */
function hull(corners) {
  const lone = new Map();
  for (let first = 0; first < corners.length; first += 4) {
    for (const face of TET_FACES) {
      const triangle = face.map((corner) => corners[first + corner]);
      const key = String([...triangle].sort());
      if (!lone.delete(key)) lone.set(key, triangle);
    }
  }
  return [...lone.values()].flat();
}

/** @param {Int32Array} starts @returns {number[]} */
function segments(starts) {
  const indices = [];
  for (let curve = 0; curve + 1 < starts.length; curve++) {
    for (let i = starts[curve] + 1; i < starts[curve + 1]; i++) indices.push(i - 1, i);
  }
  return indices;
}

/**
 * As three.js's computeVertexNormals, without its cost of going through vector objects.
 * @param {Float32Array} normals @param {Float32Array} points @param {ArrayLike<number>} indices
 */
function smoothNormals(normals, points, indices) {
  normals.fill(0);
  for (let i = 0; i < indices.length; i += 3) {
    const a = 3 * indices[i], b = 3 * indices[i + 1], c = 3 * indices[i + 2];
    for (let k = 0, u = 1, v = 2; k < 3; u = v, v = k++) {
      const area = (points[b + u] - points[a + u]) * (points[c + v] - points[a + v]) -
        (points[b + v] - points[a + v]) * (points[c + u] - points[a + u]);
      normals[a + k] += area;
      normals[b + k] += area;
      normals[c + k] += area;
    }
  }
  for (let i = 0; i < normals.length; i += 3) {
    const length = Math.sqrt(normals[i] ** 2 + normals[i + 1] ** 2 + normals[i + 2] ** 2) || 1;
    for (let k = 0; k < 3; k++) normals[i + k] /= length;
  }
}

/** @param {Float32Array} normals @param {Float32Array} points @param {Int32Array} starts */
function combNormals(normals, points, starts) {
  for (let curve = 0; curve + 1 < starts.length; curve++) {
    const root = 3 * starts[curve], tip = 3 * starts[curve + 1] - 3;
    const x = points[tip] - points[root];
    const y = points[tip + 1] - points[root + 1] || Number.EPSILON; // So that a hair of no length has a direction.
    const z = points[tip + 2] - points[root + 2];
    const scale = 1 / Math.sqrt(x * x + y * y + z * z);
    const gain = scale * (1 - ROOT_SHADE) / ((tip - root) / 3 || 1);
    for (let i = root, shade = scale * ROOT_SHADE; i <= tip; i += 3, shade += gain) {
      normals[i] = x * shade;
      normals[i + 1] = y * shade;
      normals[i + 2] = z * shade;
    }
  }
}

/** @param {Part} part @returns {string} Parts with the same key can share a shape. */
export const topologyOf = (part) =>
  [part.kind, part.arrays['.points'].numbers.length, ...['.starts', '.corners', 'parent'].map((name) =>
    part.arrays[name] && part.arrays[name].id)].join(' ');

export class Shape {
  /** @param {Part} part */
  constructor(part) {
    const numbers = (name) => part.arrays[name] && part.arrays[name].numbers;
    const count = numbers('.points').length / 3;
    this.geometry = new THREE.BufferGeometry();
    for (const [name, width] of [['position', 3], ['normal', 3], ['tint', 3], ['glow', 1]]) {
      this.geometry.setAttribute(name, new THREE.BufferAttribute(new Float32Array(width * count), width));
    }
    /** @type {number[]} For each triangle of a mesh, its polygon. */
    this.faces = [];
    if (numbers('.corners')) {
      const {indices, faces = []} = part.kind === 'tets' ? {indices: hull(numbers('.corners'))}
        : fans(numbers('.starts'), numbers('.corners'));
      this.faces = faces;
      this.object = new THREE.Mesh(this.geometry, SURFACE);
      this.geometry.setIndex(indices);
    } else if (numbers('.starts')) {
      this.object = new THREE.LineSegments(this.geometry, HAIR);
      this.geometry.setIndex(segments(numbers('.starts')));
    } else {
      this.object = new THREE.Points(this.geometry, DOT);
      if (part.kind === 'pose' || part.kind === 'clip') this.addBones(numbers('parent'));
    }
    this.object.frustumCulled = false;
    this.keys = {};
  }

  /** @param {Float32Array} parents */
  addBones(parents) {
    const geometry = new THREE.BufferGeometry();
    geometry.attributes = this.geometry.attributes;
    geometry.setIndex([...parents].flatMap((parent, joint) => parent < 0 ? [] : [parent, joint]));
    const bones = new THREE.LineSegments(geometry, PLAIN);
    bones.frustumCulled = false;
    this.object.add(bones);
  }

  /**
   * Fills one of the geometry's attributes, unless it has this key already.
   * @param {string} name
   * @param {{key: string, paint: () => ArrayLike<number>}} source
   * @returns {boolean} Whether it changed.
   */
  load(name, {key, paint}) {
    if (this.keys[name] === key) return false;
    this.keys[name] = key;
    this.geometry.attributes[name].array.set(paint());
    this.geometry.attributes[name].needsUpdate = true;
    return true;
  }

  /** @param {Part} part */
  move(part) {
    const {id, numbers} = part.arrays['.points'];
    this.part = part;
    this.object.position.fromArray(part.origin);
    if (!this.load('position', {key: id, paint: () => numbers})) return;
    this.geometry.boundingBox = this.geometry.boundingSphere = null;
    const {normal} = this.geometry.attributes;
    if (this.faces.length) smoothNormals(normal.array, numbers, this.geometry.index.array);
    if (this.object.isLineSegments) combNormals(normal.array, numbers, part.arrays['.starts'].numbers);
    normal.needsUpdate = true;
  }

  /** @returns {THREE.Box3} In the world. */
  get bounds() {
    if (!this.geometry.boundingBox) this.geometry.computeBoundingBox();
    return this.geometry.boundingBox.clone().translate(this.object.position);
  }

  dispose() {
    this.object.traverse((object) => object.geometry.dispose());
    this.object.parent.remove(this.object);
  }
}
