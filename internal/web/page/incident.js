/** One incident, as its report: the times, each step, every camera's clip, and what led up to it. */

import { AnswerPanel, outcomeOf, placeOf, stateBadge } from "./answer.js";
import { read } from "./api.js";
import { button, facts, hint, panel, row, table } from "./controls.js";
import { element, redraw } from "./dom.js";
import { thumbnail } from "./event.js";
import { onAlerts, onEvent } from "./house.js";
import { linkToRecording } from "./recordings.js";
import { isCarer } from "./session.js";
import { capitalised, exactClock, exactDuration, exactMoment } from "./words.js";

/** @typedef {import("./types.js").Event} Event */
/** @typedef {import("./types.js").Incident} Incident */

const LEAD_UP_MINUTES = 15;

/** @type {Record<string, string>} The step of an event has that event's message. */
const STEPS = {
  acknowledged: "Acknowledged",
  handed_back: "Handed back",
  repeat: "Alert repeated",
  reminder: "Reminder sent",
  escalated: "Escalated",
  arrived: "A second person arrived",
  up: "Seen up again",
  seen: "Someone was seen",
  back: "Back in bed",
  moved: "Someone moved",
  recovered: "The camera works again",
  configuration: "Its rule or camera was removed",
  note: "Note",
  closed: "Closed",
  ended: "Over",
};

/** @type {import("./app.js").Show} */
export async function showIncident(root, { subject }, signal) {
  const path = `api/incidents/${encodeURIComponent(subject)}`;
  const [summary, steps, clips, leadUp] = [1, 2, 3, 4].map(() => element("div", { className: "view" }));
  const form = new AnswerPanel((incident) => show(incident));
  /** @type {Incident} */
  let shown = await read(path);
  let asked = 0;

  /** @param {Incident} incident */
  const show = (incident) => {
    [shown, asked] = [incident, asked + 1];
    form.show(incident);
    redraw(summary, incident, () => [about(incident)]);
    redraw(steps, incident.log, () => [panel("Step by step", table(["Time", "What", "By"], incident.log.map(step)))]);
  };
  const showClips = async () => {
    const events = await eventsOf(shown);
    redraw(clips, events.map(({ id, snapshot, clip }) => [id, snapshot, clip]), () => [element("div", { className: "events" }, ...events.map(view))]);
    return events;
  };
  const refresh = async () => {
    const turn = ++asked;
    /** @type {Incident | undefined} */
    const incident = await read(path).catch(() => undefined);
    if (incident && turn === asked) show(incident);
  };
  onEvent(signal, (event) => (!event || event.incident === shown.id) && refresh().then(showClips).catch(() => {}));
  onAlerts(signal, () => shown.open && refresh()); // whether someone is on the floor changes without an event

  const bar = row(element("a", { className: "back", href: "#report" }, "← The month's report"), button("Print", () => print(), { className: "small" }));
  bar.classList.add("unprinted");
  show(shown);
  root.append(bar, element("div", { className: "split" }, element("div", { className: "view" }, summary, steps), element("div", { className: "view" }, isCarer ? form.root : "", clips, leadUp)));
  const events = await showClips();
  leadUp.append(await before(shown, [shown.camera, ...events.map((event) => event.camera)]));
}

/** @param {Incident} incident */
function about(incident) {
  /** @type {(seconds: number | undefined, otherwise: string) => string} */
  const time = (seconds, otherwise) => (seconds === undefined ? otherwise : exactDuration(seconds));
  const unknown = incident.open ? "Not yet" : "Not seen";
  return panel(
    `${placeOf(incident)}: ${incident.message}`,
    row(stateBadge(incident)),
    facts([
      ["Time", exactMoment(incident.time)],
      ["Box", incident.box],
      ["Time to answer", time(incident.answer_seconds, incident.open ? "Not yet" : "Not answered")],
      ["Time until help", time(incident.help_seconds, unknown)],
      ["Time on the floor", incident.fell && time(incident.floor_seconds, `Since ${exactClock(incident.fell)}`)],
      ["Outcome", outcomeOf(incident)],
    ]),
  );
}

/** @param {import("./types.js").Entry} entry */
function step({ time, what, by, note }) {
  const words = Object.hasOwn(STEPS, what) ? [STEPS[what], note].filter(Boolean).join(what === "escalated" ? " " : what === "closed" ? ". " : ": ") : note;
  return [element("time", { dateTime: time, title: exactMoment(time) }, exactClock(time)), words ?? capitalised(what), by];
}

/**
 * @param {Incident} incident
 * @returns {Promise<Event[]>} Those that are still kept.
 */
async function eventsOf(incident) {
  /** @param {unknown} error */
  const unlessExpired = (error) => {
    if (!(error instanceof Error) || error.cause !== 404) throw error;
    return [];
  };
  return (await Promise.all(incident.events.map((id) => read(`api/events/${id}`).catch(unlessExpired)))).flat();
}

/** @param {Event} event */
const view = (event) =>
  element(
    "a",
    { className: "card event", href: `#events/${event.id}` },
    thumbnail(event),
    element("div", {}, element("strong", {}, event.camera), hint(`${exactClock(event.time)} · ${event.action}${event.clip ? " · clip" : ""}`)),
  );

/**
 * @param {Incident} incident
 * @param {string[]} cameras
 * @returns {Promise<HTMLElement>}
 */
async function before({ time }, cameras) {
  const since = new Date(Date.parse(time) - LEAD_UP_MINUTES * 60000).toJSON();
  const query = new URLSearchParams([...[...new Set(cameras)].map((name) => ["camera", name]), ["since", since], ["until", time], ["limit", "20"]]);
  /** @type {Event[]} */
  const events = await read(`api/events?${query}`);
  const rows = events.reverse().map((event) => [exactClock(event.time), element("a", { href: `#events/${event.id}` }, event.message), event.camera]);
  const nothing = hint(`No other event in the ${LEAD_UP_MINUTES} minutes before. Each clip starts some seconds ahead of its event.`);
  const links = await Promise.all([...new Set(cameras)].map((camera) => linkToRecording(camera, Date.parse(time))));
  return panel("The lead-up", rows.length > 0 ? table(["Time", "What", "Camera"], rows) : nothing, ...links.flat());
}
