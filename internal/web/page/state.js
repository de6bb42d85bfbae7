/**
 * The page's one copy of the daemon's state, by route. Views follow it, and keep none of their own.
 * A copy is read again on a timer, after every change that this page makes, and when the stream of events tells of one.
 */

import { afterChanges, isRefusal, pause, read } from "./api.js";
import { answersAgain } from "./controls.js";
import { part } from "./dom.js";

/** @template Reply */
class Copy {
  /** @type {Reply | undefined} */
  reply;
  /** @type {Set<(reply: Reply) => void>} */
  followers = new Set();
  unused = new AbortController();
  #path;
  #asked = 0;
  #answered = 0;

  /** @param {string} path */
  constructor(path) {
    this.#path = path;
  }

  /** @returns {Promise<unknown>} Why it failed, if it did. The last reply then stays. */
  async refresh() {
    const turn = ++this.#asked;
    let reply;
    try {
      reply = /** @type {Reply} */ (await read(this.#path));
    } catch (error) {
      if (turn > this.#answered) part("#unreachable").hidden = isRefusal(error);
      return error;
    }
    if (turn < this.#answered) return undefined; // a later reading has overtaken it
    [this.#answered, this.reply] = [turn, reply];
    part("#unreachable").hidden = true;
    answersAgain();
    for (const show of [...this.followers]) show(reply);
    return undefined;
  }

  /** @param {number} everyMs */
  async keepCurrent(everyMs) {
    const { signal } = this.unused;
    for (await pause(everyMs, signal); !signal.aborted; await pause(everyMs, signal)) await this.refresh();
  }
}

/** @type {Map<string, Copy<never>>} */
const copies = new Map();

/**
 * Gives a route's reply to `show` now, and whenever it has been read again.
 * @template Reply
 * @param {string} path
 * @param {number} everyMs The first follower's counts.
 * @param {AbortSignal} signal
 * @param {(reply: Reply) => void} show
 * @returns {Promise<unknown>} Resolves after the first reading, with why that failed, if it did.
 */
export async function follow(path, everyMs, signal, show) {
  if (signal.aborted) return undefined;
  const copy = copies.get(path) ?? new Copy(path);
  if (!copies.has(path)) copy.keepCurrent(everyMs);
  copies.set(path, copy);
  copy.followers.add(show);
  signal.addEventListener("abort", () => {
    copy.followers.delete(show);
    if (copy.followers.size > 0) return;
    copy.unused.abort();
    copies.delete(path);
  });
  if (copy.reply === undefined) return copy.refresh();
  show(copy.reply);
  return undefined;
}

/**
 * Reads again at once all that is followed under a route.
 * @param {string} [start]
 * @returns {Promise<unknown>}
 */
export const refresh = (start = "") => Promise.all([...copies].map(([path, copy]) => path.startsWith(start) && copy.refresh()));

afterChanges(refresh);
