/** What a carer can do about an incident, and the words for its state. */

import { change } from "./api.js";
import { badge, button, field, hint, panel, row, say } from "./controls.js";
import { element, part, redraw } from "./dom.js";

/** @typedef {import("./types.js").Incident} Incident */

const NOTE_LENGTH = 2000;

/** @type {Record<string, string>} */
export const OUTCOMES = { helped: "Helped", got_up_alone: "Got up alone", not_a_fall: "Not a fall" };

/** @type {Record<string, string>} For an incident that is no fall. */
const OTHER_OUTCOMES = { helped: "Helped", not_a_fall: "False alarm" };

/** @param {Incident} incident */
const outcomesOf = (incident) => (incident.fell ? OUTCOMES : OTHER_OUTCOMES);

/** @param {Incident} incident */
export const outcomeOf = (incident) => outcomesOf(incident)[incident.outcome ?? ""] ?? (incident.open ? "Still open" : "Not recorded");

/** @param {Incident} incident */
export const placeOf = ({ room, resident }) => (resident ? `${room} (${resident})` : room);

/**
 * @param {Incident} incident
 * @returns {HTMLElement}
 */
export function stateBadge(incident) {
  if (!incident.open) return incident.outcome ? badge(outcomeOf(incident), "good") : badge("Over: outcome not recorded", "warn");
  if (!incident.taken_by) return badge("Nobody is coming yet", "bad");
  return incident.alarm ? badge(`Still waiting for ${incident.taken_by}`, "bad") : badge(`Taken by ${incident.taken_by}`, "warn");
}

/**
 * @param {Incident} incident
 * @param {"acknowledge" | "hand-back" | "notes" | "close"} what
 * @param {object} [body]
 * @returns {Promise<Incident>}
 */
export const answer = (incident, what, body) => change("POST", `api/incidents/${incident.id}/${what}`, body);

/** The form that closes an incident. It is made once, so that news does not wipe a note as it is typed. */
export class AnswerPanel {
  #choices = element("div", { className: "row", role: "radiogroup", ariaLabel: "What happened" });
  #note = element("textarea", { id: "note", rows: 2, maxLength: NOTE_LENGTH });
  #anyway = element("input", { type: "checkbox", id: "anyway" });
  #warning = element(
    "div",
    { role: "status", hidden: true },
    element("p", { className: "problem" }, "As far as the cameras can tell, someone is still on the floor. Closing stops all alerts about them."),
    element("label", { className: "check" }, this.#anyway, "Close it all the same"),
  );
  #close = button("Close", () => this.#finish(), { id: "close", className: "primary" });
  #hint = hint();
  root = panel("What happened?", this.#choices, field("Note", this.#note), this.#warning, row(this.#close, button("Only add the note", () => this.#addNote(), { id: "add-note" })), this.#hint);
  /** @type {Incident | undefined} */
  #incident;
  #changed;

  /** @param {(incident: Incident) => void} changed */
  constructor(changed) {
    this.#changed = changed;
    this.root.classList.add("answer");
  }

  /** @param {Incident} incident */
  show(incident) {
    this.#incident = incident;
    this.#warning.hidden = !incident.on_floor;
    this.#close.textContent = incident.open ? "Close the incident" : "Save the outcome";
    this.#hint.textContent = incident.open ? "Reminders go on until they are up, or you close it." : "";
    redraw(this.#choices, incident.outcome ?? "", () =>
      Object.entries(outcomesOf(incident)).map(([value, label]) =>
        element("label", { className: "check" }, element("input", { type: "radio", name: "outcome", id: value, value, checked: value === incident.outcome }), label),
      ),
    );
  }

  async #finish() {
    const outcome = [...this.#choices.querySelectorAll("input")].find((choice) => choice.checked)?.value;
    if (!this.#incident || !outcome) return this.#ask("Choose what happened first");
    if (this.#incident.on_floor && !this.#anyway.checked) return this.#ask("Someone is still on the floor. Tick the box to close it all the same");
    this.#sent(await answer(this.#incident, "close", { outcome, note: this.#note.value, anyway: this.#anyway.checked }), "Saved");
  }

  async #addNote() {
    if (!this.#incident || !this.#note.value.trim()) return this.#ask("Write the note first");
    this.#sent(await answer(this.#incident, "notes", { note: this.#note.value }), "The note is added");
  }

  /** @param {string} text What is missing. On a phone it would lie over the buttons, so they move clear of it. */
  #ask(text) {
    say(text, true);
    const covered = this.#hint.getBoundingClientRect().top - part("#news").getBoundingClientRect().top;
    scrollBy(0, Math.max(covered, 0));
  }

  /**
   * @param {Incident} incident
   * @param {string} news
   */
  #sent(incident, news) {
    this.#note.value = "";
    this.#changed(incident);
    say(news);
  }
}
