/** A bar of time: what was recorded, its gaps, its actions and its events, with a preview under the pointer. Times are Unix milliseconds. */

import { element, place, redraw } from "./dom.js";
import { recordingPath } from "./playback.js";

/**
 * @typedef {object} Footage
 * @property {{from: number, to: number, gap?: string}[]} spans
 * @property {{from: number, to: number, action: string}[]} marks
 * @property {import("./types.js").Event[]} events
 */

/** @type {Record<string, string>} */
export const GAPS = {
  stopped: "watchd was not recording",
  offline: "the camera was offline",
  format: "the camera changed its size or codec",
  clock: "the clock was changed",
  disk: "the disk was full, slow or gone",
  paused: "the camera was paused",
  nobody: "nobody was in view",
  deleted: "it was deleted to make room",
};

/** How many times are written under the bar. Each length of the bar divides by it into whole minutes. */
const LABELS = 4;

/** How many actions have a lane: the commonest. */
const LANES = 5;

/** @type {Record<string, number>} */
const STEPS_MS = { ArrowLeft: -10_000, ArrowRight: 10_000, PageDown: -600_000, PageUp: 600_000 };

export class Scrubber {
  #camera;
  #clock;
  #lanes = element("div", { className: "strips" });
  #axis = element("div", { className: "ticks quiet", ariaHidden: "true" });
  #head = element("div", { className: "head" });
  #picture = element("img", { alt: "" });
  #caption = element("span");
  #preview = element("div", { className: "preview", hidden: true }, this.#picture, this.#caption);
  #bar = element("div", { className: "bar", role: "slider", tabIndex: 0, ariaLabel: "Time" }, this.#lanes, this.#head, this.#preview);
  root = element("div", { className: "scrubber" }, this.#bar, this.#axis);
  /** @type {Footage} */
  #footage = { spans: [], marks: [], events: [] };
  #from = 0;
  #to = 1;
  #time = 0;
  /** The picture to fetch once the one on its way has come. */
  #wanted = "";

  /**
   * @param {string} camera
   * @param {(time: number) => string} clock Words a time.
   * @param {(time: number) => void} seek
   */
  constructor(camera, clock, seek) {
    this.#camera = camera;
    this.#clock = clock;
    const bar = this.#bar;
    /** @param {MouseEvent} event */
    const timeAt = ({ clientX }) => {
      const { left, width } = bar.getBoundingClientRect();
      return Math.round(this.#from + Math.min(Math.max((clientX - left) / width, 0), 1) * (this.#to - this.#from));
    };
    bar.onpointerdown = (event) => {
      bar.setPointerCapture(event.pointerId);
      this.#showPreview(timeAt(event));
    };
    bar.onpointermove = (event) => this.#showPreview(timeAt(event));
    bar.onpointerleave = () => (this.#preview.hidden = true);
    bar.onpointerup = (event) => seek(timeAt(event));
    bar.onkeydown = (event) => {
      if (!(event.key in STEPS_MS)) return;
      event.preventDefault();
      seek(this.#time + STEPS_MS[event.key]);
    };
    this.#picture.onload = this.#picture.onerror = () => this.#fetchPicture();
  }

  /**
   * @param {Footage} footage
   * @param {number} from
   * @param {number} to
   * @param {string} action One to give a lane, however rare it is.
   */
  show(footage, from, to, action) {
    [this.#footage, this.#from, this.#to] = [footage, from, to];
    redraw(this.#lanes, [footage, from, to, action], () => this.#drawLanes(action));
    this.#axis.replaceChildren(...Array.from({ length: LABELS }, (_, i) => element("span", {}, this.#clock(from + (i * (to - from)) / LABELS))));
    Object.assign(this.#bar, { ariaValueMin: "0", ariaValueMax: String(Math.round((to - from) / 1000)) });
    this.moveTo(this.#time);
  }

  /** @param {number} time */
  moveTo(time) {
    this.#time = time;
    this.#head.hidden = time < this.#from || time > this.#to;
    place(this.#head, { left: this.#share(time) });
    Object.assign(this.#bar, { ariaValueNow: String(Math.max(Math.round((time - this.#from) / 1000), 0)), ariaValueText: this.#clock(time) });
  }

  /** @param {number} time */
  #share = (time) => Math.min(Math.max((time - this.#from) / (this.#to - this.#from), 0), 1);

  /** @param {string} chosen */
  #drawLanes(chosen) {
    const { spans, marks, events } = this.#footage;
    /** @type {(label: string, parts: {from: number, to: number, className: string}[]) => HTMLElement} */
    const lane = (label, parts) => {
      const drawn = parts
        .filter(({ from, to }) => to >= this.#from && from <= this.#to)
        .map(({ from, to, className }) => place(element("i", { className }), { left: this.#share(from), width: this.#share(to) - this.#share(from) }));
      return element("div", {}, ...drawn, element("span", {}, label));
    };
    const gaps = spans.flatMap(({ from, gap }, i) => (i > 0 && gap !== "nobody" ? [{ from: spans[i - 1].to, to: from, className: "gap" }] : []));
    /** @type {Map<string, number>} */
    const totals = new Map(chosen ? [[chosen, Infinity]] : []);
    for (const { action, from, to } of marks) totals.set(action, (totals.get(action) ?? 0) + to - from);
    const actions = [...totals].sort((a, b) => b[1] - a[1]).slice(0, LANES);
    return [
      lane("recorded", [...spans.map((span) => ({ ...span, className: "kept" })), ...gaps]),
      lane("events", events.map(({ time, urgent }) => ({ from: Date.parse(time), to: Date.parse(time), className: urgent ? "urgent" : "raised" }))),
      ...actions.map(([name]) => lane(name, marks.filter(({ action }) => action === name).map((mark) => ({ ...mark, className: "acted" })))),
    ];
  }

  /** @param {number} time */
  #showPreview(time) {
    const span = this.#footage.spans.find(({ to }) => to > time);
    const kept = span !== undefined && span.from <= time;
    const near = (this.#to - this.#from) / 200;
    const event = this.#footage.events.find((one) => Math.abs(Date.parse(one.time) - time) < near);
    this.#caption.textContent = [this.#clock(time), event?.message ?? (kept ? "" : GAPS[span?.gap ?? ""])].filter(Boolean).join(": ");
    this.#preview.style.setProperty("--at", `${100 * this.#share(time)}%`);
    this.#preview.hidden = false;
    this.#picture.hidden = !kept;
    this.#wanted = kept ? recordingPath(this.#camera, "/picture", { at: time }) : "";
    if (this.#picture.complete) this.#fetchPicture();
  }

  #fetchPicture() {
    if (this.#wanted) this.#picture.src = this.#wanted;
    this.#wanted = "";
  }
}
