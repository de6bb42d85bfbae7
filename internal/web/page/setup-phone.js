/** The third step: the phones that alerts reach, and adding one through the ntfy app. */

import { change } from "./api.js";
import { badge, button, cautiousButton, field, hint, panel, row, say } from "./controls.js";
import { element, redraw } from "./dom.js";
import { onAlerts } from "./house.js";
import { qrCode } from "./qr.js";
import { sentence } from "./words.js";

const USUAL_SERVER = "https://ntfy.sh";

/** Whoever knows the topic reads the alerts, so it has 100 random bits. No two of its letters look alike. */
const TOPIC_LETTERS = "abcdefghijkmnpqrstuvwxyz23456789";
const TOPIC_LENGTH = 20;

/** @param {string} name */
const receiverPath = (name) => `api/receivers/${encodeURIComponent(name)}`;

/** Sends every receiver a test alert, and says how that went. */
export async function ringAll() {
  /** @type {{receiver: string, delivered: boolean, error?: string}[]} */
  const results = await change("POST", "api/alerts/test");
  const words = results.map(({ receiver, delivered, error }) => sentence(delivered ? `The test reached ${receiver}` : `${receiver} failed: ${error}`));
  say(words.join(" "), results.some((result) => !result.delivered));
}

/** @type {import("./settings.js").Step} */
export function phoneStep(setup) {
  const list = element("ul", { className: "list" });
  const ring = button("Ring them", ringAll, { className: "primary", id: "ring" });
  const phones = panel("Phones and other receivers", list, row(ring, hint("Then press Acknowledge on the phone.")));
  onAlerts(setup.signal, ({ receivers }) => {
    phones.hidden = receivers.length === 0;
    redraw(list, receivers, () => receivers.map((receiver) => item(setup, receiver)));
  });
  return [addPhonePanel(setup), phones];
}

/**
 * @param {import("./settings.js").Setup} setup
 * @param {import("./types.js").Alerts["receivers"][number]} receiver
 */
function item({ save }, { name, kind, error, tested, answered }) {
  const hasAnswered = tested && answered && Date.parse(answered) >= Date.parse(tested);
  const state = error ? badge("Failing", "bad") : hasAnswered ? badge("Answered", "good") : badge(tested ? "No answer yet" : "Not rung yet", "warn");
  const remove = cautiousButton("Remove", "Tell it no more?", () => save("DELETE", receiverPath(name)));
  return element("li", {}, element("div", {}, element("strong", {}, name), " ", state, hint(error ?? kind)), remove);
}

/** @param {import("./settings.js").Setup} setup */
function addPhonePanel({ add }) {
  const name = element("input", { id: "phone-name", maxLength: 64, placeholder: "Ana", autocomplete: "off" });
  const server = element("input", { id: "ntfy-server", value: USUAL_SERVER, autocapitalize: "none" });
  const made = element("div", { className: "view", role: "status" });
  const store = async () => {
    const whose = name.value.trim();
    if (whose === "") throw new Error("Say whose phone it is", { cause: 400 });
    const letters = [...crypto.getRandomValues(new Uint8Array(TOPIC_LENGTH))].map((n) => TOPIC_LETTERS[n % TOPIC_LETTERS.length]);
    const topic = `watchd-${letters.join("")}`;
    const address = `${server.value.trim().replace(/\/+$/, "")}/${topic}`;
    const code = await qrCode(address);
    await add(receiverPath(whose), { ntfy: address });
    name.value = "";
    const shown = element("input", { id: "topic", readOnly: true, value: topic, onfocus: () => shown.select() });
    made.replaceChildren(
      element("p", {}, `Scan this with ${whose}'s phone, and subscribe to the topic in the ntfy app. Keep it secret. It is not shown again.`),
      code,
      field("Or press + in the app, and enter this topic", shown),
    );
  };
  return panel(
    "Add a phone",
    hint("Install the free ntfy app on the phone first. Alerts pass through ntfy's server, without pictures. Give each person their own, so that everyone sees who is coming."),
    field("Whose phone", name),
    element("details", {}, element("summary", {}, "Advanced"), field("The ntfy server", server)),
    row(button("Add the phone", store, { className: "primary", id: "add-phone" })),
    made,
  );
}
