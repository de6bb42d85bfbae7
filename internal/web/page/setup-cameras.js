/** The first step: the cameras that there are, and the ways to add more. */

import { cameraPath, change } from "./api.js";
import { badge, button, cautiousButton, field, hint, panel, row, say, select } from "./controls.js";
import { element, redraw } from "./dom.js";
import { addCameraPanel } from "./setup-address.js";
import { stillOf } from "./setup-picture.js";
import { advice, troubleOf } from "./sight.js";
import { follow } from "./state.js";
import { capitalised, sentence } from "./words.js";

const STATUS_EVERY_MS = 1000;

/** @type {import("./settings.js").Step} */
export function camerasStep(setup) {
  const cards = element("div", { className: "cards" });
  /** @type {Map<string, HTMLElement>} */
  const states = new Map();
  setup.onSettings(({ cameras }) => {
    cards.hidden = cameras.length === 0;
    redraw(cards, cameras, () =>
      cameras.map((camera) => {
        const state = element("div", { className: "row", role: "status" });
        states.set(camera.name, state);
        return cameraCard(setup, camera, state);
      }),
    );
  });
  follow("api/cameras", STATUS_EVERY_MS, setup.signal, (/** @type {import("./types.js").Camera[]} */ cameras) => {
    for (const camera of cameras) {
      const [state, trouble] = [states.get(camera.name), troubleOf(camera)];
      const cause = camera.error ? sentence(capitalised(camera.error)) : advice(camera);
      if (state) redraw(state, [trouble, cause], () => [trouble ? badge(trouble.label, trouble.tone) : badge("Watching", "good"), cause !== "" && hint(cause)]);
    }
  });
  return [cards, addCameraPanel(setup), importPanel()];
}

/**
 * @param {import("./settings.js").Setup} setup
 * @param {import("./types.js").Setting} camera
 * @param {HTMLElement} state
 */
function cameraCard({ save, signal }, { name, keys }, state) {
  const path = cameraPath(name);
  const turn = () => save("PUT", path, { rotate: (Number(keys.rotate ?? 0) + 90) % 360 || null });
  const hide = cautiousButton("Show only outlines", "For good? Press again", () => save("PUT", path, { privacy: true }));
  const remove = cautiousButton("Remove", "Stop watching it?", () => save("DELETE", path));
  const record = select([["", "Clips of events"], ["people", "Whenever someone is in view"], ["always", "All the time"]], String(keys.record ?? ""));
  const keep = button("Save", () => save("PUT", path, { record: record.value }).then(() => say("Saved")), { hidden: true });
  record.onchange = () => (keep.hidden = false);
  const controls = row(button("Turn the picture", turn, { id: `turn-${name}` }), keys.privacy ? badge("Only outlines") : hide, remove);
  return panel(name, stillOf(name, signal).root, state, controls, row(field("Record", record), keep));
}

function importPanel() {
  const text = element("textarea", { id: "foreign", rows: 6, spellcheck: false });
  const outcomes = element("ul", { className: "list", role: "status" });
  const send = async () => {
    /** @type {{name: string, error?: string}[]} */
    const cameras = await change("POST", "api/setup/import", { text: text.value });
    outcomes.replaceChildren(...cameras.map(({ name, error }) => element("li", { className: error ? "problem" : "" }, sentence(`${name}: ${error ?? "added"}`))));
    if (cameras.every(({ error }) => !error)) text.value = "";
  };
  const form = element("div", { className: "view" }, field("Paste the whole of its configuration file", text), row(button("Import", send, { id: "import" })), outcomes);
  return element("details", { className: "card panel" }, element("summary", {}, "Import from Frigate or go2rtc"), form);
}
