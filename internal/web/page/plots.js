/** Small plots. Their words are HTML, so they keep their size at any width. */

import { element, place, vector } from "./dom.js";
import { percent } from "./words.js";

/**
 * @typedef {object} Series
 * @property {string} title
 * @property {number[]} values At even steps.
 * @property {[number, number]} range The values at the bottom and the top.
 * @property {(value: number) => string} word
 * @property {[string, string]} ends What the left and the right end stand for.
 * @property {number} [places] How many values fill the plot. Fewer keep to its right.
 * @property {string[]} [notes] One for each value, which then gets a dot.
 */

/**
 * @param {Series} series
 * @returns {HTMLElement}
 */
export function linePlot({ title, values, range: [low, high], word, ends, places = values.length, notes = [] }) {
  const points = values.map((value, i) => [1 - (values.length - 1 - i) / Math.max(places - 1, 1), (high - value) / (high - low)]);
  const under = points.length > 0 ? [[points[0][0], 1], ...points, [1, 1]] : [];
  const line = vector(
    "svg",
    { viewBox: "0 0 1 1", preserveAspectRatio: "none" },
    vector("polygon", { points: under.join(" ") }),
    vector("polyline", { points: points.join(" ") }),
  );
  const dots = notes.map((note, i) => place(element("span", { title: note }), { left: points[i][0], top: points[i][1] }));
  /** @type {(className: string, words: string[]) => HTMLElement} */
  const axis = (className, words) => element("div", { className, ariaHidden: "true" }, ...words.map((text) => element("span", {}, text)));
  const last = values.at(-1);
  return element(
    "figure",
    { className: "plot" },
    element("figcaption", {}, title, element("strong", {}, last === undefined ? "…" : word(last))),
    axis("up", [word(high), word(low)]),
    element("div", { className: "area", ariaHidden: "true" }, line, ...dots),
    axis("along", ends),
  );
}

/**
 * @param {string} title
 * @param {{name: string, share: number, chosen: boolean}[]} bars
 * @returns {HTMLElement}
 */
export const barPlot = (title, bars) =>
  element(
    "figure",
    { className: "bars" },
    element("figcaption", {}, title),
    ...bars.flatMap(({ name, share, chosen }) => [
      element(chosen ? "strong" : "span", {}, name),
      meter(share, chosen ? "" : "faint"),
      element("span", {}, percent(share)),
    ]),
  );

/**
 * @param {number} share
 * @param {string} tone
 */
export const meter = (share, tone) =>
  element("div", { className: `meter ${tone}` }, place(element("div"), { width: Math.min(Math.max(share, 0), 1) }));
