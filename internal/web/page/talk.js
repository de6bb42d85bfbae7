/** A button that sends the microphone to a camera's speaker for as long as it is held. */

import { cameraPath, socketTo } from "./api.js";
import { say } from "./controls.js";
import { element } from "./dom.js";

const LABEL = "Hold to talk";

/** The last word is still on its way through the browser when the button is let go. */
const TAIL_MS = 200;

/**
 * @param {string} camera
 * @param {AbortSignal} closed
 * @returns {HTMLButtonElement}
 */
export function talkButton(camera, closed) {
  const button = element("button", { type: "button", className: "small talk", ariaPressed: "false" }, LABEL);
  /** @type {AbortController | undefined} */
  let held;
  const release = () => {
    const ending = held;
    held = undefined;
    button.textContent = LABEL;
    button.ariaPressed = "false";
    setTimeout(() => ending?.abort(), TAIL_MS);
  };
  const press = async () => {
    if (held) return;
    const mine = (held = new AbortController());
    button.textContent = "Connecting…";
    const ready = () => held === mine && Object.assign(button, { textContent: "Speak now", ariaPressed: "true" });
    const failure = await talk(camera, mine.signal, ready).catch((error) => `The microphone cannot be used (${error.message})`);
    if (failure && !mine.signal.aborted) say(failure, true);
    if (held === mine) release();
  };
  button.onpointerdown = ({ pointerId }) => {
    button.setPointerCapture(pointerId);
    press();
  };
  button.onkeydown = ({ key, repeat }) => [" ", "Enter"].includes(key) && !repeat ? press() : undefined;
  button.onpointerup = button.onpointercancel = button.onkeyup = button.onblur = release;
  button.oncontextmenu = (event) => event.preventDefault(); // a phone would open a menu at a long press
  closed.addEventListener("abort", release);
  return button;
}

/**
 * @param {string} camera
 * @param {AbortSignal} signal
 * @param {() => void} ready Called once what is said will be heard.
 * @returns {Promise<string>} Why it ended, unless that was the signal.
 */
async function talk(camera, signal, ready) {
  if (!isSecureContext) return "Browsers allow the microphone only over HTTPS. Turn on tls in the configuration";
  const context = new AudioContext();
  const socket = socketTo(`${cameraPath(camera)}/talk`);
  const opened = new Promise((resolve) => (socket.onmessage = resolve));
  /** @type {Promise<string>} */
  const ended = new Promise((resolve) => {
    socket.onclose = ({ reason }) => resolve(`Cannot talk: ${reason || "the connection was lost"}`);
    signal.addEventListener("abort", () => resolve(""));
  });
  /** @type {MediaStream | undefined} */
  let microphone;
  try {
    microphone = await navigator.mediaDevices.getUserMedia({ audio: { echoCancellation: true } });
    await context.audioWorklet.addModule("page/microphone.js");
    await Promise.race([opened, ended]);
    if (socket.readyState === WebSocket.OPEN && !signal.aborted) {
      const worklet = new AudioWorkletNode(context, "microphone", { numberOfOutputs: 0 });
      worklet.port.onmessage = ({ data }) => socket.readyState === WebSocket.OPEN && socket.send(data);
      context.createMediaStreamSource(microphone).connect(worklet);
      ready();
    }
    return await ended;
  } finally {
    microphone?.getTracks().forEach((track) => track.stop());
    socket.close();
    context.close();
  }
}
