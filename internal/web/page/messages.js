/** The fallback's messages: over a WebSocket, or over a plain request where that is refused, as by iOS under a certificate that was clicked through. */

import { request, socketTo } from "./api.js";

/** A message in a plain reply starts with its kind, in one byte, and its length, in four. */
const HEADER_BYTES = 5;
const TEXT = 1;

const LOST = "The connection was lost. Trying again…";

/**
 * @param {string} path
 * @param {boolean} sound
 * @param {(message: string | ArrayBuffer) => void} take
 * @param {AbortSignal} signal
 * @returns {Promise<string>} Why it ended.
 */
export function receive(path, sound, take, signal) {
  return new Promise((resolve) => {
    const socket = socketTo(`${path}?sound=${sound}`);
    let opened = false;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => (opened = true);
    socket.onmessage = ({ data }) => take(data);
    socket.onclose = ({ reason }) => resolve(opened || signal.aborted ? reason || LOST : readPlain(`${path}?sound=${sound}&plain=true`, take, signal));
    signal.addEventListener("abort", () => socket.close());
  });
}

/**
 * @param {string} path
 * @param {(message: string | ArrayBuffer) => void} take
 * @param {AbortSignal} signal
 * @returns {Promise<string>}
 */
async function readPlain(path, take, signal) {
  try {
    const reader = (await request(path, { signal })).body?.getReader();
    let held = new Uint8Array(0);
    for (let part = await reader?.read(); part?.value; part = await reader?.read()) {
      const joined = new Uint8Array(held.length + part.value.length);
      joined.set(held);
      joined.set(part.value, held.length);
      for (held = joined; held.length >= HEADER_BYTES; ) {
        const end = HEADER_BYTES + new DataView(held.buffer, held.byteOffset).getUint32(1);
        if (held.length < end) break;
        const message = held.slice(HEADER_BYTES, end);
        take(held[0] === TEXT ? new TextDecoder().decode(message) : message.buffer);
        held = held.subarray(end);
      }
    }
    return LOST;
  } catch (error) {
    return error instanceof Error && typeof error.cause === "number" ? error.message : LOST;
  }
}
