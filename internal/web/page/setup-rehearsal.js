/** The last step: someone lies down, and each stage from the camera to the phone lights up. */

import { cameraPath, change } from "./api.js";
import { button, field, hint, panel, row, say, select } from "./controls.js";
import { element, redraw } from "./dom.js";
import { cameraNames, onAlerts } from "./house.js";
import { follow } from "./state.js";
import { Tile } from "./tile.js";

/** @typedef {import("./types.js").Camera} Camera */
/** @typedef {import("./types.js").Incident} Incident */

const EVERY_MS = 1000;

const STAGES = [
  ["The camera can see", "Mend what its picture says."],
  ["Someone is seen", "Walk into view."],
  ["They are on the floor", "Lie down gently on the floor, and stay there."],
  ["The alarm is raised", "Stay down. It takes up to half a minute."],
  ["The phone has answered", "Press Acknowledge on the phone."],
];

/** @type {import("./settings.js").Step} */
export function rehearsalStep({ signal }) {
  if (cameraNames().length === 0) return [hint("Add a camera first.")];
  const camera = select(cameraNames().map((name) => [name]), "");
  const stage = element("div", { className: "split" });
  let running = new AbortController();
  signal.addEventListener("abort", () => running.abort());
  const begin = async () => {
    const name = camera.value;
    /** @type {{started: string, seconds: number}} */
    const drill = await change("PUT", `${cameraPath(name)}/drill`);
    const run = (running = new AbortController());
    // A real fall must not be taken for the rehearsal that nobody is watching any more.
    const callOff = () => fetch(`${cameraPath(name)}/drill`, { method: "DELETE", keepalive: true }).catch(() => {});
    addEventListener("pagehide", () => run.abort(), { signal: run.signal });
    run.signal.addEventListener("abort", () => {
      callOff();
      stage.replaceChildren();
      intro.hidden = false;
    });
    if (signal.aborted) return run.abort();
    intro.hidden = true;
    return stage.replaceChildren(...rehearse(name, drill, run));
  };
  const intro = panel(
    "Rehearse an alarm",
    hint("Have someone fit walk in and lie down, and keep the phone at hand. The alarm rings as a real one does, marked as a rehearsal, and stays out of the reports."),
    row(field("Camera", camera)),
    row(button("Start", begin, { className: "primary", id: "rehearse" })),
  );
  return [intro, stage];
}

/**
 * @param {string} name The camera's.
 * @param {{started: string, seconds: number}} drill
 * @param {AbortController} run
 */
function rehearse(name, { started, seconds }, run) {
  const { signal } = run;
  const tile = new Tile(name, false);
  const list = element("ol", { className: "stages", ariaLive: "polite" });
  const verdict = element("p", { role: "status", id: "verdict" });
  let reached = 0;
  /** @type {Incident | undefined} */
  let incident;
  /** @type {string[]} */
  let receivers = [];

  /** @param {number} stages How many are known to have passed. */
  const reach = (stages) => {
    reached = Math.max(reached, stages);
    redraw(list, reached, () => STAGES.map(([title, todo], i) => element("li", { className: i < reached ? "done" : "" }, title, i === reached ? hint(todo) : "")));
    if (reached === STAGES.length) verdict.textContent = "It works, from the camera to the phone and back.";
  };
  const expiry = setTimeout(() => {
    if (incident) return;
    say("No alarm came in time, so the rehearsal has ended", true);
    run.abort();
  }, 1000 * seconds);
  signal.addEventListener("abort", () => {
    clearTimeout(expiry);
    tile.close();
  });
  onAlerts(signal, (alerts) => (receivers = alerts.receivers.map((receiver) => receiver.name)));
  follow(cameraPath(name), EVERY_MS, signal, (/** @type {Camera} */ camera) => {
    tile.update(camera);
    reach(camera.tracks.some(({ state }) => state === "floor") ? 3 : camera.tracks.length > 0 ? 2 : Number(camera.sight.sees));
  });
  follow(`api/incidents?${new URLSearchParams({ since: started })}`, EVERY_MS, signal, (/** @type {Incident[]} */ incidents) => {
    incident = incidents.find((one) => one.drill);
    if (!incident) return;
    const byPhone = incident.log.some(({ what, by }) => what === "acknowledged" && (receivers.includes(by) || by === "a link"));
    if (!byPhone && (incident.taken_by || !incident.open)) verdict.textContent = "The alarm was answered or ended before a phone answered. Rehearse again to try the phone.";
    reach(byPhone ? 5 : 4);
  });
  const end = async () => {
    if (incident?.open) await change("POST", `api/events/${incident.id}/close`);
    run.abort();
  };
  reach(0);
  return [element("div", {}, tile.root), panel("Rehearsal", list, verdict, row(button("End the rehearsal", end, { id: "end-rehearsal" })))];
}
