/** How a room's nights and days have gone, against what is usual there. */

import { cameraPath, read } from "./api.js";
import { badge, cameraTabs, field, hint, panel, row, select } from "./controls.js";
import { countsPanel } from "./counts.js";
import { element } from "./dom.js";
import { cameraNames } from "./house.js";
import { nightBands, nightName } from "./nights.js";
import { trendPlots } from "./trends.js";

/** @typedef {import("./types.js").Day} Day */

/** @type {[number, string][]} */
const PERIODS = [[28, "4 weeks"], [182, "6 months"], [731, "2 years"]];
const MOST_TABS = 6;
const HALF_A_DAY_MS = 12 * 3600_000;

/** @type {import("./app.js").Show} */
export async function showDays(root, { subject, query }) {
  const camera = subject || cameraNames()[0];
  if (!camera) return; // a notice says that there are no cameras
  const [period] = PERIODS.find(([days]) => String(days) === query.get("days")) ?? PERIODS[0];
  const asked = new URLSearchParams({ camera, limit: String(period) });
  /** @type {[Day[], import("./types.js").Layout]} */
  const [days, { lines }] = await Promise.all([read(`api/days?${asked}`), read(`${cameraPath(camera)}/zones`)]);
  if (cameraNames().length > 1) root.append(chooser(camera));
  if (days.length === 0) return root.append(panel("Days", hint("Nothing has been recorded yet.")));

  const address = `#days/${encodeURIComponent(camera)}`;
  const periods = PERIODS.map(([length, name]) => element("a", { href: `${address}?days=${length}`, ariaCurrent: length === period ? "true" : null }, name));
  const csv = element("a", { className: "button small", id: "csv", href: `api/days.csv?${asked}`, download: "" }, "Export CSV");
  const plots = trendPlots(days, period);
  const trends = panel(
    "Against the usual",
    row(element("nav", { className: "tabs", ariaLabel: "Period" }, ...periods), csv),
    plots.length > 0 ? element("div", { className: "trends" }, ...plots) : hint("There is nothing to compare yet. The usual is known after about a week."),
    hint("The dashed line is the usual, and orange marks a change. A gap is a time that was not seen well enough, or had several people. These figures say what the camera saw, and nothing about anyone's health."),
  );
  const nights = days.some((day) => day.band.length > 0) ? panel("Nights", ...nightBands(days)) : "";
  const pastMidnight = Date.parse(days[0].end) - Date.now() < HALF_A_DAY_MS;
  const counts = lines.length > 0 ? countsPanel(camera, (pastMidnight ? days[0].end : days[0].start).slice(0, 10)) : "";
  root.append(latest(days), nights, counts, trends);
  if (query.has("days")) trends.scrollIntoView(); // whoever has changed the period is looking at the plots
}

/** @param {string} camera */
function chooser(camera) {
  if (cameraNames().length <= MOST_TABS) return cameraTabs("days", cameraNames(), camera);
  const choice = select(cameraNames().map((name) => [name]), camera);
  choice.onchange = () => (location.hash = `#days/${encodeURIComponent(choice.value)}`);
  return field("Camera", choice);
}

/**
 * Until the new night has begun, the last one is the news.
 * @param {Day[]} days
 */
function latest(days) {
  const day = days[0].night || days.length === 1 ? days[0] : days[1];
  const changed = day.changes.length > 0 ? row(badge("Not as usual", "warn")) : "";
  return panel(nightName(day), changed, element("p", { className: "summary" }, day.summary));
}
