/** Shows the view that the address names: #live, #live/hall or #events?camera=hall. A new view is one entry in `views`. */

import { setTitle, showBanners } from "./banners.js";
import { complain } from "./controls.js";
import { showDays } from "./days.js";
import { element, part, vector } from "./dom.js";
import { showEvents } from "./events.js";
import { cameraNames, followHouse, forever, onAlerts } from "./house.js";
import { showLive } from "./live.js";
import { showRecordings } from "./recordings.js";
import { showReport } from "./report.js";
import { isAdmin } from "./session.js";
import { showSettings } from "./settings.js";
import { ignoreStrayClicks } from "./steady.js";
import { showSystem } from "./system.js";
import { showTeach } from "./teach.js";
import { showZones } from "./zones.js";

/**
 * @callback Show
 * @param {HTMLElement} root An empty element to fill.
 * @param {{subject: string, query: URLSearchParams}} address What follows the view's name.
 * @param {AbortSignal} signal Aborts when the user leaves the view.
 * @returns {void | Promise<void>}
 */

/** @type {{title: string, show: Show, icon?: string, admin?: boolean, unlisted?: boolean}[]} The first is the start page. Settings leads to the unlisted ones. An icon is a path in a square of 24. */
const allViews = [
  { title: "Live", show: showLive, icon: "M3 6h12v12H3zM15 10l6-3v10l-6-3" },
  { title: "Days", show: showDays, icon: "M20 14a8 8 0 1 1-10-10 7 7 0 0 0 10 10z" },
  { title: "Events", show: showEvents, icon: "M4 17h16l-2-3v-4a6 6 0 0 0-12 0v4zM10 21h4" },
  { title: "Recordings", show: showRecordings, icon: "M3 12a9 9 0 1 0 3-6.7L3 8M3 3v5h5M12 7v5l3 2" },
  { title: "Report", show: showReport, icon: "M6 3h9l4 4v14H6zM9 12h7M9 16h7" },
  { title: "Settings", show: showSettings, admin: true, icon: "M4 6h16M4 12h16M4 18h16M9 3v6M16 9v6M8 15v6" },
  { title: "Zones", show: showZones, admin: true, unlisted: true },
  { title: "Teach", show: showTeach, admin: true, unlisted: true },
  { title: "System", show: showSystem, admin: true, unlisted: true },
];
const views = allViews.filter((view) => isAdmin || !view.admin);

const links = views.map(({ title, icon = "" }) =>
  element("a", { href: `#${title.toLowerCase()}` }, vector("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, vector("path", { d: icon })), title),
);
let leave = new AbortController();
let current = views[0];

async function route() {
  const [path, query] = location.hash.split("?");
  const [name, subject = ""] = path.split("/");
  const view = views.find((_, i) => links[i].hash === name) ?? views[0];
  current = view;
  links.forEach((link, i) => (link.ariaCurrent = (view.unlisted ? views[i].show === showSettings : views[i] === view) ? "page" : null));
  setTitle(`${view.title} · watchd`);
  leave.abort();
  leave = new AbortController();

  // Each view has a root of its own, so a reply that comes after the user has left changes nothing.
  const [main, root] = [part("main"), element("div", { className: "view" })];
  if (main.contains(document.activeElement)) main.focus({ preventScroll: true });
  main.replaceChildren(root);
  main.ariaLabel = view.title;
  scrollTo(0, 0);
  if (cameraNames().length === 0 && (view.show === showZones || view.show === showTeach)) return; // a notice says so
  // Unlike decodeURIComponent, this takes a mistyped address too.
  const decoded = new URLSearchParams(`s=${subject}`).get("s") ?? "";
  try {
    await view.show(root, { subject: decoded, query: new URLSearchParams(query) }, leave.signal);
  } catch (error) {
    complain(error);
  }
}

/** Draws anew the views that are built around the cameras, when an edit adds or removes one, and any view when the time zone changes. */
function followCameras() {
  let zone = "";
  onAlerts(forever, ({ time_zone: now }) => {
    if (zone && zone !== now && current.show !== showSettings) route();
    zone = now;
  });
  let known = String(cameraNames());
  onAlerts(forever, () => {
    const changed = known !== String(cameraNames());
    known = String(cameraNames());
    if (changed && ![showLive, showSettings, showEvents, showReport].includes(current.show)) route();
  });
}

part("nav").append(...links.filter((_, i) => !views[i].unlisted));
ignoreStrayClicks();
showBanners();
await followHouse();
if (isAdmin && cameraNames().length === 0 && location.hash === "") history.replaceState(null, "", "#settings");
followCameras();
addEventListener("hashchange", route);
route();
