/** The live view: every camera in a grid, or the one that the address names. */

import { element } from "./dom.js";
import { detailsSwitch } from "./people.js";
import { follow } from "./state.js";
import { Tile } from "./tile.js";

const STATUS_EVERY_MS = 1000;

/** @type {import("./app.js").Show} */
export function showLive(root, { subject: chosen }, signal) {
  const grid = element("div", { className: "cameras" });
  const missing = element("p", { hidden: true }, `There is no camera named “${chosen}”.`);
  root.append(grid, missing, detailsSwitch());

  /** @type {Map<string, Tile>} */
  const tiles = new Map();
  signal.addEventListener("abort", () => tiles.forEach((tile) => tile.close()));
  addEventListener("keydown", (event) => event.key === "Escape" && chosen && location.assign("#live"), { signal });

  follow("api/cameras", STATUS_EVERY_MS, signal, (/** @type {import("./types.js").Camera[]} */ all) => {
    const cameras = all.filter((camera) => !chosen || camera.name === chosen);
    missing.hidden = !chosen || cameras.length > 0;
    for (const [name, tile] of tiles) {
      if (cameras.some((camera) => camera.name === name)) continue;
      tile.close();
      tiles.delete(name);
    }
    for (const [i, camera] of cameras.entries()) {
      const tile = tiles.get(camera.name) ?? new Tile(camera.name, chosen !== "");
      tiles.set(camera.name, tile);
      if (grid.children[i] !== tile.root) grid.insertBefore(tile.root, grid.children[i] ?? null);
      tile.update(camera);
    }
  });
}
