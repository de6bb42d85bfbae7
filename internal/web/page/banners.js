/** What shows above every view: falls that nobody has acknowledged, and the notices that a camera cannot see, that alerts reach nobody or that an edit is not in force. */

import { change, read } from "./api.js";
import { button } from "./controls.js";
import { element, part, redraw } from "./dom.js";
import { forever, onAlerts, onEvent } from "./house.js";
import { isAdmin } from "./session.js";
import { offerSound, soundAlarm } from "./sound.js";
import { capitalised, clock, sentence } from "./words.js";

/** @typedef {import("./types.js").Event} Event */

const TITLE_MARK = "⚠ Fall · ";
let asked = 0;
let answered = 0;

export function showBanners() {
  offerSound();
  onEvent(forever, (event) => (!event || event.urgent) && refreshFalls());
  onAlerts(forever, (alerts) => {
    part("#nobody").hidden = !alerts.reaches_nobody;
    part("#nobody span").textContent = whyNobody(alerts);
    showSight(alerts);
    showConfiguration(alerts);
    // The banner does not depend on the stream of events alone.
    if (alerts.cameras.some((camera) => camera.fall) || part("#falls").hasChildNodes()) refreshFalls();
  });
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
    cameras.length === 0 && ["There are no cameras yet.", "Add one to the configuration file, and save it."],
  ].filter((notice) => Array.isArray(notice));
  redraw(part("#configuration"), notices, () => notices.map(([gist, rest]) => element("p", {}, element("strong", {}, gist), ` ${rest}`)));
}

/** @param {string} [title] The view's. */
export function setTitle(title = document.title.replace(TITLE_MARK, "")) {
  document.title = part("#falls").hasChildNodes() ? TITLE_MARK + title : title;
}

async function refreshFalls() {
  const turn = ++asked;
  /** @type {Event[] | undefined} */
  const open = await read("api/events?open=true&limit=1000").catch(() => undefined);
  if (!open || turn < answered) return; // without an answer, the banner stays
  answered = turn;
  const waiting = open.filter((event) => event.urgent && !event.acknowledged);
  const falls = waiting.filter((event) => event === waiting.find((newer) => newer.incident === event.incident));
  const ids = falls.map((event) => event.id);
  redraw(part("#falls"), ids, () => falls.map(banner));
  soundAlarm(falls.length > 0);
  setTitle();
}

/** @param {Event} event */
function banner(event) {
  const acknowledge = () => change("POST", `api/events/${event.id}/acknowledge`).then(refreshFalls);
  return element(
    "div",
    { className: "banner fall", role: "alert" },
    element("p", {}, `${event.camera}: ${event.message} `, element("time", { dateTime: event.time }, clock(event.time))),
    element("a", { href: `#live/${encodeURIComponent(event.camera)}` }, "Watch live"),
    element("a", { href: `#events/${event.id}` }, "Clip"),
    isAdmin ? button("Acknowledge", acknowledge, { id: `acknowledge-${event.incident}` }) : "",
  );
}
