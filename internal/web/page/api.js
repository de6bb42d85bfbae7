/** Talking to the daemon. Paths are relative, so that the page also works under a sub-path. */

import { part } from "./dom.js";

/**
 * @typedef {object} Track
 * @property {number} id
 * @property {number[]} box Left, top, width and height, in the camera's pixels.
 * @property {string} action
 * @property {number} confidence
 */

/**
 * @typedef {object} Camera
 * @property {string} name
 * @property {boolean} online
 * @property {string} [error] Why it is offline.
 * @property {Track[]} tracks
 */

const PATIENCE_MS = 8000;

/**
 * @param {string} name
 * @returns {string}
 */
export const cameraPath = (name) => `api/cameras/${encodeURIComponent(name)}`;

/**
 * Fetches, and throws the daemon's own words if it refuses.
 * @param {string} path
 * @param {RequestInit} [options]
 * @returns {Promise<Response>}
 */
export async function request(path, options = {}) {
  const response = await fetch(path, { signal: AbortSignal.timeout(PATIENCE_MS), ...options });
  if (response.status === 401) location.assign("signin");
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Error(body.error ?? `${response.status} ${response.statusText}`);
}

/**
 * Resolves after a time, or sooner if the signal aborts.
 * @param {number} ms
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export function pause(ms, signal) {
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", done);
      resolve();
    };
    const timer = setTimeout(done, signal.aborted ? 0 : ms);
    signal.addEventListener("abort", done);
  });
}

/**
 * Gives a route's reply to `show` again and again, and raises a banner while there is none.
 * @template Reply
 * @param {string} path
 * @param {number} everyMs
 * @param {AbortSignal} signal
 * @param {(reply: Reply) => void} show
 * @returns {Promise<void>}
 */
export async function poll(path, everyMs, signal, show) {
  while (!signal.aborted) {
    const reply = await request(path)
      .then((response) => response.json())
      .catch(() => undefined);
    part("#unreachable").hidden = reply !== undefined;
    if (reply !== undefined && !signal.aborted) show(reply);
    await pause(everyMs, signal);
  }
}
