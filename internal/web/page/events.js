/** The events view: the latest incidents, a day's timeline, filters and thumbnails, or the one event that the address names. */

import { placeOf, stateBadge } from "./answer.js";
import { read, request } from "./api.js";
import { button, complain, field, hint, row, select } from "./controls.js";
import { element, redraw } from "./dom.js";
import { badges, showEvent, thumbnail } from "./event.js";
import { cameraNames, onEvent } from "./house.js";
import { follow } from "./state.js";
import { Timeline } from "./timeline.js";
import { clock, daysAfter, longDay, moment } from "./words.js";

/** @typedef {import("./types.js").Event} Event */
/** @typedef {import("./types.js").Incident} Incident */

const PAGE = 24;
const LATEST = 4;
const INCIDENTS_EVERY_MS = 10000;

/** @type {import("./app.js").Show} */
export async function showEvents(root, address, signal) {
  if (address.subject) return showEvent(root, address, signal);
  let { query } = address;
  const form = filterForm(await read("api/events/filters"), query);
  /** @param {string} day "" is today, with every day's events. */
  const goToDay = (day) => {
    for (const input of form.querySelectorAll("input")) input.value = day;
    form.dispatchEvent(new globalThis.Event("change"));
  };
  const timeline = new Timeline(signal, goToDay);
  const incidents = element("section", { className: "incidents", ariaLabel: "Latest incidents" });
  const list = new EventList();
  const csv = element("a", { className: "button", download: "events.csv" }, "Export CSV");
  const summary = element("summary", {}, "Filters");
  const open = [...query].length > 0;
  const filters = element("details", { className: "card panel", open }, summary, form);
  const clear = button("Clear", () => {
    for (const control of form.querySelectorAll("select, input")) Object.assign(control, { value: "" });
    return form.dispatchEvent(new globalThis.Event("change"));
  });
  form.append(row(clear, csv));
  root.append(incidents, timeline.root, filters, list.root);
  follow(`api/incidents?limit=${LATEST}`, INCIDENTS_EVERY_MS, signal, (/** @type {Incident[]} */ latest) => showIncidents(incidents, latest));

  const apply = () => {
    csv.href = `api/events.csv?${filterOf(query)}`;
    const { length } = [...query];
    summary.textContent = length > 0 ? `Filters (${length})` : "Filters";
    // A step of the timeline must not move its buttons.
    incidents.hidden = [...query.keys()].some((key) => key !== "since" && key !== "to");
    return Promise.all([list.show(query), timeline.show(query.get("camera") ?? "", query.get("to") ?? "")]);
  };
  form.onchange = () => {
    query = new URLSearchParams([...new FormData(form)].flatMap(([key, value]) => (value ? [[key, String(value)]] : [])));
    history.replaceState(null, "", `#events?${query}`);
    apply().catch(complain);
  };
  onEvent(signal, () => list.refresh().catch(() => {})); // the banner says when watchd does not answer
  await apply();
}

/**
 * @param {HTMLElement} root
 * @param {Incident[]} incidents
 */
function showIncidents(root, incidents) {
  /** @param {Incident} incident */
  const card = (incident) => {
    const picture = element("div", { className: "thumbnail" });
    read(`api/events/${incident.id}`).then(
      (event) => picture.replaceWith(thumbnail(event)),
      () => picture.append("No picture"), // an incident outlasts its events
    );
    const words = element("div", {}, element("strong", {}, incident.message), hint(`${moment(incident.time)} · ${placeOf(incident)}`), row(stateBadge(incident)));
    return element("a", { className: "card event", id: `incident-${incident.id}`, href: `#report/${incident.id}` }, picture, words);
  };
  const states = incidents.map(({ id, open, alarm, taken_by, outcome, message }) => [id, open, alarm, taken_by, outcome, message]);
  redraw(root, states, () => (incidents.length > 0 ? [element("h2", {}, "Latest incidents"), ...incidents.map(card)] : []));
}

/**
 * @param {Record<string, string[]>} stored The values that events have.
 * @param {URLSearchParams} query
 * @returns {HTMLFormElement}
 */
