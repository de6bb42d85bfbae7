/** Each figure over weeks or months, against the person's own usual. */

import { element, place } from "./dom.js";
import { dateName } from "./nights.js";
import { daysAfter, duration } from "./words.js";

/** @typedef {import("./types.js").Day} Day */

/** @param {number} minutes Since noon. */
const timeOfDay = (minutes) => new Date(Date.UTC(2000, 0, 1, 12, Math.round(minutes))).toJSON().slice(11, 16);

/** @type {[string, string, (value: number) => string, number][]} The last is the least that a plot spans, so that chance does not look like a change. */
const FIGURES = [
  ["night_exits", "Out of bed at night", (n) => `${Math.round(10 * n) / 10}×`, 4],
  ["up", "Up at", timeOfDay, 240],
  ["to_bed", "To bed at", timeOfDay, 240],
  ["walk_speed", "Walking speed", (speed) => `${speed.toFixed(2)} m/s`, 0.2],
  ["rise_seconds", "Time to rise from a seat", (seconds) => `${seconds.toFixed(1)} s`, 2],
  ["walk_seconds", "Walking, each day", duration, 1200],
  ["sit_seconds", "Sitting, each day", duration, 4 * 3600],
  ["lie_seconds", "Lying, each day", duration, 4 * 3600],
];

/** @param {(number | undefined)[]} values */
function mean(values) {
  const given = values.filter((value) => value !== undefined);
  return given.length > 0 ? given.reduce((sum, value) => sum + value) / given.length : undefined;
}

/**
 * A dot stands for a day, or in longer periods for the mean of a week or of four.
 * @param {Day[]} days Newest first.
 * @param {number} period In days.
 * @returns {HTMLElement[]}
 */
export function trendPlots(days, period) {
  const step = period > 365 ? 28 : period > 60 ? 7 : 1;
  const groups = Array.from({ length: Math.ceil(period / step) }, (_, i) => days.slice(i * step, (i + 1) * step));
  const ends = [dateName(daysAfter(days[0].day, 1 - period), { day: "numeric", month: "short", year: period > 60 ? "numeric" : undefined }), "Now"];
  return FIGURES.flatMap(([figure, title, word, leastSpan]) => {
    const points = groups.map((group) => ({
      day: group.at(-1)?.day ?? "",
      value: mean(group.map((day) => day.figures[figure])),
      usual: mean(group.map((day) => day.usual[figure])),
      changed: 2 * group.filter((day) => day.changes.some((change) => change.figure === figure)).length > group.length,
    }));
    const values = points.flatMap(({ value, usual }) => [value, usual]).filter((value) => value !== undefined);
    if (!values.some(Boolean) && (figure !== "night_exits" || values.length === 0)) return [];
    const [least, most] = [Math.min(...values), Math.max(...values)];
    const span = Math.max(most - least, leastSpan);
    const low = Math.max((least + most - span) / 2, 0);
    /** @type {(mark: HTMLElement, i: number, value: number) => HTMLElement} */
    const put = (mark, i, value) => place(mark, { left: 1 - (i + 0.5) / points.length, top: 1 - (value - low) / span });
    const marks = points.flatMap(({ day, value, usual, changed }, i) => [
      usual === undefined ? "" : place(put(element("i"), i, usual), { width: 0.7 / points.length }),
      value === undefined ? "" : put(element("b", { className: changed ? "changed" : "", title: `${dateName(day, { dateStyle: "medium" })}: ${word(value)}` }), i, value),
    ]);
    const [last, usual] = [points.find(({ value }) => value !== undefined)?.value, days.find((day) => figure in day.usual)?.usual[figure]];
    const words = [last === undefined ? "" : `${step === 1 ? "Latest" : "Lately"} ${word(last)}`, usual === undefined ? "" : `usually ${word(usual)}`].filter(Boolean).join(", ");
    /** @type {(className: string, texts: string[]) => HTMLElement} */
    const axis = (className, texts) => element("div", { className, ariaHidden: "true" }, ...texts.map((text) => element("span", {}, text)));
    return element(
      "figure",
      { className: "trend" },
      element("figcaption", {}, element("strong", {}, title), element("span", { className: "quiet" }, words)),
      axis("scale", [word(low + span), word(low)]),
      element("div", { className: "dots", ariaHidden: "true" }, ...marks),
      axis("day-axis", ends),
    );
  });
}
