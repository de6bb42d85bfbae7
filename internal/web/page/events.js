/** The events view: a day's timeline, filters and thumbnails, or the one event that the address names. */

import { read, request } from "./api.js";
import { button, complain, field, hint, row, select } from "./controls.js";
import { element, redraw } from "./dom.js";
import { badges, showEvent, thumbnail } from "./event.js";
import { cameraNames, onEvent } from "./house.js";
import { Timeline } from "./timeline.js";
import { clock, daysAfter, longDay } from "./words.js";

/** @typedef {import("./types.js").Event} Event */

const PAGE = 24;

/** @type {import("./app.js").Show} */
export async function showEvents(root, address, signal) {
  if (address.subject) return showEvent(root, address, signal);
  let { query } = address;
  const form = filterForm(await read("api/events/filters"), query);
  const timeline = new Timeline(signal);
  const list = new EventList();
  const csv = element("a", { className: "button", download: "events.csv" }, "Export CSV");
  const summary = element("summary", {}, "Filters");
  const open = query.size > 0 || matchMedia("(width > 44rem)").matches;
  const filters = element("details", { className: "card panel", open }, summary, form);
  const clear = button("Clear", () => {
    for (const control of form.querySelectorAll("select, input")) Object.assign(control, { value: "" });
    return form.dispatchEvent(new globalThis.Event("change"));
  });
  form.append(row(clear, csv));
  root.append(timeline.root, filters, list.root);

  const apply = () => {
    csv.href = `api/events.csv?${filterOf(query)}`;
    summary.textContent = query.size > 0 ? `Filters (${query.size})` : "Filters";
    return Promise.all([list.show(query), timeline.show(query.get("camera") ?? "", query.get("to") ?? "")]);
  };
  form.onchange = () => {
    query = new URLSearchParams([...new FormData(form)].flatMap(([key, value]) => (value ? [[key, String(value)]] : [])));
    history.replaceState(null, "", `#events?${query}`);
    apply().catch(complain);
  };
  onEvent(signal, (event) => list.hear(event));
  await apply();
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
  /** @type {Map<number, Event>} */
  #events = new Map();
  /** @type {Map<number, HTMLAnchorElement>} Kept, so that a new event does not load every picture again. */
  #cards = new Map();
  /** The address of the next page, or "". */
  #next = "";

  /** @param {URLSearchParams} query */
  async show(query) {
    this.#query = query;
    const page = await this.#page();
    if (query !== this.#query) return;
    this.#events.clear();
    this.#cards.clear();
    this.#next = page.next;
    this.#add(page.events);
  }

  /** @param {Event | null} event */
  async hear(event) {
    if (event && this.#events.has(event.id)) return this.#add([event]);
    // The daemon knows best whether a new one matches.
    const query = this.#query;
    const page = await this.#page().catch(() => undefined);
    if (!page || query !== this.#query) return;
    const meets = page.events.some(({ id }) => this.#events.has(id));
    if (!meets) [this.#events, this.#next] = [new Map(), page.next];
    this.#add(page.events);
  }

  async #readOlder() {
    const query = this.#query;
    const page = await this.#page(this.#next);
    if (query !== this.#query) return;
    this.#next = page.next;
    this.#add(page.events);
    this.#cards.get(page.events[0]?.id)?.focus();
  }

  /** @returns {Promise<{events: Event[], next: string}>} */
  async #page(path = `api/events?${filterOf(this.#query)}&limit=${PAGE}`) {
    const response = await request(path);
    const link = response.headers.get("Link")?.match(/<(.*)>/);
    return { events: await response.json(), next: link ? `api/${link[1]}` : "" };
  }

  /** @param {Event[]} events */
  #add(events) {
    for (const event of events) this.#events.set(event.id, event);
    const all = [...this.#events.values()].sort((a, b) => Date.parse(b.time) - Date.parse(a.time) || b.id - a.id);
    // An incident has one card, which is that of its first event in the list.
    /** @param {Event} event */
    const together = (event) => (event.urgent && event.incident ? all.filter((other) => other.incident === event.incident) : [event]);
    const sorted = all.filter((event) => together(event).at(-1) === event);
    const days = sorted.map((event) => event.time.slice(0, 10));
    const cards = sorted.map((event) => this.#card(event, together(event)));
    const empty = this.#query.size > 0 ? "No event matches these filters." : "No events yet. Falls, camera faults and whatever your rules raise appear here.";
    redraw(this.#grid, [String(this.#query), all], () =>
      sorted.length > 0
        ? sorted.flatMap((event, i) => [days[i] !== days[i - 1] && element("h2", {}, longDay(event.time)), cards[i]])
        : [element("div", { className: "empty" }, hint(empty))],
    );
    this.#more.hidden = this.#next === "";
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
