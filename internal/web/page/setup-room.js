/** The second step: what each camera has found in its room, and whose room that is. */

import { cameraPath } from "./api.js";
import { button, field, hint, panel, row, say } from "./controls.js";
import { element, redraw } from "./dom.js";
import { onAlerts } from "./house.js";
import { stillOf } from "./setup-picture.js";
import { follow } from "./state.js";
import { count } from "./words.js";

/** @typedef {import("./types.js").Piece} Piece */
/** @typedef {import("./types.js").Setting} Setting */

const MAP_EVERY_MS = 2000;

/** @type {import("./settings.js").Step} */
export function roomStep(setup) {
  const cards = element("div", { className: "cards" });
  const unaided = hint("This box has no second look, so it cannot find furniture. Draw a rest zone around each bed and sofa, and a mask over each screen and mirror.");
  onAlerts(setup.signal, (alerts) => (unaided.hidden = alerts.second_look));
  /** @type {Map<string, (pieces: Piece[]) => void>} */
  const shows = new Map();
  setup.onSettings(({ cameras, rooms }) => {
    redraw(cards, [cameras, rooms], () =>
      cameras.length === 0
        ? [hint("Add a camera first.")]
        : cameras.map((camera) => {
            const followed = shows.has(camera.name);
            const { root, show } = roomCard(setup, camera, rooms);
            shows.set(camera.name, show);
            if (!followed) follow(`${cameraPath(camera.name)}/map`, MAP_EVERY_MS, setup.signal, (/** @type {Piece[]} */ pieces) => shows.get(camera.name)?.(pieces));
            return root;
          }),
    );
  });
  return [unaided, cards];
}

/**
 * @param {import("./settings.js").Setup} setup
 * @param {Setting} camera
 * @param {Setting[]} rooms
 */
function roomCard({ save, signal }, { name, keys }, rooms) {
  const still = stillOf(name, signal);
  const findings = element("div", { className: "findings", role: "status" });
  const key = String(keys.room ?? "");
  /** @param {string} wanted */
  const roomOf = (wanted) => rooms.find((one) => one.name.toLowerCase() === wanted.toLowerCase());
  const room = element("input", { className: "room", value: key || name, maxLength: 64 });
  const resident = element("input", { className: "resident", value: String(roomOf(key)?.keys.resident ?? ""), maxLength: 64 });
  const confirm = async () => {
    const [place, who] = [room.value.trim(), resident.value.trim()];
    await save("PUT", cameraPath(name), { room: place });
    // An empty field leaves alone the resident of a room that this camera joins.
    if (place && (who || (place === key && roomOf(key)))) await save("PUT", `api/rooms/${encodeURIComponent(roomOf(place)?.name ?? place)}`, { resident: who });
    say("The room is saved");
  };
  const correct = element("a", { className: "button", href: `#zones/${encodeURIComponent(name)}` }, "Correct it");
  const controls = row(button("This is right", confirm, { className: "primary confirm" }), correct);
  const root = panel(name, still.root, findings, row(field("Room", room), field("Who lives here", resident)), hint("Cameras in the same room raise one alarm."), controls);
  /** @param {Piece[]} pieces */
  const show = (pieces) => {
    still.outline(pieces);
    redraw(findings, pieces, () => describe(pieces));
  };
  return { root, show };
}

/** @param {Piece[]} pieces */
function describe(pieces) {
  if (pieces.length === 0) return [hint("Nothing has been found yet. Check for yourself that the floor is in view.")];
  /** @param {string} kind */
  const number = (kind) => pieces.filter((piece) => piece.kind === kind).length;
  const furniture = ["bed", "sofa", "chair", "screen", "mirror"].filter(number).map((kind) => count(number(kind), kind));
  const floor = number("floor") > 0;
  return [
    element("p", { className: floor ? "" : "problem" }, floor ? "The floor is in view." : "No floor is in view, so a fall could be missed. Tilt the camera down."),
    hint(furniture.length > 0 ? `Found ${furniture.join(", ")}. Lying on a bed or a sofa raises no alarm.` : "No bed, sofa or screen was found."),
  ];
}