function filterForm(stored, query) {
  /** @type {(label: string, name: string, choices: string[][]) => HTMLElement} */
  const choice = (label, name, choices) => field(label, select([["", "Any"], ...choices], query.get(name) ?? "", { name }));
  /** @type {(label: string, name: string, more?: string[]) => HTMLElement} */
  const among = (label, name, more = []) => {
    const values = new Set([...more, ...(stored[`${name}s`] ?? []), ...query.getAll(name)]);
    return choice(label, name, [...values].filter(Boolean).map((value) => [value]));
  };
  /** @type {(label: string, name: string) => HTMLElement} */
  const day = (label, name) => field(label, element("input", { type: "date", name, max: "9998-12-31", value: query.get(name) ?? "" }));
  return element(
    "form",
    { className: "filters", onsubmit: () => false },
    among("Camera", "camera", cameraNames()),
    among("Action", "action"),
    among("Rule", "rule"),
    among("Zone", "zone"),
    choice("Marked", "verdict", [["right", "Right"], ["wrong", "Wrong"]]),
    choice("State", "open", [["true", "Still open"]]),
    day("From", "since"),
    day("To", "to"),
  );
}

/**
 * Turns the form's last day into the API's `until`, which is not included.
 * @param {URLSearchParams} query
 * @returns {URLSearchParams}
 */
const filterOf = (query) =>
  new URLSearchParams([...query].map(([key, value]) => (key === "to" ? ["until", daysAfter(value, 1)] : [key, value])));

class EventList {
  #grid = element("div", { className: "events" });
  #more = button("Show older events", () => this.#readOlder(), { className: "more", hidden: true });
  root = element("section", { className: "view", ariaLabel: "Events" }, this.#grid, this.#more);
  #query = new URLSearchParams();
  /** @type {Map<number, HTMLAnchorElement>} Kept, so that a new event does not load every picture again. */
  #cards = new Map();
  #pages = 1;
  #asked = 0;
  #answered = 0;

  /** @param {URLSearchParams} query */
  show(query) {
    [this.#query, this.#pages, this.#answered] = [query, 1, this.#asked + 1];
    this.#cards.clear();
    return this.refresh();
  }

  /**
   * Reads all the pages that are shown, since only the daemon knows which events still match.
   * @returns {Promise<Event[]>} Those of the last page.
   */
  async refresh() {
    const turn = ++this.#asked;
    /** @type {Event[][]} */
    const pages = [];
    let next = `api/events?${filterOf(this.#query)}&limit=${PAGE}`;
    while (next && pages.length < this.#pages) {
      const response = await request(next);
      const link = response.headers.get("Link")?.match(/<(.*)>/);
      pages.push(await response.json());
      next = link ? `api/${link[1]}` : "";
    }
    if (turn >= this.#answered) {
      this.#answered = turn;
      this.#draw(pages.flat());
      this.#more.hidden = next === "";
    }
    return pages.at(-1) ?? [];
  }

  async #readOlder() {
    this.#pages++;
    const [first] = await this.refresh();
    this.#cards.get(first?.id)?.focus();
  }

  /** @param {Event[]} all Newest first. */
  #draw(all) {
    // An incident has one card, which is that of its first event in the list.
    /** @param {Event} event */
    const together = (event) => (event.urgent && event.incident ? all.filter((other) => other.incident === event.incident) : [event]);
    const sorted = all.filter((event) => together(event).at(-1) === event);
    const days = sorted.map((event) => longDay(event.time));
    const cards = sorted.map((event) => this.#card(event, together(event)));
    const empty = String(this.#query) ? "No event matches these filters." : "No events yet. Falls, camera faults and whatever your rules raise appear here.";
    redraw(this.#grid, [String(this.#query), all], () =>
      sorted.length > 0
        ? sorted.flatMap((event, i) => [days[i] !== days[i - 1] && element("h2", {}, longDay(event.time)), cards[i]])
        : [element("div", { className: "empty" }, hint(empty))],
    );
  }

  /**
   * @param {Event} event
   * @param {Event[]} together Those of its incident, newest first.
   */
  #card(event, together) {
    const href = event.urgent ? `#report/${event.incident ?? event.id}` : `#events/${event.id}?${this.#query}`;
    const card = this.#cards.get(event.id) ?? element("a", { className: "card event", id: `event-${event.id}`, href }, thumbnail(event), element("div"));
    this.#cards.set(event.id, card);
    const where = [clock(event.time), ...new Set(together.map(({ camera }) => camera).reverse()), event.rule].filter(Boolean).join(" · ");
    const state = { ...event, open: together.some(({ open }) => open) };
    card.lastElementChild?.replaceChildren(element("strong", {}, event.message), hint(where), row(...badges(state)));
    return card;
  }
}
