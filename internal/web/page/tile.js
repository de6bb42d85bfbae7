/** One camera's card: its name, state, picture and people. */

import { element } from "./dom.js";
import { caption, colourOf } from "./overlay.js";
import { Player } from "./player.js";

export class Tile {
  #state = element("span", { className: "state quiet", role: "status" });
  #notice = element("p", { className: "notice" });
  #people = element("ul", { className: "people", ariaLabel: "People in view" });
  #player;
  /** @type {import("./api.js").Camera | undefined} */
  #camera;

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
    const header = element("header", {}, element("h2", {}, link), this.#state);
    this.root = element("section", { className: "tile card", ariaLabel: name }, header, screen, this.#people);
  }

  /** @param {import("./api.js").Camera} camera */
  update(camera) {
    this.#camera = camera;
    this.#showState();
    const people = camera.tracks.map((track) => {
      const item = element("li", {}, caption(track));
      item.dataset.id = String(track.id);
      item.style.setProperty("--track", colourOf(track));
      return item;
    });
    const nobody = element("li", { className: "quiet" }, camera.online ? "Nobody in view" : "Not watching");
    this.#people.replaceChildren(...(people.length > 0 ? people : [nobody]));
  }

  close() {
    this.#player.close();
    this.root.remove();
  }

  /** A picture that has stopped is always covered, so that nobody takes it for the present. */
  #showState() {
    const { playing, transport, problem } = this.#player;
    const fault = this.#camera?.online ? undefined : this.#camera?.error;
    const live = playing && !fault;
    const state = fault ? "Offline" : !live ? "Connecting" : transport === "webrtc" ? "Live" : "Live over HTTP";
    if (this.#state.textContent !== state) this.#state.textContent = state;
    this.#state.classList.toggle("good", live);
    this.#state.classList.toggle("problem", Boolean(fault));
    this.#notice.hidden = live;
    this.#notice.textContent = fault || problem || "Connecting…";
  }
}
