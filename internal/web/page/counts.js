/** How many went in and out across each line, by the hour. */

import { read } from "./api.js";
import { button, complain, hint, panel, row, table } from "./controls.js";
import { element } from "./dom.js";
import { dateName } from "./nights.js";
import { daysAfter } from "./words.js";

/** @typedef {import("./types.js").Count} Count */

/**
 * @param {string} camera
 * @param {string} today The date on the box.
 * @returns {HTMLElement} A panel that fills itself.
 */
export function countsPanel(camera, today) {
  const [title, body] = [element("strong", { role: "status" }), element("div", { className: "trends" })];
  let date = today;
  /** @param {number} days */
  const turn = async (days) => {
    const wanted = (date = daysAfter(date, days));
    /** @type {Count[]} */
    const counts = await read(`api/counts?${new URLSearchParams({ camera, since: date, until: daysAfter(date, 1) })}`);
    if (wanted !== date) return;
    title.textContent = date === today ? "Today" : dateName(date, { dateStyle: "medium" });
    const names = [...new Set(counts.map(({ line }) => line))];
    body.replaceChildren(...(names.length > 0 ? names.map((name) => totals(name, counts.filter(({ line }) => line === name))) : [hint("No crossing was seen.")]));
  };
  const csv = element("a", { className: "button small", href: `api/counts.csv?${new URLSearchParams({ camera })}`, download: "" }, "Export CSV");
  const small = { className: "small" };
  turn(0).catch(complain);
  return panel("In and out", row(button("←", () => turn(-1), { ...small, ariaLabel: "Earlier" }), title, button("→", () => turn(1), { ...small, ariaLabel: "Later" }), csv), body);
}

/**
 * @param {string} line
 * @param {Count[]} counts
 */
function totals(line, counts) {
  /** @param {"in" | "out"} way */
  const sum = (way) => String(counts.reduce((total, count) => total + count[way], 0));
  const hours = counts.map((count) => [count.hour.slice(11, 16), String(count.in), String(count.out)]);
  return table([line, "In", "Out"], [...hours, ["Total", sum("in"), sum("out")].map((text) => element("strong", {}, text))]);
}
