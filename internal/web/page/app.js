/** Shows the view that the address names: #live, or #live/hall. A new view is one line in `views`. */

import { element, part } from "./dom.js";
import { showLive } from "./live.js";

/**
 * @callback Show
 * @param {HTMLElement} root An empty element to fill.
 * @param {string} subject What follows the view's name in the address, or "".
 * @param {AbortSignal} signal Aborts when the user leaves the view.
 * @returns {void}
 */

/** @type {{name: string, title: string, show: Show}[]} */
const views = [
  // The first is the start page.
  { name: "live", title: "Live", show: showLive },
];

const links = views.map((view) => element("a", { href: `#${view.name}` }, view.title));
let leave = new AbortController();

function route() {
  const [name, subject = ""] = location.hash.slice(1).split("/");
  const view = views.find((v) => v.name === name) ?? views[0];
  links.forEach((link, i) => (link.ariaCurrent = views[i] === view ? "page" : null));
  document.title = `${view.title} · watchd`;
  leave.abort();
  leave = new AbortController();
  part("main").replaceChildren();
  view.show(part("main"), decodeURIComponent(subject), leave.signal);
}

part("nav").append(...links);
addEventListener("hashchange", route);
route();
