/** One day's activity: a lane for each action, and one for the events. */

import { read } from "./api.js";
import { button, hint } from "./controls.js";
import { element, place, redraw, vector } from "./dom.js";
import { onEvent } from "./house.js";
import { clock, daysAfter, duration, longDay } from "./words.js";

/** @typedef {import("./types.js").Activity} Activity */
/** @typedef {import("./types.js").Event} Event */

const SLOT_MS = 300_000;
const HOUR_MS = 3_600_000;
const EVERY_MS = 60_000;

/** How many actions show until the user asks for all: the commonest. */
const FEW = 5;

export class Timeline {
  #title = element("h2", { ariaLive: "polite" });
  #lanes = element("div", { className: "lanes" });
  #camera = "";
  /** "" follows today. */
  #day = "";
  #shown = "";
  #all = element("input", { type: "checkbox" });

  /**
   * @param {AbortSignal} signal
   * @param {(day: string) => void} goToDay Has the whole view show a day.
   */
  constructor(signal, goToDay) {
    /** @type {(label: string, ariaLabel: string, day: () => string) => HTMLElement} */
    const go = (label, ariaLabel, day) => button(label, () => goToDay(day()), { className: "small", ariaLabel });
    const header = element(
      "header",
      { className: "row" },
      this.#title,
      element("label", { className: "check" }, this.#all, "All actions"),
      go("‹", "The day before", () => daysAfter(this.#day || this.#shown, -1)),
      go("Today", "Today", () => ""),
      go("›", "The day after", () => daysAfter(this.#day || this.#shown, 1)),
    );
    this.root = element("section", { className: "card panel timeline", ariaLabel: "Activity" }, header, this.#lanes);
    const refresh = () => this.show(this.#camera, this.#day).catch(() => {});
    this.#all.onchange = refresh;
    const timer = setInterval(refresh, EVERY_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
    onEvent(signal, (event) => event && !document.getElementById(`mark-${event.id}`) && refresh());
  }

  /**
   * @param {string} camera "" for all.
   * @param {string} day
   */
  async show(camera, day) {
    [this.#camera, this.#day] = [camera, day];
    /** @type {Activity} */
    const activity = await read(`api/activity?${new URLSearchParams({ camera, day, summed: "true" })}`);
    /** @type {Event[]} */
    const events = await read(`api/events?${new URLSearchParams({ camera, since: activity.start, until: activity.end, limit: "1000" })}`);
    if (camera !== this.#camera || day !== this.#day) return;
    this.#shown = activity.start.slice(0, 10);
    this.#title.textContent = longDay(activity.start);
    const most = this.#all.checked ? Infinity : FEW;
    redraw(this.#lanes, [activity, events, most], () => lanes(activity, events, most));
  }
}

/**
 * @param {Activity} activity
 * @param {Event[]} events
 * @param {number} most How many actions.
 * @returns {HTMLElement[]}
 */
function lanes(activity, events, most) {
  if (activity.slots.length + events.length === 0) return [hint("Nobody was seen, and nothing happened.")];
  const start = Date.parse(activity.start);
  const length = Date.parse(activity.end) - start;

  /** @type {Map<string, {total: number, slots: Map<string, number>}>} */
  const actions = new Map();
  for (const { action, start: slot, seconds } of activity.slots) {
    const sum = actions.get(action) ?? { total: 0, slots: new Map() };
    sum.total += seconds;
    sum.slots.set(slot, seconds);
    actions.set(action, sum);
  }
  /** @type {(name: string, total: string, ...marks: Node[]) => HTMLElement[]} */
  const lane = (name, total, ...marks) => [
    element("span", { title: name }, name),
    element("div", { className: "lane" }, ...marks),
    element("span", { className: "quiet" }, total),
  ];
  /** @param {[string, number]} slot */
  const bar = ([slot, seconds]) => {
    const height = 0.35 + 0.65 * Math.min(1, (1000 * seconds) / SLOT_MS);
    const shape = { x: (Date.parse(slot) - start) / SLOT_MS, y: 1 - height, width: 1, height };
    return vector("rect", shape, vector("title", {}, `${clock(slot)}: ${duration(seconds)}`));
  };
  // The list below reaches the same events by keyboard.
  const marks = events.map(({ id, time, message, urgent }) => {
    const link = { id: `mark-${id}`, href: `#events/${id}`, title: `${clock(time)}: ${message}`, tabIndex: -1, className: urgent ? "urgent" : "" };
    return place(element("a", link), { left: (Date.parse(time) - start) / length });
  });
  // Clocks change in the small hours, so later ones are counted back from the day's end.
  const hours = [0, 6, 12, 18, 24].map((hour) =>
    place(element("span", {}, `${hour}:00`), { left: hour && 1 - ((24 - hour) * HOUR_MS) / length }),
  );
  const view = { viewBox: `0 0 ${length / SLOT_MS} 1`, preserveAspectRatio: "none", "aria-hidden": "true" };
  return [
    ...lane("Events", events.length < 1000 ? String(events.length) : "1000+", ...marks),
    ...[...actions]
      .filter(([, { total }]) => total >= 1)
      .sort(([, a], [, b]) => b.total - a.total)
      .slice(0, most)
      .flatMap(([action, { total, slots }]) => lane(action, duration(total), vector("svg", view, ...[...slots].map(bar)))),
    element("div", { className: "hours quiet", ariaHidden: "true" }, ...hours),
  ];
}
