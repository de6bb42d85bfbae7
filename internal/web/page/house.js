/** What every view may follow: the state of alerting, and events as they change. */

import { poll, read } from "./api.js";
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

/** Reads the state of alerting at once, after a change to it. */
export const refreshAlerts = async () => tell(await read("api/alerts"));

/** @param {Alerts} alerts */
function tell(alerts) {
  latest = alerts;
  useTimeZone(alerts.time_zone);
  news.dispatchEvent(new CustomEvent("alerts", { detail: alerts }));
}

function followEvents() {
  const source = new EventSource("api/events/live");
  source.onopen = () => news.dispatchEvent(new CustomEvent("event"));
  source.onmessage = ({ data }) => news.dispatchEvent(new CustomEvent("event", { detail: JSON.parse(data) }));
  // The browser reconnects by itself, except after a refusal such as a proxy's.
  source.onerror = () => source.readyState === EventSource.CLOSED && setTimeout(followEvents, RECONNECT_MS);
}

/** @returns {Promise<unknown>} Resolves once the cameras and the time zone are known. */
export function followHouse() {
  followEvents();
  poll("api/alerts", ALERTS_EVERY_MS, forever, tell);
  return new Promise((resolve) => onAlerts(forever, resolve));
}
