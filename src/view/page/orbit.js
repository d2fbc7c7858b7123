// A camera that turns about a target.
import {clamp, drag} from './dom.js';
import * as THREE from './three.module.js';

const FIELD_DEGREES = 30;
const RADIANS_PER_PIXEL = 0.007;
const ZOOM_PER_PIXEL = 0.0012;
const STEEPEST = 1.55;
const MARGIN = 1.25;

export class Orbit {
  /** @param {HTMLElement} surface @param {() => void} moved Called after each move. */
  constructor(surface, moved) {
    this.camera = new THREE.PerspectiveCamera(FIELD_DEGREES);
    this.target = new THREE.Vector3();
    Object.assign(this, {surface, moved, distance: 3, yaw: -0.5, pitch: 0.15});
    surface.addEventListener('contextmenu', (event) => event.preventDefault());
    surface.addEventListener('wheel', (event) => {
      event.preventDefault();
      this.distance = clamp(this.distance * Math.exp(event.deltaY * ZOOM_PER_PIXEL), 1e-4, 1e6);
      this.update();
    });
  }

  /** @param {PointerEvent} down Turns, or with Shift or another button, pans. */
  grab(down) {
    drag(down, (event, dx, dy) => {
      if (down.button || down.shiftKey) {
        const step = new THREE.Vector3(-dx, dy, 0).applyQuaternion(this.camera.quaternion);
        this.target.addScaledVector(step, this.metresPerPixel);
      } else {
        this.yaw -= dx * RADIANS_PER_PIXEL;
        this.pitch = clamp(this.pitch + dy * RADIANS_PER_PIXEL, -STEEPEST, STEEPEST);
      }
      this.update();
    });
  }

  /** @returns {number} At the target. */
  get metresPerPixel() {
    return 2 * this.distance * Math.tan(FIELD_DEGREES * Math.PI / 360) / this.surface.clientHeight;
  }

  /** @param {THREE.Box3} box */
  frame(box) {
    if (box.isEmpty()) return;
    const size = box.getSize(new THREE.Vector3());
    const wide = Math.max(size.x, size.z);
    const reach = Math.max(size.y, wide / Math.min(this.camera.aspect, 1.6), 1e-3);
    box.getCenter(this.target);
    this.distance = MARGIN * reach / (2 * Math.tan(FIELD_DEGREES * Math.PI / 360)) + wide / 4;
    this.update();
  }

  update() {
    const {camera, distance} = this;
    camera.position.setFromSphericalCoords(distance, Math.PI / 2 - this.pitch, this.yaw).add(this.target);
    camera.lookAt(this.target);
    camera.near = distance / 50;
    camera.far = distance * 200;
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
    this.moved();
  }
}
