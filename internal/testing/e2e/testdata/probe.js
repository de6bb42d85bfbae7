// Runs before the page's own scripts, and watches what it shows from the outside.

let boxes = [];
const { strokeRect, clearRect } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.clearRect = function (...area) {
  boxes = [];
  clearRect.apply(this, area);
};
CanvasRenderingContext2D.prototype.strokeRect = function (...box) {
  boxes.push(box);
  strokeRect.apply(this, box);
};

// When the daemon received each analysed frame, by its RTP time.
const received = new Map();
const { parse } = JSON;
JSON.parse = (text) => {
  const message = parse(text);
  if (message?.type === "labels") received.set(message.ticks >>> 0, message.received);
  return message;
};

const nextFrame = (video) => new Promise((resolve) => video.requestVideoFrameCallback((_, frame) => resolve(frame)));

// Reads the frame's number, which the test films write as 16 bars along the bottom.
function stamp(video) {
  const pen = new OffscreenCanvas(16, 1).getContext("2d");
  pen.drawImage(video, 0, video.videoHeight - 3, video.videoWidth, 1, 0, 0, 16, 1);
  const { data } = pen.getImageData(0, 0, 16, 1);
  return [...Array(16).keys()].reduce((number, bit) => number | ((data[4 * bit + 1] > 110) << bit), 0);
}

globalThis.probe = {
  // The next frames of the only video: each one's number, and the boxes over it in the video's pixels.
  async frames(count) {
    const video = document.querySelector("video");
    const frames = [];
    while (frames.length < count) {
      await nextFrame(video);
      const number = stamp(video);
      const { clientWidth, clientHeight, videoWidth, videoHeight } = video;
      const scale = Math.min(clientWidth / videoWidth, clientHeight / videoHeight);
      const [left, top] = [(clientWidth - scale * videoWidth) / 2, (clientHeight - scale * videoHeight) / 2];
      const inVideo = ([x, y, w, h]) => ({ x: (x - left) / scale, y: (y - top) / scale, w: w / scale, h: h / scale });
      frames.push({ number, boxes: boxes.map(inVideo) });
    }
    return frames;
  },

  // Milliseconds from the daemon's receiving a frame to its being on the screen, over some seconds.
  async delays(seconds) {
    const video = document.querySelector("video");
    const shown = new Map();
    for (const end = performance.now() + 1000 * seconds; performance.now() < end; ) {
      const frame = await nextFrame(video);
      shown.set(frame.rtpTimestamp ?? Math.round(frame.mediaTime * 90000), performance.timeOrigin + frame.expectedDisplayTime);
    }
    // Matched afterwards, so that frames whose boxes came late count too.
    return [...shown].filter(([ticks]) => received.has(ticks)).map(([ticks, at]) => at - received.get(ticks));
  },

  // Milliseconds from opening a view, which makes a new connection, to its first picture.
  async firstPicture(hash) {
    const old = document.querySelector("video");
    const began = performance.now();
    location.hash = hash;
    let video;
    while (!(video = document.querySelector("video")) || video === old) await new Promise((done) => setTimeout(done, 5));
    return (await nextFrame(video)).expectedDisplayTime - began;
  },

  // Plays an address as any WHEP player would, without showing it, and resolves at its first frame.
  async whep(path) {
    const peer = new RTCPeerConnection();
    const { receiver } = peer.addTransceiver("video", { direction: "recvonly" });
    await peer.setLocalDescription();
    const headers = { "Content-Type": "application/sdp" };
    const answer = await fetch(path, { method: "POST", headers, body: peer.localDescription.sdp });
    await peer.setRemoteDescription({ type: "answer", sdp: await answer.text() });
    const video = Object.assign(document.createElement("video"), { muted: true, srcObject: new MediaStream([receiver.track]) });
    await video.play();
    return { peer, video, hangUp: () => fetch(new URL(answer.headers.get("Location"), answer.url), { method: "DELETE" }) };
  },
};
