/** Talking to the daemon. Paths are relative, so that the page also works under a sub-path. */

const PATIENCE_MS = 8000;

/** The cause of an error that has no status. */
export const UNANSWERED = "unanswered";

/** A change may have to learn, or wait for a receiver, on a slow box. */
const CHANGE_PATIENCE_MS = 120000;

/**
 * @param {string} name
 * @returns {string}
 */
export const cameraPath = (name) => `api/cameras/${encodeURIComponent(name)}`;

/**
 * @param {string} path
 * @returns {WebSocket}
 */
export function socketTo(path) {
  const address = new URL(path, location.href);
  address.protocol = address.protocol.replace("http", "ws");
  return new WebSocket(address);
}

/**
 * Fetches, and throws the daemon's own words if it refuses.
 * @param {string} path
 * @param {RequestInit} [options]
 * @returns {Promise<Response>}
 */
export async function request(path, options = {}) {
  const response = await fetch(path, { signal: AbortSignal.timeout(PATIENCE_MS), ...options }).catch(() => {
    throw new Error("watchd did not answer", { cause: UNANSWERED });
  });
  if (response.status === 401) location.assign(`signin${location.hash}`);
  if (response.ok) return response;
  if ([502, 504].includes(response.status)) throw new Error("watchd did not answer", { cause: UNANSWERED }); // a proxy did
  const body = await response.json().catch(() => ({}));
  throw new Error(body.error ?? `${response.status} ${response.statusText}`, { cause: response.status });
}

/**
 * @template Reply
 * @param {string} path
 * @returns {Promise<Reply>}
 */
export const read = (path) => request(path).then((response) => response.json());

/** @type {() => Promise<unknown>} */
let changed = async () => {};

/** @param {() => Promise<unknown>} refresh Runs after each change, whether that worked or not, and before its caller goes on. */
export function afterChanges(refresh) {
  changed = refresh;
}

/**
 * @template Reply
 * @param {"POST" | "PUT" | "PATCH" | "DELETE"} method
 * @param {string} path
 * @param {object} [body]
 * @param {Record<string, string>} [conditions] Headers such as If-Match.
 * @returns {Promise<Reply>}
 */
export async function change(method, path, body, conditions = {}) {
  const headers = { "Content-Type": "application/json", ...conditions };
  try {
    const response = await request(path, { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(CHANGE_PATIENCE_MS) });
    return response.status === 204 ? /** @type {Reply} */ (undefined) : await response.json();
  } finally {
    await changed();
  }
}

/**
 * @param {unknown} error
 * @returns {error is Error} Whether the daemon answered, and said no.
 */
export const isRefusal = (error) => error instanceof Error && typeof error.cause === "number";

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
