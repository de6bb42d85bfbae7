/** Draws boxes over a video, on the frame that they belong to. */

import { element } from "./dom.js";
import { caption } from "./people.js";

/** @typedef {import("./types.js").Track} Track */

/**
 * @typedef {object} Labels Who is in one frame.
 * @property {number} ticks The frame's time.
 * @property {number} width
 * @property {number} height
 * @property {Track[]} tracks
 */

export const TICKS_PER_SECOND = 90000;

/** Frames between two analysed ones keep the earlier one's boxes, for this long at most. */
const MAX_AGE_TICKS = TICKS_PER_SECOND / 2;

/** About five seconds, which covers the fallback's buffer. */
const KEPT = 64;

/** The same as for burned-in boxes. */
const PALETTE = ["#4ade80", "#60c8fa", "#facc15", "#e89cf9", "#2de4cf", "#fda85c"];

/**
 * @param {Track} track
 * @returns {string}
 */
export const colourOf = (track) => PALETTE[track.id % PALETTE.length];

export class Overlay {
  canvas = element("canvas", { ariaHidden: "true" });
  /** @type {Labels[]} */
  #recent = [];
  /** @type {number | undefined} */
  #ticks;
  /** @type {Labels | undefined} */
  #drawn;
  #resizes = new ResizeObserver(() => this.#draw());

  constructor() {
    this.#resizes.observe(this.canvas);
  }

  /** @param {Labels} labels */
  add(labels) {
    if (this.#recent.push(labels) > KEPT) this.#recent.shift();
    this.#match(); // their frame may be on the screen already
  }

  /** @param {Labels[]} all Those of a whole clip. */
  load(all) {
    this.#recent = all;
    this.#match();
  }

  /** @param {number} ticks The time of the frame now shown. Only its low 32 bits count, as in RTP. */
  show(ticks) {
    this.#ticks = ticks;
    this.#match();
  }

  /** Forgets everything, for a connection whose clock may be another. */
  reset() {
    this.#recent = [];
    this.#ticks = undefined;
    this.#match();
  }

  close() {
    this.#resizes.disconnect();
  }

  #match() {
    let best;
    let bestAge = MAX_AGE_TICKS;
    for (const labels of this.#recent) {
      // `| 0` wraps with RTP's clock. A browser rounds media times to microseconds, hence the one tick.
      const age = this.#ticks === undefined ? -1 : (this.#ticks - labels.ticks + 1) | 0;
      if (age >= 0 && age < bestAge) [best, bestAge] = [labels, age];
    }
    if (best === this.#drawn) return;
    this.#drawn = best;
    this.#draw();
  }

  #draw() {
    const { canvas } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    const pen = canvas.getContext("2d");
    if (!pen) return;
    const [pixelsX, pixelsY] = [width, height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== pixelsX || canvas.height !== pixelsY) [canvas.width, canvas.height] = [pixelsX, pixelsY];
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, width, height);
    const labels = this.#drawn;
    const video = canvas.parentElement?.querySelector("video");
    if (!labels || !video?.videoWidth) return;

    // The video is centred in the same area, as large as fits. Boxes from a substream may be on a picture of another shape.
    const { videoWidth, videoHeight } = video;
    const scale = Math.min(width / videoWidth, height / videoHeight);
    const left = (width - scale * videoWidth) / 2;
    const top = (height - scale * videoHeight) / 2;
    const stretch = [videoWidth / labels.width, videoHeight / labels.height];
    const size = Math.round(Math.min(Math.max(width / 60, 10), 15));
    pen.font = `600 ${size}px system-ui, sans-serif`;
    pen.textBaseline = "middle";
    pen.lineWidth = 2;
    for (const track of labels.tracks) {
      const [x, y, w, h] = track.box.map((n, i) => n * scale * stretch[i % 2]);
      pen.strokeStyle = pen.fillStyle = colourOf(track);
      pen.strokeRect(left + x, top + y, w, h);
      const text = caption(track);
      const [plateWidth, plateHeight] = [pen.measureText(text).width + 8, size + 5];
      const plateX = Math.max(0, Math.min(left + x - 1, width - plateWidth));
      const plateY = Math.max(0, top + y - plateHeight);
      pen.fillRect(plateX, plateY, plateWidth, plateHeight);
      pen.fillStyle = "#05080b";
      pen.fillText(text, plateX + 4, plateY + plateHeight / 2 + 1);
    }
  }
}
