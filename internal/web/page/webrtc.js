/** Video over WebRTC, with the boxes on a data channel. */

import { cameraPath, pause, request } from "./api.js";

/** A connection on a working network takes a few round trips. */
const CONNECT_MS = 3000;

/**
 * @param {import("./player.js").Connection} connection
 * @returns {Promise<string>} Why it ended.
 */
export async function playWebRTC({ camera, video, onLabels, signal }) {
  const peer = new RTCPeerConnection({ bundlePolicy: "max-bundle" });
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

  const { receiver } = peer.addTransceiver("video", { direction: "recvonly" });
  video.srcObject = new MediaStream([receiver.track]);
  // The daemon learns this side's address when it is called, so the offer waits for no candidates.
  await peer.setLocalDescription();
  const answer = await request(`${cameraPath(camera)}/webrtc`, {
    method: "POST",
    headers: { "Content-Type": "application/sdp" },
    body: peer.localDescription?.sdp,
  });
  const session = new URL(answer.headers.get("Location") ?? "", answer.url);
  try {
    await peer.setRemoteDescription({ type: "answer", sdp: await answer.text() });
    await Promise.race([ended, pause(CONNECT_MS, signal)]);
    if (peer.connectionState === "connected") await ended;
    return "The connection was lost. Trying again…";
  } finally {
    // Frees the viewer's place at once; without this, the daemon frees it a little later.
    fetch(session, { method: "DELETE" }).catch(() => {});
  }
}
