/** What every view may follow: the state of alerting, and events as they change. */

import { follow, refresh } from "./state.js";
import { useTimeZone } from "./words.js";

/** @typedef {import("./types.js").Alerts} Alerts */
/** @typedef {import("./types.js").Event} Event */

const ALERTS_EVERY_MS = 2000;
const RECONNECT_MS = 2000;

/** Never aborts. */
export const forever = new AbortController().signal;

const news = new EventTarget();
/** @type {Alerts | undefined} */
let latest;

/**
 * @template Detail
 * @param {string} type
 * @param {AbortSignal} signal
 * @param {(detail: Detail) => void} listener
 */
const listen = (type, signal, listener) =>
  news.addEventListener(type, (event) => listener(/** @type {CustomEvent} */ (event).detail), { signal });

/**
 * Gives the state of alerting now, if it is known, and whenever it has been read again.
 * @param {AbortSignal} signal
 * @param {(alerts: Alerts) => void} show
 */
export function onAlerts(signal, show) {
  listen("alerts", signal, show);
  if (latest) show(latest);
}

/**
 * Gives each event that is raised or changed, and null when some may have been missed.
 * @param {AbortSignal} signal
 * @param {(event: Event | null) => void} show
 */
export const onEvent = (signal, show) => listen("event", signal, show);

/** @returns {string[]} In the configuration's order. */
export const cameraNames = () => latest?.cameras.map((camera) => camera.name) ?? [];

/** @param {Alerts} alerts */
function tell(alerts) {
  latest = alerts;
  useTimeZone(alerts.time_zone);
  news.dispatchEvent(new CustomEvent("alerts", { detail: alerts }));
}

/** @param {Event | null} event */
function hear(event) {
  news.dispatchEvent(new CustomEvent("event", { detail: event }));
  refresh(event ? `api/events/${event.id}` : "api/events");
  if (!event || event.urgent) refresh("api/incidents");
}

/** @param {(event: Event | null) => void} pass */
function openStream(pass) {
  const source = new EventSource("api/events/live");
  source.onopen = () => pass(null);
  source.onmessage = ({ data }) => pass(JSON.parse(data));
  // The browser reconnects by itself, except after a refusal such as a proxy's.
  source.onerror = () => source.readyState === EventSource.CLOSED && setTimeout(() => openStream(pass), RECONNECT_MS);
}

/** One tab holds the stream for all, since a browser allows only six connections to a host. Only HTTPS and localhost have locks. */
function followEvents() {
  if (!navigator.locks) return openStream(hear);
  const name = `events ${location.pathname}`;
  const tabs = new BroadcastChannel(name);
  tabs.onmessage = ({ data }) => hear(data);
  return navigator.locks.request(name, () => {
    openStream((event) => {
      hear(event);
      tabs.postMessage(event);
    });
    return new Promise(() => {}); // the lock is held until the tab closes
  });
}

/**
 * Gives the open incidents, newest first, now and as they change.
 * @param {AbortSignal} signal
 * @param {(incidents: import("./types.js").Incident[]) => void} show
 */
export const onOpenIncidents = (signal, show) => follow("api/incidents?open=true&limit=1000", ALERTS_EVERY_MS, signal, show);

/** @returns {Promise<unknown>} Resolves once the cameras and the time zone are known. */
export function followHouse() {
  followEvents();
  follow("api/alerts", ALERTS_EVERY_MS, forever, tell);
  return new Promise((resolve) => onAlerts(forever, resolve));
}
