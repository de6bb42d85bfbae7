/** Adding a camera: one that a search has found, one of a known make, or one by its address. */

import { cameraPath, change } from "./api.js";
import { button, field, hint, panel, row, say, select } from "./controls.js";
import { element } from "./dom.js";

/** @typedef {{name: string, address?: string, source?: string, substream?: string}} Found */

/** @type {Record<string, string[]>} The usual paths of the main stream and the small one. */
const MAKES = {
  "Amcrest, Dahua or Imou": ["cam/realmonitor?channel=1&subtype=0", "cam/realmonitor?channel=1&subtype=1"],
  Axis: ["axis-media/media.amp", "axis-media/media.amp?resolution=640x360"],
  "Hikvision or Annke": ["Streaming/Channels/101", "Streaming/Channels/102"],
  Reolink: ["Preview_01_main", "Preview_01_sub"],
  "TP-Link Tapo": ["stream1", "stream2"],
};

/**
 * @param {import("./settings.js").Setup} setup
 * @returns {HTMLElement}
 */
export function addCameraPanel({ add }) {
  /** @type {(id: string, more?: Partial<HTMLInputElement>) => HTMLInputElement} */
  const input = (id, more) => element("input", { id, autocomplete: "off", autocapitalize: "none", spellcheck: false, ...more });
  const name = input("camera-name", { maxLength: 64, placeholder: "Bedroom", autocapitalize: "sentences" });
  const [host, source] = [input("host", { placeholder: "192.0.2.10" }), input("source", { placeholder: "rtsp://192.0.2.10/stream" })];
  const [substream, fingerprint] = [input("substream"), input("fingerprint")];
  const [username, password] = [input("username"), input("password", { type: "password", autocomplete: "new-password" })];
  const privacy = element("input", { type: "checkbox", id: "privacy" });
  const make = select([["", "I have its full address"], ["onvif", "Ask the camera (ONVIF)"], ...Object.keys(MAKES).map((known) => [known])], "", { id: "make" });
  const hostField = Object.assign(field("Its address on your network", host), { hidden: true });
  const streams = row(field("Full address", source), field("Its small stream, if it has one", substream));
  const found = row();

  const fill = () => {
    [hostField.hidden, streams.hidden] = [make.value === "", make.value === "onvif"];
    if (make.value in MAKES) [source.value, substream.value] = MAKES[make.value].map((path) => `rtsp://${host.value.trim()}/${path}`);
  };
  make.onchange = host.oninput = fill;

  /** @param {Found} camera */
  const pick = (camera) => {
    [make.value, host.value] = [camera.address ? "onvif" : "", camera.address ?? ""];
    [source.value, substream.value] = [camera.source ?? "", camera.substream ?? ""];
    fill();
    name.focus();
  };
  /** @param {Found[]} cameras */
  const offer = (cameras) => {
    const choices = cameras.map((camera) => button([camera.name, camera.address].filter(Boolean).join(" at "), () => pick(camera)));
    found.replaceChildren(...(choices.length > 0 ? choices : [hint("No camera answered. Turn ONVIF on in the camera, or choose its make below.")]));
  };
  const search = async () => offer(await change("POST", "api/setup/discover", {}));

  const login = () => ({ username: username.value.trim(), password: password.value });
  /** @returns {Promise<boolean>} Whether the device is one camera, and not a recorder with several to choose from. */
  const askForStreams = async () => {
    if (host.value.trim() === "") throw new Error("Give the camera's address on your network", { cause: 400 });
    /** @type {Found[]} */
    const channels = await change("POST", "api/setup/discover", { address: host.value.trim(), ...login() });
    if (channels.length === 1) pick(channels[0]);
    else offer(channels);
    return channels.length === 1;
  };
  const store = async () => {
    if (name.value.trim() === "") throw new Error("Give the camera a name, such as Bedroom", { cause: 400 });
    if (make.value === "onvif" && !(await askForStreams())) return say("It has several cameras. Choose one above");
    const keys = { source: source.value.trim(), substream: substream.value.trim(), fingerprint: fingerprint.value.trim(), ...login() };
    await change("POST", "api/setup/check", keys);
    await add(cameraPath(name.value.trim()), { ...keys, privacy: privacy.checked || null });
    say(`${name.value.trim()} is added`);
    for (const filled of [name, host, source, substream, fingerprint, password]) filled.value = "";
    return scrollTo(0, 0);
  };
  return panel(
    "Add a camera",
    row(button("Search for cameras", search, { id: "search" })),
    found,
    row(field("Name", name), field("Make", make), hostField),
    streams,
    row(field("User name", username), field("Password", password)),
    element("label", { className: "check" }, privacy, "Show and store only outlines of people. This page cannot undo that."),
    element("details", {}, element("summary", {}, "Advanced"), field("The fingerprint of its certificate", fingerprint)),
    row(button("Connect and add", store, { className: "primary", id: "add-camera" })),
  );
}
