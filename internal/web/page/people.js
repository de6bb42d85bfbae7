/** The words for people in view. Track numbers and percentages show only with the Details switch. */

import { element } from "./dom.js";
import { duration } from "./words.js";

/** @typedef {import("./types.js").Track} Track */

/** @type {Record<string, string>} */
const STATES = { upright: "Up and about", seated: "Sitting", resting: "Resting", floor: "On the floor" };

let detailed = localStorage.getItem("details") === "true";

/** @returns {HTMLElement} */
export function detailsSwitch() {
  const input = element("input", { type: "checkbox", id: "details", checked: detailed });
  input.onchange = () => localStorage.setItem("details", String((detailed = input.checked)));
  return element("label", { className: "check details" }, input, "Details");
}

/**
 * @param {Track} track
 * @returns {string} The text above a box.
 */
export function caption({ id, action, confidence }) {
  if (!detailed) return action === "unknown" ? "person" : action.replaceAll("_", " ");
  return `#${id} ${action}${confidence ? ` ${Math.round(100 * confidence)}%` : ""}`;
}

/**
 * @param {Track} track
 * @param {string | undefined} fell When they came to the floor, if that is known.
 * @returns {string}
 */
export function describe(track, fell) {
  const time = track.state === "floor" && fell ? ` for ${duration(Math.max(0, Date.now() - Date.parse(fell)) / 1000)}` : "";
  const words = (STATES[track.state ?? ""] ?? "Someone is in view") + time;
  return detailed ? `${words} · ${caption(track)}` : words;
}
