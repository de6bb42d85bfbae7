/** Times, numbers and messages as people read them. Times are the box's, wherever the browser is. */

/** @type {string | undefined} */
let timeZone;

/** @param {string} name "Local" means that each time's own offset is the box's. */
export function useTimeZone(name) {
  timeZone = name === "Local" ? undefined : name;
}

/**
 * @param {string} time RFC 3339.
 * @param {Intl.DateTimeFormatOptions} options
 * @returns {string}
 */
const format = (time, options) =>
  new Date(timeZone ? time : `${time.slice(0, 19)}Z`).toLocaleString([], { timeZone: timeZone ?? "UTC", ...options });

/** @param {string} time */
export const clock = (time) => format(time, { timeStyle: "short" });

/** @param {string} time */
export const exactClock = (time) => format(time, { timeStyle: "medium" });

/** @param {string} time */
export const longDay = (time) => format(time, { dateStyle: "full" });

/** @param {string} time */
export const moment = (time) => format(time, { dateStyle: "medium", timeStyle: "short" });

/** @param {string} time */
export const exactMoment = (time) => format(time, { dateStyle: "medium", timeStyle: "medium" });

/**
 * @param {string} day Such as 2027-03-01.
 * @param {number} days
 * @returns {string}
 */
export function daysAfter(day, days) {
  const date = new Date(day);
  date.setUTCDate(date.getUTCDate() + days);
  return date.toJSON()?.slice(0, 10) ?? "";
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** @param {number} seconds */
export function exactDuration(seconds) {
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  return whole < 3600 ? `${Math.floor(whole / 60)} min ${whole % 60} s` : `${Math.floor(whole / 3600)} h ${Math.floor(whole / 60) % 60} min`;
}

/** @param {number} share */
export const percent = (share) => `${(100 * share).toFixed(1)}%`;

/** @param {number} bytes */
export const size = (bytes) => (bytes < 1e9 ? `${Math.round(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`);

/**
 * @param {number} n
 * @param {string} noun
 */
export const count = (n, noun) => `${n.toLocaleString()} ${noun}${n === 1 ? "" : "s"}`;

/**
 * Ends one of the daemon's messages. Its case stays, since it may start with a name.
 * @param {string} text
 */
export const sentence = (text) => (/[.?!…]$/.test(text) ? text : `${text}.`);

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
