/** The settings view: the five steps of setting up, each of which can be visited again. */

import { change } from "./api.js";
import { hint, panel, row } from "./controls.js";
import { element } from "./dom.js";
import { camerasStep } from "./setup-cameras.js";
import { phoneStep } from "./setup-phone.js";
import { rehearsalStep } from "./setup-rehearsal.js";
import { roomStep } from "./setup-room.js";
import { rulesStep } from "./setup-rules.js";
import { follow } from "./state.js";
import { capitalised, sentence } from "./words.js";

/** @typedef {import("./types.js").Settings} Settings */

/**
 * @typedef {object} Setup What a step works with.
 * @property {AbortSignal} signal
 * @property {(show: (settings: Settings) => void) => void} onSettings Gives them now, and as they change.
 * @property {(method: "PUT" | "PATCH" | "DELETE", path: string, keys?: object) => Promise<unknown>} save Is refused if the file has changed since it was shown.
 * @property {(path: string, keys: object) => Promise<unknown>} add Is refused if the name is taken.
 */

/** @typedef {(setup: Setup) => HTMLElement[]} Step */

const SETTINGS_EVERY_MS = 2000;

/** @type {{name: string, title: string, step: Step}[]} */
const STEPS = [
  { name: "cameras", title: "Cameras", step: camerasStep },
  { name: "room", title: "Room", step: roomStep },
  { name: "phone", title: "Phone", step: phoneStep },
  { name: "rules", title: "Rules", step: rulesStep },
  { name: "rehearse", title: "Rehearse", step: rehearsalStep },
];

/** @type {import("./app.js").Show} */
export async function showSettings(root, { subject }, signal) {
  const at = Math.max(0, STEPS.findIndex(({ name }) => name === subject));
  const tabs = STEPS.map(({ name, title }, i) => element("a", { href: `#settings/${name}`, ariaCurrent: i === at ? "step" : null }, `${i + 1}. ${title}`));
  const more = ["Zones", "Teach", "System"].map((title) => element("a", { href: `#${title.toLowerCase()}` }, title));
  const body = element("div", { className: "view" });
  root.classList.add("settings");
  root.append(element("nav", { className: "tabs", ariaLabel: "Settings" }, ...tabs), body, element("nav", { className: "tabs", ariaLabel: "More settings" }, ...more));

  let version = "";
  /** @type {Setup} */
  const setup = {
    signal,
    onSettings: (show) => follow("api/settings", SETTINGS_EVERY_MS, signal, show),
    save: (method, path, keys) => change(method, path, keys, { "If-Match": `"${version}"` }),
    add: (path, keys) => change("PUT", path, keys, { "If-None-Match": "*" }),
  };
  const next = STEPS[at + 1];
  const onward = element("a", { className: "button", id: "next", href: next ? `#settings/${next.name}` : "#live" }, next ? `Next: ${next.title}` : "Finish");
  const failure = await follow("api/settings", SETTINGS_EVERY_MS, signal, (/** @type {Settings} */ settings) => {
    const first = version === "";
    version = settings.version;
    if (first) body.replaceChildren(...STEPS[at].step(setup), row(onward));
  });
  if (failure instanceof Error && version === "") body.append(panel("Settings cannot be changed now", hint(sentence(capitalised(failure.message)))));
}
