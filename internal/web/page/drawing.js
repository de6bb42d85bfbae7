/** Drawing and reshaping on a camera's picture, by pointer or by keyboard. */

import { button, hint, row } from "./controls.js";
import { element, place, vector } from "./dom.js";

/** @typedef {import("./types.js").Layout} Layout */
/** @typedef {import("./types.js").Kind} Kind */
/** @typedef {import("./types.js").Shape} Shape */
/** @typedef {import("./types.js").Piece} Piece */

/** @type {Kind[]} */
export const KINDS = ["zones", "lines", "masks"];

/** What a new shape starts with: whoever draws a zone or a line expects to hear of it. */
const FRESH = { zones: { rest: false, alert: "enter" }, lines: {}, masks: {} };

/** A click this near a corner, in pixels, is on it. */
const NEAR_PX = 12;

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const HELP = {
  idle: "Draw a shape, or choose one to change it.",
  chosen: "Drag a corner, or press Enter on the name and use the arrow keys. A small dot adds a corner; Delete or a double click removes one.",
  area: "Click each corner, then Finish. By keyboard: arrows move, Space adds a corner, Enter finishes.",
  line: "Click both ends. By keyboard: arrows move, and Space places an end.",
};

/** @param {number[]} point */
const onPicture = (point) => point.map((n) => Math.round(1000 * Math.min(Math.max(n, 0), 1)) / 1000);

/** @type {<Placed extends HTMLElement>(placed: Placed, point: number[]) => Placed} */
const at = (placed, [left, top]) => place(placed, { left, top });

/**
 * @param {number[]} point
 * @param {KeyboardEvent} event Of an arrow key.
 */
const nudged = (point, event) => onPicture(point.map((n, i) => n + ARROWS[event.key][i] * (event.shiftKey ? 0.05 : 0.01)));

/** @param {number[][]} points */
const middle = (points) => [0, 1].map((i) => points.reduce((sum, point) => sum + point[i], 0) / points.length);

/**
 * A place for a shape's name. The middle of a floor that runs around a bed is on the bed,
 * so this is the middle of the widest stretch across the shape, nearest to half its height.
 * @param {number[][]} points
 */
export function within(points) {
  const heights = points.map(([, y]) => y);
  const [top, bottom] = [Math.min(...heights), Math.max(...heights)];
  let [place, best] = [middle(points), 0];
  for (const share of [0.2, 0.35, 0.5, 0.65, 0.8]) {
    const y = top + share * (bottom - top);
    const crossings = points.flatMap(([x1, y1], i) => {
      const [x2, y2] = points[(i + 1) % points.length];
      return y1 > y === y2 > y ? [] : [x1 + ((y - y1) / (y2 - y1)) * (x2 - x1)];
    });
    crossings.sort((a, b) => a - b);
    for (let i = 1; i < crossings.length; i += 2) {
      const worth = (crossings[i] - crossings[i - 1]) * (1 - Math.abs(share - 0.5));
      if (worth > best) [place, best] = [[(crossings[i - 1] + crossings[i]) / 2, y], worth];
    }
  }
  return place;
}

export class Drawing {
  /** Goes up when a shape is added or removed. */
  edition = 0;
  /** @type {Shape | undefined} */
  chosen;
  /** @type {{kind: Kind, points: number[][], cursor: number[]} | undefined} The shape being drawn. */
  #sketch;
  #changed;
  /** @type {Piece[]} What watchd has found by itself. */
  #found = [];
  #picture = element("div", { className: "picture" });
  #shapes = vector("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" });
  #labels = element("div", { className: "labels" });
  #handles = element("div", { className: "handles" });
  #board = element("div", { className: "board", role: "application", ariaLabel: "The camera's picture", tabIndex: -1 });
  #help = hint();
  #buttons = row(button("Finish", () => this.#finish(), { className: "primary small" }), button("Cancel", () => this.#cancel(), { className: "small" }));

