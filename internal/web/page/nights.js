/** Each night as a band from noon to noon. What was not seen is hatched, and never looks like sleep. */

import { button, hint } from "./controls.js";
import { element, place } from "./dom.js";
import { daysAfter, duration } from "./words.js";

/** @typedef {import("./types.js").Day} Day */

const AT_A_TIME = 7;
const DAY_MINUTES = 1440;
/** @type {Map<string, Intl.DateTimeFormat>} Each is slow to make, and the plots name hundreds of dates. */
const formats = new Map();

/** @param {string} time On the 24-hour clock, as in the summaries beside it. */
const clock = (time) => time.slice(11, 16);

/**
 * @param {string} date Such as 2027-03-01.
 * @param {Intl.DateTimeFormatOptions} options
 */
export function dateName(date, options) {
  const key = JSON.stringify(options);
  const format = formats.get(key) ?? new Intl.DateTimeFormat([], { timeZone: "UTC", ...options });
  formats.set(key, format);
  return format.format(new Date(date));
}

/** @param {Day} day */
export function nightName({ day }) {
  return `${dateName(day, { weekday: "long" })} to ${dateName(daysAfter(day, 1), { weekday: "long", day: "numeric", month: "long" })}`;
}

/**
 * Goes by the box's clock as the time is written, so that the rows line up when the clocks change.
 * @param {Day} day
 * @param {string} time
 * @returns {number} The share of the way through the day.
 */
function shareOf(day, time) {
  /** @param {string} text */
  const minutes = (text) => Date.parse(`${text.slice(0, 19)}Z`) / 60_000;
  return Math.min((minutes(time) - minutes(day.start)) / DAY_MINUTES, 1);
}

/**
 * @param {Day} day
 * @returns {HTMLElement}
 */
function band(day) {
  /** @type {(className: string, from: number, until: number) => HTMLElement} */
  const piece = (className, from, until) => place(element("span", { className }), { left: from, width: Math.max(until - from, 0) });
  const spans = day.band.map(({ from, until, in_bed }) => piece(in_bed ? "in" : "out", shareOf(day, from), shareOf(day, until)));
  const exits = (day.night?.exits ?? []).map(({ time, seconds }) => piece("exit", shareOf(day, time), shareOf(day, time) + seconds / 60 / DAY_MINUTES));
  const now = (Date.now() - Date.parse(day.start)) / (Date.parse(day.end) - Date.parse(day.start));
  return element("span", { className: "band", ariaHidden: "true" }, ...spans, ...exits, day.over ? "" : piece("later", now, 1));
}

/** @param {Day} day */
function night(day) {
  const { night, changes } = day;
  /** @type {(figure: string, text: string) => HTMLElement} */
  const marked = (figure, text) => element(changes.some((change) => change.figure === figure) ? "mark" : "span", {}, text);
  const up = night?.up ? clock(night.up) : night?.still_in_bed ? "in bed" : "?";
  const out = "night_exits" in day.figures ? `${day.figures.night_exits}× out` : "partly unseen";
  const times = night
    ? [marked("to_bed", night.to_bed ? clock(night.to_bed) : "?"), " – ", marked("up", up), " · ", marked("night_exits", out)]
    : [day.over ? "No night seen" : "Still to come"];
  const exits = (night?.exits ?? []).map(({ time, seconds }) => `${clock(time)} for ${duration(seconds)}`);
  const name = element("span", {}, dateName(day.day, { weekday: "short", day: "numeric", month: "short" }));
  return element(
    "details",
    {},
    element("summary", {}, name, element("span", {}, ...times), band(day)),
    element("p", {}, day.summary),
    exits.length > 0 ? hint(`Out of bed at ${exits.join(", ")}.`) : "",
  );
}

/**
 * @param {Day[]} days Newest first.
 * @returns {HTMLElement[]}
 */
export function nightBands(days) {
  const list = element("div", { className: "nights" });
  const more = button("Earlier nights", showMore, { className: "small" });
  function showMore() {
    const shown = list.childElementCount;
    list.append(...days.slice(shown, shown + Math.max(shown, AT_A_TIME)).map(night));
    more.hidden = list.childElementCount === days.length;
  }
  showMore();
  const key = [["in", "In bed"], ["exit", "Out at night"], ["out", "Up"], ["", "Not seen"]].map(([className, words]) =>
    element("li", {}, element("span", { className: "band" }, element("span", { className })), words),
  );
  const axis = element("div", { className: "day-axis", ariaHidden: "true" }, ...["Noon", "18:00", "Midnight", "06:00", "Noon"].map((time) => element("span", {}, time)));
  return [element("ul", { className: "day-key" }, ...key), axis, list, more];
}
