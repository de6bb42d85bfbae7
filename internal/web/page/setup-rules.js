/** The fourth step: ready-made rules with their hours, and the time zone that those follow. */

import { button, cautiousButton, complain, field, hint, panel, row, say } from "./controls.js";
import { element, redraw } from "./dom.js";

/** @typedef {import("./types.js").Setting} Setting */
/** @typedef {{name: string, purpose: string, keys: Record<string, unknown>}} ReadyMade */

/** @type {ReadyMade[]} */
const READY_MADE = [
  { name: "getting out of bed", purpose: "Someone leaves their bed.", keys: { when: "bed_exit", hours: "22:00-06:30" } },
  { name: "waving for help", purpose: "Someone waves for 3 seconds. It rings like a fall.", keys: { action: "wave", for: "3s", urgent: true } },
  { name: "nobody up and about", purpose: "Nobody has been seen out of bed for 4 hours.", keys: { when: "nobody", for: "4h", hours: "08:00-20:00" } },
  { name: "someone there out of hours", purpose: "Anyone is in view, as in a shop that is shut.", keys: { when: "loiter", for: "3s", hours: "20:00-07:00" } },
];

/** @param {string} name */
const rulePath = (name) => `api/rules/${encodeURIComponent(name)}`;

/** @type {import("./settings.js").Step} */
export function rulesStep(setup) {
  const items = READY_MADE.map(() => element("li"));
  const [own, zone] = [element("ul", { className: "list" }), row()];
  setup.onSettings(({ rules, time_zone: timeZone }) => {
    for (const [i, ready] of READY_MADE.entries()) {
      const saved = rules.find(({ name }) => name === ready.name);
      redraw(items[i], saved ?? null, () => ruleControls(setup, ready, saved));
    }
    const others = rules.filter(({ name }) => !READY_MADE.some((ready) => ready.name === name));
    redraw(own, others, () => others.map(({ name }) => element("li", {}, name, cautiousButton("Remove", "Delete the rule?", () => setup.save("DELETE", rulePath(name))))));
    const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
    const adopt = () => setup.save("PATCH", "api/settings", { time_zone: here });
    redraw(zone, timeZone, () => [hint(`Hours follow ${timeZone || "the box's own time zone"}.`), timeZone !== here && button(`Use ${here}`, adopt, { id: "time-zone" })]);
  });
  const always = hint("Falls, lying on the floor and camera faults need no rule. Tick what else you want to hear of.");
  return [panel("Rules", always, element("ul", { className: "list rules" }, ...items), own, zone)];
}

/**
 * @param {import("./settings.js").Setup} setup
 * @param {ReadyMade} ready
 * @param {Setting | undefined} saved
 */
function ruleControls({ save }, { name, purpose, keys }, saved) {
  const id = name.replaceAll(" ", "-");
  const on = saved !== undefined && saved.keys.enabled !== false;
  const tick = element("input", { type: "checkbox", id, checked: on });
  const hours = String((saved?.keys ?? keys).hours ?? "");
  const span = hours.match(/^(\d\d:\d\d)-(\d\d:\d\d)$/);
  const [from, until] = ["from", "until"].map((end, i) => element("input", { type: "time", id: `${id}-${end}`, value: span?.[i + 1] ?? "" }));
  const editable = hours === "" || span !== null;
  const chosenHours = () => (editable ? { hours: from.value && until.value ? `${from.value}-${until.value}` : null } : {});

  // A rule that is turned off keeps whatever was added to it in the file.
  tick.onchange = () =>
    save("PUT", rulePath(name), tick.checked ? { ...(saved ? {} : keys), ...chosenHours(), enabled: null } : { enabled: false }).then(
      () => say("Saved"),
      (error) => {
        tick.checked = on;
        complain(error);
      },
    );
  const keep = button("Save the hours", () => save("PUT", rulePath(name), chosenHours()).then(() => say("Saved")), { hidden: true });
  from.oninput = until.oninput = () => (keep.hidden = !on);
  const words = element("span", {}, element("strong", {}, name), hint(hours === "" ? `${purpose} Without hours, it counts all day.` : purpose));
  return [element("label", { className: "check" }, tick, words), editable ? row(field("From", from), field("Until", until), keep) : hint(hours)];
}
