/** The log of who did what. It can be read, and not changed. */

import { request } from "./api.js";
import { button, complain, hint, panel, row, table } from "./controls.js";
import { element } from "./dom.js";
import { capitalised, exactMoment } from "./words.js";

const FIRST_PAGE = "api/log?limit=20";

/** @returns {HTMLElement} */
export function logPanel() {
  const body = element("div");
  let next = FIRST_PAGE;
  /** @param {string} path */
  const show = async (path) => {
    const response = await request(path);
    /** @type {import("./types.js").Entry[]} */
    const entries = await response.json();
    next = `api/${response.headers.get("Link")?.match(/<(.*)>/)?.[1] ?? ""}`;
    older.hidden = !response.headers.has("Link");
    const rows = entries.map(({ time, what, by, about, note }) => [exactMoment(time), by, `${capitalised(what.replace("_", " "))}: ${about}${note ? ` (${note})` : ""}`]);
    body.replaceChildren(rows.length > 0 ? table(["Time", "Who", "What"], rows) : hint("Nothing yet."));
  };
  const older = button("Older", () => show(next), { className: "small", hidden: true });
  show(FIRST_PAGE).catch(complain);
  return panel("Who did what", body, row(button("Newest", () => show(FIRST_PAGE), { className: "small" }), older));
}
