/** A month's report, or the one incident that the address names. */

import { OUTCOMES, outcomeOf, placeOf } from "./answer.js";
import { read } from "./api.js";
import { button, facts, hint, panel, row, table } from "./controls.js";
import { element, place, redraw } from "./dom.js";
import { onEvent } from "./house.js";
import { showIncident } from "./incident.js";
import { count, duration, exactDuration, moment, percent } from "./words.js";

/** @typedef {import("./types.js").Report} Report */
/** @typedef {import("./types.js").Incident} Incident */

const LISTED = 1000;

/**
 * @param {string} month Such as 2027-03.
 * @param {number} months
 * @returns {Date} The start of a later month, in UTC.
 */
function monthsAfter(month, months) {
  const date = new Date(`${month}-01`);
  date.setUTCMonth(date.getUTCMonth() + months);
  return date;
}

/** @type {import("./app.js").Show} */
export async function showReport(root, address, signal) {
  if (address.subject) return showIncident(root, address, signal);
  const refresh = async () => {
    /** @type {Report} */
    const report = await read(`api/report?${new URLSearchParams({ month: address.query.get("month") ?? "" })}`);
    /** @type {Incident[]} */
    const incidents = await read(`api/incidents?since=${report.month}-01&until=${monthsAfter(report.month, 1).toJSON().slice(0, 10)}&limit=${LISTED}`);
    redraw(root, [report, incidents], () => [heading(report), element("div", { className: "split" }, rooms(report), times(report)), hours(report), list(incidents.filter(({ drill }) => !drill))]);
  };
  onEvent(signal, (event) => (!event || event.urgent) && refresh().catch(() => {}));
  await refresh();
}

/** @param {Report} report */
function heading({ month, box, falls }) {
  /** @type {(label: string, months: number) => HTMLElement} */
  const turn = (label, months) => element("a", { className: "button small", href: `#report?month=${monthsAfter(month, months).toJSON().slice(0, 7)}` }, label);
  const csv = element("a", { className: "button small", id: "csv", href: `api/report.csv?month=${month}`, download: "" }, "Export CSV");
  const controls = row(turn("← Earlier", -1), turn("Later →", 1), button("Print", () => print(), { className: "small" }), csv);
  controls.classList.add("unprinted");
  const name = monthsAfter(month, 0).toLocaleString([], { timeZone: "UTC", month: "long", year: "numeric" });
  return element("header", { className: "row month" }, element("h2", {}, `${name}, ${box}: ${count(falls, "fall")}`), controls);
}

/** @param {Report} report */
function rooms(report) {
  const rows = report.rooms.map(({ room, falls, not_falls, others, pauses, paused_seconds, watched }) => [
    room,
    ...[falls, not_falls, others].map(String),
    pauses > 0 || paused_seconds > 0 ? `${pauses} (${duration(paused_seconds)})` : "0",
    watched === undefined ? "Not counted" : percent(watched),
  ]);
  if (rows.length === 0) return panel("By room", hint("Nothing was recorded in this month."));
  return panel("By room", table(["Room", "Falls", "Not falls", "Other", "Pauses", "Watched"], rows), hint("Watched is the share of the time in which a fall would have been noticed."));
}

/** @param {Report} report */
function times(report) {
  /** @type {(label: string, times: import("./types.js").Times) => string[]} */
  const line = (label, { count: n, median, longest }) => [label, ...[median, longest].map((seconds) => (n > 0 ? exactDuration(seconds) : "–")), String(n)];
  const outcomes = Object.entries({ ...OUTCOMES, unrecorded: "Not recorded" });
  return panel(
    "Outcomes and times",
    facts(outcomes.map(([key, label]) => [label, String(report.outcomes[key] ?? 0)])),
    table(["Time", "Median", "Longest", "Falls"], [line("To answer", report.answer_seconds), line("Until help", report.help_seconds), line("On the floor", report.floor_seconds)]),
  );
}

/** @param {Report} report */
function hours(report) {
  const most = Math.max(1, ...report.hours);
  const columns = report.hours.map((falls, hour) =>
    element(
      "li",
      { ariaLabel: `${count(falls, "fall")} from ${hour}:00` },
      element("div", {}, falls > 0 ? place(element("span", {}, String(falls)), { height: falls / most }) : ""),
      hour % 3 === 0 ? String(hour) : "",
    ),
  );
  return panel("Falls by hour", element("ol", { className: "by-hour" }, ...columns));
}

/** @param {Incident[]} incidents */
function list(incidents) {
  const rows = incidents.map((incident) => [
    element("a", { href: `#report/${incident.id}` }, moment(incident.time)),
    placeOf(incident),
    incident.fell ? "Fall" : incident.message,
    outcomeOf(incident),
    ...[incident.answer_seconds, incident.floor_seconds].map((seconds) => (seconds === undefined ? "–" : exactDuration(seconds))),
  ]);
  const more = rows.length === LISTED ? hint(`These are the latest ${LISTED}. The CSV has them all.`) : "";
  return panel("Incidents", rows.length > 0 ? table(["Time", "Room", "What", "Outcome", "To answer", "On the floor"], rows) : hint("There were none."), more);
}
