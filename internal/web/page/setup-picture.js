/** A camera's still picture for the steps of setting up, with the room's map over it. */

import { cameraPath, pause } from "./api.js";
import { element, vector } from "./dom.js";

const PICTURE_EVERY_MS = 2000;

/**
 * @param {string} camera
 * @param {AbortSignal} signal
 * @returns {{root: HTMLElement, outline: (pieces: import("./types.js").Piece[]) => void}}
 */
export function stillOf(camera, signal) {
  const picture = element("div", {}, element("p", {}, "Waiting for a picture…"));
  const outlines = vector("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" });
  const root = element("div", { className: "still" }, picture, outlines);
  (async () => {
    // It ends once a redraw has taken it off the page.
    do {
      const image = element("img", { src: `${cameraPath(camera)}/snapshot?${Date.now()}`, alt: `What ${camera} sees` });
      await image.decode().then(
        () => picture.replaceChildren(image),
        () => picture.replaceChildren(element("p", {}, "No picture yet")),
      );
      await pause(PICTURE_EVERY_MS, signal);
    } while (!signal.aborted && root.isConnected);
  })();
  return { root, outline: (pieces) => outlines.replaceChildren(...pieces.map(({ kind, points }) => vector("polygon", { points: points.join(" "), class: kind }))) };
}
