/** What shows above every view: open incidents, and the notices that a camera cannot see, that alerts reach nobody or that an edit is not in force. */

import { answer, placeOf } from "./answer.js";
import { button, cautiousButton } from "./controls.js";
import { element, part, redraw } from "./dom.js";
import { forever, onAlerts, onOpenIncidents } from "./house.js";
import { isCarer } from "./session.js";
import { offerSound, soundAlarm } from "./sound.js";
import { capitalised, moment, sentence } from "./words.js";

/** @typedef {import("./types.js").Incident} Incident */

let titleMark = "";

export function showBanners() {
  offerSound();
  onAlerts(forever, (alerts) => {
    part("#nobody").hidden = !alerts.reaches_nobody;
    part("#nobody span").textContent = whyNobody(alerts);
    showSight(alerts);
    showConfiguration(alerts);
  });
  onOpenIncidents(forever, (incidents) => showIncidents(incidents.toReversed()));
}

/** @param {import("./types.js").Alerts} alerts */
function whyNobody({ receivers, unreached }) {
  if (receivers.length === 0) return "No receiver is set up.";
  if (receivers.every((receiver) => receiver.error)) return "Every receiver is failing.";
  return `No receiver that works is told at once of a fall on ${unreached.join(", ")}.`;
}

/** @param {import("./types.js").Alerts} alerts */
function showSight({ cameras }) {
  const blind = cameras.filter(({ fault, sight }) => fault && !sight.sees);
  const names = blind.map(({ name }) => name).join(", ");
  // Each tile has its own camera's cause, so that a box with many leaves room for the page.
  const cause = blind.length === 1 ? sentence(capitalised(blind[0].sight.problem ?? "")) : "";
  part("#sight").hidden = blind.length === 0;
  redraw(part("#sight"), [names, cause], () => [element("strong", {}, `A fall could be missed on ${names}.`), ` ${cause}`]);
}

/** @param {import("./types.js").Alerts} alerts */
function showConfiguration({ configuration: { error, needs_restart: keys }, cameras }) {
  const notices = [
    error && ["The last edit changed nothing.", error],
    keys.length > 0 && ["Restart watchd", `to apply the change to ${keys.join(", ")}.`],
    cameras.length === 0 && ["There are no cameras yet.", "An admin adds them under Settings.", "no-cameras"],
  ].filter((notice) => Array.isArray(notice));
  redraw(part("#configuration"), notices, () => notices.map(([gist, rest, className = ""]) => element("p", { className }, element("strong", {}, gist), ` ${rest}`)));
}

/** @param {string} title The view's. */
export function setTitle(title) {
  document.title = titleMark + title;
}

/** @param {Incident[]} open Oldest first, so that a banner keeps its place under the pointer. */
function showIncidents(open) {
  const states = open.map(({ id, alarm, taken_by, arrived, message, time }) => [id, alarm, taken_by, arrived, message, moment(time)]);
  redraw(part("#falls"), states, () => open.map(banner));
  const alarms = open.filter((incident) => incident.alarm);
  soundAlarm(alarms.length > 0);
  const title = document.title.slice(titleMark.length);
  titleMark = alarms.length === 0 ? "" : `⚠ ${alarms.some((incident) => incident.fell) ? "Fall" : "Urgent"} · `;
  setTitle(title);
}

/** @param {Incident} incident */
function banner(incident) {
  const { id, alarm, taken_by: taker, arrived, time } = incident;
  /** @param {"acknowledge" | "hand-back"} what */
  const send = (what) => () => answer(incident, what);
  const state = alarm ? `${taker} took this, and it is not over.` : `Taken by ${taker}.${arrived ? " A second person has come." : ""}`;
  // It asks first, since it comes to lie where Acknowledge was, and a double click must not undo that.
  const handBack = Object.assign(cautiousButton("Hand back", "Not coming?", send("hand-back")), { id: `hand-back-${id}` });
  return element(
    "div",
    { className: `banner fall ${alarm ? "" : "taken"}`, role: alarm ? "alert" : "status" },
    element("p", {}, `${placeOf(incident)}: ${incident.message} `, element("time", { dateTime: time }, moment(time)), taker ? element("span", {}, state) : ""),
    element("a", { href: `#live/${encodeURIComponent(incident.camera)}` }, "Watch live"),
    element("a", { href: `#report/${id}` }, isCarer && taker ? "Details and close" : "Details"),
    isCarer && alarm ? button(taker ? "I am coming" : "Acknowledge", send("acknowledge"), { id: `acknowledge-${id}`, title: "Tells the others that you are coming" }) : "",
    isCarer && !alarm ? handBack : "",
  );
}
