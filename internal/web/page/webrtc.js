/** Video over WebRTC, with the boxes on a data channel. */

import { cameraPath, pause, read, request } from "./api.js";

/** A connection on a working network takes a few round trips. */
const CONNECT_MS = 3000;

/** With TURN, the relay lets in only the addresses that the offer names, and the way through it is tried last. */
const GATHER_MS = 1500;
const RELAYED_CONNECT_MS = 6000;

/**
 * @param {import("./player.js").Connection} connection
 * @returns {Promise<string>} Why it ended.
 */
export async function playWebRTC({ camera, video, listening, onLabels, signal }) {
  /** @type {RTCIceServer[]} */
  const iceServers = await read("api/ice");
  signal.throwIfAborted();
  const relayed = iceServers.length > 0;
  const peer = new RTCPeerConnection({ bundlePolicy: "max-bundle", iceServers });
  const gathered = new Promise((resolve) => (peer.onicecandidate = ({ candidate }) => candidate ?? resolve(undefined)));
  const ended = new Promise((resolve) => {
    signal.addEventListener("abort", resolve);
    peer.onconnectionstatechange = () => ["disconnected", "failed"].includes(peer.connectionState) && resolve(undefined);
    // Late boxes are of no use, so they never hold up newer ones.
    const channel = peer.createDataChannel("labels", { ordered: false, maxRetransmits: 0 });
    channel.onmessage = (message) => onLabels(JSON.parse(message.data));
    channel.onclose = resolve;
  });
  signal.addEventListener("abort", () => peer.close());
  addEventListener("pagehide", () => peer.close(), { signal });

  const kinds = listening ? ["video", "audio"] : ["video"];
  video.srcObject = new MediaStream(kinds.map((kind) => peer.addTransceiver(kind, { direction: "recvonly" }).receiver.track));
  // The daemon learns this side's address when it is called, so without TURN the offer waits for no candidates.
  await peer.setLocalDescription();
  if (relayed) await Promise.race([gathered, pause(GATHER_MS, signal)]);
  const answer = await request(`${cameraPath(camera)}/webrtc`, {
    method: "POST",
    headers: { "Content-Type": "application/sdp" },
    body: peer.localDescription?.sdp,
  });
  const session = new URL(answer.headers.get("Location") ?? "", answer.url);
  try {
    await peer.setRemoteDescription({ type: "answer", sdp: await answer.text() });
    await Promise.race([ended, pause(relayed ? RELAYED_CONNECT_MS : CONNECT_MS, signal)]);
    if (peer.connectionState === "connected") await ended;
    return "The connection was lost. Trying again…";
  } finally {
    // Frees the viewer's place at once; without this, the daemon frees it a little later.
    fetch(session, { method: "DELETE" }).catch(() => {});
  }
}
