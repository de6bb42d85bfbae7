/** QR codes, which the daemon works out. */

import { change } from "./api.js";
import { vector } from "./dom.js";

/** The standard asks for a border of this many light squares. */
const BORDER = 4;

/**
 * @param {string} text
 * @returns {Promise<SVGElement>}
 */
export async function qrCode(text) {
  /** @type {boolean[][]} */
  const rows = await change("POST", "api/setup/qr", { text });
  const squares = rows.flatMap((cells, y) => cells.map((dark, x) => (dark ? `M${x + BORDER} ${y + BORDER}h1v1h-1z` : "")));
  const side = rows.length + 2 * BORDER;
  return vector("svg", { class: "qr", viewBox: `0 0 ${side} ${side}`, role: "img", "aria-label": "QR code" }, vector("path", { d: squares.join("") }));
}
