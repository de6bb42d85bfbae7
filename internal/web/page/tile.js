/** One camera's card: its name, state, picture and people. */

import { badge } from "./controls.js";
import { element, redraw } from "./dom.js";
import { onAlerts, onOpenIncidents } from "./house.js";
import { colourOf } from "./overlay.js";
import { PauseControl } from "./pause.js";
import { describe } from "./people.js";
import { Player } from "./player.js";
import { isCarer } from "./session.js";
import { advice, troubleOf } from "./sight.js";
import { talkButton } from "./talk.js";
import { clock } from "./words.js";

const STALE = ["frozen", "covered"];
const BED = { in: "In bed", edge: "On the edge of the bed", out: "Out of bed" };
/** @type {["bed_exit" | "out_of_bed" | "not_up" | "no_movement", string][]} */
const WARNINGS = [["bed_exit", "Getting out of bed"], ["out_of_bed", "Out of bed too long"], ["not_up", "Not up yet"], ["no_movement", "No movement"]];

export class Tile {
  #state = element("span", { className: "state quiet", role: "status" });
  #notice = element("p", { className: "notice" });
  #caveat = element("p", { className: "caveat", role: "status", hidden: true });
  #people = element("ul", { className: "people", ariaLabel: "People in view" });
  #bed = element("p", { className: "bed row", role: "status", hidden: true });
  #inBed = false;
  #private = element("span", { className: "badge", hidden: true, title: "Privacy mode: only outlines are shown and stored" }, "Private");
  #fall = element("a", { className: "badge bad", hidden: true, title: "Show the fall that is still open" }, "Fall");
  #closed = new AbortController();
  #listen = element("button", { className: "small listen", hidden: true, ariaPressed: "false" }, "Listen");
  #talk;
  #player;
  /** @type {import("./types.js").Camera | undefined} */
  #camera;
  /** @type {string | undefined} When the open incident's person came to the floor. */
  #fell;

  /**
   * @param {string} name
   * @param {boolean} alone Whether this is the view of one camera, which leads back to the grid.
   */
  constructor(name, alone) {
    this.#player = new Player(name, () => this.#showState());
    const link = element("a", { href: alone ? "#live" : `#live/${encodeURIComponent(name)}` }, alone ? `← ${name}` : name);
    link.title = alone ? "Back to all cameras (Esc)" : "Show only this camera";
    const screen = this.#player.root;
    screen.append(this.#notice);
    screen.addEventListener("click", () => link.click());
    const header = element("header", {}, element("h2", {}, link), this.#fall, this.#private, this.#state);
    this.#fall.href = `#events?${new URLSearchParams({ camera: name, open: "true" })}`;
    const pause = new PauseControl(name);
    this.#listen.onclick = () => {
      const listening = this.#listen.ariaPressed !== "true";
      this.#listen.ariaPressed = String(listening);
      this.#player.listen(listening);
    };
    this.#talk = Object.assign(talkButton(name, this.#closed.signal), { hidden: true });
    const footer = element("footer", {}, this.#people, this.#listen, this.#talk, pause.button);
    this.root = element("section", { className: "tile card", ariaLabel: name }, header, screen, this.#caveat, this.#bed, footer, pause.root);
    onOpenIncidents(this.#closed.signal, (incidents) => (this.#fell = incidents.find((one) => one.camera === name && one.fell)?.fell));
    onAlerts(this.#closed.signal, ({ cameras }) => {
      const state = cameras.find((camera) => camera.name === name);
      this.#fall.hidden = !state?.fall;
      this.root.classList.toggle("alarm", Boolean(state?.fall));
      const since = state?.bed === "in" && state.bed_since ? ` since ${clock(state.bed_since)}` : "";
      const [bed, warnings] = [state?.bed ? BED[state.bed] + since : "", WARNINGS.filter(([key]) => state?.[key]).map(([, words]) => words)];
      this.#inBed = state?.bed === "in";
      this.#bed.hidden = !bed && warnings.length === 0;
      redraw(this.#bed, [bed, warnings], () => [bed, ...warnings.map((words) => badge(words, "warn"))]);
      pause.update(state?.pause_ends);
    });
  }

  /** @param {import("./types.js").Camera} camera */
  update(camera) {
    this.#camera = camera;
    this.#private.hidden = !camera.privacy;
    this.#listen.hidden = !camera.audio && this.#listen.ariaPressed !== "true";
    this.#listen.disabled = !camera.hears && this.#listen.ariaPressed !== "true";
    this.#listen.title = camera.hears ? "" : "The camera sends no sound in G.711, AAC or Opus";
    this.#talk.hidden = !camera.audio || !isCarer;
    const caveat = advice(camera);
    this.#caveat.hidden = !caveat;
    if (this.#caveat.textContent !== caveat) this.#caveat.textContent = caveat;
    this.#showState();
    // What a frozen or covered picture seems to show is not the present.
    const tracks = STALE.includes(camera.sight.cause ?? "") ? [] : camera.tracks;
    const onFloor = tracks.filter(({ state }) => state === "floor").length;
    const people = tracks.map((track) => {
      const item = element("li", {}, describe(track, onFloor === 1 ? this.#fell : undefined));
      item.dataset.id = String(track.id);
      item.style.setProperty("--track", colourOf(track));
      return item;
    });
    const empty = this.#inBed ? "Hidden by the bedding" : "Nobody in view";
    const nobody = element("li", { className: "quiet" }, !camera.online ? "Not watching" : camera.sight.sees ? empty : "Cannot tell who is there");
    this.#people.replaceChildren(...(people.length > 0 ? people : [nobody]));
  }

  close() {
    this.#closed.abort();
    this.#player.close();
    this.root.remove();
  }

  /** A picture that has stopped is always covered, so that nobody takes it for the present. */
  #showState() {
    const { playing, transport, problem } = this.#player;
    const fault = this.#camera?.online ? undefined : this.#camera?.error;
    const live = playing && !fault;
    const camera = this.#camera;
    // A camera at its first try has not failed yet, and a trouble that leaves falls noticed is only a caveat.
    const trouble = camera && (fault || (camera.online && !camera.sight.sees)) ? troubleOf(camera) : undefined;
    const state = trouble?.label ?? (!live ? "Connecting" : transport === "webrtc" ? "Live" : "Live over HTTP");
    if (this.#state.textContent !== state) this.#state.textContent = state;
    this.#state.classList.toggle("good", live && Boolean(camera?.sight.sees));
    this.#state.classList.toggle("problem", trouble?.tone === "bad");
    this.#state.classList.toggle("warn", trouble?.tone === "warn");
    this.#notice.hidden = live;
    this.#notice.textContent = fault || problem || "Connecting…";
  }
}
