/** A camera's sight, in the same words on its tile, in the System view and in the banner. */

import { capitalised, sentence } from "./words.js";

/** @typedef {import("./types.js").Camera} Camera */

/** @type {Record<string, string>} */
const LABELS = {
  offline: "Drops out",
  masked: "All masked",
  covered: "Covered",
  dark: "Too dark",
  frozen: "Frozen",
  turned: "Not upright",
  overloaded: "Overloaded",
  damaged: "Damaged video",
  moved: "Moved",
  slow: "Too few frames",
  crowded: "Too crowded",
  paused: "Paused",
  stream: "A stream fails",
  busy: "Busy",
};

/**
 * @param {Camera} camera
 * @returns {{label: string, tone: "bad" | "warn"} | undefined} Nothing if all is well.
 */
export function troubleOf({ online, sight }) {
  if (!online) return { label: "Offline", tone: "bad" };
  if (!sight.cause) return undefined;
  return { label: LABELS[sight.cause] ?? sight.cause, tone: sight.sees || sight.expected ? "warn" : "bad" };
}

/**
 * @param {Camera} camera
 * @returns {string} What is amiss and what to do about it, or nothing.
 */
export function advice({ notice, sight }) {
  return notice ? `${sight.sees ? "" : "A fall could be missed. "}${sentence(capitalised(notice))}` : "";
}
