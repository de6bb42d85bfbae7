/** Pausing one camera for a time. */

import { cameraPath, change } from "./api.js";
import { button } from "./controls.js";
import { element, redraw } from "./dom.js";
import { isCarer } from "./session.js";
import { clock } from "./words.js";

const MINUTES = { "15 min": 15, "1 hour": 60, "4 hours": 240, "12 hours": 720 };

export class PauseControl {
  /** Offers the lengths, or ends a pause. */
  button = button("Pause", () => (this.#ends ? this.#set(0) : this.#offer(!this.#offering)), { className: "small", hidden: !isCarer });
  root = element("div", { className: "pause row", hidden: true });
  #camera;
  #offering = false;
  /** @type {string | undefined} */
  #ends;

  /** @param {string} camera */
  constructor(camera) {
    this.#camera = camera;
  }

  /** @param {string | undefined} ends When the pause does, if there is one. */
  update(ends) {
    this.#ends = ends;
    this.button.textContent = ends ? "Resume" : "Pause";
    this.button.ariaLabel = `${this.button.textContent} ${this.#camera}`;
    this.button.ariaExpanded = ends ? null : String(this.#offering);
    this.root.hidden = !ends && !this.#offering;
    this.root.classList.toggle("paused", Boolean(ends));
    redraw(this.root, ends ?? "", () =>
      ends
        ? [`Paused until ${clock(ends)}: no alerts, even for a fall.`]
        : ["No alerts for", ...Object.entries(MINUTES).map(([label, n]) => button(label, () => this.#set(n), { className: "small" }))],
    );
  }

  /** @param {boolean} offering */
  #offer(offering) {
    this.#offering = offering;
    this.update(this.#ends);
  }

  /** @param {number} minutes 0 resumes. */
  async #set(minutes) {
    const path = `${cameraPath(this.#camera)}/pause`;
    await (minutes > 0 ? change("PUT", path, { minutes }) : change("DELETE", path));
    this.#offering = false;
    this.button.focus();
    this.update(this.#ends);
  }
}