  /**
   * @param {Layout} layout It is changed in place.
   * @param {() => void} changed
   */
  constructor(layout, changed) {
    this.layout = layout;
    this.#changed = changed;
    this.#help.role = "status";
    this.#board.append(this.#picture, this.#shapes, this.#labels, this.#handles);
    this.#board.onclick = (event) => this.#click(event);
    this.#board.onkeydown = (event) => this.#key(event);
    this.#board.onpointermove = (event) => {
      if (!this.#sketch) return;
      this.#sketch.cursor = this.#pointOf(event);
      this.#draw();
    };
    const footer = element("footer", {}, this.#help, this.#buttons);
    this.root = element("section", { className: "card drawing" }, element("div", { className: "easel" }, this.#board), footer);
    this.#draw();
  }

  /** @param {HTMLImageElement | undefined} picture */
  showPicture(picture) {
    if (picture) this.#board.style.setProperty("--shape", String(picture.naturalWidth / picture.naturalHeight));
    this.#picture.replaceChildren(picture ?? "No picture: the camera is paused, or has sent none.");
  }

  /** @param {Piece[]} pieces */
  showFound(pieces) {
    if (JSON.stringify(pieces) === JSON.stringify(this.#found)) return;
    this.#found = pieces;
    this.#draw();
  }

  /** @param {Layout} layout */
  load(layout) {
    [this.layout, this.chosen, this.#sketch] = [layout, undefined, undefined];
    this.edition++;
    this.#update();
  }

  /** @param {Kind} kind */
  begin(kind) {
    [this.chosen, this.#sketch] = [undefined, { kind, points: [], cursor: [0.5, 0.5] }];
    this.#update();
    this.#board.focus();
  }

  get sketching() {
    return Boolean(this.#sketch);
  }

  /** @returns {boolean} False if a shape is being drawn, and has too few corners to be finished. */
  settle() {
    this.#finish();
    return !this.#sketch;
  }

  /** @param {Shape | undefined} shape */
  choose(shape) {
    if (this.#sketch || shape === this.chosen) return;
    this.chosen = shape;
    this.#update();
  }

  /**
   * @param {Shape} shape
   * @param {Partial<Shape>} changes
   */
  edit(shape, changes) {
    Object.assign(shape, changes);
    this.#update();
  }

  /**
   * @param {Kind} kind
   * @param {Shape} shape
   */
  remove(kind, shape) {
    this.load({ ...this.layout, [kind]: this.layout[kind].filter((other) => other !== shape) });
  }

  /** @param {MouseEvent} event */
  #pointOf({ clientX, clientY }) {
    const { left, top, width, height } = this.#board.getBoundingClientRect();
    return onPicture([(clientX - left) / width, (clientY - top) / height]);
  }

  /** @param {MouseEvent} event */
  #click(event) {
    if (!this.#sketch) return;
    const point = this.#pointOf(event);
    const { clientWidth, clientHeight } = this.#board;
    const { points } = this.#sketch;
    // A click on the first corner closes the shape, and so does a double click.
    const on = [points[0], points.at(-1)].some((p) => p && Math.hypot((p[0] - point[0]) * clientWidth, (p[1] - point[1]) * clientHeight) < NEAR_PX);
    if (on) this.#finish();
    else this.#addCorner(point);
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const sketch = this.#sketch;
    if (!sketch) return;
    if (event.key in ARROWS) sketch.cursor = nudged(sketch.cursor, event);
    else if (event.key === " ") this.#addCorner(sketch.cursor);
    else if (event.key === "Backspace") sketch.points.pop();
    else if (event.key === "Enter") this.#finish();
    else if (event.key === "Escape") this.#cancel();
    else return;
    event.preventDefault();
    this.#draw();
  }

  /** @param {number[]} point */
  #addCorner(point) {
    const sketch = this.#sketch;
    if (!sketch || String(point) === String(sketch.points.at(-1))) return;
    sketch.points.push((sketch.cursor = point));
    if (sketch.kind === "lines") this.#finish();
    this.#draw();
  }

  #finish() {
    if (!this.#sketch) return;
    const { kind, points } = this.#sketch;
    if (points.length < (kind === "lines" ? 2 : 3)) return;
    const shapes = this.layout[kind];
    let number = 1;
    const name = () => `${kind.slice(0, -1)} ${number}`;
    while (shapes.some((shape) => shape.name === name())) number++;
    shapes.push({ name: name(), points, ...FRESH[kind] });
    this.load(this.layout);
    const input = document.getElementById(`${kind}-${shapes.length - 1}`);
    input?.focus();
    if (input instanceof HTMLInputElement) input.select();
  }

  #cancel() {
    const noun = this.#sketch?.kind.slice(0, -1);
    this.load(this.layout);
    document.getElementById(`draw-${noun}`)?.focus();
  }

  #update() {
    const shape = this.chosen;
    this.#handles.replaceChildren();
    shape?.points.forEach((_, i) => {
      this.#handles.append(this.#corner(shape, i));
      if (shape.points.length > 2) this.#handles.append(this.#midpoint(shape, i));
    });
    this.#draw();
    this.#changed();
  }

  /**
   * @param {Shape} shape
   * @param {number} i
   */
  #corner({ name, points }, i) {
    const handle = element("button", { className: "corner", ariaLabel: `Corner ${i + 1} of ${name}` });
    /** @param {number[]} point */
    const move = (point) => {
      points[i] = point;
      this.#draw();
      this.#changed();
    };
    const remove = () => {
      if (points.length <= 3) return;
      points.splice(i, 1);
      this.focusCorner(i % points.length);
    };
    handle.onpointerdown = (event) => handle.setPointerCapture(event.pointerId);
    handle.onpointermove = (event) => handle.hasPointerCapture(event.pointerId) && move(this.#pointOf(event));
    handle.ondblclick = remove;
    handle.onkeydown = (event) => {
      if (event.key in ARROWS) move(nudged(points[i], event));
      else if (event.key === "Delete" || event.key === "Backspace") remove();
      else return;
      event.preventDefault();
    };
    return handle;
  }

  /**
   * @param {Shape} shape
   * @param {number} i The corner before it.
   */
  #midpoint({ points }, i) {
    const onclick = () => {
      points.splice(i + 1, 0, onPicture(middle([points[i], points[(i + 1) % points.length]])));
      this.focusCorner(i + 1);
    };
    return element("button", { className: "midpoint", ariaLabel: `Add a corner after corner ${i + 1}`, onclick });
  }

  /** @param {number} i Among those of the chosen shape. */
  focusCorner(i) {
    this.#update();
    /** @type {NodeListOf<HTMLElement>} */ (this.#handles.querySelectorAll(".corner"))[i]?.focus();
  }

  /** Shows all as it now is. The handles only move, so that one being dragged stays in hand. */
  #draw() {
    this.#shapes.replaceChildren();
    this.#labels.replaceChildren();
    for (const { kind, points } of this.#found) {
      this.#shapes.append(vector("polygon", { points: points.join(" "), class: `found ${kind}` }));
      this.#labels.append(at(element("span", { className: "found" }, kind), within(points)));
    }
    for (const kind of KINDS) {
      for (const shape of this.layout[kind]) {
        const classes = [kind, shape.rest ? "rest" : "", shape === this.chosen ? "chosen" : ""].join(" ");
        const polygon = vector("polygon", { points: shape.points.join(" "), class: classes });
        polygon.onclick = () => this.choose(shape);
        this.#shapes.append(polygon);
        this.#labels.append(at(element("span", { className: "name" }, shape.name), within(shape.points)));
      }
    }
    const points = this.chosen?.points ?? [];
    const handles = (/** @type {string} */ name) => /** @type {NodeListOf<HTMLElement>} */ (this.#handles.querySelectorAll(name));
    handles(".corner").forEach((handle, i) => at(handle, points[i]));
    handles(".midpoint").forEach((handle, i) => at(handle, middle([points[i], points[(i + 1) % points.length]])));

    const sketch = this.#sketch;
    if (sketch) {
      this.#shapes.append(vector("polygon", { points: [...sketch.points, sketch.cursor].join(" "), class: `${sketch.kind} chosen` }));
      const dots = sketch.points.map((point) => at(element("span", { className: "corner" }), point));
      this.#labels.append(...dots, at(element("span", { className: "cursor" }), sketch.cursor));
    }
    this.#board.classList.toggle("sketching", Boolean(sketch));
    this.#board.tabIndex = sketch ? 0 : -1;
    this.#buttons.hidden = !sketch;
    const help = sketch ? HELP[sketch.kind === "lines" ? "line" : "area"] : HELP[this.chosen ? "chosen" : "idle"];
    if (this.#help.textContent !== help) this.#help.textContent = help;
  }
}
